import { CHARGES, CURL, REFUNDS, refundTool, STRIPE, SUBPROCESS, TICKETS_BY_NAME } from './snippets.js';
import { testRule } from './tester.js';

const handling = (handler, write = 'stripe.charges.create(order)', binding = ' (error)') => `${STRIPE}
export async function pay(order) {
  try {
    return await ${write};
  } catch${binding} {
    ${handler}
  }
}`;
const inTool = (handler) =>
  refundTool(
    `try { return await stripe.refunds.create({ charge, amount: 500 }); } catch (error) {\n    ${handler}\n    }`,
  );

const saysUnknown = (write) => `'The outcome of ${write} is unknown. Check before trying again.'`;
const throwsUnknown = (write) => `throw new Error(${saysUnknown(write)}, { cause: error });`;
const branchBefore = (exit, unknown = throwsUnknown('charges.create'), { field = 'statusCode', edits = {} } = {}) => ({
  messageId: 'unknownBranch',
  edits: { ...edits, [exit]: `if (!(Object(error).${field} < 500)) ${unknown}\n    ${exit}` },
});
const THROW = "throw new Error('Payment failed');";
const CAUSE = { "'Payment failed'": "'Payment failed', { cause: error }" };
const THIRD_OUTCOME = { 'return null': "return { outcome: 'unknown' }" };
const BINDING = { 'catch {': 'catch (error) {' };

