import type { Sample } from '../../knowledge/failures.js';
import type { ClientRetry, FailedRequest, Role } from '../../knowledge/types.js';
import { callBehind, callsIn, readPath, readSlot, type ExternalCall, type Found } from '../external-call.js';
import { fieldNamesIn } from '../keys.js';
import { callValue } from '../../interpreter/language/calls.js';
import { elementsOf } from '../../interpreter/language/members.js';
import { awaitValue } from '../../interpreter/language/promises.js';
import type { Run } from '../../interpreter/run.js';
import type { Repeater } from '../../interpreter/trace.js';
import { isCallable, isNullish, mapOptions, truthOf } from '../../interpreter/values/choices.js';
import { bool, derive, FALSE, UNDEFINED } from '../../interpreter/values/create.js';
import { stringOf } from '../../interpreter/values/inspect.js';
import { Origin, type Place, type Value } from '../../interpreter/values/types.js';
import { argumentsFor, type Attempt } from './roles.js';
import { isAllowed } from './wrappers.js';

/** Asks a client's retry logic, as the catalog describes it, whether it sends a failed request again. */

/** A retry policy with the options that it was given, most specific first. */
export interface ConfiguredRetry {
  readonly retry: ClientRetry;
  readonly options: readonly Found[];
  /** The call that turned it on. */
  readonly place: Place;
}

/** A retry whose options are in slots, as a call has set it up. Undefined where it is not in force. */
export function configureBySlots(retry: ClientRetry, call: ExternalCall): ConfiguredRetry | undefined {
  if (!('slots' in retry.options)) return undefined;
  const options = retry.options.slots.flatMap((slot) => readSlot(call, slot));
  const switches = retry.needs === undefined ? options : readSlot(call, retry.needs);
  const place = switches.find(({ hidden }) => !hidden)?.place;
  const isPlugin = (arg: Value): boolean => arg.kind === 'unknown' && arg.access?.source === retry.plugin;
  const lacksPlugin = retry.plugin !== undefined && !callsIn(call.chain).some(({ args }) => args.some(isPlugin));
  return place && !lacksPlugin ? { retry, options, place } : undefined;
}

/** Options that cannot be read may turn the retries off. */
export const hasUnreadOptions = ({ options }: ConfiguredRetry): boolean =>
  options.some(({ value, hidden }) => value.kind === 'unknown' && !hidden);

const isList = ({ value }: Found): boolean => value.kind === 'object' && value.shape === 'array';

/** The layers of an option that are in force: the most specific, or all the lists that are joined. */
export function findOption(run: Run, { retry, options }: ConfiguredRetry, name: string): Found[] {
  const found = options
    .flatMap((layer) =>
      name === retry.shorthand && layer.value.kind === 'constant' ? layer : readPath(run, layer, name),
    )
    .filter(({ hidden }) => !hidden);
  const end = retry.joinsLists ? found.findIndex((each) => !isList(each)) : 1;
  return end < 0 ? found : found.slice(0, end || 1);
}

/** The repeater that stands for a client's retry policy: it is reported at the option that opts in. */
export function clientRepeater(run: Run, configured: ConfiguredRetry, method = 'POST'): Omit<Repeater, 'outer'> {
  const { retry } = configured;
  const hasMethod = ({ value }: Found): boolean =>
    elementsOf(run, value).values.some((each) => stringOf(each)?.toUpperCase() === method);
  const methods = retry.methodList ? findOption(run, configured, retry.methodList).find(hasMethod) : undefined;
  const optIn = methods ?? retry.optIns.flatMap((option) => findOption(run, configured, option))[0];
  return {
    kind: 'client',
    place: optIn?.place ?? configured.place,
    name: retry.name,
    pass: 2,
    client: { retry, optedIn: optIn !== undefined, methods: methods?.place },
  };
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
  const valuesOf = (name: string): Value[] => findOption(run, configured, name).map(({ value }) => value);
  const call = (callback: Value, roles: readonly Role[], awaited: boolean): Value => {
    const result = (): Value => callValue(run, callback, argumentsFor(roles, attempt), configured.place);
    return run.attempt(
      () => (awaited ? awaitValue(run, result()) : result()),
      () => FALSE,
    );
  };
  const answerOf = (name: string, roles: readonly Role[], awaited = false): Value | undefined => {
    const [callback] = valuesOf(name);
    const isFunction = callback && (isCallable(callback) || (callback.kind === 'unknown' && awaited));
    return isFunction ? call(callback, roles, awaited) : undefined;
  };
  const mayHold = (answer: Value): boolean => {
    if (truthOf(answer) === undefined) doubts.push(answer);
    return truthOf(answer) !== false;
  };
  const request: FailedRequest = {
    method,
    failure: sample.kind,
    status: sample.status,
    option(name) {
      const layers = valuesOf(name).map(plain);
      return layers.length > 1 ? layers.flat() : layers[0];
    },
    namesIn: (name) => fieldNamesIn(valuesOf(name)),
    allows: (name) => mayHold(isAllowed(run, valuesOf(name)[0], attempt.error ?? UNDEFINED, configured.place)),
    returns: (name, roles, maker) =>
      valuesOf(name)
        .flatMap((list) => elementsOf(run, list).values.filter(isCallable))
        .map((each) => call(each, roles, true))
        .some((answer) => mayHold(mapOptions(answer, (each) => bool(callBehind(run, each)?.chain.name === maker)))),
    ask(name, roles, awaited) {
      const answer = answerOf(name, roles, awaited);
      return !answer || isNullish(answer) ? undefined : mayHold(answer);
    },
    insists(name, roles) {
      const answer = answerOf(name, roles, true);
      return answer !== undefined && truthOf(answer) !== false && !(answer.origins & (Origin.Failure | Origin.Opaque));
    },
  };
  if (!configured.retry.resends(request)) return FALSE;
  const isUnread = configured.retry.attachedBy && hasUnreadOptions(configured);
  return isUnread ? derive('options', [], { origins: Origin.Failure }) : (doubts[0] ?? bool(true));
}
