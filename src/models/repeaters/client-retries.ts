import type { Sample } from '../../knowledge/failures.js';
import type { ClientRetry, FailedRequest, Role } from '../../knowledge/types.js';
import { readPath, type Found } from '../external-call.js';
import { callValue } from '../../interpreter/language/calls.js';
import { awaitValue } from '../../interpreter/language/promises.js';
import { isCallable, isNullish, truthOf } from '../../interpreter/values/choices.js';
import { bool, derive, FALSE } from '../../interpreter/values/create.js';
import { Origin, type Place, type Value } from '../../interpreter/values/types.js';
import { argumentsFor, type Attempt } from './roles.js';

/** Asks a client's retry logic, as the catalog describes it, whether it sends a failed request again. */

/** A retry policy with the options that it was given, most specific first. */
export interface ConfiguredRetry {
  readonly retry: ClientRetry;
  readonly options: readonly Found[];
  /** The call that turned it on. */
  readonly place: Place;
}

export function findOption(
  { options }: ConfiguredRetry,
  name: string,
  { run }: Pick<Attempt, 'run'>,
): Found | undefined {
  const found = options.flatMap((layer) => readPath(run, layer, name));
  return found.find(({ hidden }) => !hidden);
}

function plain(value: Value): unknown {
  if (value.kind === 'constant') return value.value;
  if (value.kind === 'object' && value.shape === 'array')
    return Array.from(value.props.values(), (each) => plain(each.value));
  // An amount or a flag that cannot be read is taken as set.
  return isCallable(value) || value.kind === 'object' ? true : 1;
}

export function resends(configured: ConfiguredRetry, method: string, sample: Sample, attempt: Attempt): Value {
  const { run } = attempt;
  run.trace.readFailure = true;
  const doubts: Value[] = [];
  const answerOf = (name: string, roles: readonly Role[], awaited = false): Value | undefined => {
    const callback = findOption(configured, name, attempt)?.value;
    if (!callback || !(isCallable(callback) || (callback.kind === 'unknown' && awaited))) return undefined;
    const call = (): Value => callValue(run, callback, argumentsFor(roles, attempt), configured.place);
    return run.attempt(
      () => (awaited ? awaitValue(run, call()) : call()),
      () => FALSE,
    );
  };
  const request: FailedRequest = {
    method,
    failure: sample.kind,
    status: sample.status,
    option(name) {
      const found = findOption(configured, name, attempt);
      return found && plain(found.value);
    },
    ask(name, roles, awaited) {
      const answer = answerOf(name, roles, awaited);
      if (answer && truthOf(answer) === undefined) doubts.push(answer);
      return !answer || isNullish(answer) ? undefined : truthOf(answer) !== false;
    },
    insists(name, roles) {
      const answer = answerOf(name, roles, true);
      return answer !== undefined && truthOf(answer) !== false && !(answer.origins & (Origin.Failure | Origin.Opaque));
    },
  };
  if (!configured.retry.resends(request)) return FALSE;
  // Options that cannot be read may turn the retries off.
  const isUnread =
    configured.options.some(({ value, hidden }) => value.kind === 'unknown' && !hidden) && configured.retry.attachedBy;
  return isUnread ? derive('options', [], { origins: Origin.Failure }) : (doubts[0] ?? bool(true));
}
