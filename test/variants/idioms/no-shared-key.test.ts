import { spares, tellsApart } from './check.js';

const RULE = 'no-shared-key';

tellsApart(RULE, {
  'a static field': `
      export class Payments {
        private static readonly HEADERS = { 'Idempotency-Key': crypto.randomUUID() };
        pay(p: P) {
    -     return fetch('/payments', { method: 'POST', body: JSON.stringify(p), headers: Payments.HEADERS });
    +     return fetch('/payments', {
    +       method: 'POST',
    +       body: JSON.stringify(p),
    +       headers: { 'Idempotency-Key': p.id },
    +     });
        }
      }`,
  'a client that a function makes': `
      export function createMailClient(api: any) {
    -   const key = crypto.randomUUID();
        return {
          send(m: M) {
    +       const key = crypto.randomUUID();
            return api.sendEmail(m, { idempotencyKey: key });
          },
        };
      }`,
  'the defaults of a client': `
      import axios from 'axios';
      const http = axios.create({ baseURL });
    - http.defaults.headers.common['Idempotency-Key'] = crypto.randomUUID();
      export const pay = (p: P) => http.post('/payments', p);`,
  'writes that are not awaited': `
      export function go(us: U[], runId: string) {
        us.forEach((u) => {
    -     void mail.sendEmail({ to: u.email }, { idempotencyKey: runId });
    +     void mail.sendEmail({ to: u.email }, { idempotencyKey: runId + u.id });
        });
      }`,
  'a helper that is handed one key for all items': `
      const send = (to: string, key: string) =>
        fetch('/emails', { method: 'POST', body: JSON.stringify({ to }), headers: { 'Idempotency-Key': key } });
      export async function go(us: U[]) {
        const k = crypto.randomUUID();
    -   for (const u of us) await send(u.email, k);
    +   for (const u of us) await send(u.email, k + u.id);
      }`,
});

spares(RULE, {
  'a counter of the module': `
      let n = 0;
      const boot = Date.now();
      export const go = (api: any, p: P) => api.createPayment(p, { idempotencyKey: \`\${boot}-\${++n}\` });`,
  'a key that is renewed after use': `
      export class PayClient {
        private key = crypto.randomUUID();
        constructor(private api: any) {}
        async pay(p: P) {
          const r = await this.api.createPayment(p, { idempotencyKey: this.key });
          this.key = crypto.randomUUID();
          return r;
        }
      }`,
});
