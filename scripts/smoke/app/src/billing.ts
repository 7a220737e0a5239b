import { randomUUID } from 'node:crypto';
import { pace, persist } from '@/lib/attempts.js';

export function charge(body: string): Promise<Response> {
  return persist(() => fetch('/charges', { method: 'POST', headers: { 'Idempotency-Key': randomUUID() }, body }));
}

export function refund(body: string): Promise<Response> {
  return pace(() => fetch('/refunds', { method: 'POST', body }));
}
