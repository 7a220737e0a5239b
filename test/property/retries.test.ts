import fc from 'fast-check';
import pRetry from 'p-retry';
import { expect, it } from 'vitest';
import { timeoutAfterSuccess } from '../../src/testing/index.js';
import { load } from '../fixes/load.js';
import { fixed, reported } from '../support/lint.js';
import { choices, programOf } from './programs.js';

const ITEMS = ['printer', 'laptop'];
const FILE = { filename: 'code.js' };
const failing = (message, fields) => () => Object.assign(new Error(message), fields);

/** The double's own timeout, a reset and a 5xx. */
const AMBIGUOUS = [
  undefined,
  failing('socket hang up', { code: 'ECONNRESET' }),
  failing('Bad Gateway', { status: 502 }),
];

/** The tickets at a desk that honours keys, after a run in which the first `times` answers are lost. */
async function ticketsAfter(code, options) {
  const tickets = [];
  const desk = {
    findTicket: async (title) => tickets.find((ticket) => ticket.title === title),
    createTicket: timeoutAfterSuccess((ticket) => {
      const isKnown = tickets.some(({ idempotencyKey: key }) => key !== undefined && key === ticket.idempotencyKey);
      if (!isKnown) tickets.push(ticket);
    }, options),
  };
  const { run } = await load(code, { modules: { 'p-retry': { default: pRetry } }, globals: { desk } });
  // A program may give up, but only with the error that it was dealt.
  await run(ITEMS).catch((error) => expect(error.message).toMatch(/timed out|hang up|Gateway/));
  return tickets.map(({ title }) => title);
}

async function observe(code) {
  const failed = await Promise.all(AMBIGUOUS.map((error) => ticketsAfter(code, { error })));
  return {
    duplicates: failed.some((titles) => new Set(titles).size < titles.length),
    drops: (await ticketsAfter(code, { times: 0 })).length < ITEMS.length,
    actions: failed.map((titles) => [...new Set(titles)].sort()),
  };
}

const holds = (numRuns, property) => fc.assert(fc.asyncProperty(choices, property), { seed: 20_260_101, numRuns });

it('reports a program when, and only when, running it duplicates or drops a write', async () => {
  const seen = new Set();
  await holds(120, async (choice) => {
    const code = programOf(choice);
    const { duplicates, drops } = await observe(code);
    const rule = choice.key === 'none' ? 'no-retry-without-reconciler' : 'no-fresh-key-in-retry';
    const expected = [...(duplicates ? [rule] : []), ...(drops ? ['no-shared-key'] : [])];
    expect(reported(code, FILE), code).toEqual(expected);
    seen.add(expected.join());
  });
  expect([...seen].sort()).toEqual(['', 'no-fresh-key-in-retry', 'no-retry-without-reconciler', 'no-shared-key']);
});

it('fixes a program so that it duplicates nothing, loses no action and needs no second fix', async () => {
  let fixes = 0;
  // Few programs can be fixed, and the others are not run.
  await holds(250, async (choice) => {
    const code = programOf(choice);
    const output = fixed(code, FILE);
    if (output === code) return;
    fixes++;
    const before = await observe(code);
    expect(before.duplicates, code).toBe(true);
    expect(await observe(output), output).toEqual({ ...before, duplicates: false });
    expect(reported(output, FILE), output).toEqual([]);
    expect(fixed(output, FILE)).toBe(output);
  });
  expect(fixes).toBeGreaterThan(10);
});
