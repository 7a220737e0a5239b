import type { Store } from '../state.js';
import type { Sample } from '../../knowledge/failures.js';
import type { SourceModule } from '../../program/source-module.js';
import type { ClassNode, FunctionNode, Node } from '../../program/syntax/nodes.js';
import type { Run } from '../run.js';

/** Where a value comes from, as bits that pass on to whatever is computed from it. */
export const Origin = {
  /** A parameter of the traced function. */
  Input: 1,
  Fresh: 2,
  Failure: 4,
  Lookup: 8,
  /** A look-up made after the injected failure. */
  Check: 16,
  /** The result of a write that succeeded. */
  Answer: 32,
  /** Code that cannot be read. */
  Opaque: 64,
  /** Given to a constructor, so the same for all calls of the instance. */
  Instance: 128,
  /** The same for every action of a conversation with a model. */
  Conversation: 256,
  /** A call that could be read, but has not been needed so far. */
  Closed: 512,
  /** The failure of a step after the write. */
  Later: 1024,
  /** An item of a list that a loop walks. */
  Item: 2048,
} as const;

export interface Frame {
  readonly module: SourceModule;
  readonly fn: FunctionNode | undefined;
  readonly caller: Place | undefined;
  readonly depth: number;
  /** Names the chain of calls that led here, the same in every run. */
  readonly route: number;
}

export interface Place {
  readonly node: Node;
  readonly frame: Frame;
}

/** What a cell holds on each side of a condition, for code that meets the same condition again. */
export interface Sides {
  readonly test: Value;
  readonly whenTrue: Value;
  readonly whenFalse: Value;
}

/** A variable or a property. Assignments go to the run's store, so that branches can differ. */
export interface Cell {
  /** What has been assigned to it, on any branch. */
  entries: Store[] | undefined;
  value: Value;
  sides: Sides | undefined;
  /** Fills in `value` on first use. */
  compute: ((cell: Cell) => void) | undefined;
  assigned: boolean;
  /** Where the latest value was written down. */
  place: Place | undefined;
}

export interface Scope {
  readonly run: Run;
  readonly node: Node;
  readonly parent: Scope | undefined;
  readonly frame: Frame;
  /** The scope's statements are not run: each variable is worked out when it is first needed. */
  readonly onDemand: boolean;
  cells: Map<string, Cell> | undefined;
  /** Set on the scope of a function that has its own `this`. */
  self?: () => Value;
  /** The class that the running method belongs to, for `super`. */
  home?: Class;
}

/** Two values with the same `id` are the same at run time. */
interface Base {
  readonly id: number;
  readonly origins: number;
}

export type Primitive = string | number | boolean | null | undefined;

export interface Constant extends Base {
  readonly kind: 'constant';
  readonly value: Primitive;
}

export interface ChainCall {
  readonly name: string;
  readonly args: readonly Value[];
  readonly place: Place;
  readonly previous: ChainCall | undefined;
  /** Tells this call from another with the same arguments. */
  readonly serial?: number;
}

/** How a value was reached from an import, a global or a parameter: `default().refunds.create`. */
export interface Access {
  /** The import that the path starts from. */
  readonly source: string | undefined;
  readonly path: string;
  readonly calls: ChainCall | undefined;
  /** The client, parameter or import at the start; absent on that value itself. */
  readonly root: Unknown | undefined;
  readonly givenTo: 'tool' | 'job' | undefined;
}

/** A call of the project's own code that was not followed. */
export interface ClosedCall {
  readonly node: Node;
  /** It was awaited on the spot. */
  readonly awaited: boolean;
  /** What it gave, where that can be read. */
  open(): Value | undefined;
}

export interface Unknown extends Base {
  readonly kind: 'unknown';
  /** What it was computed from. */
  readonly parts: readonly Value[];
  /** It stands for a datum of its own, rather than another form of its parts. */
  readonly atom: boolean;
  readonly made: Place | undefined;
  readonly access: Access | undefined;
  readonly truthy: boolean;
  /** The property of `parts[0]` that it is. */
  readonly member: string | undefined;
  /** Its text, with a `HOLE` for each part that is not a constant. */
  readonly text: string | undefined;
  readonly negates: Value | undefined;
  /** The object that it is the JSON of. */
  readonly json: Value | undefined;
  readonly type: { node: Node; scope: Scope } | undefined;
  /** Set on a generator's own result: the generator's name. */
  readonly generator: string | undefined;
  /** The generator could not be read, and goes by its name. */
  readonly isGuessed: boolean;
  /** Set on a look-up's own result: the look-up's route. */
  readonly lookup: number | undefined;
  /** Set on a closed call's own result. */
  closedCall: ClosedCall | undefined;
}

export type Shape = 'plain' | 'array' | 'set' | 'map' | 'headers' | 'error';

export interface Instance {
  readonly of: Class;
  /** Undefined when the construction was not seen. */
  readonly args: readonly Value[] | undefined;
  readonly made: Place | undefined;
}

export interface Failure {
  readonly sample: Sample;
  readonly classes: readonly string[];
  /** The failing call could not be read, so it may throw classes and fields that the sample lacks. */
  readonly open: boolean;
  /** The request's method, where the failure is that of a request. */
  readonly method: string | undefined;
}

export interface Obj extends Base {
  readonly kind: 'object';
  readonly shape: Shape;
  readonly props: Map<string, Cell>;
  /** Unknown values spread into it: it may have more than `props`. */
  readonly hidden: Value[];
  instance: Instance | undefined;
  failure: Failure | undefined;
  /** On a frozen copy, the id of the object it was taken from. */
  original: number | undefined;
}

export interface Closure extends Base {
  readonly kind: 'closure';
  readonly node: FunctionNode;
  readonly scope: Scope;
  readonly home: Class | undefined;
}

export interface Class extends Base {
  readonly kind: 'class';
  readonly node: ClassNode;
  readonly scope: Scope;
}

/** One call, with its arguments evaluated. */
export interface Call {
  readonly run: Run;
  readonly place: Place;
  /** The callee as written: `this.billing.refunds.create`. */
  readonly name: string;
  readonly self: Value | undefined;
  readonly args: readonly Value[];
  /** The result is awaited or returned. */
  readonly awaited: boolean;
}

/** A function supplied by the interpreter, such as a promise's `resolve`. */
export interface Native extends Base {
  readonly kind: 'native';
  readonly call: (call: Call) => Value;
}

export interface Namespace extends Base {
  readonly kind: 'namespace';
  readonly module: SourceModule;
}

export interface Regex extends Base {
  readonly kind: 'regex';
  readonly source: string;
  readonly flags: string;
}

export interface Deferred extends Base {
  readonly kind: 'promise';
  readonly outcome: Cell;
  /** What a timer rejects it with, if nothing settles it first. */
  deadline: Value | undefined;
  /** Where a timer resolves it with a value that is written out. */
  lapse: Place | undefined;
}

/** The outcome of a promise that failed. */
export interface Rejection extends Base {
  readonly kind: 'rejection';
  readonly error: Value;
}

export interface OneOf extends Base {
  readonly kind: 'oneOf';
  readonly options: readonly Value[];
  /** The conditions that decide between the options. */
  readonly tests: readonly Value[];
}

export type Value =
  Constant | Unknown | Obj | Closure | Class | Native | Namespace | Regex | Deferred | Rejection | OneOf;
