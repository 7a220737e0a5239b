import { CHARGES, job, JOB_CURE, P_RETRY, retrying, STRIPE } from './snippets.js';
import { testRule } from './tester.js';

const charge = (key) => `stripe.charges.create(order, { idempotencyKey: ${key} })`;
const FRESH = charge('«crypto.randomUUID()»');
const wrapped = (call, wrapper = 'pRetry') => `${P_RETRY}${STRIPE}
export function pay(order) {
  return ${wrapper}(() => ${call});
}`;

const hoistedAbove = (statement, key = 'crypto.randomUUID()') => ({
  [`idempotencyKey: ${key}`]: 'idempotencyKey',
  [statement]: `const idempotencyKey = ${key};\n  ${statement}`,
});
const suggesting = (checks, edits) => [{ messageId: 'hoist', data: { checks }, edits }];
const UNIQUE = 'no other action can get the same key, and nothing else needs a new value';
const NO_UNDO = 'no call in the retry undoes the write';
const NO_DECLINES = 'the retry is not meant for declines or conflicts';
const BY_ORDER = { 'crypto.randomUUID()': 'order.id' };
const BY_WRAPPER = { repeater: '`pRetry`', cure: 'Make the key once, before `pRetry`.' };
const PASS_IT = 'Make the key once, and pass it to every attempt.';

testRule('no-fresh-key-in-retry', {
  usual: {
    messageId: 'freshKey',
    data: {
      ...CHARGES,
      repeater: 'the loop',
      failure: 'a timeout',
      source: '`crypto.randomUUID`',
      cure: 'Make the key once, before the loop.',
    },
  },

  valid: {
    'the key is a business id': retrying(`return await ${charge('`pay:${order.id}`')};`),
    'a helper that sounds fresh is judged by its body':
      'const newKey = (order) => `pay:${order.id}`;\n' + retrying(`return await ${charge('newKey(order)')};`),
    'only a rejection is repeated': retrying(`return await ${FRESH};`, 'if (error.statusCode !== 429) throw error;'),
    'the key is written back to something that outlives the attempt': retrying(
      `order.key ??= crypto.randomUUID(); return await ${charge('order.key')};`,
    ),
    'each item of a batch has its own key': `${STRIPE}
      export async function payAll(orders) {
        for (const order of orders) try { await ${FRESH}; } catch (error) { console.error(error); }
      }`,
    'only the request id is new': retrying(`return await fetch('https://pay.example/charges', {
      method: 'POST', headers: { 'Idempotency-Key': order.id, 'X-Request-Id': crypto.randomUUID() } });`),
    'the wrapper makes one attempt': wrapped(`${FRESH}, { retries: 0 }`),
    'nothing repeats the write': `${STRIPE}export const pay = (order) => ${FRESH};`,
  },

  invalid: {
    'a loop makes the key in each pass': { code: retrying(`return await ${FRESH};`), fix: hoistedAbove('for (') },
    "a library's wrapper runs the generator again": {
      code: wrapped(FRESH),
      data: BY_WRAPPER,
      fix: hoistedAbove('return pRetry'),
    },
    'a wrapper that cannot be read is trusted by its name': {
      code: `import { withRetry } from 'net-kit';\n${wrapped(FRESH, 'withRetry')}`,
      data: { repeater: '`withRetry`', cure: 'Make the key once, before `withRetry`.' },
      suggestions: suggesting(
        `the wrapper does not run its task again later; ${NO_UNDO}`,
        hoistedAbove('return withRetry'),
      ),
    },
    'the clock moves on': {
      code: wrapped(charge('«`pay-${Date.now()}`»')),
      data: { ...BY_WRAPPER, source: '`Date.now`' },
      suggestions: suggesting(UNIQUE, {
        'Date.now()': 'nonce',
        'return pRetry': 'const nonce = Date.now();\n  return pRetry',
      }),
    },
    'a declaration moves with its comment': {
      code: retrying(
        `// One for each payment.\n      const key = «crypto.randomUUID()»;\n      return await ${charge('key')};`,
      ),
      fix: {
        '      // One for each payment.\n      const key = crypto.randomUUID();\n': '',
        'for (': '// One for each payment.\n  const key = crypto.randomUUID();\n  for (',
      },
    },
    'a cast hides nothing': {
      typed: true,
      code: retrying(`const key: string = «crypto.randomUUID()» as string;\n      return await ${charge('key!')};`),
      fix: {
        '      const key: string = crypto.randomUUID() as string;\n': '',
        'for (': 'const key: string = crypto.randomUUID() as string;\n  for (',
      },
    },
    'a helper that does more than make a key is moved only on request': {
      code:
        'function newRef() { const ref = crypto.randomUUID(); issued.push(ref); return ref; }\n' +
        retrying(`return await ${charge('«newRef()»')};`),
      data: (filename) => ({ source: `\`newRef\` (${filename}:1)` }),
      suggestions: suggesting(UNIQUE, hoistedAbove('for (', 'newRef()')),
    },
    'the attempt counter cannot be moved': {
      code: retrying(`return await ${charge('«`${order.id}-${attempt}`»')};`),
      data: { source: '`${order.id}-${attempt}`' },
      advice: { '-${attempt}': '' },
    },
    'a generator that runs only once is not blamed': {
      code: retrying(`return await ${charge('«`${key}-${attempt}`»')};`).replace(
        'for (',
        'const key = crypto.randomUUID(); for (',
      ),
      data: { source: '`${key}-${attempt}`' },
      advice: { '-${attempt}': '' },
    },
    'a retry that singles out declines may need its new keys': {
      code: retrying(
        `return await ${FRESH};`,
        "if (error.statusCode !== 402 && error.type !== 'StripeConnectionError') throw error;",
      ),
      suggestions: suggesting(NO_DECLINES, hoistedAbove('for (')),
    },
    'a catch calls again with a second key': {
      code: `${STRIPE}export async function pay(order) {
        try { return await ${charge('order.id')}; }
        catch { return await ${FRESH}; }
      }`,
      data: { repeater: 'the call on line 5', cure: PASS_IT },
      advice: BY_ORDER,
    },
    'a job runs again from its top': {
      code: job(`const order = job.data;\n  await ${FRESH};`),
      data: { repeater: 'BullMQ', cure: JOB_CURE },
      advice: { 'crypto.randomUUID()': 'job.id' },
    },
    'the filter cannot be read': {
      strict: true,
      code: `import { shouldRepeat } from 'net-kit';\n${retrying(`return await ${FRESH};`, 'if (!shouldRepeat(error)) throw error;')}`,
      suggestions: suggesting(`${NO_UNDO}; ${NO_DECLINES}`, hoistedAbove('for (')),
    },
  },

  limits: {
    'a generator whose name says nothing': `import { mint } from 'id-kit';\n${wrapped(charge('mint()'))}`,
    'a wrapper whose name says nothing': `import { persist } from 'net-kit';\n${wrapped(FRESH, 'persist')}`,
    'a key under a name of its own': wrapped(
      "fetch('https://pay.example/charges', { method: 'POST', headers: { 'X-Once': crypto.randomUUID() } })",
    ),
  },
});
