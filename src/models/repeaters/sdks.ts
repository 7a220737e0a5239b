import type { Sample } from '../../knowledge/failures.js';
import { matches } from '../../knowledge/patterns.js';
import type { ExternalCall } from '../external-call.js';
import { failureOf, samplesOf } from '../samples.js';
import type { Description } from '../../interpreter/trace.js';
import { truthOf } from '../../interpreter/values/choices.js';
import { demandComputed } from '../../interpreter/values/demand.js';
import { FALSE, routeOf, UNDEFINED } from '../../interpreter/values/create.js';
import type { Value } from '../../interpreter/values/types.js';
import { clientRepeater, configureBySlots, hasUnreadOptions, resends, type ConfiguredRetry } from './client-retries.js';

/** An SDK's own retries, which send a write again before its caller hears of any failure. */

function retryOf(call: ExternalCall, client: ExternalCall): ConfiguredRetry | undefined {
  return client.libraries
    .flatMap(({ clientRetries = [] }) => clientRetries)
    .filter(({ calls = '*', addsKeyTo }) => matches(calls, call.path) && !(addsKeyTo && matches(addsKeyTo, call.path)))
    .map((retry) => configureBySlots(retry, client))
    .find(Boolean);
}

/** `call` says what is written, and `client` sends it. They differ where an SDK takes commands. */
export function sendBySdk(
  write: Description,
  call: ExternalCall,
  client: ExternalCall,
  send: (write: Description) => Value,
): Value {
  const { run } = call;
  const { sample, target } = run.scenario;
  const isAsked = sample ? sample.inSdk && target === routeOf(call.place) && !run.watching : target === undefined;
  const configured = isAsked && write.kind === 'write' && !write.key ? retryOf(call, client) : undefined;
  if (!configured) return send(write);

  const failures = client.libraries.find((library) => library.failures)?.failures;
  const resendsAfter = (each: Sample): Value =>
    resends(configured, 'POST', each, {
      run,
      pass: 1,
      error: failureOf(run, each, { failures, method: 'POST' }).value,
    });
  const samples = samplesOf(failures);
  if (!sample) {
    const found = run.detach(() => samples.find((each) => truthOf(resendsAfter(each)) !== false));
    return send({ ...write, resentAfter: found && { ...found, inSdk: true } });
  }
  for (const { value } of configured.options) demandComputed(run, value);
  send(write);
  const again = (): Value => run.repeating(clientRepeater(run, configured), () => send(write));
  const isResent = hasUnreadOptions(configured) ? FALSE : resendsAfter(sample);
  run.branch(isResent, again, () => UNDEFINED);
  // What the code around the call does with a failure is the business of the other samples.
  run.state = undefined;
  return UNDEFINED;
}