testRule('no-timeout-collapse', {
  usual: { messageId: 'return', data: { ...CHARGES, handler: 'this handler', failure: 'a timeout' } },

  valid: {
    'the error is rethrown': handling('console.error(error); throw error;'),
    'the error is returned': handling('return { ok: false, error };'),
    'the error is kept as the cause': handling("throw new Error('Payment failed', { cause: error });"),
    'the failure is only logged': handling('console.error(error);'),
    'a third outcome is named': handling("return { status: error.statusCode < 500 ? 'failed' : 'unknown' };"),
    'a third outcome is flagged': handling('return { ok: false, unconfirmed: true };'),
    'the wording says that it may have happened': inTool("return 'The refund may have been made. Check first.';"),
    'the result is looked up': handling(
      'const { data } = await stripe.charges.search(order.id); return data[0] ?? null;',
    ),
    'the write has a key': handling('return null;', 'stripe.charges.create(order, { idempotencyKey: order.id })'),
    'the call only reads': handling('return null;', 'stripe.charges.retrieve(order.id)'),
    'the write is a connection test': {
      byName: true,
      code: `export async function testConnection(to) {
      try { await mailer.sendEmail({ to }); return true; } catch { return false; }
    }`,
    },
  },

  invalid: {
    'a new error drops the original': {
      code: handling(`«${THROW}»`),
      messageId: 'throw',
      suggestions: [branchBefore(THROW), { messageId: 'addCause', edits: CAUSE }],
      advice: { 'Payment failed': 'The outcome of the payment is unknown' },
    },
    'a catch with no binding is given one': {
      code: handling(`«${THROW}»`, undefined, ''),
      messageId: 'throw',
      suggestions: [
        branchBefore(THROW, undefined, { edits: BINDING }),
        { messageId: 'addCause', edits: { ...BINDING, ...CAUSE } },
      ],
    },
    'null has no room for a third outcome, and a throw would upset its callers': {
      code: handling('«return null;»'),
      advice: THIRD_OUTCOME,
    },
    'a result says failed': {
      untyped: true,
      code: handling("«return { status: 'failed' };»"),
      suggestions: [branchBefore("return { status: 'failed' };", "return { status: 'unknown' };")],
    },
    'a result keeps only the message': {
      untyped: true,
      code: handling('«return { ok: false, reason: error.message };»'),
      suggestions: [
        branchBefore(
          'return { ok: false',
          `return { ok: false, reason: ${saysUnknown('charges.create')}, outcome: 'unknown' };`,
        ),
      ],
    },
    "a result's type may have no room for a third outcome": {
      typed: true,
      code: handling("«return { status: 'failed' };»"),
      advice: { "'failed'": "'unknown'" },
    },
    'a field that is not understood may invite the repeat': {
      code: handling('«return { ok: false, retry: true };»'),
      advice: { 'retry: true': "outcome: 'unknown'" },
    },
    'nothing is suggested where another variable hides the error': {
      code: handling("if (order.quiet) { const error = 'Payment failed'; «throw new Error(error);» } throw error;"),
      messageId: 'throw',
      advice: { 'Payment failed': 'The payment may have been made' },
    },
    'no cause is put after a spread': {
      code: handling('«throw new Error(...order.excuse);»'),
      messageId: 'throw',
      suggestions: [branchBefore('throw new Error(...')],
    },
    'a promise handler gives a result': {
      untyped: true,
      code: `${STRIPE}export const pay = (order) => stripe.charges.create(order).catch(() => («{ ok: false }»));`,
      suggestions: [
        {
          messageId: 'unknownBranch',
          edits: {
            '() => ({ ok: false })':
              "(error) => {\n  if (!(Object(error).statusCode < 500)) return { ok: false, outcome: 'unknown' };\n  return ({ ok: false });\n}",
          },
        },
      ],
    },
    'the failure is stored': {
      code: handling("order.status = «'failed'»;"),
      messageId: 'store',
      advice: { "'failed'": "'unknown'" },
    },
    'the branch comes before the store, and a cause would not help': {
      code: handling(`console.error(error);\n    order.status = 'failed';\n    «${THROW}»`),
      messageId: 'throw',
      suggestions: [branchBefore("order.status = 'failed';")],
    },
    'a call that cannot be read may store the failure': {
      code: handling(`await ledger.note(order); «${THROW}»`),
      messageId: 'throw',
      advice: CAUSE,
    },
    'an earlier step may fail too, and is not unknown': {
      code: handling(`«${THROW}»`).replace('return await', 'validate(order); return await'),
      messageId: 'throw',
      suggestions: [{ messageId: 'addCause', edits: CAUSE }],
    },
    'a filter in sight reads the cause': {
      code: `${handling(`«${THROW}»`)}\nexport const isTransient = (error) => error.cause?.code === 'ETIMEDOUT';`,
      messageId: 'throw',
      suggestions: [branchBefore(THROW, `throw new Error(${saysUnknown('charges.create')});`)],
    },
    'state is undone, although the error is rethrown': {
      code: handling('await «stock.release(order)»; throw error;'),
      messageId: 'undo',
      suggestions: [branchBefore('await stock.release', 'throw error;')],
      advice: { 'await stock': "if (!(error.statusCode < 500)) order.status = 'unknown'; else await stock" },
    },
    'a model is told in the same form': {
      code: inTool("«return { content: [{ type: 'text', text: 'Refund failed' }], isError: true };»"),
      data: REFUNDS,
      suggestions: [
        branchBefore(
          'return { content',
          `return { content: [{ type: 'text', text: ${saysUnknown('refunds.create')} }], isError: true };`,
        ),
      ],
    },
    'a model does not see the cause': {
      code: inTool("«throw new Error('Refund failed', { cause: error });»"),
      messageId: 'throw',
      data: REFUNDS,
      suggestions: [branchBefore("throw new Error('Refund failed'", throwsUnknown('refunds.create'))],
    },
    'the suggestion reads the status where the client puts it': {
      code: `import ky from 'ky';${handling(`«${THROW}»`, "ky.post('https://pay.example/charges', { json: order, timeout: 5000 })")}`,
      messageId: 'throw',
      data: { write: '`POST /charges`' },
      suggestions: [
        branchBefore(THROW, throwsUnknown('POST /charges'), { field: 'response?.status' }),
        { messageId: 'addCause', edits: CAUSE },
      ],
    },
    "the handler shows where an unknown client's status is": {
      code: handling(
        `if (error.status === 429) throw error;\n    «${THROW}»`,
        'api.createCharge(order, { signal: AbortSignal.timeout(5000) })',
      ),
      messageId: 'throw',
      data: { write: '`api.createCharge`', caveat: ' (`api.createCharge` is taken for a write by its name alone.)' },
      suggestions: [
        branchBefore(THROW, throwsUnknown('api.createCharge'), { field: 'status' }),
        { messageId: 'addCause', edits: CAUSE },
      ],
    },
    'the call has a deadline, and errors of no known shape': {
      code: handling('«return { ok: false };»', 'helpdesk.createTicket(order, { signal: AbortSignal.timeout(5000) })'),
      data: TICKETS_BY_NAME,
      advice: { 'ok: false': "outcome: 'unknown'" },
    },
    'there is a write, but no ground': {
      strict: true,
      code: handling('«return null;»', 'helpdesk.createTicket(order)'),
      data: TICKETS_BY_NAME,
      advice: THIRD_OUTCOME,
    },
    'a third outcome is not in English, which is a limit': {
      untyped: true,
      code: handling("«return { ok: false, status: 'unbekannt' };»"),
      suggestions: [branchBefore('return { ok: false', "return { ok: false, status: 'unknown' };")],
    },
  },

  limits: { 'a write by a subprocess': SUBPROCESS + handling('return null;', CURL) },
});
