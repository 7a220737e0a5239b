import type { Sample } from '../knowledge/failures.js';
import type { ClientRetry, Failures, JobEngine, Slot, Stake } from '../knowledge/types.js';
import type { Node } from '../program/syntax/nodes.js';
import type { Path } from './path.js';
import type { Place, Value } from './values/types.js';

/** What a run records, and the rules' questions are asked of. */

export interface Scenario {
  /** The route of the write or look-up under test. Without one, the run only lists them. */
  readonly target?: number;
  /** The only calls of the site itself that are of interest. */
  readonly among?: ReadonlySet<Node>;
  /** The keys and addresses of all writes are needed, not only those of the call under test. */
  readonly detailed?: boolean;
  /** The calls on that route. */
  readonly via?: ReadonlySet<Node>;
  /** The same calls, by the route of the function that makes each. */
  readonly way?: ReadonlyMap<number, Node>;
  /** How that call fails. Without a sample it succeeds. */
  readonly sample?: Sample;
  /** The look-ups made after it fail too. */
  readonly failChecks?: boolean;
  /** A tool is not called a second time. */
  readonly once?: boolean;
}

export interface Key {
  readonly value: Value;
  /** Where it was put into the request. */
  readonly place: Place | undefined;
}

/** A loop, wrapper or client that is running its body, and those around it. */
export interface Repeater {
  readonly kind: 'loop' | 'wrapper' | 'client' | 'tool' | 'job';
  readonly place: Place;
  readonly name: string;
  readonly pass: number;
  readonly outer: Repeater | undefined;
  /** It could not be read, and is taken for a retry by its name. */
  readonly trusted?: boolean;
  readonly client?: { retry: ClientRetry | undefined; optedIn: boolean; methods: Place | undefined };
  readonly engine?: JobEngine;
  readonly toolName?: string | undefined;
}

/** What a call does, as far as its arguments and the catalog tell. */
export interface Description {
  readonly kind: 'write' | 'lookup';
  readonly label: string;
  /** The names and path that say what it acts on. */
  readonly resource: string;
  /** The GraphQL mutation, or the procedure, that it asks for. */
  readonly operation?: string | undefined;
  /** Where it goes by words alone, those that say what it makes: its name, or the end of its path. */
  readonly subject?: string | undefined;
  /** What it sends, frozen, without the key. */
  readonly payload: readonly Value[];
  readonly evidence: 'declared' | 'catalog' | 'request' | 'key' | 'name';
  readonly stake: Stake;
  readonly method?: string;
  readonly key?: Key;
  /** Whether the API takes a key; undefined when that is not known. */
  readonly takesKey?: boolean;
  /** Where the API takes it. */
  readonly keySlot?: Slot | undefined;
  /** Something that cannot be read may hold a key, or a field may serve as one. */
  readonly mayHaveKey?: boolean;
  /** It may well only prepare another write, change what exists, or be refused the second time. */
  readonly mayBeHarmless?: boolean;
  /** The key is an address or a row's id: the call is a write only while that is fresh. */
  readonly keyIsAddress?: boolean;
  /** The row's id is spelled as an idempotency key. */
  readonly keyIsNamed?: boolean;
  readonly keyIsScoped?: boolean;
  readonly deadline?: 'time' | 'signal' | undefined;
  /** A request whose path cannot be read. */
  readonly isAnonymous?: boolean;
  /** A POST of which neither the address nor the address's name says what it does. */
  readonly isVague?: boolean;
  /** The path ends in a noun for something that is made, such as `tickets`. */
  readonly namesRecord?: boolean;
  /** A look-up that is known to tell whether the write has happened. */
  readonly isClaim?: boolean;
  /** Sending it again is harmless for as long as this stays the same. */
  readonly identity?: number | undefined;
  /** A failure after which its SDK sends it again. */
  readonly resentAfter?: Sample | undefined;
}

export interface Effect extends Description {
  readonly place: Place;
  readonly route: number;
  readonly path: Path;
  readonly repeaters: Repeater | undefined;
  /** How many events came before it. */
  readonly time: number;
  readonly failures: Failures | undefined;
  /** Nothing is known of how its callee fails. */
  readonly isOpen: boolean;
  /** An error status comes back as a result, and is not thrown. */
  readonly resolvesWithStatus: boolean;
}

/** Something that happened after the call under test. Values are frozen. */
export interface Event {
  readonly kind: 'caught' | 'throw' | 'return' | 'call' | 'assign' | 'compare' | 'escape' | 'result';
  readonly place: Place;
  readonly name: string;
  readonly values: readonly Value[];
  readonly path: Path;
}

export interface Trace {
  /** Every write and look-up, in order. */
  readonly effects: Effect[];
  /** The call under test. */
  first: Effect | undefined;
  /** The later writes that do the same thing again. */
  readonly repeats: Effect[];
  readonly events: Event[];
  /** Something looked into the failure, so another sample may take another way. */
  readFailure: boolean;
  /** The failure lost a race against a timer. */
  raced: boolean;
  /** The traced expression gave a function, which was then called. */
  returnedFunction: boolean;
  /** False when a limit cut the run short. */
  complete: boolean;
}
