import { describe, expect, it } from 'vitest';
import { lint } from '../support/lint.js';
import { project } from '../support/project.js';
import { CHARGE, KEY, keyed, loop, pay, PRELUDE } from './programs.js';

/** `fix`, `none`, or what the suggestion asks a person to check. */
function editIn(messages) {
  const [{ fix, suggestions = [] }] = messages.filter(({ ruleId }) => ruleId.endsWith('no-fresh-key-in-retry'));
  return fix ? 'fix' : (suggestions[0]?.desc ?? 'none');
}

const recovering = (recovery, before = '') => keyed('randomUUID()', { recovery, before });
const sending = (payload, options = KEY) => pay(loop(`return await api.createCharge(${payload}, ${options});`));
const wrappedBy = (wrapper) => `${wrapper}\n${pay(`await perform(() => ${CHARGE});`)}`;
const pRetry = (options) => `import pRetry from 'p-retry';\n${pay(`await pRetry(() => ${CHARGE}, ${options});`)}`;
const only = (test) => recovering(`if (!(${test} || error.name === 'TimeoutError')) throw error;`);
const injected = (program) => program.replace('pay(order)', 'pay(order, { logger, hooks, stats })');
const sendWith = (recovery) =>
  `export async function send(order, log) { ${loop(`return await ${CHARGE};`, recovery)} }`;
const post = (then) => `const response = await fetch('https://pay.example/charges', {
  method: 'POST', headers: { 'Idempotency-Key': randomUUID() }, body: JSON.stringify(order) }); ${then}`;

