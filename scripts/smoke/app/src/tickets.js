import { persist } from './lib/attempts.js';

export function openTicket(body) {
  return persist(() => fetch('/tickets', { method: 'POST', body }));
}
