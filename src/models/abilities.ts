/** What a call may do, by the bodies that it leads to. It errs towards "may": the interpreter has the last word. */
export const May = {
  /** A write that the catalog, a tag or a name tells of. */
  Write: 1,
  /** An HTTP request that only its arguments can clear of writing. */
  Request: 1 << 1,
  /** A write to the program's own database. */
  Store: 1 << 2,
  /** A call of which only the verb says that it writes. */
  Make: 1 << 3,
  /** A call that matters only with a key, or with a new address. */
  Address: 1 << 4,
  Read: 1 << 5,
  Update: 1 << 6,
  /** It waits for code of which nothing is known. */
  CallOpaque: 1 << 7,
  CallGiven: 1 << 8,
  NameKey: 1 << 9,
  /** It throws, or hands what it is given to a function that does. */
  Throw: 1 << 10,
  /** It changes what it is given. */
  Change: 1 << 11,
  /** Of a function alone: it assigns to its instance or its module. */
  ChangeOwn: 1 << 12,
  /** It can turn a look-up's failure into a result. */
  Swallow: 1 << 13,
  /** It sends a request whose path it does not spell out. */
  Transport: 1 << 14,
  /** It repeats a write, or catches its failure, and its caller's arguments may have a say in that. */
  Repeat: 1 << 15,
  Handle: 1 << 16,
  /** It does so to a function that it is given. */
  RepeatGiven: 1 << 17,
  HandleGiven: 1 << 18,
  /** It resolves with a write's error, where others throw. */
  AnswerError: 1 << 19,
  /** Of a function alone: it leads back to itself, or makes one of its calls a second time. */
  Recur: 1 << 20,
  CallAgain: 1 << 21,
  /** Of a call alone: it hands a write, or a say in one, to something that repeats it or catches its failure. */
  HandToRepeater: 1 << 22,
  HandToHandler: 1 << 23,
  /** The write is the callee's own, and not in work that it is handed. */
  Steer: 1 << 24,
} as const;

export const WRITES_OUTSIDE = May.Write | May.Request;
export const WRITES = WRITES_OUTSIDE | May.Store | May.Make | May.Address;
/** The writes that neither the catalog nor a name tells of. In a helper that meters usage, they only count. */
export const FAINT_WRITES = May.Request | May.Store | May.Make | May.Address;
export const REACHES_OUTSIDE = WRITES | May.Read | May.Update;

export interface Summary {
  readonly may: number;
  /** A bit for each write that it reaches. Two calls can make the same write only if they share one. */
  readonly writes: bigint;
  /** In how many ways it reaches one outside the program's own database. */
  readonly routes: number;
}

/** A function that reaches more is a whole subsystem, and no one action. The sites inside it are still traced. */
export const MAX_ROUTES = 24;

export const NOTHING: Summary = { may: 0, writes: 0n, routes: 0 };

export function union(first: Summary, second: Summary): Summary {
  if (first === NOTHING || second === NOTHING) return first === NOTHING ? second : first;
  return { may: first.may | second.may, writes: first.writes | second.writes, routes: first.routes + second.routes };
}

export const only = (may: number): Summary => (may === 0 ? NOTHING : { may, writes: 0n, routes: 0 });

export function withBits(summary: Summary, added: number, dropped = 0): Summary {
  const may = (summary.may & ~dropped) | added;
  return may === summary.may ? summary : { may, writes: summary.writes, routes: summary.routes };
}