const EDITS = {
  '^fix$': {
    'an injected logger': injected(recovering('logger.warn({ error, attempt }, `again: ${order.ref}`);')),
    'a logger that can be read': `const lines = []; const log = { warn: (line) => lines.push(line) };\n${recovering('log.warn(error.message);')}`,
    'a counter that is handed in': injected(recovering('stats.retries += 1;')),
    "a module's counter": `let retries = 0;\n${recovering('retries++;')}`,
    'a logger that the caller gives': `${sendWith('log.warn(error);')}\n${pay('await send(order, { warn: (each) => console.warn(each) });')}`,
    "a module's lines of text": `export const lines = [];\n${recovering('lines.push(`${order.ref} failed`);')}`,
    "a client's own test of its errors": `import axios from 'axios';\n${recovering('if (axios.isAxiosError(error)) console.warn(error);')}`,
    'an answer that only chooses the result': pay(
      loop(`const charge = await ${CHARGE}; return charge.state === 'held' ? null : charge;`),
    ),
    'a wrapper that merges its options': wrappedBy(`async function perform(task, given) {
      const options = { tries: 3, ...given };
      for (let n = 0; ; ) { try { return await task(); } catch (error) { if (++n >= options.tries) throw error; } } }`),
    'a pause with jitter': recovering('await pause(Math.min(1000, 2 ** attempt * Math.random()));'),
    "Node's timers": `import { setTimeout as rest } from 'node:timers/promises';\n${recovering('await rest(attempt);')}`,
    'errors that are collected': pay(`const errors = [];
      for (let n = 0; n < 3; n++) { try { return await ${CHARGE}; } catch (error) { errors.push(error); } }
      throw new AggregateError(errors, 'gave up');`),
    'an error class of its own':
      "class GaveUp extends Error { constructor(cause) { super('gave up'); this.name = 'GaveUp'; this.last = cause; } }\n" +
      recovering('if (attempt > 2) throw new GaveUp(error);'),
    'a deadline by a controller': pay(
      loop(`const controller = new AbortController(); const timer = setTimeout(() => controller.abort(), 50);
        try { return await api.createCharge(order, { idempotencyKey: randomUUID(), signal: controller.signal }); }
        finally { clearTimeout(timer); }`),
    ),
    'an answer that is logged and read': pay(
      loop(`const charge = await ${CHARGE}; console.info('charged', charge.id); return { id: charge.id };`),
    ),
    'a helper that checks the response':
      'function check(response) { if (!response.ok) throw new Error(`HTTP ${response.status}`); }\n' +
      pay(loop(post('check(response); return await response.json();'))),
    'a key that is logged': keyed('key', { inside: 'const key = randomUUID(); console.debug(key);' }),
    'a key that is handed to a helper':
      'const charge = (order, idempotencyKey) => api.createCharge(order, { idempotencyKey });\n' +
      pay('await withRetry(() => charge(order, randomUUID()));'),
    'a filter for transient failures':
      "const CODES = new Set(['ETIMEDOUT', 'ECONNRESET']);\nconst isTransient = (e) => CODES.has(e.code) || e.status === 429 || e.status >= 500;\n" +
      recovering('if (!isTransient(error)) throw error;'),
    'a filter that stops at a class': `import { Invalid } from 'shop';\n${recovering('if (error instanceof Invalid) throw error;')}`,
    'a filter that stops at any 4xx': recovering('if (error.status >= 400 && error.status < 500) throw error;'),
    'a wrapper with options': wrappedBy(`async function perform(task, { tries = 3, onRetry, wait = pause } = {}) {
      for (let n = 1; n < tries; n++) { try { return await task(); } catch (error) { onRetry?.(error); await wait(n); } }
      return task(); }`),
    'a wrapper that calls once more': wrappedBy(
      'async function perform(task) { try { return await task(); } catch { return await task(); } }',
    ),
    'a hook that logs': pRetry('{ retries: 3, onFailedAttempt: ({ error }) => console.warn(error) }'),
    'options in a constant': `const POLICY = { retries: 3, minTimeout: 10 };\n${pRetry('POLICY')}`,
    'a getter that the payload does not read': `class Cart { get size() { return 1; } }\n${sending('{ ref: order.ref }')}`,
    'a payload that is stamped once': pay(
      `const body = { ...order, at: Date.now() };\n${loop(`return await api.createCharge(body, ${KEY});`)}`,
    ),
  },

  'no other action can get the same key': {
    'the clock under another name': `import { now as uuid } from 'lodash';\n${keyed('String(uuid())')}`,
    'a generator that goes by its name': `import { generateId } from 'elsewhere';\n${keyed('generateId()')}`,
    'a key that is kept': keyed('key', {
      before: 'const keys = [];',
      inside: 'const key = randomUUID(); keys.push(key);',
    }),
    'a key that two writes send': pay(
      loop(`const idempotencyKey = randomUUID(); await api.createCharge(order, { idempotencyKey });
        return await api.sendEmail({ to: order.to }, { idempotencyKey });`),
    ),
  },

  'a success always ends the retry': {
    'a helper that throws on some answers':
      "function check(charge) { if (charge.state === 'paid') return; throw new Error('not yet'); }\n" +
      pay(loop(`const charge = await ${CHARGE}; check(charge); return charge;`)),
    'an option that tests the answer':
      "import { retry } from 'ts-retry-promise';\n" +
      pay(`await retry(() => ${CHARGE}, { until: (charge) => charge.paid });`),
  },

  'does not run its task again later': {
    'a list of tasks': wrappedBy(
      'const done = []; function perform(task) { done.push(task); return withRetry(task); }',
    ),
    'a closure that is kept': wrappedBy(
      'export let redo; function perform(task) { redo = () => task(); return withRetry(task); }',
    ),
    'a task in the result': wrappedBy('const perform = async (task) => ({ value: await withRetry(task), task });'),
    'a task among the rest': wrappedBy(
      'export let last; function perform(...args) { last = args; return withRetry(args[0]); }',
    ),
    'a queue for failures': wrappedBy(
      'const outbox = []; const perform = (task) => withRetry(task).catch(() => outbox.push({ task }));',
    ),
  },

  'no call in the retry undoes the write': {
    'a call with a harmless name': recovering('await api.note(order.ref);'),
    'a logger that undoes': `const logger = { warn: () => api.close() };\n${recovering('logger.warn(error);')}`,
    'a pause that undoes': `async function sleep() { await api.close(); }\n${recovering('await sleep();')}`,
    'an alias with a harmless name': recovering('await wait();', 'const wait = api.close;'),
    "a client's method that sounds built in": recovering('const gone = api.replace(order.ref, null);'),
    'a callback that cannot be read': injected(recovering('setTimeout(hooks.tidy, 0);')),
    'a keyed refund': recovering('await api.createRefund({ ref: order.ref }, { idempotencyKey: order.ref });'),
    'a constructor that undoes': `class Failed extends Error { constructor() { super(); api.close(); } }\n${recovering('new Failed();')}`,
    'a name given in a pattern': recovering('log(error);', 'const { close: log } = api;'),
    'a logger that the caller gives': `${sendWith('log(error);')}\n${pay('await send(order, () => api.close());')}`,
    'a default that undoes': sendWith('log(error);').replace('order, log', 'order, log = () => api.close()'),
    'a tagged template': recovering('await sql`delete from charges`;'),
    "a module's record of what is gone": `const gone = new Set();\n${recovering('gone.add(`${order.ref}`);')}`,
    'one of two functions': `const tidy = process.env.QUIET ? () => {} : () => api.close();\n${recovering('tidy();')}`,
    'a hook that is replaced': `const events = { failed() {} }; events.failed = () => api.close();\n${recovering('events.failed();')}`,
    'a helper that is given two functions':
      'const run = (step) => step();\n' + recovering('run(() => 1); run(api.close);'),
    "a library's hook": pRetry('{ onFailedAttempt: () => api.close() }'),
    'options that cannot be read': injected(pRetry('hooks')),
  },

  'every attempt sends the same payload': {
    'a logger that is handed the payload': injected(recovering('logger.warn(error, order);')),
    'a logger that is handed a part of it': injected(recovering('logger.warn({ notes });', 'const { notes } = order;')),
    "a class's getter": `class Clock { get now() { return Date.now(); } }\n${sending('{ at: order.clock.now }')}`,
    'a getter by a definition': `const seq = {}; let n = 0; Object.defineProperty(seq, 'next', { get: () => n++ });\n${sending('{ n: seq.next }')}`,
    'a counter that its caller also puts in the payload': `async function send(order, stats) {
      ${loop(`return await ${CHARGE};`, 'stats.retries++;')} }
      export function pay(ref) { const stats = { retries: 0 }; return send({ ref, stats }, stats); }`,
    'a method that sounds built in': `export class Serial { n = 0; at() { return this.n++; } }\n${sending('{ n: order.serial.at() }')}`,
    'a setter': `const desk = { set late(value) { api.close(); } };\n${recovering('desk.late = true;')}`,
    'a helper that goes on changing it': `function watch(order) { setInterval(() => order.age++, 1); }\n${recovering('', 'watch(order);')}`,
    'a toJSON': `export const stamp = { toJSON: () => Date.now() };\n${sending('{ ...order, stamp }')}`,
    'a list that the payload holds': recovering(
      'if (error.status === 400) notes.push(1);',
      'const notes = []; order.notes = notes;',
    ),
    'a variable that another function sets': `let rate = 1; export const setRate = (n) => (rate = n);\n${sending('{ ...order, rate }')}`,
    'a field that another method sets': `export class Till { setRate(n) { this.rate = n; }
      charge(order) { return withRetry(() => api.createCharge({ ...order, rate: this.rate }, ${KEY})); } }`,
    "a body's field that sounds like an option": pay(
      loop(`return await fetch('https://pay.example/charges', { method: 'POST', headers: { 'Idempotency-Key': randomUUID() },
        body: JSON.stringify({ timeout: attempt > 2 }) });`),
    ),
  },

  'not meant for declines': {
    'a word of its own': only("error.code === 'do_not_honor'"),
    'a nested word': only("error.raw?.reason === 'soft'"),
    'a flag': only('error.soft'),
    'a class': `import { Soft } from 'shop';\n${only('error instanceof Soft')}`,
    'a word that lifts the limit': pay(`for (let n = 0; ; n++) {
      try { return await ${CHARGE}; } catch (error) { if (error.code !== 'soft' && n > 2) throw error; } }`),
    "a response's status": pay(
      loop(post("if (response.status === 402 || response.status >= 500) throw new Error('again'); return response;")),
    ),
  },

  '^none$': {
    'the attempt is in the key': keyed('`${randomUUID()}:${attempt > 2}`'),
    'the generator reads what a test guards':
      'const keyFor = (ref) => `${ref}:${randomUUID()}`;\n' +
      keyed('keyFor(order.ref)', { inside: 'if (!order) return;' }),
    'the key is made for each item': pay(
      `await withRetry(async () => { for (const line of order.lines) await api.createCharge(line, ${KEY}); });`,
    ),
    'a directive covers the key': sending(
      'order',
      '{\n// @ts-expect-error No types.\nidempotencyKey: crypto.randomUUID() }',
    ),
    'a directive covers a line that would be split': `// @ts-expect-error No types.\nexport const pay = (order) => withRetry(() => ${CHARGE});`,
  },
};

describe.each(Object.entries(EDITS))('the edit matches %s', (edit, programs) => {
  it.each(Object.entries(programs))('with %s', (_, program) => {
    expect(editIn(lint(PRELUDE + program, { preset: 'strict' }))).toMatch(new RegExp(edit));
  });
});

it.each([
  ['export const logger = { warn: (error) => console.warn(error) };', /^fix$/],
  ['export const logger = { warn: () => api.close() };', /undoes/],
  ['export const logger = new (class { warn() { api.close(); } })();', /undoes/],
  ['export function logger() {}\nlogger.warn = () => api.close();', /undoes/],
])('reads the imported %s', async (helper, edit) => {
  const main = `import { logger } from './logger.js';\n${PRELUDE}${recovering('logger.warn(error);')}`;
  const { eslint } = project({ 'main.js': main, 'logger.js': helper });
  const [{ messages }] = await eslint.lintFiles('main.js');
  expect(editIn(messages)).toMatch(edit);
});
