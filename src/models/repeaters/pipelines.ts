import { matches } from '../../knowledge/patterns.js';
import type { RetryPolicy } from '../../knowledge/types.js';
import { callBehind, type ExternalCall } from '../external-call.js';
import { callValue } from '../../interpreter/language/calls.js';
import { awaitValue } from '../../interpreter/language/promises.js';
import { Topic, type Run } from '../../interpreter/run.js';
import { isCallable } from '../../interpreter/values/choices.js';
import { named, UNDEFINED } from '../../interpreter/values/create.js';
import { propertyOf } from '../../interpreter/values/inspect.js';
import { Origin, type Value } from '../../interpreter/values/types.js';
import { policyFor, retry } from './wrappers.js';

/** Observables and effects only describe work. A retry operator runs again every function upstream of it. */

const MAX_STAGE_DEPTH = 6;
const HANDLES_ERRORS = /catch|error|finaliz|retry/i;
const RUNNING = new Topic<'policy', RetryPolicy | undefined>();
const INPUTS = new Topic<'input', Value>();

function runStage(run: Run, stage: Value, policy: RetryPolicy, depth: number): Value {
  const call = depth < MAX_STAGE_DEPTH ? callBehind(run, stage) : undefined;
  if (!call || HANDLES_ERRORS.test(call.chain.name)) return UNDEFINED;
  if (policy.skipsUpstream && matches(policy.skipsUpstream, call.path)) return UNDEFINED;
  const input = run.remember(INPUTS, 'input', () => named(run, 'value', Origin.Input));
  let result: Value = UNDEFINED;
  for (const part of stage.kind === 'unknown' ? stage.parts : []) {
    const work = propertyOf(part, 'try') ?? part;
    result = isCallable(work)
      ? awaitValue(run, callValue(run, work, [input], call.place))
      : runStage(run, work, policy, depth + 1);
  }
  return result;
}

function retryUpstream(operator: ExternalCall, policy: RetryPolicy, upstream: readonly Value[]): Value {
  const { run } = operator;
  const outer = run.table(RUNNING).get('policy');
  run.table(RUNNING).set('policy', policy);
  const result = retry(
    operator,
    policy,
    () => upstream.map((stage) => runStage(run, stage, policy, 0)).at(-1) ?? UNDEFINED,
  );
  run.table(RUNNING).set('policy', outer);
  return result;
}

export function callPipeline(call: ExternalCall, describeOnly: () => Value): Value | undefined {
  const { run, args, self, chain, libraries } = call;
  if (chain.name === 'pipe') {
    const operators = args.map((arg) => callBehind(run, arg));
    const policies = operators.map((operator) => operator && policyFor(operator));
    const index = policies.findLastIndex((policy) => policy?.work === 'upstream');
    if (index >= 0)
      return retryUpstream(operators[index]!, policies[index]!, [...(self ? [self] : []), ...args.slice(0, index)]);
  }
  if (!libraries.some(({ wrappers }) => wrappers?.some(({ work }) => work === 'upstream'))) return undefined;
  const policy = policyFor(call);
  if (policy && args.length > 1) return retryUpstream(call, policy, args.slice(0, 1));
  const running = run.table(RUNNING).get('policy');
  return running && call.awaited ? runStage(run, describeOnly(), running, 0) : describeOnly();
}
