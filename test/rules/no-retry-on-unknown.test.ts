import { CHARGES, job, retrying, STRIPE, TICKETS_BY_NAME } from './snippets.js';
import { testRule } from './tester.js';

const paying = (body, unknown = 'unknown') => `${STRIPE}async function tryToPay(order) {
  try { await stripe.charges.create(order); return 'succeeded'; }
  catch (error) { return error.statusCode < 500 ? 'failed' : '${unknown}'; }
}
export async function pay(order) {
  ${body}
}`;
const onceMoreIf = (test, then = 'return status;') =>
  `let status = await tryToPay(order);\n  if (${test}) status = await tryToPay(order);\n  ${then}`;

const FIND = 'helpdesk.findTicket(order.id)';
const CREATE = 'helpdesk.createTicket(order)';
const ensuring = (lookup) => `export async function open(order) {
  ${lookup}
  return found ?? (await ${CREATE});
}`;

const NOT_SUCCEEDED = "«status !== 'succeeded'»";
const ONLY_FAILED = { "!== 'succeeded'": "=== 'failed'" };
const STOP_ON_UNKNOWN = [
  {
    messageId: 'stopOnUnknown',
    data: { word: 'unknown' },
    edits: { "!== 'succeeded'": "!== 'succeeded' && status !== 'unknown'" },
  },
];
const verdictBy = (repeater) => ({
  messageId: 'unknownVerdict',
  data: (filename) => ({ ...CHARGES, write: `\`charges.create\` (${filename}:4)`, repeater }),
});
const SWALLOW = '.catch(«() => null»)';
const UNSWALLOWED = { '.catch(() => null)': '' };

testRule('no-retry-on-unknown', {
  usual: { messageId: 'failedCheck', data: { ...TICKETS_BY_NAME, lookup: '`helpdesk.findTicket`' } },

  valid: {
    'only a definite failure is repeated': paying(onceMoreIf("status === 'failed'")),
    'an unknown outcome is ruled out first': paying(onceMoreIf("status !== 'unknown' && status !== 'succeeded'")),
    'the repeat has a stable key': paying(onceMoreIf(NOT_SUCCEEDED)).replace(
      'create(order)',
      'create(order, { idempotencyKey: order.id })',
    ),
    'a failed look-up stops the write': ensuring(`const found = await ${FIND};`),
    'only a 404 is read as not found': ensuring(
      `const found = await ${FIND}.catch((error) => { if (error.status === 404) return null; throw error; });`,
    ),
    'the swallowed look-up guards nothing': `export async function open(order) {
      const customer = await helpdesk.getCustomer(order.id).catch(() => null);
      return helpdesk.createTicket({ ...order, customer });
    }`,
  },

  invalid: {
    'everything but success is repeated': {
      code: paying(onceMoreIf(NOT_SUCCEEDED)),
      ...verdictBy('the call on line 9'),
      suggestions: STOP_ON_UNKNOWN,
    },
    'a loop goes on until success': {
      code: paying(`let status; do { status = await tryToPay(order); } while (${NOT_SUCCEEDED}); return status;`),
      ...verdictBy('the loop'),
      suggestions: STOP_ON_UNKNOWN,
    },
    'no suggestion leads an unknown outcome into code that is meant for success': {
      code: paying(`let status; do { status = await tryToPay(order); } while (${NOT_SUCCEEDED}); order.paid = true;`),
      ...verdictBy('the loop'),
      advice: { ...ONLY_FAILED, 'order.paid': "if (status === 'unknown') return askPerson(order); order.paid" },
    },
    'a promise handler swallows the look-up': {
      code: ensuring(`const found = await ${FIND}${SWALLOW};`),
      advice: UNSWALLOWED,
    },
    'a catch clause swallows the look-up': {
      typed: true,
      code: ensuring(
        `let found: Ticket | undefined; try { found = await ${FIND}; } «catch» (error) { console.warn(error); }`,
      ),
      advice: { 'console.warn(error);': 'console.warn(error); throw error;' },
    },
    'the look-up between two attempts is swallowed': {
      code: retrying(`return await ${CREATE};`, `const found = await ${FIND}${SWALLOW}; if (found) return found;`),
      advice: UNSWALLOWED,
    },
    'a job swallows the look-up': {
      code: job(`const order = job.data; if (!(await ${FIND}${SWALLOW})) await ${CREATE};`),
      advice: UNSWALLOWED,
    },
    "the write goes to the program's own database": {
      strict: true,
      code: `export async function open(data) {
        const found = await prisma.ticket.findFirst({ where: data })${SWALLOW};
        return found ?? (await prisma.ticket.create({ data }));
      }`,
      data: { write: '`prisma.ticket.create`', lookup: '`ticket.findFirst`', caveat: '' },
      advice: UNSWALLOWED,
    },
  },

  limits: {
    'a status from a package': `import { sendInvoice } from 'billing-kit';
      export async function bill(order) { if ((await sendInvoice(order)) !== 'succeeded') await sendInvoice(order); }`,
    'an unknown outcome under another word': paying(onceMoreIf(NOT_SUCCEEDED), 'limbo'),
    'a look-up whose name says nothing': ensuring(`const found = await helpdesk.getRecord(order.id)${SWALLOW};`),
  },
});
