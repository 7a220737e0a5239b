import { describe, expect, it } from 'vitest';
import type { Library } from '../../src/knowledge/types.js';
import { lint, reported, ruleOf } from '../support/lint.js';

export const UNCHECKED = 'no-retry-without-reconciler';
export const FRESH_KEY = 'no-fresh-key-in-retry';
export const STRICT = { preset: 'strict' };

/** In a call, `«…»` marks the part that gives the key, and `KEY` in it the key's value. */
export interface Cases {
  /** Imports, and the client. */
  setup: string;
  /** Writes whose API takes a key. */
  keyed?: string[];
  /** Writes whose API may or may not take one. */
  perhapsKeyed?: string[];
  /** Writes for which no key may be advised. */
  keyless?: string[];
  /** Where the message says that the key of the first write goes. */
  slot?: string;
  /** What the message calls the first write. */
  label?: string;
  /** Writes whose second one is refused, merged or wanted. */
  harmless?: string[];
  /** Calls that do no harm unless their key or address changes between attempts. */
  addressed?: string[];
  /** Reads, converging calls and look-alikes. */
  safe?: string[];
  /** Tests of `error` that let an ambiguous failure of the first write through, and tests that let none. */
  retriedIf?: string[];
  sparedIf?: string[];
  /** Set-ups whose own retries resend the first write, each with the mildest preset that says so. */
  resending?: [preset: string, setup: string][];
  /** The library resolves with `{ error }` where others throw. */
  resolvesErrors?: true;
  /** The writes go to a queue, so only `strict` reports one that has no key. */
  queue?: true;
}

const withoutKey = (call: string) => call.replace(/«.*?»/g, '');
const withKey = (call: string, key: string) => call.replace(/[«»]/g, '').replaceAll('KEY', key);

/** A function that makes the call up to three times. */
export function retried(call: string, { setup = '', resolvesErrors = false, filter = 'true' } = {}) {
  return `${setup}
    export async function run(id: string, text: string, amount: number) {
      for (let attempt = 1; ; attempt++) {
        try {
          const result = await ${call};
          ${resolvesErrors ? 'if (result.error) throw result.error;' : ''}
          return result;
        } catch (error) {
          if (attempt === 3 || !(${filter})) throw error;
        }
      }
    }`;
}

function testCases(cases: Cases) {
  const { keyed = [], perhapsKeyed = [], keyless = [], addressed = [], harmless = [], safe = [] } = cases;
  const options = cases.queue ? STRICT : {};
  const writes = [...keyed, ...perhapsKeyed, ...keyless];

  // The cure ends the message, so a write that is known only by its name does not pass.
  const advises = (cure: RegExp) => (call: string) => {
    const code = retried(withoutKey(call), cases);
    const reports = lint(code, options);
    expect(reports.map(ruleOf)).toEqual([UNCHECKED]);
    expect(reports[0].message).toMatch(cure);
    if (cases.queue) expect(reported(code)).toEqual([]);
  };
  it.each(keyed)('advises a key for %s', advises(/\. Set .+ to a key .* again\.$/));
  it.each(perhapsKeyed)(
    'advises a key, if there is one, for %s',
    advises(/\. If the API takes an idempotency key, .* again\.$/),
  );
  it.each(keyless)('advises no key for %s', advises(/succeeded\. Look for its result before trying again\.$/));

  const firstMessage = () => lint(retried(withoutKey(writes[0]), cases), options)[0].message;
  if (cases.slot) it('names the slot', () => expect(firstMessage()).toContain(`. Set ${cases.slot} to a key`));
  if (cases.label) it('names the table', () => expect(firstMessage().split('`')[1]).toBe(cases.label));

  it.each(harmless)('leaves out of recommended %s', (call) => {
    expect(reported(retried(withoutKey(call), cases))).toEqual([]);
  });

  it.each([...writes, ...addressed, ...harmless].filter((call) => call.includes('KEY')))(
    'reads the key of %s',
    (call) => {
      expect(reported(retried(withKey(call, 'id'), cases), STRICT)).toEqual([]);
      expect(reported(retried(withKey(call, 'crypto.randomUUID()'), cases))).toEqual([FRESH_KEY]);
    },
  );

  it.each([...safe, ...addressed.filter((call) => call.includes('«'))])('clears %s', (call) => {
    expect(reported(retried(withoutKey(call), cases), STRICT)).toEqual([]);
  });

  const filtered = (filter: string) => retried(withoutKey(writes[0]), { ...cases, filter });
  it.each(cases.retriedIf ?? [])('reports a retry on %s', (filter) => {
    expect(reported(filtered(filter), options)).toEqual([UNCHECKED]);
  });
  it.each(cases.sparedIf ?? [])('clears a retry on %s', (filter) => {
    expect(reported(filtered(filter), STRICT)).toEqual([]);
  });

  it.each(cases.resending ?? [])('in %s, reports the retries of %s', (preset, setup) => {
    const code = `${setup}; export const run = (id, text, amount) => ${withoutKey(writes[0])};`;
    expect(reported(code, STRICT)).toEqual(['no-unsafe-client-retry']);
    expect(reported(code)).toHaveLength(preset === 'recommended' ? 1 : 0);
  });
}

/** Tests each library of a family by its cases, or by several sets of them. */
export function testFamily(family: readonly Library[], table: Record<string, Cases | Cases[]>) {
  it('has cases for every library', () => {
    expect(Object.keys(table).sort()).toEqual(family.map(({ name }) => name).sort());
  });
  describe.each(Object.keys(table))('%s', (name) => [table[name]].flat().forEach(testCases));
}
