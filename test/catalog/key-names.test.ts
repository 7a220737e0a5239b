import { describe, expect, it } from 'vitest';
import { reported } from '../support/lint.js';
import { FRESH_KEY, retried, STRICT, UNCHECKED } from './write-table.js';

const posting = (fields: string) =>
  retried(`fetch('/orders', { method: 'POST', body: JSON.stringify({ text, ${fields} }) })`);
const withHeader = (name: string, value: string) =>
  retried(`fetch('/orders', { method: 'POST', headers: { '${name}': ${value} }, body: JSON.stringify({ text }) })`);
const names = (list: string) => list.split(/\s+/);

describe('a key', () => {
  it.each(
    names(`Idempotency-Key X-Idempotency-Key Idempotence-Key chargebee-idempotency-key X-Payout-Idempotency
      I-Twilio-Idempotency-Token PayPal-Request-Id Upstash-Deduplication-Id Nats-Msg-Id X-Line-Retry-Key
      Repeatability-Request-ID X-Unique-Transaction-ID`),
  )('is read from the header %s', (name) => {
    expect(reported(withHeader(name, 'id'), STRICT)).toEqual([]);
    expect(reported(withHeader(name, 'crypto.randomUUID()'))).toEqual([FRESH_KEY]);
  });

  it.each(
    names(`idempotencyKey idempotency_key IdempotencyToken idempotenceKey sender_batch_id apiRequestKey
      MessageDeduplicationId deduplication_id dedupKey dedupeKey dedup_key ClientRequestToken DurableExecutionName
      client_order_id newClientOrderId clOrdId clientOid orderLinkId`),
  )('is read from the field %s', (name) => {
    expect(reported(posting(`${name}: id`), STRICT)).toEqual([]);
    expect(reported(posting(`${name}: crypto.randomUUID()`))).toEqual([FRESH_KEY]);
  });

  it('is a nonce only beside a flag that enforces it', () => {
    expect(reported(posting('nonce: id, enforce_nonce: true'), STRICT)).toEqual([]);
    expect(reported(posting('nonce: id'))).toEqual([UNCHECKED]);
  });
});

describe('what is no key', () => {
  it.each(
    names('X-Request-Id X-Correlation-Id x-ms-client-request-id traceparent X-Amzn-Trace-Id Idempotent-Replayed'),
  )('the header %s', (name) => expect(reported(withHeader(name, 'crypto.randomUUID()'))).toEqual([UNCHECKED]));

  it.each(
    names(`idempotent idempotentHint isIdempotent idempotencyLevel idempotencyHeader raiseOnIdempotencyConflict
      useIdempotencyKey ContentBasedDeduplication DeduplicationScope clientMutationId`),
  )('the field %s', (name) => expect(reported(posting(`${name}: id`))).toEqual([UNCHECKED]));

  it('a key that is only stored, as metadata', () => {
    expect(reported(posting('metadata: { idempotencyKey: id }'))).toEqual([UNCHECKED]);
  });
});

it.each(names('id externalId client_msg_id clientToken request_id transactionId'))(
  'a write with the field %s, on which a server may deduplicate, is reported only in strict',
  (name) => {
    expect(reported(posting(`${name}: id`))).toEqual([]);
    expect(reported(posting(`${name}: id`), STRICT)).toEqual([UNCHECKED]);
  },
);

describe('in the context of a tool', () => {
  const keyedBy = (key: string) => `
    import { tool } from 'ai';
    export const makeTool = () => tool({
      description: 'Place an order',
      inputSchema,
      execute: ({ item }, context) =>
        fetch('/orders', { method: 'POST', headers: { 'Idempotency-Key': ${key} }, body: item }),
    });`;

  it.each(names('toolCallId requestId toolCall.id messages.length'))('%s is new on each call', (path) => {
    expect(reported(keyedBy(`context.${path}`))).toEqual(['no-fresh-key-in-tool']);
  });

  it.each(names('threadId sessionId configurable.thread_id'))('%s is shared by all actions', (path) => {
    expect(reported(keyedBy(`context.${path}`), STRICT)).toEqual(['no-shared-key']);
  });
});

describe('a key that is kept under a condition', () => {
  const keptIf = (kept: string) => `
    function headersFor(call) {
      const headers = {};
      if (call.verb !== 'GET') {
        ${kept}.idempotencyKey ??= crypto.randomUUID();
        headers['Idempotency-Key'] = ${kept}.idempotencyKey;
      }
      return headers;
    }`;
  const sending = (helper: string) => `${helper}
    export async function send(call, left = 2) {
      const init = { method: call.verb, headers: headersFor(call), body: call.body };
      return fetch(call.url, init).catch((error) => (left > 0 ? send(call, left - 1) : Promise.reject(error)));
    }`;

  it('is stable on the call that the next attempt is given', () => {
    expect(reported(sending(keptIf('call')), STRICT)).toEqual([]);
  });

  it('is fresh on a copy', () => {
    expect(reported(sending(keptIf('copy').replace('const', 'const copy = { ...call },')))).toEqual([FRESH_KEY]);
  });
});
