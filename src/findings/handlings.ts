import { contains, type Node } from '../program/syntax/nodes.js';
import { ancestorsOf } from '../program/syntax/walk.js';
import type { Effect, Event, Trace } from '../interpreter/trace.js';
import { textWithHoles } from '../interpreter/values/inspect.js';
import { Origin, type Place, type Value } from '../interpreter/values/types.js';
import { stackOf } from './places.js';
import type { Site } from '../sites/site.js';
import { exitAfter, isUndo } from '../sites/handlers.js';
import { carriesFailure, givesBack, isFailureValue, namesTimeout, storesFailure } from './outcomes.js';

/** One handler's part of a trace. */
export interface Handling {
  readonly caught: Event;
  readonly node: Node;
  /** The place in the handler's own code from which an event came, if it did. */
  spot(place: Place): Place | undefined;
}

export function handlingOf(caught: Event): Handling {
  const callback = caught.values[1]?.kind === 'closure' ? caught.values[1] : undefined;
  const node = callback?.node ?? caught.place.node;
  const { module } = caught.place.frame;
  const after = node.type === 'CatchClause' ? exitAfter(ancestorsOf(node).slice(-2)) : undefined;
  const isOwn = ({ frame, node: inner }: Place): boolean =>
    callback ? frame.fn === node : frame === caught.place.frame && (contains(node, inner) || inner === after);
  return { caught, node, spot: (place) => stackOf(place).find(isOwn) };
}

const holdsFailure = (value: Value): boolean => (value.origins & Origin.Failure) !== 0 || carriesFailure(value, []);

/** A handler may also be reached by an error that has nothing to do with the write's failure. */
export function isBroughtByFailure(site: Site, write: Effect, caught: Event, earlier: readonly Event[]): boolean {
  const throws = earlier.filter(({ kind }) => kind === 'throw');
  if (throws.length === 0 || caught.values.length === 0 || holdsFailure(caught.values[0]!)) return true;
  const afterSuccess = new Set(site.after(write, undefined, 'once').events.map(({ place }) => place.node));
  const framesOfWrite = stackOf(write.place).map(({ frame }) => frame);
  const toldOfFailure = new Set(
    earlier.flatMap(({ place, values }) => (values.some(holdsFailure) ? [place.node] : [])),
  );
  const knowsOfFailure = (place: Place): boolean =>
    framesOfWrite.includes(place.frame) || stackOf(place).some(({ node }) => toldOfFailure.has(node));
  return throws.some(({ place }) => !afterSuccess.has(place.node) && knowsOfFailure(place));
}

/** How a handler makes a plain failure of an ambiguous one. */
export interface Finding {
  readonly form: 'throw' | 'return' | 'undo' | 'store';
  readonly event: Event;
  readonly spot: Place;
}

/** `reject(error)` is a promise's way of throwing. */
export const rejects = ({ kind, name, values }: Event): boolean =>
  kind === 'call' && /^(?:Promise\.)?reject$/.test(name) && values.length > 0;

function exitOf({ caught, spot }: Handling, events: readonly Event[], readByModel: boolean): Finding | undefined {
  for (const [index, event] of events.entries()) {
    const from = event.kind === 'throw' || event.kind === 'return' || rejects(event) ? spot(event.place) : undefined;
    if (!from) continue;
    const value = event.values[0]!;
    const isKept = carriesFailure(value, caught.values.slice(0, 1));
    if (event.kind === 'return') {
      if (from === event.place && (readByModel || !isKept) && isFailureValue(value, readByModel))
        return { form: 'return', event, spot: from };
      continue;
    }
    const next = events[index + 1];
    const isCaughtWithin = next?.kind === 'caught' && spot(next.place) !== undefined;
    const isRethrown =
      isKept &&
      value.kind === 'object' &&
      (value.failure !== undefined || [value.id, value.original].includes(caught.values[0]?.id));
    if (!isCaughtWithin && !isRethrown && (readByModel || !(isKept || namesTimeout(value))))
      return { form: 'throw', event, spot: from };
  }
  return undefined;
}

/** `api.delete('/orders/1')` undoes the write where it happened, which is right whatever became of it. */
const isRequest = ({ name, values: [address] }: Event): boolean =>
  name.endsWith('.delete') && address !== undefined && textWithHoles(address).includes('/');

/** So does cancelling a payment's intent. */
const callsOff = ({ name }: Event): boolean => /cancel\w*Intent$|Intents\.cancel$/.test(name);

/** What is not waited for lives in memory or on a screen, as a menu does, unless the code had put something there. */
function onlyResets({ name, values, place: { node, frame } }: Event): boolean {
  if (ancestorsOf(node).at(-1)!.type !== 'ExpressionStatement') return false;
  if (/(?:^|\.)(?:rollback|revert|undo|restore|refund)\w*$/i.test(name)) return false;
  if (/(?:^|\.)clear\w*$/.test(name) || values.length === 0) return true;
  const receiver = name.slice(0, name.lastIndexOf('.') + 1);
  const before = frame.module.text.slice(frame.fn?.range[0], node.range[0]);
  return receiver === '' || !before.includes(receiver);
}

/** `cancelButton()` among a call's arguments makes a value. The first may be work under way: `track(cancel())`. */
function isArgument({ place: { node, frame } }: Event): boolean {
  const parent = ancestorsOf(node).at(-1)!;
  return parent.type === 'CallExpression' && parent.arguments.slice(1).some((each) => each === node);
}

function undoes(event: Event): boolean {
  if (event.kind !== 'call') return false;
  const isNamedUndo = isUndo(event.name) && !isRequest(event) && !callsOff(event);
  return (isNamedUndo && !isArgument(event) && !onlyResets(event)) || givesBack(event);
}

export function findingIn(
  handling: Handling,
  events: readonly Event[],
  trace: Trace,
  readByModel: boolean,
): Finding | 'looked up' | undefined {
  const own = events.filter((event) => handling.spot(event.place) === event.place);
  // A helper that is written beside the handler may undo for it.
  const isNear = ({ place }: Event): boolean => {
    const from = handling.spot(place);
    return (
      from === place || (from !== undefined && from === place.frame.caller && from.frame.module === place.frame.module)
    );
  };
  const undo = events.find((event) => undoes(event) && isNear(event));
  const undoneAt = undo && handling.spot(undo.place);
  const store = own.find(storesFailure);
  const isCheck = ({ kind, place }: Effect): boolean => {
    const from = kind === 'lookup' ? handling.spot(place) : undefined;
    return from !== undefined && from.node !== undoneAt?.node && from.node !== store?.place.node;
  };
  if (trace.effects.some(isCheck)) return 'looked up';
  if (undo) return { form: 'undo', event: undo, spot: undoneAt! };
  return exitOf(handling, events, readByModel) ?? (store && { form: 'store', event: store, spot: store.place });
}
