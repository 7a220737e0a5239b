/** What a call may do, by the bodies that it leads to. It errs towards "may": the interpreter has the last word. */
export const May = {
  /** A write that the catalog, a tag or a name tells of. */
  Write: 1,
  /** An HTTP request that only its arguments can clear of writing. */
  Request: 1 << 1,
  /** A write to the program's own database. */
  Store: 1 << 2,
  /** A call that is a write only with a key, or with a new address. */
  Address: 1 << 3,
  Read: 1 << 4,
  Update: 1 << 5,
  /** It waits for code of which nothing is known. */
  CallOpaque: 1 << 6,
  CallGiven: 1 << 7,
  NameKey: 1 << 8,
  /** It throws, or hands what it is given to a function that does. */
  Throw: 1 << 9,
  /** It changes what it is given. */
  Change: 1 << 10,
  /** Of a function alone: it assigns to its instance or its module. */
  ChangeOwn: 1 << 11,
  /** It can turn a look-up's failure into a result. */
  Swallow: 1 << 12,
  /** It can make a call again, as its caller's options and key decide. */
  Repeat: 1 << 13,
  /** And it is the caller who says what is called. */
  RepeatGiven: 1 << 14,
  /** It catches the failure of a call that its caller defines. */
  HandleGiven: 1 << 15,
  /** It resolves with a write's error, where others throw. */
  AnswerError: 1 << 16,
  /** Of a function alone: it leads back to itself. */
  Recur: 1 << 17,
  /** Of a function alone: it makes one of its calls a second time. */
  CallAgain: 1 << 18,
  /** Of a call alone: its callee repeats, and not just a function that it is handed. */
  HandToRepeater: 1 << 19,
} as const;

export const WRITES_OUTSIDE = May.Write | May.Request;
export const WRITES = WRITES_OUTSIDE | May.Store | May.Address;
export const REACHES_OUTSIDE = WRITES | May.Read | May.Update;

export interface Summary {
  readonly may: number;
  /** A bit for each write that it reaches. Two calls can make the same write only if they share one. */
  readonly writes: number;
}

export const NOTHING: Summary = { may: 0, writes: 0 };

export function union(first: Summary, second: Summary): Summary {
  if (first === NOTHING || second === NOTHING) return first === NOTHING ? second : first;
  return { may: first.may | second.may, writes: first.writes | second.writes };
}

export const only = (may: number): Summary => ({ may, writes: 0 });
