import { describe, expect, it } from 'vitest';
import { fixed, reported } from '../support/lint.js';
import { CHARGE, KEY, keyed, loop, main, pay, PRELUDE } from './programs.js';
import { recordsLeftBy } from './service.js';

const ORDERS = "[{ ref: 'a' }, { ref: 'b' }]";
const paying = (fields) => main(`await pay({ ref: 'a', notes: [], ${fields} });`);
const recovering = (recovery, fields, before = '') => keyed('randomUUID()', { before, recovery }) + paying(fields);
const onlyIf = (test, before = '') =>
  recovering(`if (!(${test} || error.name === 'TimeoutError')) throw error;`, 'refuse: 402', before);
const clock = (body) => `api.sendEmail(${body}, { idempotencyKey: String(Date.now()) })`;
const BY_REF = '`${order.ref}:${randomUUID()}`';
const chargeByRef = `api.createCharge(order, { idempotencyKey: ${BY_REF} })`;

/** In each of these, moving the whole key to just above its retry would lose an action or throw. */
const PROGRAMS = {
  'declines are retried': {
    'by status': onlyIf('error.status === 402'),
    'by message': onlyIf("error.message === 'declined'"),
    'by a template': onlyIf('error.message === `declined`'),
    'by their reason': onlyIf("error.decline_code === 'try_again_later'"),
    'by a list of reasons': onlyIf('soft.includes(error.decline_code)', "const soft = ['try_again_later'];"),
    'by a switch': recovering(
      "switch (error.status ?? error.name) { case 402: case 'TimeoutError': continue; default: throw error; }",
      'refuse: 402',
    ),
    'by a table': onlyIf('again[error.status]', 'const again = { 402: true };'),
    'by a range': onlyIf('(error.status > 400 && error.status < 404)'),
    'by pattern': onlyIf('/declin/.test(error.message)'),
    'by a set': onlyIf('again.has(error.status)', 'const again = new Set([402, 503]);'),
    'by a helper': 'const isSoft = ({ status }) => status === 402;\n' + onlyIf('isSoft(error)'),
    'by class':
      'class DeclinedError { static [Symbol.hasInstance](e) { return e.status === 402; } }\n' +
      onlyIf('error instanceof DeclinedError'),
    'after a top-up, in a catch-all':
      'async function topUp() {}\n' + recovering('if (error.status === 402) await topUp();', 'refuse: 402'),
    'without a limit, in a catch-all':
      pay(`for (let n = 0; ; n++) {
        try { return await ${CHARGE}; } catch (error) { if (error.status === 402) continue; if (n > 3) throw error; } }`) +
      paying('refuse: 402'),
    'and conflicts': recovering(
      "if (error.status !== 409 && error.name !== 'TimeoutError') throw error;",
      'refuse: 409',
    ),
    "by a library's filter":
      `import pRetry from 'p-retry';\n` +
      pay(
        `await pRetry(() => ${CHARGE}, { minTimeout: 1, shouldRetry: ({ error }) => !error.status || error.status === 402 });`,
      ) +
      paying('refuse: 402'),
    'by an outer loop': pay(`for (let round = 0; round < 3; round++) {
        try { return await withRetry(() => ${CHARGE}); } catch (error) { if (error.status !== 402) throw error; } }`),
  },

  'the payload changes': {
    'with the attempt': pay(loop(`return await api.createCharge({ ...order, attempt }, ${KEY});`)),
    "with the wrapper's count": pay(`await withRetry((n) => api.createCharge({ ...order, n }, ${KEY}));`),
    'with the time': pay(loop(`return await api.createCharge({ ...order, at: Date.now() }, ${KEY});`)),
    'with the date': pay(loop(`return await api.createCharge({ ...order, at: new Date() }, ${KEY});`)),
    'from the third attempt':
      pay(loop(`return await api.createTicket({ ...order, urgent: attempt > 2 }, ${KEY});`)) + paying('lose: 2'),
    'in a field that sounds like an option':
      pay(loop(`return await api.createTicket({ ...order, retrying: attempt > 2 }, ${KEY});`)) + paying('lose: 2'),
    'through a constant, from the third attempt':
      pay(
        loop(
          `const body = { ...order }; if (attempt > 2) body.urgent = true; return await api.createTicket(body, ${KEY});`,
        ),
      ) + paying('lose: 2'),
    'after the second failure': recovering('if (attempt === 2) order.urgent = true;', 'lose: 2'),
    'in a helper, after the second failure':
      "function escalate(ticket, n) { if (n === 2) ticket.notes.push('late'); }\n" +
      recovering('escalate(order, attempt);', 'lose: 2'),
    'after a refusal': recovering('if (error.status === 413) order = { ...order, notes: null };', 'refuse: 413'),
    'by a delete after a refusal': recovering('if (error.status === 400) delete order.notes;', 'refuse: 400'),
    'by Object.assign': recovering('if (error.status === 400) Object.assign(order, { plain: true });', 'refuse: 400'),
    'through an alias': recovering('notes.push(error.name);', '', 'const { notes } = order;'),
    'through an alias, after a refusal': recovering(
      'if (error.status === 400) notes.push(1);',
      'refuse: 400',
      'const { notes } = order;',
    ),
    'in a closure': recovering(
      'if (error.status === 400) simplify();',
      'refuse: 400',
      'const simplify = () => { order.plain = true; };',
    ),
    'in a hook of the caller': `async function send(order, onRetry) { ${loop(`return await ${CHARGE};`, 'onRetry();')} }
      ${pay('await send(order, () => order.notes.push(1));')}`,
    'in a hook of a library':
      `import pRetry from 'p-retry';\n` +
      pay(`await pRetry(() => ${CHARGE}, { minTimeout: 1, onFailedAttempt: () => { order.notes.push(1); } });`),
    'in its own method': `export async function send(order) { ${loop(`return await ${CHARGE};`, 'order.failed();')} }
      ${pay('await send({ ...order, failed() { this.notes.push(1); } });')}`,
    'by a getter': pay(`let n = 0; const body = { ref: order.ref, get sequence() { return n++; } };
      ${loop(`return await api.createCharge({ ...body }, ${KEY});`)}`),
    'by a counter in a helper':
      'let sequence = 0;\nconst stamped = (order) => ({ ...order, sequence: sequence++ });\n' +
      pay(loop(`return await api.createCharge(stamped(order), ${KEY});`)),
    'by a function that is handed in': `export async function send(build) { ${loop(`return await api.createCharge(build(), ${KEY});`)} }
      ${pay('let n = 0; await send(() => ({ ...order, n: n++ }));')}`,
    'with the last error': pay(
      `let reason;\n${loop(`return await api.createTicket({ ...order, reason }, ${KEY});`, 'reason = error.name;')}`,
    ),
    'in the head of the loop': pay(
      `for (order.card of ['main', 'spare', 'last']) { try { return await ${CHARGE}; } catch {} }`,
    ),
    'by reflection': recovering("Reflect.set(order, 'n', attempt);", ''),
    'by a definition': recovering("Object.defineProperty(order, 'late', { value: true, enumerable: true });", ''),
    'by a default in a pattern': recovering(
      'if (error.status === 400) ({ plain: order.plain = true } = {});',
      'refuse: 400',
    ),
    'through a list that holds it': recovering(
      'if (error.status === 400) for (const each of [order]) each.plain = true;',
      'refuse: 400',
    ),
    'through an object that holds it': recovering(
      'if (error.status === 400) state.order.plain = true;',
      'refuse: 400',
      'const state = { order };',
    ),
    'through a variable that is assigned it': recovering(
      'if (error.status === 400) current.plain = true;',
      'refuse: 400',
      'let current; current = order;',
    ),
    'through a choice': recovering('if (error.status === 400) (order.draft ?? order).plain = true;', 'refuse: 400'),
    'in its items':
      keyed('randomUUID()', { recovery: 'if (error.status === 400) for (const line of order.lines) line.n = 0;' }) +
      paying('refuse: 400, lines: [{ n: 1 }]'),
    'in its items, by a callback':
      keyed('randomUUID()', { recovery: 'if (attempt === 2) order.lines.forEach((line) => { line.n = 0; });' }) +
      paying('lose: 2, lines: [{ n: 1 }]'),
    'in a method of another object':
      'const rules = { relax(order, n) { if (n === 2) order.plain = true; } };\n' +
      recovering('rules.relax(order, attempt);', 'lose: 2'),
    'with a look-up in a map':
      pay(`const cards = new Map([['use', 'main']]);
      ${loop(`return await api.createCharge({ ...order, card: cards.get('use') }, ${KEY});`, "if (attempt === 2) cards.set('use', 'spare');")}`) +
      paying('lose: 2'),
    'through a choice that is kept': recovering(
      'if (error.status === 400) target.plain = true;',
      'refuse: 400',
      'const target = order.draft ? order.draft : order;',
    ),
    'through a function that gives it': recovering(
      'if (error.status === 400) current().plain = true;',
      'refuse: 400',
      'const current = () => order;',
    ),
    'through an item that is found':
      keyed('randomUUID()', {
        before: 'const line = order.lines.find(({ n }) => n);',
        recovery: 'if (error.status === 400) line.n = 0;',
      }) + paying('refuse: 400, lines: [{ n: 1 }]'),
    'through an instance that holds it':
      'class Plan { constructor(order) { this.order = order; } relax() { this.order.plain = true; } }\n' +
      recovering('if (error.status === 400) plan.relax();', 'refuse: 400', 'const plan = new Plan(order);'),
    'through the list that it came from': main(`const orders = [{ ref: 'a', refuse: 400 }];
      for (const order of orders) { ${loop(`await ${CHARGE}; break;`, 'if (error.status === 400) orders[0].plain = true;')} }`),
    'in a finally':
      pay(`for (let n = 0; n < 4; n++) {
      try { return await ${CHARGE}; } catch {} finally { if (n === 1) order.late = true; } }`) + paying('lose: 2'),
    "in a promise's handler":
      pay(`await withRetry((n) => ${CHARGE}.catch((error) => { if (n === 2) order.late = true; throw error; }));`) +
      paying('lose: 2'),
    'by a timer': pay(`setTimeout(() => { order.late = true; }, 1);\n${loop(`return await ${CHARGE};`)}`),
    'while the retry is under way': pay(`const charge = withRetry(() => ${CHARGE}); order.late = true; await charge;`),
    'as the loop around goes on': main(`const charges = []; let n = 0;
      for (const ref of ['a', 'b']) { n++; charges.push(withRetry(() => api.createCharge({ ref, n }, ${KEY}))); }
      await Promise.all(charges);`),
    'as other calls of the same function begin': main(`let n = 0;
      await Promise.all(['a', 'b'].map(async (ref) => { n++; await withRetry(() => api.createCharge({ ref, n }, ${KEY})); }));`),
    'by an option of the write': pay(
      loop(`return await api.createCharge({ ...order, timeout: attempt * 60 }, ${KEY});`),
    ),
    'with a random number': pay(loop(`return await api.createCharge({ ...order, shard: Math.random() }, ${KEY});`)),
    'with a shuffled list':
      pay(loop(`return await api.createCharge({ ...order, to: order.to.reverse() }, ${KEY});`)) + paying('to: [1, 2]'),
    'with the fallback': pay(`for (const card of ['main', 'spare', 'last']) {
      try { return await api.createCharge({ ...order, card }, ${KEY}); } catch {} }`),
    'in a field of the instance': `class Till { tries = 0;
        async charge(order) { ${loop(`return await api.createCharge({ ...order, late: this.tries > 1 }, ${KEY});`, 'this.count();')} }
        count() { this.tries++; } }
      ${main("await new Till().charge({ ref: 'a', lose: 2 });")}`,
  },

  'the place serves several actions': {
    'a queue that is drained': main(`const queue = ${ORDERS};
      while (queue.length) { try { await api.sendEmail(queue[0], ${KEY}); queue.shift(); } catch {} }`),
    'an index that success raises': main(`const orders = ${ORDERS};
      for (let i = 0; i < orders.length; ) { try { await api.sendEmail(orders[i], ${KEY}); i++; } catch {} }`),
    'an index that failure lowers': main(`const orders = ${ORDERS};
      for (let i = 0; i < orders.length; i++) { try { await api.sendEmail(orders[i], ${KEY}); } catch { i--; } }`),
    'a loop over items in the attempt': main(
      `await withRetry(async () => { for (const order of ${ORDERS}) await ${CHARGE}; });`,
    ),
    'a map in the attempt': main(`await withRetry(() => Promise.all(${ORDERS}.map((order) => ${CHARGE})));`),
    'a helper that the attempt calls twice': main(
      loop(`const charge = (order) => ${CHARGE}; await charge({ ref: 'a' }); return await charge({ ref: 'b' });`),
    ),
    "a loop's test": main(`const orders = ${ORDERS}; let order = orders.pop();
      while (order && (await withRetry(() => ${CHARGE}))) order = orders.pop();`),
    'a default parameter': `export async function pay(order, charge = withRetry(() => ${CHARGE})) { await charge; }`,
    'a field': `class Sale { constructor(order) { this.order = order; } }
      class Paid extends Sale { charge = withRetry(() => api.createCharge(this.order, ${KEY})); }
      ${pay('await new Paid(order).charge;')}`,
    'a function for later': `const retrying = (task) => () => withRetry(task);
      ${main(`let order; const charge = retrying(() => ${CHARGE}); for (order of ${ORDERS}) await charge();`)}`,
    'an object for later': `const retrier = (task) => ({ run: (order) => withRetry(() => task(order)) });
      ${main(`const charger = retrier((order) => ${CHARGE}); for (const each of ${ORDERS}) await charger.run(each);`)}`,
    'a wrapper that takes pages': `async function pagesWithRetry(task) { for (let page = 0; page < 2; page++) await withRetry(() => task(page)); }
      ${main(`await pagesWithRetry((page) => api.sendEmail({ ref: 'page-' + page }, ${KEY}));`)}`,
    'an answer that asks for more':
      main(`let left = 2;
      const send = { async createTicket(body, options) { const ticket = await api.createTicket({ ref: 'n' + left }, options); return { ...ticket, more: --left > 0 }; } };
      await drain(send);`) +
      `export async function drain(desk) {
        for (let more = true; more; ) { try { ({ more } = await desk.createTicket({ all: true }, ${KEY})); } catch {} } }`,
    'a loop that sends a number of copies': main(`let sent = 0;
      while (sent < 2) { try { await api.sendEmail({ ref: 'copy-' + sent }, ${KEY}); sent++; } catch {} }`),
    'a function that is handed to two retries': main(`const send = (ref) => api.sendEmail({ ref }, ${KEY});
      await withRetry(() => send('a')); await withRetry(() => send('b'));`),
    'a wrapper that runs its task for each item': `async function retryEach(items, task) { for (const item of items) await withRetry(() => task(item)); }
      ${main(`await retryEach(${ORDERS}, (order) => ${CHARGE});`)}`,
    'a generator': `async function* mailer(order) {
        while (order) { try { order = yield await api.sendEmail(order, ${KEY}); } catch {} } }
      ${main("const outbox = mailer({ ref: 'a' }); await outbox.next(); await outbox.next({ ref: 'b' });")}`,
  },

  'the write is undone before the next attempt': {
    'in the catch': pay(loop(`return await api.createTicket(order, ${KEY});`, 'await api.deleteTickets(order.ref);')),
    'when a later step fails': `let tries = 0;\nasync function assign() { if (tries++ === 0) throw new Error('nobody is free'); }
      ${pay(`await withRetry(async () => {
        const ticket = await api.createTicket(order, ${KEY});
        try { await assign(ticket); } catch (error) { await api.deleteTickets(order.ref); throw error; } });`)}${paying('lose: 0')}`,
    'by a helper':
      'const startOver = ({ ref }) => api.deleteTickets(ref);\n' +
      pay(loop(`return await api.createTicket(order, ${KEY});`, 'await startOver(order);')),
  },

  'only time tells the keys apart': {
    'two writes in one attempt': pay(loop(`await ${clock('order')}; return await ${clock('{ ref: order.ref + 2 }')};`)),
    'two writes that name their order': pay(
      loop(
        ['order', '{ ref: order.ref + 2 }']
          .map((body) => `await api.sendEmail(${body}, { idempotencyKey: order.ref + Date.now() });`)
          .join('') + 'return;',
      ),
    ),
    'two retries in one statement': pay(
      `return [await withRetry(() => ${clock('order')}), await withRetry(() => ${clock('{ ref: order.ref + 2 }')})];`,
    ),
    'actions that wait for their turn': `let turn = Promise.resolve();
      async function inTurnWithRetry(task) {
        const before = turn; let release; turn = new Promise((resolve) => (release = resolve));
        await before;
        try { return await withRetry(task); } finally { release(); }
      }
      ${main(`await Promise.all(${ORDERS}.map((order) => inTurnWithRetry(() => ${clock('order')})));`)}`,
  },

  'the key cannot be made above': {
    'the loop tests for its subject':
      pay(`const isDue = Boolean(order);
      for (let n = 0; isDue && n < 3; n++) { try { return await ${chargeByRef}; } catch (error) { if (n === 2) throw error; } }`) +
      main("await pay(); await pay({ ref: 'a' });"),
    'the attempt leaves first':
      keyed(BY_REF, { before: 'const skip = !order;', inside: 'if (skip) return;' }) +
      main("await pay(); await pay({ ref: 'a' });"),
    'a choice guards the retry':
      pay(`return order && withRetry(() => ${chargeByRef});`) + main("await pay(); await pay({ ref: 'a' });"),
    'its caller awaits a rejection': `const charge = (order) => withRetry(() => ${chargeByRef});
      ${main("await charge().catch(() => {}); await charge({ ref: 'a' });")}`,
    'the attempt loads its subject': pay(`let session;
      ${loop('session ??= { id: 1 }; return await api.createCharge(order, { idempotencyKey: `${session.id}:${randomUUID()}` });')}`),
    'it reads a later constant': `const later = async (task) => { await null; return withRetry(task); };
      ${pay(`const charge = later(() => api.createCharge(order, { idempotencyKey: prefix + randomUUID() })); const prefix = 'c'; await charge;`)}`,
    'it reads a constant of the same declaration': pay(
      `const prefix = 'c', charge = await withRetry(() => api.createCharge(order, { idempotencyKey: prefix + randomUUID() }));`,
    ),
    'it awaits': `export const pay = (order) => withRetry(async () => api.createCharge(order, { idempotencyKey: (await 'c') + randomUUID() }));`,
  },

  'the value has another use': {
    'it names the attempt': keyed('id', {
      before: 'const seen = new Set();',
      inside: "const id = randomUUID(); if (seen.has(id)) throw new Error('seen'); seen.add(id);",
    }),
    'its options are kept': pay(`const seen = new Set();
      ${loop(`const options = ${KEY}; if (seen.has(options.idempotencyKey)) throw new Error('seen');
        seen.add(options.idempotencyKey); return await api.createCharge(order, options);`)}`),
    'a helper keeps it': `const seen = new Set();
      function newKey() { const key = randomUUID(); seen.add(key); return key; }
      ${keyed('newKey()')}${main("await pay({ ref: 'a' }); if (seen.size !== 2) throw new Error('an attempt is missing');")}`,
  },
};

