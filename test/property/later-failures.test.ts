import fc from 'fast-check';
import pRetry from 'p-retry';
import { expect, it } from 'vitest';
import { load } from '../fixes/load.js';
import { reported } from '../support/lint.js';

/** Programs whose write succeeds and never throws, and whose next step may then fail the attempt. */

const KEYS = {
  none: '',
  stable: ', idempotencyKey: `ticket:${title}`',
  fresh: ', idempotencyKey: crypto.randomUUID()',
};

const LATER_STEPS = {
  none: '',
  awaited: 'await desk.updateOrder(title);',
  'in a helper': 'await record(title);',
  caught: 'try { await desk.updateOrder(title); } catch (error) { console.warn(error); }',
  'caught by a callback': 'await desk.updateOrder(title).catch(() => {});',
  rethrown: 'try { await desk.updateOrder(title); } catch (error) { throw error; }',
  'retried alone': 'await desk.updateOrder(title).catch(() => desk.updateOrder(title).catch(() => {}));',
};

const CHECKS = { none: '', 'in each attempt': 'if (await desk.findTicket(title)) return;' };

const FILTERS = {
  'any error': 'true',
  'a 429': 'error.status === 429',
  'a timeout': "error.name === 'TimeoutError'",
  'a 404': 'error.status === 404',
};

const REPEATERS = {
  loop: (again, attempts) =>
    `for (let n = 1; ; n++) { try { return await once(); } catch (error) { if (n >= ${attempts} || !(${again})) throw error; } }`,
  'p-retry': (again, attempts) =>
    `await pRetry(once, { retries: ${attempts - 1}, minTimeout: 0, shouldRetry: ({ error }) => ${again} });`,
};

function programOf({ key, later, check, filter, repeater, attempts }) {
  return `import pRetry from 'p-retry';
    async function record(title) { await desk.updateOrder(title); }
    export async function open(title) {
      const once = async () => {
        ${CHECKS[check]}
        await desk.createTicket({ title${KEYS[key]} }).catch(() => {});
        ${LATER_STEPS[later]}
      };
      ${REPEATERS[repeater](FILTERS[filter], attempts)}
    }`;
}

async function isRepeatedAfter(code, fields) {
  const tickets = new Map();
  const failures = [Object.assign(new Error('The later step failed'), fields)];
  const desk = {
    createTicket: async ({ title, idempotencyKey = Symbol() }) => tickets.set(idempotencyKey, title),
    findTicket: async (title) => [...tickets.values()].includes(title),
    updateOrder: () => (failures.length > 0 ? Promise.reject(failures.pop()) : Promise.resolve()),
  };
  const globals = { desk, console: { warn() {} } };
  const { open } = await load(code, { modules: { 'p-retry': { default: pRetry } }, globals });
  await open('printer').catch((error) => expect(error.message).toBe('The later step failed'));
  return tickets.size > 1;
}

const oneOf = (table) => fc.constantFrom(...Object.keys(table));
const choices = fc.record({
  key: oneOf(KEYS),
  later: oneOf(LATER_STEPS),
  check: oneOf(CHECKS),
  filter: oneOf(FILTERS),
  repeater: oneOf(REPEATERS),
  attempts: fc.constantFrom(3, 2, 1),
});

it('reports a program when, and only when, a later failure repeats its write', async () => {
  const seen = new Set();
  const agrees = async (choice) => {
    const code = programOf(choice);
    const runs = [{ name: 'TimeoutError' }, { status: 429 }].map((fields) => isRepeatedAfter(code, fields));
    const rule = choice.key === 'none' ? 'no-retry-without-reconciler' : 'no-fresh-key-in-retry';
    const expected = (await Promise.all(runs)).includes(true) ? [rule] : [];
    expect(reported(code, { filename: 'code.js' }), code).toEqual(expected);
    seen.add(expected.join());
  };
  await fc.assert(fc.asyncProperty(choices, agrees), { seed: 20_260_101, numRuns: 150 });
  expect([...seen].sort()).toEqual(['', 'no-fresh-key-in-retry', 'no-retry-without-reconciler']);
});
