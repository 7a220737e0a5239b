import { describe, expect, it, vi } from 'vitest';
import { lint, reported } from '../support/lint.js';
import { page } from './pages.js';
import { loadExample, service } from './service.js';
import { typeErrorsIn } from './type-errors.js';

const { headings, blocks } = page('patterns');
const PATTERNS = Object.fromEntries(headings.map((heading) => [heading, blocks(heading, 'ts')[0]]));

const fail = (fields) => () => Promise.reject(Object.assign(new Error('no'), fields));

async function run(heading, options = {}) {
  const fake = service(options);
  return { ...fake, ...(await loadExample(PATTERNS[heading], fake)) };
}

it.each(headings)('%s passes strict', (heading) => {
  expect(lint(PATTERNS[heading], { preset: 'strict' })).toEqual([]);
});

it('the patterns type-check', () => {
  expect(typeErrorsIn(PATTERNS)).toEqual([]);
});

describe('a stable key', () => {
  it('leaves one record for each action, over lost answers and a second call', async () => {
    const { refund, client, records } = await run('A stable key', { times: 2 });
    for (const returnId of ['a', 'a', 'b']) await refund(client, { returnId, cents: 500 });
    expect([...records.values()].map(({ returnId }) => returnId)).toEqual(['a', 'b']);
  });
});

describe('a check before the retry', () => {
  const ticket = { reference: 'order-7', title: 'Late parcel' };

  it('finds the ticket whose answer was lost', async () => {
    const { openTicket, client, write } = await run('A check before the retry');
    expect(await openTicket(client, ticket)).toMatchObject(ticket);
    expect(write.runs).toBe(1);
  });

  it('repeats a write that did not land', async () => {
    const { openTicket, client, write } = await run('A check before the retry', { times: 0 });
    await openTicket({ ...client, createTicket: vi.fn(write).mockImplementationOnce(fail()) }, ticket);
    expect(write.runs).toBe(1);
  });

  it('stops when the look-up fails', async () => {
    const { openTicket, client, write } = await run('A check before the retry');
    await expect(openTicket({ ...client, findTicket: fail({ status: 500 }) }, ticket)).rejects.toThrow('no');
    expect(write.runs).toBe(1);
  });
});

describe('a third outcome', () => {
  it.each([
    ['the check finds the payout', {}, { status: 'succeeded', payouts: 1, questions: 0 }],
    ['the check finds nothing', { findPayout: async () => {} }, { status: 'unknown', payouts: 1, questions: 1 }],
    ['the check fails', { findPayout: fail() }, { status: 'unknown', payouts: 1, questions: 1 }],
    ['the bank refuses', { createPayout: fail({ status: 422 }) }, { status: 'failed', payouts: 0, questions: 0 }],
  ])('when %s', async (_, bank, expected) => {
    const { pay, client, write } = await run('A third outcome');
    const askPerson = vi.fn();
    const { status } = await pay({ ...client, ...bank }, { reference: 'payout-7', cents: 500 }, askPerson);
    expect({ status, payouts: write.runs, questions: askPerson.mock.calls.length }).toEqual(expected);
  });
});

describe('a job that sends and then records', () => {
  const heading = 'A job that sends and then records';
  const unkeyed = PATTERNS[heading].replace(/, \{ idempotencyKey: `.*` \}/, '');

  it.each([
    ['as it is', PATTERNS[heading], [], 2],
    ['without its key', unkeyed, ['no-retry-without-reconciler'], 3],
  ])('%s, when the first record fails', async (_, code, rules, mails) => {
    const fake = service({ times: 0 });
    const { remind } = await loadExample(code, fake);
    const Records = ['a', 'b'].map((id) => ({ messageId: id, body: JSON.stringify({ invoiceId: id, to: id }) }));
    const db = { query: vi.fn().mockImplementationOnce(fail()) };
    const deliver = () => remind({ Records }, { sendEmail: fake.write }, db);
    await deliver().catch(deliver);
    expect({ rules: reported(code), mails: fake.records.size }).toEqual({ rules, mails });
  });
});

describe('a webhook that claims its event', () => {
  const heading = 'A webhook that claims its event';
  const unclaimed = PATTERNS[heading].replace(/^ *(?:const claim|if \(claim).*\n/gm, '');

  async function payoutsAfterTwoDeliveries(code, { times, refusals = 0 }) {
    const fake = service({ times });
    const { receive } = await loadExample(code, fake);
    const events = new Set();
    const query = async (sql, [id]) => ({
      rowCount: Number(sql.startsWith('DELETE') ? events.delete(id) : events.size < events.add(id).size),
    });
    const createPayout = (payout) => (refusals-- > 0 ? fail({ status: 429 })() : fake.write(payout));
    const services = { verify: JSON.parse, bank: { createPayout }, db: { query } };
    const body = JSON.stringify({ id: 'event-1', account: 'tutor', cents: 500 });
    const deliver = () => receive(new Request('https://shop.test', { method: 'POST', body }), services);
    await deliver().catch(() => {});
    await deliver();
    return fake.records.size;
  }

  it.each([
    ['a slow answer', { times: 0 }],
    ['a timeout of the payout', { times: 1 }],
    ['a rejection', { times: 0, refusals: 1 }],
  ])('pays once after %s', async (_, failure) => {
    expect(await payoutsAfterTwoDeliveries(PATTERNS[heading], failure)).toBe(1);
  });

  it('pays twice, and is reported, without its claim', async () => {
    expect(await payoutsAfterTwoDeliveries(unclaimed, { times: 0 })).toBe(2);
    expect(reported(unclaimed)).toEqual(['no-retry-without-reconciler']);
  });
});
