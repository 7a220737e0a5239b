import { matches } from '../../knowledge/patterns.js';
import type { Callback, RetryPolicy } from '../../knowledge/types.js';
import {
  ATTEMPT_COUNT_OPTION,
  NARROW_RETRY_WRAPPER,
  RETRY_COUNT_OPTION,
  RETRY_FILTER_OPTION,
  RETRY_WRAPPER,
} from '../../knowledge/vocabulary.js';
import { callBuiltinMethod } from '../../interpreter/builtins/methods.js';
import { callsIn, findRow, isInstalled, readSlot, valuesIn, type ExternalCall } from '../external-call.js';
import { fieldNamesIn } from '../keys.js';
import { labelOf } from '../rows.js';
import { callValue } from '../../interpreter/language/calls.js';
import { lineageOf } from '../../interpreter/language/classes.js';
import { elementsOf, getMember } from '../../interpreter/language/members.js';
import { concatenate, isInstance } from '../../interpreter/language/operators.js';
import { awaitValue, settle } from '../../interpreter/language/promises.js';
import type { Run } from '../../interpreter/run.js';
import { isCallable, mapOptions, not, optionsOf } from '../../interpreter/values/choices.js';
import { bool, cell, derive, FALSE, named, native, TRUE, UNDEFINED } from '../../interpreter/values/create.js';
import { demandComputed } from '../../interpreter/values/demand.js';
import { stringOf, textWithHoles } from '../../interpreter/values/inspect.js';
import { Origin, type Place, type Value } from '../../interpreter/values/types.js';
import { argumentsFor, CURRENT_ATTEMPT, type Attempt } from './roles.js';

/** Runs a library's retry wrapper as its policy in the catalog describes it. */

export function isStopError(error: Value, stopClasses: readonly string[] = []): boolean {
  const makers = error.kind === 'object' && error.instance ? [...lineageOf(error.instance.of)] : [error];
  return makers.some((maker) => {
    const path = maker.kind === 'unknown' ? maker.access?.path.replace(/\(\)$/, '') : undefined;
    return path !== undefined && stopClasses.some((name) => matches(name, path));
  });
}

function allowsOneAttempt(call: ExternalCall, count: RetryPolicy['count']): boolean {
  if (!count) return false;
  const [given] = valuesIn(call, count.at).filter(({ kind }) => kind !== 'object');
  if (!given) return count.once.includes(undefined);
  return optionsOf(given).every((option) => option.kind === 'constant' && count.once.includes(option.value as number));
}

/** The first test that fails decides; each is made only if those before it passed. */
function all(run: Run, tests: readonly (() => Value)[]): Value {
  const [first, ...rest] = tests;
  return first
    ? run.branch(
        first(),
        () => all(run, rest),
        () => FALSE,
      )
    : TRUE;
}

function askCallback(call: ExternalCall, { at, args, awaited, stopsOn }: Callback, attempt: Attempt): Value {
  const { run, place } = call;
  const [callback] = valuesIn(call, [at]).filter((each) => isCallable(each) || each.kind === 'unknown');
  // A value that cannot be read is a filter only where nothing else can stand, such as a count or a delay.
  if (!callback || (!isCallable(callback) && (stopsOn === 'throw' || /\.retry$/.test(at)))) return TRUE;
  const returned = callValue(run, callback, argumentsFor(args, attempt), place);
  const result = awaited ? awaitValue(run, returned) : returned;
  if (stopsOn === 'throw') return TRUE;
  return stopsOn === 'truthy' ? not(result) : result;
}

/** Whether an error is on a list of classes, texts, regular expressions and filters, if there is one. */
export function isAllowed(run: Run, list: Value | undefined, error: Value, place: Place): Value {
  if (!list) return TRUE;
  const passes = (entry: Value): Value => {
    if (entry.kind === 'regex')
      return callBuiltinMethod(entry, 'test', {
        run,
        place,
        name: 'test',
        self: entry,
        args: [error],
        awaited: false,
      })!;
    if (entry.kind === 'closure') return callValue(run, entry, [error], place);
    if (entry.kind !== 'constant') return isInstance(run, error, entry);
    return bool(
      [concatenate(run, [error]), getMember(run, error, 'message')].map(textWithHoles).includes(String(entry.value)),
    );
  };
  const entries = list.kind === 'object' ? elementsOf(run, list).values : [list];
  return not(
    all(
      run,
      entries.map((entry) => () => not(passes(entry))),
    ),
  );
}

function mayRetry(
  call: ExternalCall,
  policy: RetryPolicy,
  attempt: Required<Pick<Attempt, 'stop' | 'again' | 'error'>> & Attempt,
): Value {
  const { run } = call;
  const error = attempt.error;
  const { fields = {}, unless = [] } = policy.ignores ?? {};
  const isIgnored = (each: Value): boolean =>
    valuesIn(call, unless).length === 0 &&
    Object.entries(fields).some(([name, text]) => stringOf(getMember(run, each, name)) === text);
  return all(run, [
    () => (policy.optIn ? run.read(attempt.again) : TRUE),
    () => mapOptions(error, (each) => bool(!isStopError(each, policy.stopClasses) && !isIgnored(each))),
    () => (policy.stopFlag ? not(getMember(run, error, policy.stopFlag)) : TRUE),
    () => isAllowed(run, policy.allowList ? valuesIn(call, [policy.allowList])[0] : undefined, error, call.place),
    ...(policy.callbacks ?? []).map((callback) => () => askCallback(call, callback, attempt)),
    () => not(run.read(attempt.stop)),
  ]);
}

