import { CHARGES, CURL, job, JOB_CURE, P_RETRY, retrying, STRIPE, SUBPROCESS, TICKETS_BY_NAME } from './snippets.js';
import { testRule } from './tester.js';

const CHARGE = '«stripe.charges.create(order)»';
const ATTEMPT = `return await ${CHARGE};`;
const TICKET = 'return await «helpdesk.createTicket(order)»;';
const LOOK_UP = 'const ticket = await helpdesk.findTicket(order.id); if (ticket) return ticket;';
const KEYED = { 'create(order)': 'create(order, { idempotencyKey: order.id })' };
const CURE =
  'Set `idempotencyKey` in argument 2 to a key that is the same for every attempt, or look for its result before trying again.';
const CURE_FOR_ANY_API =
  'If the API takes an idempotency key, send one that is the same for every attempt; otherwise look for its result before trying again.';
const request = (method, path) =>
  `fetch(\`https://helpdesk.example/${path}\`, { method: '${method}', body: order.text })`;

testRule('no-retry-without-reconciler', {
  usual: { messageId: 'unchecked', data: { ...CHARGES, repeater: 'the loop', failure: 'a timeout', cure: CURE } },

  valid: {
    'the write has a key': retrying('return await stripe.charges.create(order, { idempotencyKey: order.id });'),
    'a fresh key belongs to another rule': retrying(
      'return await stripe.charges.create(order, { idempotencyKey: crypto.randomUUID() });',
    ),
    'a look-up after the failure can stop the repeat': retrying(TICKET, LOOK_UP),
    'a look-up at the top of each attempt can stop the repeat': retrying(`${LOOK_UP} ${TICKET}`),
    'only a rejection is repeated': retrying(ATTEMPT, 'if (error.statusCode !== 429) throw error;'),
    'an already-exists answer is handled': retrying(TICKET, 'if (error.status === 409) return;'),
    'a PUT converges': retrying(`return await ${request('PUT', 'tickets/${order.id}')};`),
    'a POST that searches only reads': retrying(`return await ${request('POST', 'tickets/search')};`),
    'a loop over items is no retry': `${STRIPE}
      export async function payAll(orders) { for (const order of orders) try { await ${CHARGE}; } catch {} }`,
    'a catch that sends an apology is no retry': `export async function reply(to, text) {
      try { await mailer.sendEmail({ to, text }); } catch { await mailer.sendEmail({ to, text: 'Sorry, try later' }); }
    }`,
    'a function is tagged as safe to repeat': `/** @idempotent One charge for each order. */
      const charge = (order) => stripe.charges.create(order);\n${retrying('return await charge(order);')}`,
  },

  invalid: {
    'a loop repeats every failure': { code: retrying(ATTEMPT), advice: KEYED },
    "a library's wrapper repeats every failure": {
      code: `${P_RETRY}${STRIPE}export const pay = (order) => pRetry(() => ${CHARGE});`,
      data: { repeater: '`pRetry`' },
      advice: KEYED,
    },
    'a catch calls again': {
      code: `${STRIPE}export async function pay(order) {
        try { ${ATTEMPT} }
        catch { return await stripe.charges.create(order); }
      }`,
      data: { repeater: 'the call on line 5' },
      advice: { 'catch {': 'catch { const [made] = await stripe.charges.search(order.id); if (made) return made;' },
    },
    'a function calls itself': {
      code: `${STRIPE}export async function pay(order, left = 3) {
        try { ${ATTEMPT} } catch (error) { if (left === 0) throw error; return pay(order, left - 1); }
      }`,
      data: { repeater: 'the call on line 4' },
      advice: KEYED,
    },
    'a filter lets server errors through': {
      code: retrying(ATTEMPT, 'if (!(error.statusCode >= 500)) throw error;'),
      data: { failure: 'a 500' },
      advice: KEYED,
    },
    'a look-up before the first attempt says nothing about that attempt': {
      code: retrying(TICKET).replace('  for (', `${LOOK_UP}\n  for (`),
      data: {
        ...TICKETS_BY_NAME,
        cure: CURE_FOR_ANY_API,
      },
      advice: { 'throw error;': `throw error; ${LOOK_UP}` },
    },
    'an API that takes no key is not told to send one': {
      code: `import { Octokit } from '@octokit/rest';
        const { issues } = new Octokit().rest;\n${retrying('return await «issues.create(order)»;')}`,
      data: { write: '`issues.create`', harm: 'write twice', cure: 'Look for its result before trying again.' },
      advice: {
        'throw error;': `throw error;
          const { data } = await issues.listForRepo(order); if (data.length > 0) return data[0];`,
      },
    },
    'an injected client is known by its type': {
      typed: true,
      code: `${P_RETRY}import type Stripe from 'stripe';
        export class Till {
          constructor(private readonly gateway: Stripe) {}
          pay(order: Order) { return pRetry(() => «this.gateway.charges.create(order)»); }
        }`,
      data: { repeater: '`pRetry`' },
      advice: KEYED,
    },
    'only a 503 is repeated, which is mostly a refusal': {
      strict: true,
      code: retrying(ATTEMPT, 'if (error.statusCode !== 503) throw error;'),
      data: { failure: 'a 503' },
      advice: KEYED,
    },
    'a wrapper is known only by its name': {
      strict: true,
      code: `import { withRetry } from 'net-kit';\n${STRIPE}export const pay = (order) => withRetry(() => ${CHARGE});`,
      data: { repeater: '`withRetry`' },
      advice: KEYED,
    },
    'a look-up asks the same service for something else': {
      strict: true,
      code: retrying(TICKET, 'if (await helpdesk.getOutage()) return;'),
      data: { ...TICKETS_BY_NAME, cure: CURE_FOR_ANY_API },
      advice: { 'getOutage()': 'findTicket(order.id)' },
    },
    'a job engine runs the job again': {
      code: job(`const order = job.data; await ${CHARGE};`),
      data: {
        repeater: 'BullMQ',
        cure: `${CURE} ${JOB_CURE}`,
      },
      advice: { 'create(order)': 'create(order, { idempotencyKey: job.id })' },
    },
  },

  limits: {
    'a write whose name says nothing': retrying('return await ledger.settle(order);'),
    'a look-up that asks the wrong question': retrying(TICKET, 'if (await helpdesk.findTicket(order.buyer)) return;'),
    'a write by a subprocess': SUBPROCESS + retrying(`return ${CURL};`),
    'a write behind a proxy': `const api = new Proxy({}, { get: (_, path) => (body) => fetch(path, { method: 'POST', body }) });
      ${retrying('return await api.tickets(order);')}`,
  },
});
