import { describe, expect, it } from 'vitest';
import { fixed, lint, reported } from '../support/lint.js';
import { CHARGE, KEY, keyed, loop, main, pay, PRELUDE } from './programs.js';
import { recordsLeftBy } from './service.js';

const post = (headers) =>
  `return await fetch('https://pay.example/charges', { method: 'POST', headers: ${headers}, body: JSON.stringify(order) });`;
const receipt = "{ ref: order.ref + '-receipt' }";

const PROGRAMS = {
  'the key': {
    'a generator': keyed('randomUUID()'),
    'the global crypto': keyed('crypto.randomUUID()'),
    'random bytes as text': keyed("randomBytes(16).toString('hex')"),
    'a random number as text': keyed('Math.random().toString(36).slice(2)'),
    'the clock': keyed('String(Date.now())'),
    'a date': keyed('`${order.ref}-${new Date().toISOString()}`'),
    'the clock after a pause': keyed('`${order.ref}-${Date.now()}`', { inside: 'if (attempt > 1) await pause(2);' }),
    'the clock and a random number': keyed('`${order.ref}-${Date.now()}-${Math.random()}`'),
    'a concatenation': keyed("'charge-' + order.ref + '-' + randomUUID()"),
    'a joined list': keyed("['charge', order.ref, randomUUID()].join(':')"),
    'a constant from above': keyed('`${prefix}:${randomUUID()}`', { before: 'const prefix = order.ref;' }),
    'a variable that is settled above': keyed('prefix + randomUUID()', {
      before: "let prefix = 'charge'; if (order.cents > 100) prefix = 'large';",
    }),
    'a constant of the attempt': keyed('`${ref}:${randomUUID()}`', { inside: 'const { ref } = order;' }),
    'a generator held in a constant first': keyed('`charge:${id}`', { inside: 'const id = randomUUID();' }),
    'a fallback': keyed('order.key ?? randomUUID()'),
    'a helper that only dresses up a generator':
      'function newKey(kind) { return `${kind}_${randomUUID()}`; }\n' + keyed("newKey('charge')"),
    'a let': keyed('key', { inside: 'let key = randomUUID();' }),
    'a var': keyed('key', { inside: 'var key = randomUUID();' }),
    'a variable assigned on each attempt': keyed('key', { before: 'let key;', inside: 'key = randomUUID();' }),
    'one of several constants': keyed('key', {
      inside: 'const started = Date.now(), key = randomUUID(), n = attempt;',
    }),
    'two generators in one statement': keyed('`${first}-${second}`', {
      inside: 'const first = randomUUID(), second = Math.random();',
    }),
    'a cast': keyed('randomUUID() as string'),
    'a name that the attempt shadows': keyed('key', {
      before: "const key = 'outer';",
      inside: 'const key = randomUUID();',
      recovery: "if (key !== 'outer') throw new Error('shadowed');",
    }),
    'a name that an outer function holds':
      'const key = () => 1;\n' + keyed('key', { before: 'key();', inside: 'const key = randomUUID();' }),
  },

  'the request': {
    'options in a constant': pay(loop(`const options = ${KEY}; return await api.createCharge(order, options);`)),
    'spread options': pay(
      `const defaults = { region: 'eu' };\n` +
        loop('return await api.createCharge(order, { ...defaults, idempotencyKey: randomUUID() });'),
    ),
    'options that outlive the attempt': pay(
      `const options = {};\n` +
        loop('options.idempotencyKey = randomUUID(); return await api.createCharge(order, options);'),
    ),
    'a header': pay(loop(post("{ 'Idempotency-Key': randomUUID() }"))),
    'a Headers object': pay(loop(post("new Headers({ 'Idempotency-Key': randomUUID() })"))),
    'a header that is set': pay(
      loop(`const headers = new Headers(); headers.set('Idempotency-Key', randomUUID()); ${post('headers')}`),
    ),
    'a header that is assigned': pay(
      loop(`const headers = { accept: '*/*' }; headers['Idempotency-Key'] = randomUUID(); ${post('headers')}`),
    ),
    'a request id that must stay fresh': pay(
      loop(post("{ 'Idempotency-Key': randomUUID(), 'X-Request-Id': randomUUID(), 'X-Attempt': String(attempt) }")),
    ),
    'a request id among the options': pay(
      loop('return await api.createCharge(order, { idempotencyKey: randomUUID(), requestId: randomUUID() });'),
    ),
    'a deadline that grows': pay(
      loop(`const signal = AbortSignal.timeout(attempt * 1000);
        return await api.createCharge(order, { signal, idempotencyKey: randomUUID() });`),
    ),
    'a payload built in the attempt': pay(
      loop(`const body = { ref: order.ref, cents: Math.round(order.cents) };
        if (order.note) body.note = order.note;
        return await api.createCharge(body, ${KEY});`),
    ),
    'a payload built by a helper':
      'const toCharge = ({ ref, cents }) => ({ ref, cents });\n' +
      pay(loop(`return await api.createCharge(toCharge(order), ${KEY});`)),
    'a payload with a mapped list': pay(
      loop(`return await api.createCharge({ ...order, notes: order.notes.map((note) => note.text) }, ${KEY});`),
    ),
    'a cloned payload': pay(loop(`return await api.createCharge(structuredClone(order), ${KEY});`)),
    'a payload that is logged': keyed('randomUUID()', { recovery: "if (order.loud) console.warn('again', order);" }),
    'a payload whose name is noted': keyed('randomUUID()', {
      before: 'const failures = [];',
      recovery: 'failures.push(`${order.ref}: ${error.message}`);',
    }),
    'a payload that a helper checks':
      "function check(order) { if (!order.ref) throw new Error('no ref'); }\n" +
      keyed('randomUUID()', { inside: 'check(order);' }),
    'a payload whose name is passed on': keyed('randomUUID()', {
      recovery: 'globalThis.onRetry?.(order.ref); await pause(attempt);',
    }),
    'a payload that is prepared before and marked after': pay(`order.due = true;
      await withRetry(() => ${CHARGE}); order.due = false;`),
    'a copy that the attempt fills in': pay(
      loop(`const body = { ...order }; body.currency = 'eur'; return await api.createCharge(body, ${KEY});`),
    ),
    'a count beside the payload': pay(
      `const job = { order, tries: 0 };\n` + loop(`job.tries++; return await api.createCharge(job.order, ${KEY});`),
    ),
  },

  'the retry': {
    'a counted loop': pay(`let last;
      for (let i = 0; i < 3; i++) { try { return await ${CHARGE}; } catch (error) { last = error; await pause(1); } }
      throw last;`),
    'a loop that swallows': pay(`for (let i = 0; i < 3; i++) {
      try { return await api.createCharge(order, { idempotencyKey: \`\${order.ref}:\${randomUUID()}\` }); } catch {} }`),
    'a do-while loop': pay(`let charge, tries = 0;
      do { try { charge = await ${CHARGE}; } catch { tries++; } } while (!charge && tries < 3);`),
    'a loop with a flag': pay(`let done = false;
      while (!done) { try { await ${CHARGE}; done = true; } catch (error) { if (error.status) throw error; } }`),
    'a loop over delays': pay(`for (const delay of [0, 1, 2]) {
      await pause(delay); try { return await ${CHARGE}; } catch {} }`),
    'a loop with .catch': pay(`for (let i = 0; i < 3; i++) {
      const charge = await ${CHARGE}.catch(() => null); if (charge) return charge; }`),
    'a loop that tests the answer': pay(loop(`const answer = await ${CHARGE}; if (answer.ok) return answer;`)),
    'a loop that tests the status': pay(
      loop(
        post("{ 'Idempotency-Key': randomUUID() }").replace('return', 'const response =') +
          'if (!(response.status >= 500)) return;',
      ),
    ),
    'a loop that throws on a bad response': pay(
      loop(
        post("{ 'Idempotency-Key': randomUUID() }").replace('return', 'const response =') +
          "if (!response.ok) throw new Error('failed'); return;",
      ),
    ),
    'a loop that counts down from its input': pay(`let left = order.tries ?? 3;
      while (left--) { try { return await ${CHARGE}; } catch (error) { if (!left) throw error; } }`),
    'a loop in a function that its caller feeds': `async function charge(order, { onRetry, tries = 3 } = {}) {
        ${loop(`return await ${CHARGE};`, 'onRetry?.(error, attempt);')} }
      ${pay('const errors = []; await charge(order, { onRetry: (error) => errors.push(error) });')}`,
    'a loop with a lock': pay(`const held = new Set(); held.add(order);
      try { ${loop(`return await ${CHARGE};`)} } finally { held.delete(order); }`),
    'a loop in a loop over pages': main(`const pages = [[{ ref: 'a' }], [{ ref: 'b' }]];
      for (let page = 0; page < pages.length; page++) {
        for (const order of pages[page]) { ${loop(`await ${CHARGE}; break;`)} } }`),
    'a loop in a loop over a queue': main(`const queue = [{ ref: 'a' }, { ref: 'b' }];
      while (queue.length > 0) { const order = queue.shift(); ${loop(`await ${CHARGE}; break;`)} }`),
    'a loop in a loop over indexes': main(`const orders = [{ ref: 'a' }, { ref: 'b' }];
      for (let i = 0; i < orders.length; i++) { ${loop(`await api.createCharge(orders[i], ${KEY}); break;`)} }`),
    'a wrapper in a loop over numbers': main(`for (let i = 0; i < 2; i++) {
      await withRetry(() => api.sendEmail({ ref: \`mail-\${i}\` }, { idempotencyKey: \`\${i}-\${randomUUID()}\` })); }`),
    'wrappers that a loop starts together': main(`const mails = [];
      for (let i = 0; i < 2; i++) mails.push(withRetry(() => api.sendEmail({ ref: 'mail-' + i }, ${KEY})));
      await Promise.all(mails);`),
    'a loop that marks its order': pay(loop(`const charge = await ${CHARGE}; order.chargeId = charge.id; return;`)),
    'a loop with two labels': pay(`outer: inner: ${loop(`await ${CHARGE}; break outer;`, 'continue inner;')}`),
    'a filter for timeouts': keyed('randomUUID()', { recovery: "if (error.name !== 'TimeoutError') throw error;" }),
    'a filter that stops at declines': keyed('randomUUID()', { recovery: 'if (error.status === 402) throw error;' }),
    'a filter that stops at a named decline': keyed('randomUUID()', {
      recovery: "if (error.message === 'declined') throw error;",
    }),
    'a filter that stops at bad requests': keyed('randomUUID()', {
      recovery: 'if (error.status === 400) throw error;',
    }),
    'a generator that reports progress': `async function* charge(order) {
        ${loop(`return await ${CHARGE};`, 'yield attempt;')} }
      ${pay('for await (const _ of charge(order));')}`,
    'a wrapper': pay(`return withRetry(() => ${CHARGE});`),
    'a wrapper with a function expression': pay(`await withRetry(async function () { return ${CHARGE}; });`),
    'a wrapper whose result is kept for later': pay(`const pending = withRetry(() => ${CHARGE}); await pending;`),
    'a wrapper with handlers': pay(`await withRetry(() => ${CHARGE}).then(({ id }) => id).catch(() => null);`),
    'a recursive wrapper':
      'const again = (task, left = 3) => task().catch((error) => { if (!left) throw error; return again(task, left - 1); });\n' +
      pay(`await again(() => ${CHARGE});`),
    'a wrapper that is a method': `class Till {
        prefix = 'till';
        async #retry(task) { ${loop('return await task();')} }
        charge(order) {
          return this.#retry(() => api.createCharge(order, { idempotencyKey: \`\${this.prefix}:\${randomUUID()}\` }));
        }
      }
      const till = new Till();
      ${pay('await till.charge(order);')}`,
    'a wrapper around a race': pay(
      `await withRetry(() => Promise.race([${CHARGE}, new Promise((_, reject) => setTimeout(reject, 5000).unref())]));`,
    ),
    'p-retry': `import pRetry from 'p-retry';\n` + pay(`await pRetry(() => ${CHARGE}, { retries: 2, minTimeout: 1 });`),
    'async-retry':
      `import retry from 'async-retry';\n` +
      pay(`await retry(async (bail, attempt) => ${CHARGE}, { retries: 2, minTimeout: 1 });`),
    'exponential-backoff':
      `import { backOff } from 'exponential-backoff';\n` + pay(`await backOff(() => ${CHARGE}, { startingDelay: 1 });`),
    cockatiel:
      `import { handleAll, retry } from 'cockatiel';\nconst policy = retry(handleAll, { maxAttempts: 2 });\n` +
      pay(`await policy.execute(() => ${CHARGE});`),
  },

  'the place': {
    'an arrow body': `export const pay = (order) => withRetry(() => ${CHARGE});`,
    'an arrow body that is an object': `export const pay = async (order) => ({ charge: await withRetry(() => ${CHARGE}) });`,
    'a callback for each item': main(
      `await Promise.all([{ ref: 'a' }, { ref: 'b' }].map((order) => withRetry(() => ${CHARGE})));`,
    ),
    'an unbraced loop over items': main(
      `for (const order of [{ ref: 'a' }, { ref: 'b' }]) ${loop(`await ${CHARGE}; break;`)}`,
    ),
    'an unbraced else': pay(`if (!order) return; else await withRetry(() => ${CHARGE});`),
    'a condition': pay(`if ((await withRetry(() => ${CHARGE})).id) return;`),
    'one arm of a choice': pay(`return order.cents > 0 ? withRetry(() => ${CHARGE}) : null;`),
    'a catch clause': pay(`try { throw new Error('no credit'); } catch { await withRetry(() => ${CHARGE}); }`),
    'two cases of a switch': pay(`switch (order.ref) {
      case 'a': await withRetry(() => ${CHARGE}); break;
      default: ${loop(`const key = randomUUID(); return await api.createTicket(order, { idempotencyKey: key });`)} }`),
    'two loops in a row': pay(
      ['order', receipt]
        .map((body) =>
          loop(`const idempotencyKey = randomUUID(); await api.sendEmail(${body}, { idempotencyKey }); break;`),
        )
        .join('\n'),
    ),
    'two retries in one statement': pay(
      `await Promise.all([withRetry(() => ${CHARGE}), withRetry(() => api.sendEmail(${receipt}, ${KEY}))]);`,
    ),
    'two writes in one attempt': pay(`await withRetry(async () => {
      await ${CHARGE}; await api.sendEmail(${receipt}, ${KEY}); });`),
    "a second write that sends the first one's answer": pay(
      loop(
        `const charge = await ${CHARGE}; return await api.sendEmail({ ref: order.ref + '-receipt', charge: charge.id }, ${KEY});`,
      ),
    ),
    'a write behind a flag': pay(loop(`if (order.cents > 0) await ${CHARGE}; return;`)),
    'two writes in two branches': pay(
      loop(`if (order.ref === 'a') return await ${CHARGE}; else return await api.createTicket(order, ${KEY});`),
    ),
    'two writes with named clock keys': pay(
      loop(`await api.createCharge(order, { idempotencyKey: \`charge-\${Date.now()}\` });
        return await api.sendEmail(${receipt}, { idempotencyKey: \`email-\${Date.now()}\` });`),
    ),
    'a statement that opens with a bracket, without semicolons': `import { randomUUID as id } from 'node:crypto'
      export async function pay(order) {
        if (order) (await withRetry(() => api.createCharge(order, { idempotencyKey: id() }))).id
      }`,
    'a declaration that ends on the next line': keyed('key', {
      inside: 'const seen = []\nconst key = randomUUID()\n;(seen.push(1))',
    }),
  },
};

