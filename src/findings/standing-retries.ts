import type { ClientRetry, StandingRetry as Row } from '../knowledge/types.js';
import { callValue, evaluateArguments } from '../interpreter/language/calls.js';
import { evaluate } from '../interpreter/language/expressions.js';
import { freezeAll } from '../interpreter/language/freeze.js';
import { awaitValue } from '../interpreter/language/promises.js';
import { isCallable, truthOf } from '../interpreter/values/choices.js';
import { named, native, placeOf, record, UNDEFINED } from '../interpreter/values/create.js';
import { demandComputed } from '../interpreter/values/demand.js';
import { collect, componentsOf } from '../interpreter/values/inspect.js';
import { Origin, type Scope, type Value } from '../interpreter/values/types.js';
import { UNKNOWN_HARM } from '../knowledge/actions.js';
import { MOSTLY_REFUSED, type Sample } from '../knowledge/failures.js';
import { matches } from '../knowledge/patterns.js';
import { callBehind, findRow, type ExternalCall } from '../models/external-call.js';
import { findNamedKey, objectsIn } from '../models/keys.js';
import { clientRepeater, configureBySlots, hasUnreadOptions, resends } from '../models/repeaters/client-retries.js';
import { argumentsFor } from '../models/repeaters/roles.js';
import { failureOf, samplesOf } from '../models/samples.js';
import type { CallNode, Node } from '../program/syntax/nodes.js';
import type { LintedFile } from '../sites/file.js';
import { those, type Doubt, type Finding } from './finding.js';

/** Retries set up once for writes that are made elsewhere: a GraphQL link, default mutations, a global dispatcher. */
export interface StandingRetry extends Finding {
  readonly retry: ClientRetry;
  readonly sample: Sample;
}

/** Evaluates a call of a library, with the helpers that make its arguments, and asks a question of it. */
function askOf<T>(file: LintedFile, node: CallNode, question: (call: ExternalCall) => T): T | undefined {
  return file.peek(node, (scope) => {
    const call = callBehind(scope.run, evaluate(node, scope));
    for (const arg of call?.args ?? []) demandComputed(scope.run, arg);
    scope.run.isEager = true;
    return call && question(call);
  });
}

/** Whether a link's settings, or what its functions return or put into an operation's context, hold a key. */
function addsKey({ run, args, place }: ExternalCall): boolean {
  const seen: Value[] = [];
  const operation = record(run, { setContext: native(run, (call) => look(call.args)) });
  operation.hidden.push(named(run, 'operation', Origin.Input));
  const forward = named(run, 'forward', Origin.Opaque);
  function look(values: readonly Value[]): Value {
    const frozen = freezeAll(run, values);
    seen.push(...frozen);
    for (const each of [...frozen, ...objectsIn(frozen, 1).flatMap(componentsOf)].filter(isCallable)) {
      const result = run.detach(() => awaitValue(run, callValue(run, each, [operation, forward], place)));
      seen.push(...freezeAll(run, [result]));
    }
    return UNDEFINED;
  }
  look(args);
  return findNamedKey(run, seen) !== undefined;
}

function isKeyedByLink(file: LintedFile, { links }: Row): boolean {
  const isKeying = (call: ExternalCall): boolean => matches(links!, call.path) && addsKey(call);
  const calls = links ? file.callsInto(({ standingRetries }) => standingRetries) : [];
  return calls.some((node) => askOf(file, node, isKeying));
}

/** For each split of the file that has the link on one side, whether a mutation goes that way, if that can be told. */
function routesTo(file: LintedFile, link: Node, { split }: Row): (boolean | undefined)[] {
  const holdsLink = (side: Value): boolean =>
    collect([side], (each) => each.kind === 'unknown' && each.made?.node === link).length > 0;
  // The arguments are read off the node, since the interpreter takes a method of this name for a text's.
  const routesAt = (node: CallNode, scope: Scope): (boolean | undefined)[] => {
    const { run } = scope;
    run.isEager = true;
    const [test = UNDEFINED, ...sides] = evaluateArguments(node.arguments, scope);
    const passes = truthOf(
      callValue(run, test, argumentsFor([split!.operation], { run, pass: 1 }), placeOf(node, scope)),
    );
    return sides.flatMap((side, index) =>
      holdsLink(side) ? [passes === undefined ? passes : passes === (index === 0)] : [],
    );
  };
  const splits = split ? file.inventory.callsEndingIn(split.call).filter((node) => node.arguments.length > 1) : [];
  return splits.flatMap((node) => file.peek(node, (scope) => routesAt(node, scope)) ?? []);
}

function standingRetryAt(file: LintedFile, call: ExternalCall): (StandingRetry & { row: Row }) | undefined {
  const { run } = call;
  const { row, library } = findRow(call, ({ standingRetries }) => standingRetries) ?? {};
  const configured = row && configureBySlots(row.retry, call);
  if (!configured || hasUnreadOptions(configured)) return undefined;

  const failures = library!.failures ?? call.libraries.find((each) => each.failures)?.failures;
  const verdicts = samplesOf(failures).flatMap((sample) => {
    const { value: error } = failureOf(run, sample, { failures, open: !failures });
    const truth = truthOf(resends(configured, 'POST', sample, { run, pass: 1, error }));
    return truth === false ? [] : { sample, truth, isCertain: truth && sample !== MOSTLY_REFUSED };
  });
  const verdict = verdicts.find(({ isCertain }) => isCertain) ?? verdicts[0];
  const { place, client } = clientRepeater(run, configured);
  const { node } = place.frame.module === file.module ? place : call.place;
  const doubts = those<Doubt>({
    'condition-unread': !verdict?.truth,
    'only-after-503': verdict?.sample === MOSTLY_REFUSED,
    'default-retry': row.retry.builtIn && !client!.optedIn,
  });
  const action = { ...UNKNOWN_HARM, source: 'protocol' } as const;
  return (
    verdict && { kind: 'client', node, action, doubts, grounds: [], row, retry: row.retry, sample: verdict.sample }
  );
}

export function standingRetries(file: LintedFile): StandingRetry[] {
  const setsUp = (node: CallNode): boolean => {
    const callee = file.resolve(node.callee);
    const path = (callee?.kind === 'unknown' && callee.access?.path) || '';
    return file
      .librariesBehind(node.callee)
      .some((each) => each.standingRetries?.some(({ match }) => matches(match, path)));
  };
  return file
    .callsInto((library) => library.standingRetries)
    .filter(setsUp)
    .flatMap((node) => {
      const found = askOf(file, node, (call) => standingRetryAt(file, call));
      if (!found) return [];
      const routes = routesTo(file, node, found.row);
      const isSpared = routes.length > 0 && routes.every((route) => route === false);
      if (isSpared || isKeyedByLink(file, found.row)) return [];
      return {
        ...found,
        doubts: [...found.doubts, ...those<Doubt>({ 'condition-unread': routes.includes(undefined) })],
      };
    });
}