/** Runs `work`, and once more if it fails in a way that the policy retries. */
export function retry(call: ExternalCall, policy: RetryPolicy, work: (args: Value[]) => Value, trusted = false): Value {
  const { run, place } = call;
  const failedEarlier = run.watching;
  const isSingle = allowsOneAttempt(call, policy.count);
  const tryOnce = (pass: number): Value =>
    run.repeating(
      { kind: 'wrapper', place, name: `\`${policy.registers ? call.chain.name : labelOf(call.name)}\``, pass, trusted },
      () => {
        const attempt = { run, pass, stop: cell(FALSE), again: cell(FALSE) };
        const isLast = (): boolean => isSingle || pass > 1 || failedEarlier || !run.watching;
        if (typeof policy.optIn === 'string')
          run.table(CURRENT_ATTEMPT).set(policy.optIn, isSingle ? { run, pass } : attempt);
        const giveUp = (error: Value): Value => run.leave('throw', error);
        return run.attempt(
          () => {
            const result = awaitValue(run, work(argumentsFor(policy.workArgs, attempt)));
            return isLast()
              ? result
              : run.branch(
                  run.read(attempt.again),
                  () => tryOnce(2),
                  () => result,
                );
          },
          (error) =>
            isLast()
              ? giveUp(error)
              : run.branch(
                  mayRetry(call, policy, { ...attempt, error }),
                  () => tryOnce(2),
                  () => giveUp(error),
                ),
        );
      },
    );
  const testedBefore = run.trace.first;
  const result = settle(run, () => tryOnce(1));
  // The options matter only to the write under test.
  if (run.trace.first !== testedBefore)
    for (const { args } of callsIn(call.chain)) for (const option of args) demandComputed(run, option);
  return result;
}

export function policyFor(call: ExternalCall): RetryPolicy | undefined {
  const applies = (policy: RetryPolicy): boolean =>
    isInstalled(call, policy) &&
    (policy.needs === undefined || readSlot(call, policy.needs).some(({ hidden }) => !hidden));
  return findRow(call, (library) => library.wrappers, applies)?.row;
}

/** A call such as `operation.retry(error)`, by which an attempt asks for another. */
function askForAnother({ run, path, args: [error = UNDEFINED] }: ExternalCall): Value | undefined {
  for (const [pattern, { again }] of run.table(CURRENT_ATTEMPT)) {
    if (matches(pattern, path))
      return again
        ? run.branch(
            error,
            () => (run.write(again, TRUE), TRUE),
            () => FALSE,
          )
        : FALSE;
  }
  return undefined;
}

export function callWrapper(call: ExternalCall): Value | undefined {
  const { run, place } = call;
  const policy = policyFor(call);
  if (!policy || typeof policy.work === 'string' || policy.registers) return askForAnother(call);
  const candidates = valuesIn(call, policy.work);
  const work = candidates.find(isCallable) ?? candidates.find(({ kind }) => kind === 'unknown');
  if (!work) return undefined;
  if (!policy.returnsFunction) return retry(call, policy, (args) => callValue(run, work, args, place));
  return native(run, (later) => retry(call, policy, () => callValue(run, work, later.args, later.place)));
}

/** Runs the nodes, steps or tools that a call registers, as their framework would. It keeps their failures. */
export function runRegistered(call: ExternalCall, policy: RetryPolicy): void {
  const { run, place } = call;
  if (typeof policy.work === 'string' || run.detached) return;
  run.trace.returnedFunction = true;
  for (const work of valuesIn(call, policy.work).filter(isCallable)) {
    const args = ['input', 'context'].map((name) => named(run, name, Origin.Input));
    if (!run.watching) retry(call, policy, () => callValue(run, work, args, place));
  }
}

const RETRY_ON_ANY_ERROR: RetryPolicy = { match: '*', work: ['*'], workArgs: ['attempt'] };

export function soundsLikeRetryWrapper(name: string): boolean {
  return RETRY_WRAPPER.test(labelOf(name)) && !NARROW_RETRY_WRAPPER.test(name);
}

/** The policy that the options of an unreadable wrapper suggest. */
export function guessPolicy(call: ExternalCall): RetryPolicy {
  const options = fieldNamesIn(call.args);
  const [retries, attempts] = [RETRY_COUNT_OPTION, ATTEMPT_COUNT_OPTION].map((name) =>
    options.find((each) => name.test(each)),
  );
  const filters = options.filter((each) => RETRY_FILTER_OPTION.test(each));
  return {
    ...RETRY_ON_ANY_ERROR,
    count: retries ? { at: [`*.${retries}`], once: [0] } : { at: [`*.${attempts}`], once: [1] },
    callbacks: filters.map((name) => ({ at: `*.${name}`, args: ['errorOrContext'], awaited: true })),
  };
}

export function callUnreadWrapper(call: ExternalCall): Value | undefined {
  const { run, args, name, place } = call;
  const work = args.find(isCallable);
  // A client's own `retry` is an option of its request.
  if (!work || !soundsLikeRetryWrapper(name) || call.libraries.some(({ clientRetries }) => clientRetries))
    return undefined;
  const attemptOrContext = (given: Value[]): Value[] => [derive('attempt', given)];
  return retry(call, guessPolicy(call), (given) => callValue(run, work, attemptOrContext(given), place), true);
}
