import { assumedTruth, meet, partingOf, testsBetween, type Path } from './path.js';
import { oneOf, whenFalsy, whenTruthy } from './values/choices.js';
import { Origin, type Cell, type Sides, type Value } from './values/types.js';

/** The assignments made so far, latest first. Branches share what they have in common. */
export interface Store {
  readonly cell: Cell;
  readonly value: Value;
  readonly sides: Sides | undefined;
  readonly earlier: Store | undefined;
  readonly size: number;
  /** An entry further back, so that any earlier one is reached in a logarithmic number of hops. */
  readonly skip: Store | undefined;
}

export interface State {
  readonly path: Path;
  readonly store: Store | undefined;
  /** It has passed through the call under test. */
  readonly committed: boolean;
}

export interface Outcome {
  readonly state: State | undefined;
  readonly value: Value;
}

const sizeOf = (store: Store | undefined): number => store?.size ?? 0;

function includes(store: Store | undefined, entry: Store): boolean {
  let at = store;
  while (at && at.size > entry.size) at = sizeOf(at.skip) >= entry.size ? at.skip : at.earlier;
  return at === entry;
}

export function stored({ store, path }: State, cell: Cell): Value {
  const entry = cell.entries?.findLast((each) => includes(store, each));
  const { value, sides } = entry ?? cell;
  if (!sides) return value;
  const side = assumedTruth(path, sides.test);
  return side === undefined ? value : side ? sides.whenTrue : sides.whenFalse;
}

export function withValue(earlier: Store | undefined, cell: Cell, value: Value, sides?: Sides): Store {
  const far = earlier?.skip;
  const skip = far && earlier.size - far.size === far.size - sizeOf(far.skip) ? far.skip : earlier;
  const entry = { cell, value, sides, earlier, size: sizeOf(earlier) + 1, skip };
  (cell.entries ??= []).push(entry);
  return entry;
}

/** The part that two stores share. The cells assigned since then are added to `differing`. */
function sharedPart(first: Store | undefined, second: Store | undefined, differing: Set<Cell>): Store | undefined {
  let [a, b] = [first, second];
  while (a !== b) {
    if (sizeOf(a) < sizeOf(b)) [a, b] = [b, a];
    differing.add(a!.cell);
    a = a!.earlier;
  }
  return a;
}

function narrowed(value: Value, { path }: State): Value {
  const isOpen = value.kind === 'oneOf' || (value.kind === 'unknown' && !value.truthy);
  const truth = isOpen ? assumedTruth(path, value) : undefined;
  if (truth === undefined) return value;
  return truth ? whenTruthy(value) : whenFalsy(value);
}

/** A condition on what the function or its instance was given comes out the same way each time. */
const isSteady = ({ origins }: Value): boolean => (origins & ~(Origin.Input | Origin.Instance | Origin.Item)) === 0;

/** Joins branches into one state, in which whatever differs is one of its values on each. */
export function merge(states: readonly State[], values: readonly Value[]): Outcome {
  const paths = states.map((state) => state.path);
  let tests: Value[] | undefined;
  const joined = (each: readonly Value[]): Value =>
    each.every(({ id }) => id === each[0]!.id)
      ? each[0]!
      : oneOf(
          each.map((value, i) => narrowed(value, states[i]!)),
          (tests ??= testsBetween(paths)),
        );

  const differing = new Set<Cell>();
  let store = states.map((state) => state.store).reduce((a, b) => sharedPart(a, b, differing));
  const parting = differing.size > 0 && paths.length === 2 ? partingOf(paths[0]!, paths[1]!) : undefined;
  for (const cell of differing) {
    const held = states.map((state) => stored(state, cell));
    const [whenTrue, whenFalse] = (parting?.side === false ? held.toReversed() : held) as [Value, Value];
    const sides = parting && isSteady(parting.test) ? { test: parting.test, whenTrue, whenFalse } : undefined;
    store = withValue(store, cell, joined(held), sides);
  }
  return { state: { path: meet(paths), store, committed: states[0]!.committed }, value: joined(values) };
}
