import { answered, RESET, TIMEOUT, type Sample } from '../knowledge/failures.js';
import { matches } from '../knowledge/patterns.js';
import type { ClientRetry, Library } from '../knowledge/types.js';
import type { CallNode, Node } from '../program/syntax/nodes.js';
import { callBehind, findRow, readSlot } from '../models/external-call.js';
import { failureOf } from '../models/samples.js';
import { evaluate } from '../interpreter/language/expressions.js';
import { resends } from '../models/repeaters/client-retries.js';
import { clientRepeater } from '../models/repeaters/clients.js';
import { truthOf } from '../interpreter/values/choices.js';
import type { Scope } from '../interpreter/values/types.js';
import type { LintedFile } from '../sites/file.js';
import { nameOf } from '../sites/signs.js';

/** Retries set up once for writes that are made elsewhere: a GraphQL link, default mutations, an SDK's own. */
export interface StandingRetry {
  readonly node: Node;
  readonly retry: ClientRetry;
  readonly sample: Sample;
  readonly weak: boolean;
}

function makesUnkeyedWrite(file: LintedFile, { calls = [] }: Library): boolean {
  const rows = calls.filter(({ effect, needs }) => effect === 'write' && !needs);
  return file.inventory.calls.some(
    (call) => rows.some(({ match }) => matches(match, nameOf(call))) && !file.catalog.mentionsKey(file.text(call)),
  );
}

function standingRetryAt(file: LintedFile, node: CallNode, scope: Scope): StandingRetry | undefined {
  const { run } = scope;
  const call = callBehind(run, evaluate(node, scope));
  const found = call && findRow(call, (library) => library.standingRetries);
  if (!call || !found || !('slot' in found.row.retry.options)) return undefined;
  const { retry, builtIn } = found.row;
  const options = readSlot(call, found.row.retry.options.slot);
  // Links can be split by operation, and keys added by another link: neither is followed.
  const isCleared = builtIn
    ? !call.libraries.some((library) => makesUnkeyedWrite(file, library))
    : file.catalog.mentionsKey(file.module.text) || /\bsplit\(/.test(file.module.text);
  if (isCleared || options.some(({ value }) => value.kind === 'unknown')) return undefined;

  const configured = { retry, options, place: call.place };
  const { place, client } = clientRepeater(run, configured, retry.name);
  const verdicts = [TIMEOUT, RESET, answered(500)].map((sample) => {
    const { value: error } = failureOf(run, sample, {
      failures: call.libraries.find(({ failures }) => failures)?.failures,
    });
    return { sample, truth: truthOf(resends(configured, 'POST', sample, { run, pass: 1, error })) };
  });
  const verdict = verdicts.find(({ truth }) => truth) ?? verdicts.find(({ truth }) => truth === undefined);
  const weak = verdict?.truth === undefined || (builtIn === true && !client!.optedIn);
  return (
    verdict && { node: place.frame.module === file.module ? place.node : node, retry, sample: verdict.sample, weak }
  );
}

export function standingRetries(file: LintedFile): StandingRetry[] {
  return file
    .callsInto((library) => library.standingRetries)
    .filter(({ type }) => type === 'NewExpression')
    .flatMap((call) => file.peek(call, (scope) => standingRetryAt(file, call, scope)) ?? []);
}
