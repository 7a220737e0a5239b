import { CURL, REFUNDS, refundTool, STRIPE, SUBPROCESS, TICKETS_BY_NAME } from './snippets.js';
import { testRule } from './tester.js';

const REFUND = 'return «stripe.refunds.create({ charge, amount: 500 })»;';
const TICKET = 'return «helpdesk.createTicket({ charge })»;';
const unless = (lookup) => `const earlier = await ${lookup}; if (earlier) return earlier;`;
const KEYED = { 'amount: 500 })': 'amount: 500 }, { idempotencyKey: `refund:${charge}` })' };
const LOOK = 'for the result of an earlier call before writing';
const BY_NAME = {
  ...TICKETS_BY_NAME,
  cure: `If the API takes an idempotency key, send one that is made when the action is decided; otherwise look ${LOOK}`,
};

testRule('no-unguarded-tool-write', {
  preset: 'strict',
  usual: {
    messageId: 'unguarded',
    data: {
      ...REFUNDS,
      repeater: 'the tool `refund`',
      cure: `Set \`idempotencyKey\` in argument 2 to a key that is made when the action is decided, or look ${LOOK}`,
    },
  },

  valid: {
    'the tool only reads': refundTool('return stripe.refunds.list({ charge });'),
    'the write has a key': refundTool(
      'return stripe.refunds.create({ charge, amount: 500 }, { idempotencyKey: charge });',
    ),
    'a fresh key belongs to another rule': refundTool(
      'return stripe.refunds.create({ charge, amount: 500 }, { idempotencyKey: crypto.randomUUID() });',
    ),
    'a look-up guards the write': refundTool(`${unless('helpdesk.findTicket(charge)')} ${TICKET}`),
    'a tagged look-up guards the write': `/** @reconciler */
      const landed = (charge) => helpdesk.getRecord(charge);\n${refundTool(`${unless('landed(charge)')} ${TICKET}`)}`,
    'an upsert converges': refundTool(
      'return prisma.refund.upsert({ where: { charge }, create: { charge }, update: {} });',
    ),
    'a plain function is no tool': `${STRIPE}export function refund(charge) { ${REFUND} }`,
  },

  invalid: {
    'the tool refunds on every call': { code: refundTool(REFUND), advice: KEYED },
    'the write is in a helper': {
      typed: true,
      code: `const giveBack = (charge: string) => stripe.refunds.create({ charge, amount: 500 });\n${refundTool('return «giveBack(charge)»;')}`,
      data: (filename) => ({ write: `\`refunds.create\` (${filename}:1)` }),
      advice: KEYED,
    },
    'a look-up whose result is ignored guards nothing': {
      code: refundTool(`await helpdesk.findTicket(charge); ${TICKET}`),
      data: BY_NAME,
      advice: { 'await helpdesk.findTicket(charge);': unless('helpdesk.findTicket(charge)') },
    },
    'a look-up whose name says nothing does not count, which is a limit': {
      code: refundTool(`${unless('helpdesk.getRecord(charge)')} ${TICKET}`),
      data: BY_NAME,
      advice: { getRecord: 'findTicket' },
    },
    'an API that takes no key is not told to send one': {
      code: `import { Octokit } from '@octokit/rest';
        const { issues } = new Octokit().rest;\n${refundTool('return «issues.create({ title: charge })»;')}`,
      data: { write: '`issues.create`', harm: 'write twice', cure: `Look ${LOOK}` },
      advice: { 'return issues': `${unless('issues.listForRepo({ labels: charge })')} return issues` },
    },
  },

  limits: { 'a write by a subprocess': SUBPROCESS + refundTool(`return ${CURL};`) },
});
