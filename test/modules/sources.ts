import { vi } from 'vitest';

export const UNCHECKED = 'no-retry-without-reconciler';
export const FRESH_KEY = 'no-fresh-key-in-retry';

/** A retry helper whose name gives nothing away, so that a report shows that its body was read. */
export const persist = (givesUp = 'false') => `async function persist(work) {
  for (let n = 1; ; n++) {
    try {
      return await work();
    } catch (error) {
      if (n === 3 || ${givesUp}) throw error;
    }
  }
}`;

export const ON_ANY_ERROR = `export ${persist()}`;
export const ON_RATE_LIMIT = `export ${persist('error.status !== 429')}`;

export const POST = `fetch('https://desk.example/tickets', { method: 'POST', body })`;

/** Posts under the helper, on the line after `head`. */
export const caller = (head, helper = 'persist') => `${head}
const open = (body) => ${helper}(() => ${POST});`;

export const importing = (source) => caller(`import { persist } from '${source}';`);

/** What is written to the standard error while a lint runs. */
export async function debugOutput(lint) {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  try {
    await lint();
    return write.mock.calls.map(([text]) => text).join('');
  } finally {
    write.mockRestore();
  }
}
