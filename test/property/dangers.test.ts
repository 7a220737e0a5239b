import { join } from 'node:path';
import { Linter } from 'eslint';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { load } from '../fixes/load.js';
import { configFor, parsed } from '../support/lint.js';
import { project } from '../support/project.js';

/** Retries in which one key for all attempts may do harm, with their helpers in the same file or in another. */

const RETRY = `async function retry(task) {
  for (let n = 1; ; n++) { try { return await task(); } catch (error) { if (n === 4) throw error; } }
}`;

/** Each defines `perform`. `runs` is how many tickets a call of it is meant to open. */
const WRAPPERS = {
  none: { code: 'const perform = (task) => retry(task);' },
  'a queue': {
    code: `let tail = Promise.resolve();
      function perform(task) { const next = tail.then(() => retry(task)); tail = next.catch(() => {}); return next; }`,
  },
  'repeats on success': {
    runs: 2,
    code: `async function perform(task) {
      for (let i = 0; i < 2; i++) { const answer = await retry(task); if (answer.error) throw answer.error; } }`,
  },
  'keeps its task': {
    runs: 2,
    code: 'function perform(task) { kept.push(task); return retry(task); }',
  },
  'runs it again on a timer': {
    runs: 2,
    code: `async function perform(task) {
      await retry(task); await new Promise((done) => setTimeout(() => done(retry(task)), 0)); }`,
  },
};

/** Each defines `afterFailure`, under the name that is given. */
const HANDLERS = {
  none: (name) => `function ${name}(desk, ticket, error) { if (ticket.loud) console.warn(error); }`,
  'undoes the write': (name, verb) => `async function ${name}(desk, ticket) { await desk.${verb}(ticket.title); }`,
  'changes the payload': (name) => `function ${name}(desk, ticket, error) { ticket.notes.push(error.name); }`,
};

const PAYLOADS = { none: 'ticket', 'reads a getter': '{ ...ticket, at: clock.now }' };
const KEYS = { none: 'randomUUID()', 'reads the clock': '`ticket-${Date.now()}`' };

function filesOf({ wrapper, handler, payload, key, name, verb, isImported }) {
  const clock =
    payload === 'none' ? 'const clock = {};' : 'let ticks = 0; const clock = { get now() { return ticks++; } };';
  const helpers = [RETRY, 'const kept = [];', WRAPPERS[wrapper].code, HANDLERS[handler](name, verb), clock].join('\n');
  const names = `{ clock, kept, perform, retry, ${name} }`;
  const main = `import { randomUUID } from 'node:crypto';
    ${isImported ? `import ${names} from './helpers.js';` : helpers}
    export function open(desk, ticket) {
      return perform(async () => {
        try { return await desk.createTicket(${PAYLOADS[payload]}, { idempotencyKey: ${KEYS[key]} }); }
        catch (error) { await ${name}(desk, ticket, error); throw error; }
      });
    }
    export const openAgain = () => Promise.all(kept.map(retry));`;
  return { 'main.js': main, 'helpers.js': `${helpers}\nexport ${names};` };
}

/** The open tickets at a desk that loses its first answer for each title, and whose clock moves with each request. */
async function ticketsAfter(files, verb) {
  const [stored, lost] = [new Map(), new Set()];
  let [tickets, time] = [[], 0];
  const desk = {
    async createTicket(ticket, { idempotencyKey }) {
      const body = JSON.stringify(ticket);
      time++;
      if (!stored.has(idempotencyKey)) tickets.push(ticket.title);
      else if (stored.get(idempotencyKey) !== body) throw new Error('the key was used with another payload');
      stored.set(idempotencyKey, body);
      if (lost.has(ticket.title)) return { id: idempotencyKey };
      lost.add(ticket.title);
      throw Object.assign(new Error('timed out'), { name: 'TimeoutError' });
    },
    [verb]: async (title) => (tickets = tickets.filter((each) => each !== title)),
  };
  const modules = { './helpers.js': await load(files['helpers.js']) };
  const { open, openAgain } = await load(files['main.js'], { modules, globals: { Date: { now: () => time } } });
  await Promise.all(['printer', 'laptop'].map((title) => open(desk, { title, notes: [] })));
  await openAgain();
  return tickets;
}

/** Mostly `none`, so that a danger often stands alone. */
const danger = (table) => fc.oneof(fc.constant('none'), fc.constantFrom(...Object.keys(table)));

const choices = fc.record({
  wrapper: danger(WRAPPERS),
  handler: danger(HANDLERS),
  payload: danger(PAYLOADS),
  key: danger(KEYS),
  name: fc.constantFrom('logFailure', 'log', 'wait', 'tidy'),
  verb: fc.constantFrom('closeTicket', 'archive', 'revoke', 'note'),
  isImported: fc.boolean(),
});

it('fixes a retry that has no danger, and loses no ticket in one that has', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(choices, async (choice) => {
    const files = filesOf(choice);
    const { root } = project(files);
    const linter = new Linter({ cwd: root });
    const { output, messages } = linter.verifyAndFix(
      files['main.js'],
      configFor({ preset: 'strict' }),
      join(root, 'main.js'),
    );
    parsed(messages);
    const tickets = await ticketsAfter({ ...files, 'main.js': output }, choice.verb);

    const dangers = [choice.wrapper, choice.handler, choice.payload, choice.key].filter((each) => each !== 'none');
    for (const title of ['printer', 'laptop']) {
      const count = tickets.filter((each) => each === title).length;
      if (dangers.length === 0) expect(count, output).toBe(1);
      else expect(count, output).toBeGreaterThanOrEqual(WRAPPERS[choice.wrapper].runs ?? 1);
    }
    for (const each of dangers.length === 0 ? ['none'] : dangers) seen.add(`${each} ${choice.isImported}`);
  });
  await fc.assert(property, { seed: 20_260_102, numRuns: 120 });
  const all = new Set([WRAPPERS, HANDLERS, PAYLOADS, KEYS].flatMap(Object.keys));
  expect(seen.size).toBe(all.size * 2);
});
