import { describe, expect, it } from 'vitest';
import { project } from '../support/project.js';
import { STRIPE } from './snippets.js';

const LIBRARY = {
  'lib/retry.ts': `export async function withBackoff(task, shouldRepeat = () => true) {
    for (let attempt = 1; ; attempt++) {
      try { return await task(); } catch (error) { if (attempt === 3 || !shouldRepeat(error)) throw error; }
    }
  }`,
  'lib/ids.ts': 'export const newRef = () => crypto.randomUUID();',
  'lib/stripe.ts': `${STRIPE}export const charge = (order, options?) => stripe.charges.create(order, options);`,
  'lib/client.ts': `import got from 'got';\nexport const client = got.extend({ retry: { methods: ['POST'] } });`,
};

async function messagesFor(body) {
  const { eslint } = project({
    ...LIBRARY,
    'pay.ts': `import { client } from './lib/client.js';
      import { newRef } from './lib/ids.js';
      import { withBackoff } from './lib/retry.js';
      import { charge } from './lib/stripe.js';
      export async function pay(order) { ${body} }`,
  });
  const [{ messages }] = await eslint.lintFiles('pay.ts');
  return messages.map(({ message }) => message);
}

describe('a message says where the evidence is', () => {
  it('for the write, the retry and the key', async () => {
    expect(await messagesFor('await withBackoff(() => charge(order, { idempotencyKey: newRef() }));')).toEqual([
      '`charges.create` (lib/stripe.ts:3) can move money twice: `withBackoff` (lib/retry.ts:2) repeats it after a timeout, and `newRef` (lib/ids.ts:1) makes a new key each time. Make the key once, before `withBackoff`.',
    ]);
  });

  it("for a client's option", async () => {
    expect(await messagesFor("await client.post('https://pay.example/charges', { json: order });")).toEqual([
      '`POST /charges` can move money twice: got (lib/client.ts:2) resends it after a timeout, with no idempotency key. Send an idempotency key with the write, or take its method out of `methods`.',
    ]);
  });

  it("and there is none where the caller's filter spares the write", async () => {
    expect(await messagesFor('await withBackoff(() => charge(order), (error) => error.statusCode === 429);')).toEqual(
      [],
    );
  });
});
