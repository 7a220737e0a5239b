import { REFUNDS, refundTool, STRIPE } from './snippets.js';
import { testRule } from './tester.js';

const refund = (key) => `return stripe.refunds.create({ charge }, { idempotencyKey: ${key} });`;
const FRESH = refund('«crypto.randomUUID()»');
const DESCRIPTION = "'Names this one action. Send the same value when repeating it.'";
const ZOD_FIELD = { 'charge: z.string()': `idempotencyKey: z.string().describe(${DESCRIPTION}), charge: z.string()` };
const PARAMETER = { 'execute({ charge }': 'execute({ idempotencyKey, charge }' };
const SHORTHAND = { 'idempotencyKey: crypto.randomUUID()': 'idempotencyKey' };
const suggesting = (...edits) => [{ messageId: 'takeFromInput', edits: Object.assign({}, ...edits) }];

testRule('no-fresh-key-in-tool', {
  usual: { messageId: 'freshKey', data: { ...REFUNDS, repeater: 'the tool `refund`', source: '`crypto.randomUUID`' } },

  valid: {
    'the key is a business id': refundTool(refund('`refund:${charge}`')),
    'the key comes with the input': refundTool(refund('key'), '{ charge, key }'),
    'the key names the conversation and the step': refundTool(
      refund('`refund:${conversationId}:${stepId}`'),
      '{ charge }, { conversationId, stepId }',
    ),
    'the fresh id is only logged': refundTool(`console.log(crypto.randomUUID()); ${refund('charge')}`),
    'a write with no key belongs to another rule': refundTool('return stripe.refunds.create({ charge });'),
    'an object with no schema is no tool': `${STRIPE}export const action = { name: 'refund', execute({ charge }) { ${FRESH} } };`,
  },

  invalid: {
    'the tool makes its own key': { code: refundTool(FRESH), suggestions: suggesting(ZOD_FIELD, PARAMETER, SHORTHAND) },
    'the key is declared first': {
      code: refundTool(`const idempotencyKey = «crypto.randomUUID()»;\n    ${refund('idempotencyKey')}`),
      suggestions: suggesting(ZOD_FIELD, PARAMETER, { 'const idempotencyKey = crypto.randomUUID();\n    ': '' }),
    },
    'the input is read by field': {
      code: refundTool(FRESH.replace('{ charge }', '{ charge: input.charge }'), 'input'),
      suggestions: suggesting(ZOD_FIELD, { 'crypto.randomUUID()': 'input.idempotencyKey' }),
    },
    "the model's second call has a new call id": {
      code: refundTool(refund('«options.toolCallId»'), '{ charge }, options'),
      data: { source: '`options.toolCallId`' },
      suggestions: suggesting(ZOD_FIELD, PARAMETER, { 'idempotencyKey: options.toolCallId': 'idempotencyKey' }),
    },
    'a call id that is destructured is reported where it is sent': {
      code: refundTool(refund('«toolCallId»'), '{ charge }, { toolCallId }'),
      data: { source: '`toolCallId`' },
      suggestions: suggesting(ZOD_FIELD, PARAMETER, { 'idempotencyKey: toolCallId': 'idempotencyKey' }),
    },
    'a tool of no framework is known by its shape': {
      code: `${STRIPE}export const definition = {
        name: 'refund',
        description: 'Refund a charge',
        parameters: { type: 'object', properties: { charge: { type: 'string' } }, required: ['charge'] },
        execute({ charge }) { ${FRESH} },
      };`,
      suggestions: suggesting(PARAMETER, SHORTHAND, {
        'charge: { type': `idempotencyKey: { type: 'string', description: ${DESCRIPTION} }, charge: { type`,
        "['charge']": "['idempotencyKey', 'charge']",
      }),
    },
    'the rest of a template stays': {
      code: refundTool(refund('«`refund:${crypto.randomUUID()}`»')),
      suggestions: suggesting(ZOD_FIELD, PARAMETER, { 'crypto.randomUUID()': 'idempotencyKey' }),
    },
    'a handler that has another caller gets no suggestion, since that one has no key': {
      code: `${refundTool(FRESH)}\nexport const byHand = (charge) => refund.execute({ charge });`,
      advice: { 'crypto.randomUUID()': '`refund:${charge}`' },
    },
    'a typed input gets no suggestion, since its type would not match': {
      typed: true,
      code: refundTool(FRESH, '{ charge }: RefundInput'),
      advice: { 'crypto.randomUUID()': '`refund:${charge}`' },
    },
    'an input that is sent whole gets no suggestion, since the field would be sent too': {
      code: refundTool(FRESH.replace('{ charge }', 'input'), 'input'),
      advice: { 'crypto.randomUUID()': '`refund:${input.charge}`' },
    },
    'a loop gets no suggestion, since its items would share the key': {
      code: refundTool(
        `for (const charge of charges.split(',')) ${FRESH.replace('return', 'await')}`,
        '{ charge: charges }',
      ),
      advice: { 'crypto.randomUUID()': '`refund:${charge}`' },
    },
    'a fallback for an optional key gets no suggestion, since there would be no key at all': {
      code: refundTool(refund('«idempotencyKey ?? crypto.randomUUID()»'), '{ charge, idempotencyKey }').replace(
        'z.string()',
        'z.string(), idempotencyKey: z.string().optional()',
      ),
      advice: { ' ?? crypto.randomUUID()': '', '.optional()': '' },
    },
    'a parameter that only holds the input gets no suggestion': {
      code: refundTool(FRESH, '{ context: { charge } }'),
      advice: { 'crypto.randomUUID()': '`refund:${charge}`' },
    },
    "a row's id is new on each call": {
      strict: true,
      code: refundTool('return prisma.refund.create({ data: { id: «crypto.randomUUID()», charge } });'),
      data: { write: '`prisma.refund.create`', harm: 'write twice' },
      suggestions: suggesting(ZOD_FIELD, PARAMETER, { 'crypto.randomUUID()': 'idempotencyKey' }),
    },
  },

  limits: {
    'a hand-written dispatcher': `${STRIPE}export function run({ name, charge }) { if (name === 'refund') ${FRESH} }`,
  },
});
