import { LRUCache } from 'lru-cache';

const MAX_ENTRIES = 5000;

/** Remembers the answers about names and patterns, which come up again and again. */
export function perText<T extends object | boolean | string>(compute: (text: string) => T): (text: string) => T {
  const known = new LRUCache<string, T>({ max: MAX_ENTRIES });
  return (text) => {
    let answer = known.get(text);
    if (answer !== undefined) return answer;
    answer = compute(text);
    // A parser's strings are slices, which would keep the whole text of their file alive.
    known.set(Buffer.from(text).toString(), answer);
    return answer;
  };
}
