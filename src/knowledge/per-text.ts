const MAX_ENTRIES = 20_000;

/** Remembers the answers about names and patterns, which come up again and again. An LRU's upkeep would cost more. */
export function perText<T extends object | boolean | string>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let answer = known.get(text);
    if (answer !== undefined) return answer;
    answer = compute(text);
    if (known.size >= MAX_ENTRIES) known.clear();
    // A parser's strings are slices, which would keep the whole text of their file alive.
    known.set(Buffer.from(text).toString(), answer);
    return answer;
  };
}
