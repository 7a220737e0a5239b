import { expect, it } from 'vitest';
import { verdictOn } from '../support/verdict.js';

const UNCHECKED = 'no-retry-without-reconciler';
const CLIENT = 'no-unsafe-client-retry';
const COLLAPSE = 'no-timeout-collapse';

const STRIPE = `import Stripe from 'stripe'; const stripe = new Stripe(secret);`;
const PAY = `${STRIPE} export const pay = (order) => stripe.charges.create(order);`;
const retrying = (attempt) => `export async function checkout(order) {
  for (let attempt = 1; attempt <= 3; attempt++) {
    try {
      ${attempt}
    } catch (error) {
      if (attempt === 3) throw error;
    }
  }
}`;
const RETRIED_PAY = retrying('return await pay(order);');

const POSTING = `import axios from 'axios';
  const api = axios.create({ baseURL: 'https://pay.example' });
  ${retrying(`return await api.post('/charges', order);`)}`;

const GIVING_UP = `export async function report(title) {
  try {
    return await fetch('https://desk.example/tickets', { method: 'POST', body: title });
  } catch {
    throw new Error('No ticket was opened');
  }
}`;

const FRESH_KEY = `export const pay = (order, idempotencyKey) =>
    fetch('https://pay.example/charges', { method: 'POST', body: order, headers: { 'Idempotency-Key': idempotencyKey } });
  ${retrying('const idempotencyKey = crypto.randomUUID(); return await pay(order, idempotencyKey);')}`;

const APOLLO = `import { ApolloClient, HttpLink } from '@apollo/client';
  import { RetryLink } from '@apollo/client/link/retry';
  export const client = new ApolloClient({ link: new RetryLink().concat(new HttpLink()) });`;

const RETRYING_CLIENT = `import ky from 'ky'; export const api = ky.create({ retry: { limit: 3, methods: ['post'] } });`;
const USING_CLIENT = `export const pay = (order) => api.post('https://pay.example/charges', { json: order });`;

const GUARD = `export const guarded = (work) => async (input) => {
  try {
    return await work(input);
  } catch {
    return { isError: true, content: [{ type: 'text', text: 'It failed.' }] };
  }
};`;
const TOOL = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
  new McpServer(info).registerTool('pay', { inputSchema }, guarded((order) => pay(order)));`;

const forwarding = (name, next) =>
  `import { ${next} } from './${next}.js'; export const ${name} = (order) => ${next}(order);`;

/** Each row is the narrowest preset that reports a program, the rule, the program, and its changed form. */
const CHANGES = {
  'a comment in the retry loop speaks of a cursor': [
    'recommended',
    UNCHECKED,
    PAY + RETRIED_PAY,
    (code) => code.replace('try {', '// TODO(cursor)\ntry {'),
  ],
  'the helper is named like an update': [
    'recommended',
    UNCHECKED,
    PAY + RETRIED_PAY,
    (code) => code.replaceAll('pay', 'completeOrder'),
  ],
  "the client's name ends like a logger's": [
    'recommended',
    UNCHECKED,
    POSTING,
    (code) => code.replaceAll('api', 'catalog'),
  ],
  'a comment speaks of a timeout': ['strict', COLLAPSE, GIVING_UP, (code) => `// Mind the timeout.\n${code}`],
  "the key's variable is called `key`": [
    'recommended',
    'no-fresh-key-in-retry',
    FRESH_KEY,
    (code) => code.replaceAll('idempotencyKey', 'key'),
  ],
  "a text is split beside Apollo's retry link": [
    'recommended',
    CLIENT,
    APOLLO,
    (code) => `${code} export const wordsOf = (text) => text.split(' ');`,
  ],
  'the retrying client is in another file': [
    'recommended',
    CLIENT,
    RETRYING_CLIENT + USING_CLIENT,
    () => ({
      'api.ts': RETRYING_CLIENT,
      'code.ts': `import { api } from './api.js'; ${USING_CLIENT}`,
    }),
  ],
  "a tool's wrapper and its write are both imported": [
    'recommended',
    COLLAPSE,
    PAY + GUARD + TOOL,
    () => ({
      'pay.ts': PAY,
      'guarded.ts': GUARD,
      'code.ts': `import { pay } from './pay.js'; import { guarded } from './guarded.js'; ${TOOL}`,
    }),
  ],
  'the write is three imports away': [
    'recommended',
    UNCHECKED,
    PAY + RETRIED_PAY,
    () => ({
      'pay.ts': PAY,
      'second.ts': forwarding('second', 'pay'),
      'first.ts': forwarding('first', 'second'),
      'code.ts': `import { first } from './first.js'; ${retrying('return await first(order);')}`,
    }),
  ],
};

it.each(Object.entries(CHANGES))('the verdict is the same when %s', (_, [preset, rule, code, change]) => {
  const verdict = verdictOn({ 'code.ts': code });
  expect(verdict.strict).toContain(rule);
  expect(verdict.recommended).toEqual(preset === 'recommended' ? [rule] : []);

  const changed = change(code);
  expect(changed).not.toBe(code);
  expect(verdictOn(typeof changed === 'string' ? { 'code.ts': changed } : changed)).toEqual(verdict);
});
