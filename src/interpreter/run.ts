import type { Catalog } from '../knowledge/catalog.js';
import type { Project } from '../program/project.js';
import type { Node } from '../program/syntax/nodes.js';
import { LimitReached, MAX_NESTING, MAX_STEPS } from './limits.js';
import { assume, assumedTruth, START } from './path.js';
import { merge, stored, withValue, type Outcome, type State, type Store } from './state.js';
import type { Event, Repeater, Scenario, Trace } from './trace.js';
import { decidingOrigins, truthOf } from './values/choices.js';
import { mix, UNDEFINED, unknown } from './values/create.js';
import {
  Origin,
  type Call,
  type Cell,
  type Closure,
  type Place,
  type Scope,
  type Unknown,
  type Value,
} from './values/types.js';

/** What the language alone cannot tell. */
export interface Model {
  /** Calls or constructs something whose code is not read. */
  call(callee: Unknown, call: Call): Value;
  construct(callee: Unknown, call: Call): Value;
  /** Calls a function of the project, which mostly is to run its body. */
  enter(callee: Closure, call: Call, runBody: () => Value): Value;
  /** Whether a call of the project's own code is followed. Its callee is not given while that is an unread import. */
  opens(call: Call, callee?: Closure): boolean;
}

export interface World {
  readonly model: Model;
  readonly project: Project;
  readonly catalog: Catalog;
}

/** What earlier runs of the same code turned out to need. */
export interface Needs {
  /** The calls that must not stay closed. */
  readonly opened: Set<Node>;
  /** The values that inputs are taken to have, by their paths. */
  readonly assumed: Map<string, Value>;
}

export const needsLike = (basis?: Needs): Needs => ({
  opened: new Set(basis?.opened),
  assumed: new Map(basis?.assumed),
});

/** A branch that left by a jump, and waits for the statement that the jump leads to. */
export interface Exit extends Outcome {
  readonly kind: 'throw' | 'return' | 'break' | 'continue' | 'replay';
  readonly label?: string | undefined;
}

/**
 * One pass of the interpreter. It follows both sides of a condition that it cannot decide, one after the other,
 * and joins them. Once it reaches the call under test, it drops every branch that did not.
 */
export class Run {
  readonly trace: Trace = {
    steps: 0,
    effects: [],
    first: undefined,
    repeats: [],
    events: [],
    raced: false,
    abortsOnTimer: false,
    readFailure: false,
    readWording: false,
    returnedFunction: false,
    complete: true,
  };
  /** Undefined where no branch arrives. */
  state: State | undefined = { path: START, store: undefined, committed: false };
  exits: Exit[] = [];
  repeaters: Repeater | undefined;
  /** The code being traced. What surrounds it is worked out on demand. */
  focus: { node: Node; scopes: readonly Scope[] } | undefined;
  /** Outer bindings are being worked out: their calls happened earlier and are not recorded. */
  detached = false;
  /** A timer's callback is running. */
  inTimer = false;
  /** The call under test resolved with its error, and nothing has tested for that yet. */
  resolvedWithError = false;
  /** How often the call under test has been made again, and has failed again. */
  failedRepeats = 0;
  /** How many calls were awaited that could not be read or told by name. */
  opaqueCalls = 0;
  /** The call that opened the running database transaction. */
  transaction: Place | undefined;
  /** A helper whose result is needed is running, so no call stays closed. */
  isEager = false;
  /** What this run lacked, so that it must be made again. */
  readonly wanted: Needs = needsLike();
  /** The closed calls that were awaited on the spot. */
  readonly closedCalls: Set<Node> = new Set();

  #ids = 0;
  #nesting = 0;
  readonly #memory = new Map<object, Map<unknown, unknown>>();

  constructor(
    readonly world: World,
    readonly scenario: Scenario,
    readonly needs: Needs,
  ) {}

  assume(path: string, value: Value): void {
    if (!this.needs.assumed.has(path)) this.wanted.assumed.set(path, value);
  }

  /** A text is tested, which may be the failure's. */
  testsText(): void {
    this.trace.readFailure ||= this.trace.readWording;
  }

