import { describe, expect, it } from 'vitest';
import { rules } from '../../rules/index.js';
import { fixed, lint, reported } from '../support/lint.js';
import { page } from './pages.js';
import { loadExample, service } from './service.js';

const TICKET = { reference: 'order-7', title: 'Late parcel' };
const RETURNS = [1, 2].map((n) => ({ id: `return-${n}`, charge: `charge-${n}` }));

/** As a model does, with a new call id. */
const callTwice = (execute, input) =>
  execute(input, { toolCallId: 'call-1' }).catch(() => execute(input, { toolCallId: 'call-2' }));

const TWICE = { incorrect: 2, correct: 1 };

/** How the first pair on each page is used, and how many records each of the two leaves when an answer is lost. */
const USES = {
  'no-fresh-key-in-retry': { ...TWICE, use: ({ pay }) => pay({ amount: 500 }) },
  'no-fresh-key-in-tool': {
    ...TWICE,
    use: ({ refund }) => callTwice(refund.execute, { charge: 'charge-1', amount: 500, returnId: 'return-1' }),
  },
  'no-retry-without-reconciler': { ...TWICE, use: ({ openTicket }, helpdesk) => openTicket(helpdesk, TICKET) },
  'no-retry-on-unknown': { ...TWICE, use: ({ openTicket }, helpdesk) => openTicket(helpdesk, TICKET) },
  'no-unsafe-client-retry': {
    ...TWICE,
    error: new TypeError('fetch failed'),
    use: ({ openTicket }) => openTicket(TICKET),
  },
  'no-unguarded-tool-write': { ...TWICE, use: ({ openTicket }) => callTwice(openTicket.execute, TICKET) },
  'no-false-tool-hint': {
    ...TWICE,
    use: ({ server }) =>
      server.annotations.idempotentHint ? callTwice(server.handler, TICKET) : server.handler(TICKET),
  },
  'no-timeout-collapse': {
    ...TWICE,
    // A customer who is told that the payment failed pays again.
    use: async ({ pay }) => (await pay({ amount: 500 })).status === 'failed' && pay({ amount: 500 }),
  },
  // No answer need be lost for a shared key to drop a refund.
  'no-shared-key': { incorrect: 1, correct: 2, times: 0, use: ({ refundAll }) => refundAll(RETURNS) },
};

describe.each(Object.keys(rules))('the page of %s', (rule) => {
  const { headings, blocks } = page(`rules/${rule}`);
  const options = { filename: 'example.js', preset: rule === 'no-unguarded-tool-write' ? 'strict' : 'recommended' };

  async function recordsLeftBy(code) {
    const fake = service(USES[rule]);
    await USES[rule].use(await loadExample(code, fake), fake.client);
    return fake.records.size;
  }

  it('has its sections', () => {
    const required = ['Why', 'Incorrect', 'Correct', 'Options', 'Limits', 'When not to use it'];
    expect(headings.filter((heading) => required.includes(heading))).toEqual(required);
  });

  it.each(blocks('Incorrect'))('gets one report on incorrect example %$', (code) => {
    expect(reported(code, options)).toEqual([rule]);
  });

  it.each(blocks('Correct'))('gets none on correct example %$, nor from its rule in strict', (code) => {
    expect(reported(code, options)).toEqual([]);
    expect(reported(code, { ...options, preset: 'strict' })).not.toContain(rule);
  });

  it('quotes the message of its first example', () => {
    const [quoted] = blocks('Incorrect', 'text');
    expect(quoted.trim().replaceAll('\n', ' ')).toBe(lint(blocks('Incorrect')[0], options)[0].message);
  });

  it.each(['Incorrect', 'Correct'])('is borne out by running the first example under %s', async (heading) => {
    expect(await recordsLeftBy(blocks(heading)[0])).toBe(USES[rule][heading.toLowerCase()]);
  });
});

it('the fix turns the first incorrect example of no-fresh-key-in-retry into the correct one', () => {
  const { blocks } = page('rules/no-fresh-key-in-retry');
  expect(fixed(blocks('Incorrect')[0])).toBe(blocks('Correct')[0]);
});
