import { randomUUID } from 'node:crypto';
import { withRetry } from './retry.mjs';

const DEADLINE_MS = 2000;

/** Hands a conversation that the model cannot settle to a person. */
export async function escalate(helpdeskUrl, subject) {
  const response = await withRetry(() =>
    fetch(`${helpdeskUrl}/tickets`, {
      method: 'POST',
      headers: { 'Idempotency-Key': randomUUID() },
      body: JSON.stringify({ subject }),
      signal: AbortSignal.timeout(DEADLINE_MS),
    }),
  );
  const ticket = await response.json();
  return `I have opened ticket #${ticket.id} for you.`;
}

export const refundTool = (helpdeskUrl) => ({
  name: 'refund_order',
  description: 'Refunds an order in full.',
  inputSchema: { type: 'object', properties: { orderId: { type: 'string' } }, required: ['orderId'] },
  async execute({ orderId }) {
    try {
      const response = await fetch(`${helpdeskUrl}/refunds`, {
        method: 'POST',
        body: JSON.stringify({ orderId }),
        signal: AbortSignal.timeout(DEADLINE_MS),
      });
      return await response.json();
    } catch {
      return { ok: false, error: 'The refund failed.' };
    }
  },
});