  newId(): number {
    return mix(++this.#ids, 0x51ed);
  }

  /** A table that lasts for this run, one for each `topic`. */
  table<K, V>(topic: Topic<K, V>): Map<K, V> {
    return (this.#memory.get(topic) ?? this.#memory.set(topic, new Map()).get(topic)) as Map<K, V>;
  }

  remember<K, V>(topic: Topic<K, V>, key: K, compute: () => V): V {
    const table = this.table(topic);
    if (!table.has(key)) table.set(key, compute());
    return table.get(key) as V;
  }

  spend(steps: number): void {
    this.trace.steps += steps;
    if (this.trace.steps > MAX_STEPS) throw new LimitReached(`a trace took more than ${MAX_STEPS} steps`);
  }

  descend(): void {
    this.spend(1);
    if (++this.#nesting > MAX_NESTING) throw new LimitReached(`a trace nested more than ${MAX_NESTING} deep`);
  }

  ascend(): void {
    this.#nesting--;
  }

  read(cell: Cell): Value {
    const compute = cell.compute;
    if (compute) {
      cell.compute = undefined;
      // What a definition that leads back to itself sees.
      cell.value = unknown(this.newId(), Origin.Opaque);
      this.detach(() => compute(cell));
    }
    return cell.assigned && this.state ? stored(this.state, cell) : cell.value;
  }

  write(cell: Cell, value: Value, place?: Place): void {
    if (cell.compute) this.read(cell);
    if (!this.state) return;
    cell.assigned = true;
    cell.place = place ?? cell.place;
    this.state = {
      path: this.state.path,
      store: withValue(this.state.store, cell, value),
      committed: this.state.committed,
    };
  }

  /** Runs code that belongs before the trace: what it assigns holds on every branch. */
  detach<T>(work: () => T): T {
    const { state, exits, detached, inTimer, isEager } = this;
    this.state = { path: START, store: undefined, committed: this.trace.first !== undefined };
    this.exits = [];
    this.detached = true;
    this.inTimer = this.isEager = false;
    this.descend();
    const result = work();
    this.ascend();
    const latest = new Map<Cell, Store>();
    for (let entry = this.state?.store; entry; entry = entry.earlier) {
      if (!latest.has(entry.cell)) latest.set(entry.cell, entry);
    }
    for (const [cell, { value, sides }] of latest) [cell.value, cell.sides] = [value, sides];
    this.state = state;
    this.exits = exits;
    this.detached = detached;
    this.inTimer = inTimer;
    this.isEager = isEager;
    return result;
  }

  /** Whether the call under test has been made, and the run is watching what follows. */
  get watching(): boolean {
    return this.trace.first !== undefined && !this.detached && this.state !== undefined;
  }

  note(kind: Event['kind'], place: Place, name: string, values: () => readonly Value[]): void {
    if (this.watching) this.trace.events.push({ kind, place, name, values: values(), path: this.state!.path });
  }

  /** The state, unless the run has since committed to another branch. */
  live(state: State | undefined): State | undefined {
    return state?.committed === (this.trace.first !== undefined) ? state : undefined;
  }

  /** The states in which a test holds and does not. `ignored` origins do not count as assumed. */
  fork(test: Value, ignored = 0): [State | undefined, State | undefined] {
    if (test.kind === 'unknown' && test.negates) return this.fork(test.negates, ignored).reverse() as [State, State];
    const state = this.state;
    if (!state) return [undefined, undefined];
    const truth = truthOf(test) ?? assumedTruth(state.path, test);
    if (truth !== undefined) return truth ? [state, undefined] : [undefined, state];
    this.spend(1 + (state.path.depth >> 4));
    const fork = { test };
    const taking = (side: boolean): State => ({
      path: assume(
        state.path,
        fork,
        side,
        decidingOrigins(test, side) & ~ignored,
        test.origins & Origin.Check & ~ignored,
      ),
      store: state.store,
      committed: state.committed,
    });
    return [taking(true), taking(false)];
  }

  /** Runs `work` from a state, if that is still live. */
  from(state: State | undefined, work: () => Value): Outcome {
    this.state = this.live(state);
    const value = this.state ? work() : UNDEFINED;
    return { state: this.state, value };
  }

  branch(test: Value, whenTrue: () => Value, whenFalse: () => Value, ignored = 0): Value {
    const [yes, no] = this.fork(test, ignored);
    if (!yes || !no) return this.state ? (yes ? whenTrue() : whenFalse()) : UNDEFINED;
    return this.join([this.from(yes, whenTrue), this.from(no, whenFalse)]);
  }

  /** Goes on from wherever these branches arrived. */
  join(outcomes: readonly Outcome[]): Value {
    const arrived = outcomes.filter(({ state }) => this.live(state));
    let outcome = arrived[0];
    if (arrived.length > 1) {
      this.spend(arrived.length);
      outcome = merge(
        arrived.map(({ state }) => state!),
        arrived.map(({ value }) => value),
      );
    }
    this.state = outcome?.state;
    return outcome?.value ?? UNDEFINED;
  }

  leave(kind: Exit['kind'], value: Value, label?: string): Value {
    if (this.state) this.exits.push({ kind, value, label, state: this.state });
    this.state = undefined;
    return UNDEFINED;
  }

  /** Takes back the live exits of a kind that were made since there were `mark` of them. */
  take(mark: number, wanted: (exit: Exit) => boolean): Exit[] {
    if (this.exits.length === mark) return [];
    const recent = this.exits.splice(mark).filter(({ state }) => this.live(state));
    this.exits.push(...recent.filter((exit) => !wanted(exit)));
    return recent.filter(wanted);
  }

  /** `try` and `catch`. */
  attempt(work: () => Value, recover: (error: Value) => Value): Value {
    const mark = this.exits.length;
    const value = work();
    const thrown = this.take(mark, ({ kind }) => kind === 'throw');
    if (thrown.length === 0) return value;
    const passed = { state: this.state, value };
    const recovered = recover(this.join(thrown));
    return this.join([passed, { state: this.state, value: recovered }]);
  }

  repeating<T>(repeater: Omit<Repeater, 'outer'>, work: () => T): T {
    const outer = this.repeaters;
    this.repeaters = { ...repeater, outer };
    const result = work();
    this.repeaters = outer;
    return result;
  }
}

/** Names one of a run's tables, and gives it its types. */
export class Topic<K, V> {
  declare readonly entry: [K, V];
}
