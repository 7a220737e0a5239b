import { CHARGES, REFUNDS, refundTool, retrying, STRIPE } from './snippets.js';
import { testRule } from './tester.js';

const charge = (key, order = 'order') => `stripe.charges.create(${order}, { idempotencyKey: ${key} })`;
const paying = (key) => `${STRIPE}export const pay = (order) => ${charge(key)};`;
const holding = (name) => `${STRIPE}export class ${name} {
  key = crypto.randomUUID();
  pay(order) { return ${charge('«this.key»')}; }
}`;
const byOrder = (key) => ({ [`idempotencyKey: ${key}`]: 'idempotencyKey: order.id' });

testRule('no-shared-key', {
  usual: { messageId: 'sharedKey', data: CHARGES },

  valid: {
    'each call has its own key': paying('crypto.randomUUID()'),
    'a constant is only the prefix': `const PREFIX = 'pay';\n${paying('`${PREFIX}:${order.id}`')}`,
    'a one-shot script has one action': `${STRIPE}await ${charge("'migration-7'", '{ amount: 500 }')};`,
    'an instance is made for one action': holding('Payment'),
    'a loop leaves on success': retrying(`return await ${charge('key')};`).replace(
      '  for (',
      'const key = crypto.randomUUID(); for (',
    ),
    'a key that a tool makes anew belongs to another rule': refundTool(
      `return ${charge('crypto.randomUUID()', '{ charge }')};`,
    ),
  },

  invalid: {
    'the key is a literal': {
      code: paying("«'payment'»"),
      data: { extent: 'is the same constant for every call' },
      advice: byOrder("'payment'"),
    },
    'the key is hoisted out of its function': {
      code: `const key = crypto.randomUUID();\n${paying('«key»')}`,
      data: { extent: 'is made only once, when the module loads' },
      advice: byOrder('key'),
    },
    'a cast hides nothing': {
      typed: true,
      code: `const key: string = crypto.randomUUID();\n${paying('«key as Key»')}`,
      data: { extent: 'is made only once, when the module loads' },
      advice: byOrder('key as Key'),
    },
    'a service keeps one key': {
      code: holding('BillingService'),
      data: { extent: 'is made once for each instance, and serves all its calls' },
      advice: byOrder('this.key'),
    },
    'the key is hoisted out of a loop over items': {
      code: `${STRIPE}export async function payAll(orders) {
        const key = crypto.randomUUID();
        for (const order of orders) await ${charge('«key»')};
      }`,
      data: { extent: 'stays the same while the loop sends different payloads' },
      advice: byOrder('key'),
    },
    'two payments are sent under one key': {
      code: `${STRIPE}export async function pay(order) {
        await ${charge('«order.id»', 'order.deposit')};
        await ${charge('order.id', 'order.balance')};
      }`,
      data: { extent: 'is also sent with a different payload' },
      advice: { 'order.id': '`deposit:${order.id}`' },
    },
    "a tool's key names only the conversation": {
      code: refundTool(
        'return stripe.refunds.create({ charge }, { idempotencyKey: «conversationId» });',
        '{ charge }, { conversationId }',
      ),
      data: { ...REFUNDS, extent: 'is the same for every action of a conversation' },
      advice: { ': conversationId': ': `${conversationId}:${charge}`' },
    },
    'a constant may be meant to merge queued jobs': {
      strict: true,
      code: `import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
        export const enqueue = (order) =>
          new SQSClient().send(new SendMessageCommand({ MessageBody: order.text, MessageDeduplicationId: «'sync'» }));`,
      data: { write: '`SendMessageCommand`', extent: 'is the same constant for every call' },
      advice: { "'sync'": 'order.id' },
    },
  },

  limits: {
    'a key that is too coarse for the business': paying('`pay:${order.customerId}`'),
    'two functions that build the same key': `${paying('order.id')}
      export const tip = (order) => ${charge('order.id', 'order.tip')};`,
  },
});