describe.each(Object.entries(PROGRAMS))('the fix does no harm where %s', (_, programs) => {
  it.each(Object.entries(programs))('%s', async (_, program) => {
    const actions = new Set(await recordsLeftBy(PRELUDE + program));
    expect(actions.size).toBeGreaterThan(0);
    const output = fixed(PRELUDE + program, { preset: 'strict' });
    const records = await recordsLeftBy(output).catch((error) => [error.message]);
    expect(new Set(records), output.slice(PRELUDE.length)).toEqual(actions);
  });
});

describe('a fresh key is reported and left alone', () => {
  it.each(
    Object.entries({
      'at module scope': `const order = { ref: 'a' };\nawait withRetry(() => ${CHARGE});`,
      "in a tool's body": `import { tool } from 'ai';
        export const charge = tool({ description: 'Charge', inputSchema, execute: (order) => withRetry(() => ${CHARGE}) });`,
      'in a durable handler': `import { Inngest } from 'inngest';
        new Inngest({ id: 'shop' }).createFunction({ id: 'pay' }, { event: 'sale' }, async ({ event: order, step }) => {
          await step.run('charge', () => withRetry(() => ${CHARGE}));
        });`,
      'in a mutation, which runs on each click': `import { useMutation } from '@tanstack/react-query';
        export function usePay(order) { return useMutation({ retry: 3, mutationFn: () => ${CHARGE} }); }`,
      'in a stream, which runs for each subscriber': `import { defer, retry } from 'rxjs';
        export function charges(order) { return defer(() => ${CHARGE}).pipe(retry(3)); }`,
      'under a wrapper that cannot be read and may be kept': `import { retryable } from 'elsewhere';
        export function button(order) { const onClick = retryable(async () => ${CHARGE}); return { onClick }; }`,
      'behind a test for its generator': pay(
        loop(`const options = {}; if (hasCrypto) options.idempotencyKey = crypto.randomUUID();
          return await api.createCharge(order, options);`),
      ),
      'when the attempt number is part of it': keyed('`${attempt}:${randomUUID()}`'),
      'when its generator is known by name alone': `import { generateId } from 'elsewhere';\n${keyed('generateId()')}`,
    }),
  )('%s', (_, program) => {
    expect(reported(PRELUDE + program).join()).toMatch(/no-fresh-key/);
    expect(fixed(PRELUDE + program)).toBe(PRELUDE + program);
  });
});
