import { CURL, REFUNDS, STRIPE, SUBPROCESS, TICKETS_BY_NAME } from './snippets.js';
import { testRule } from './tester.js';

const REFUND = 'return stripe.refunds.create({ charge, amount: 500 });';
const marked = (annotations, body = REFUND) => `${STRIPE}
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
const server = new McpServer({ name: 'shop', version: '1.0.0' });
server.registerTool('refund', { inputSchema, annotations: ${annotations} }, async ({ charge }) => {
  ${body}
});`;

const IDEMPOTENT = '{ idempotentHint: «true» }';
const READ_ONLY = '{ readOnlyHint: «true» }';
const correcting = (hint) => [
  { messageId: 'correctHint', data: { hint }, edits: { [`${hint}: true`]: `${hint}: false` } },
];

testRule('no-false-tool-hint', {
  usual: { messageId: 'falseHint', data: { ...REFUNDS, hint: 'idempotentHint' } },

  valid: {
    'the hint is false': marked('{ idempotentHint: false }'),
    'the tool only reads': marked(READ_ONLY, 'return stripe.refunds.list({ charge });'),
    'the write has a key': marked(
      IDEMPOTENT,
      'return stripe.refunds.create({ charge, amount: 500 }, { idempotencyKey: charge });',
    ),
    'a look-up guards the write': marked(
      IDEMPOTENT,
      `const { data } = await stripe.refunds.list({ charge }); if (data.length > 0) return data[0]; ${REFUND}`,
    ),
    'a PUT converges': marked(IDEMPOTENT, "return fetch(`https://pay.example/refunds/${charge}`, { method: 'PUT' });"),
  },

  invalid: {
    'an idempotent tool refunds on every call': { code: marked(IDEMPOTENT), suggestions: correcting('idempotentHint') },
    'a read-only tool opens a ticket': {
      code: marked(READ_ONLY, 'return helpdesk.createTicket({ charge });'),
      data: { ...TICKETS_BY_NAME, hint: 'readOnlyHint' },
      suggestions: correcting('readOnlyHint'),
    },
    'both hints are corrected together': {
      code: marked('{ readOnlyHint: «true», idempotentHint: true }'),
      data: { hint: 'readOnlyHint' },
      suggestions: [
        { ...correcting('readOnlyHint')[0], edits: { 'true, idempotentHint: true': 'false, idempotentHint: false' } },
      ],
    },
    'a type check hides nothing': {
      typed: true,
      code: marked(`${IDEMPOTENT} satisfies ToolAnnotations`),
      suggestions: correcting('idempotentHint'),
    },
    'a constant that other tools may share is not edited': {
      code: `const SAFE = { idempotentHint: true };\n${marked('«SAFE»')}`,
      advice: { 'annotations: SAFE': 'annotations: { ...SAFE, idempotentHint: false }' },
    },
    'a read-only tool posts to a path that names no record': {
      strict: true,
      code: marked(READ_ONLY, "return fetch('https://pay.example/reports', { method: 'POST', body: charge });").replace(
        "'refund'",
        "'summary'",
      ),
      data: { write: '`POST /reports`', harm: 'write twice', hint: 'readOnlyHint' },
      remains: ['no-unguarded-tool-write'],
      suggestions: correcting('readOnlyHint'),
    },
  },

  limits: {
    'a read-only tool that deletes': marked(
      READ_ONLY,
      "return fetch(`https://pay.example/cards/${charge}`, { method: 'DELETE' });",
    ),
    'a hint that is computed': marked('{ idempotentHint: flags.idempotent }'),
    'a write by a subprocess': SUBPROCESS + marked(IDEMPOTENT, `return ${CURL};`),
  },
});
