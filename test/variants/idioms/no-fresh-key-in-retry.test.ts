import { tellsApart } from './check.js';

const RULE = 'no-fresh-key-in-retry';

tellsApart(RULE, {
  'a key in the field of a request object': `
      import { randomBytes } from 'crypto';
      class PayoutRequest {
        readonly idempotencyKey = randomBytes(16).toString('hex');
        constructor(readonly amount: number) {}
      }
      export async function go(bank: any, n: number) {
    +   const req = new PayoutRequest(n);
        for (let i = 0; i < 3; i++) {
          try {
    -       const req = new PayoutRequest(n);
            return await bank.createPayout(req);
          } catch {}
        }
      }`,
  'a hash fed by statements': `
      import { createHash } from 'node:crypto';
      function keyFor(o: O) {
        const h = createHash('sha256');
        h.update(o.id);
    -   h.update(new Date().toISOString());
        return h.digest('hex');
      }
      export async function go(api: any, o: O) {
        for (let i = 0; i < 3; i++) {
          try {
            return await api.post('/charges', o, { headers: { 'Idempotency-Key': keyFor(o) } });
          } catch {}
        }
      }`,
  'an id made by a replace callback': `
      const uid = () => 'xxxxxxxx-xxxx-4xxx'.replace(/x/g, () => ((Math.random() * 16) | 0).toString(16));
      export async function go(api: any, o: O) {
    +   const k = uid();
        for (let i = 0; i < 3; i++) {
          try {
    -       return await api.post('/charges', o, { headers: { 'Idempotency-Key': uid() } });
    +       return await api.post('/charges', o, { headers: { 'Idempotency-Key': k } });
          } catch {}
        }
      }`,
  'a buffer of random bytes': `
      function nonce() {
        const b = new Uint8Array(16);
        crypto.getRandomValues(b);
        return Array.from(b, (x) => x.toString(16)).join('');
      }
      export async function go(api: any, o: O) {
    +   const k = nonce();
        for (let i = 0; i < 3; i++) {
          try {
    -       return await api.post('/charges', o, { headers: { 'Idempotency-Key': nonce() } });
    +       return await api.post('/charges', o, { headers: { 'Idempotency-Key': k } });
          } catch {}
        }
      }`,
  'an id made by Array.from': `
      const rid = () => Array.from({ length: 8 }, () => Math.random().toString(36)[2]).join('');
      export async function go(api: any, o: O) {
    +   const k = rid();
        for (let i = 0; i < 3; i++) {
          try {
    -       return await api.post('/charges', o, { headers: { 'Idempotency-Key': rid() } });
    +       return await api.post('/charges', o, { headers: { 'Idempotency-Key': k } });
          } catch {}
        }
      }`,
  'a counter of the instance': `
      export class Matrix {
        private seq = 0;
        constructor(private http: any) {}
        async say(room: string, text: string) {
    +     const txn = \`m\${this.seq++}\`;
          for (let i = 0; i < 3; i++) {
            try {
    -         const txn = \`m\${this.seq++}\`;
              return await this.http.put(\`/rooms/\${room}/send/m.room.message/\${txn}\`, { text });
            } catch {}
          }
        }
      }`,
  'a key in an encoded form': `
      export async function go(o: O) {
        for (let i = 0; i < 3; i++) {
          const f = new URLSearchParams({ amount: o.amount });
    -     f.set('idempotency_key', String(Date.now()));
    +     f.set('idempotency_key', o.id);
          try {
            return await fetch('https://x.example/charges', { method: 'POST', body: f.toString() });
          } catch {}
        }
      }`,
  'a key set only where the headers lack one': `
      export async function go(url: string, init: RequestInit) {
    +   const headers = new Headers(init.headers);
        for (let i = 0; i < 3; i++) {
    -     const headers = new Headers(init.headers);
          if (!headers.has('Idempotency-Key')) headers.set('Idempotency-Key', crypto.randomUUID());
          try {
            return await fetch(url, { ...init, method: 'POST', headers });
          } catch {}
        }
      }`,
  'a key that the caller gives in options': `
      import pRetry from 'p-retry';
      const send = (p: P, o: { idempotencyKey?: string } = {}) =>
        gw.createPayment(p, { idempotencyKey: o.idempotencyKey ?? crypto.randomUUID() });
    - export const go = (p: P) => pRetry(() => send(p));
    + export const go = (p: P) => pRetry(() => send(p, { idempotencyKey: p.id }));`,
  'a key that the caller must be given': `
      import pRetry from 'p-retry';
      const send = (p: P, key?: string) => gw.createPayment(p, { idempotencyKey: key ?? crypto.randomUUID() });
    - export const go = (p: P, key?: string) => pRetry(() => send(p, key));
    + export const go = (p: P, key: string) => pRetry(() => send(p, key));`,
  'a default that the caller overrides': `
      import pRetry from 'p-retry';
      const send = ({ amount, idempotencyKey = crypto.randomUUID() }: any) =>
        gw.createPayment({ amount }, { idempotencyKey });
    - export const go = (p: P) => pRetry(() => send({ amount: p.amount }));
    + export const go = (p: P) => pRetry(() => send({ amount: p.amount, idempotencyKey: p.invoiceNumber }));`,
});