/** These are cured too, but that cannot be proven. */
const ON_REQUEST = new Set([
  'the clock',
  'a date',
  'the clock after a pause',
  'the clock and a random number',
  'a payload whose name is passed on',
  'a count beside the payload',
  'a do-while loop',
  'a loop with .catch',
  'a loop that tests the answer',
  'a loop in a function that its caller feeds',
  'a loop that marks its order',
  'a generator that reports progress',
  'two writes with named clock keys',
]);

function withSuggestions(code) {
  const edit = lint(code).find(({ messageId }) => messageId === 'freshKey')?.suggestions[0].fix;
  return edit ? withSuggestions(code.slice(0, edit.range[0]) + edit.text + code.slice(edit.range[1])) : code;
}

describe.each(Object.entries(PROGRAMS))('the fix cures, whatever %s', (_, programs) => {
  it.each(Object.entries(programs))('%s', async (name, program) => {
    const before = await recordsLeftBy(PRELUDE + program);
    const actions = [...new Set(before)];
    expect(before.length).toBeGreaterThan(actions.length);

    const output = (ON_REQUEST.has(name) ? withSuggestions : fixed)(PRELUDE + program);
    expect(await recordsLeftBy(output), output.slice(PRELUDE.length)).toEqual(actions);
    // A handler that gives up with `null` is a fault of its own.
    expect(reported(output).filter((rule) => rule !== 'no-timeout-collapse')).toEqual([]);
  });
});
