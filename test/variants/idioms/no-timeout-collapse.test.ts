import { reports, spares, tellsApart } from './check.js';

const RULE = 'no-timeout-collapse';

tellsApart(RULE, {
  'a return after the try': `
      export async function pay(gw: any, p: P) {
        try {
          await gw.createPayment(p);
          return true;
        } catch (e) {
          console.error(e);
    +     throw e;
        }
        return false;
      }`,
  'the second argument of then': `
      export const refund = (gw: any, id: string) =>
        gw.createRefund({ charge: id }).then(
          (r: any) => ({ ok: true, r }),
    -     () => ({ ok: false }),
    +     (e: unknown) => ({ ok: false, maybeApplied: true }),
        );`,
  'a call of reject': `
      export function payout(gw: any, p: P) {
        return new Promise((resolve, reject) => {
          gw.createPayout(p)
            .then(resolve)
    -       .catch((e: any) => reject(new Error('Payout failed')));
    +       .catch((e: any) => reject(new Error('Payout failed', { cause: e })));
        });
      }`,
  'a balance that is given back': `
      export async function withdraw(db: any, bank: any, u: string, n: number) {
        await db.wallet.update({ where: { u }, data: { balance: { decrement: n } } });
        try {
          await bank.createTransfer({ u, n });
        } catch (e) {
    -     await db.wallet.update({ where: { u }, data: { balance: { increment: n } } });
    +     await db.review.create({ data: { u, state: 'needs_review' } });
          throw e;
        }
      }`,
  'a marker that is deleted': `
      export async function remind(redis: any, mail: any, id: string) {
        if (!(await redis.set(\`sent:\${id}\`, 1, 'NX'))) return;
        try {
          await mail.sendEmail({ to: id });
        } catch (e: any) {
    -     await redis.del(\`sent:\${id}\`);
    +     if (e.status === 422) await redis.del(\`sent:\${id}\`);
          throw e;
        }
      }`,
  'a status stored by SQL': `
      import { Pool } from 'pg';
      const pool = new Pool();
      export async function run(bank: any, p: P) {
        try {
          await bank.createPayout(p);
        } catch (e) {
    -     await pool.query("UPDATE payouts SET status = 'failed' WHERE id = $1", [p.id]);
    +     await pool.query("UPDATE payouts SET status = 'unknown' WHERE id = $1", [p.id]);
        }
      }`,
  'a deadline from an unknown library': `
      import pTimeout from 'p-timeout';
      export async function go(desk: any, t: T) {
        try {
          return await pTimeout(desk.createTicket(t), { milliseconds: 5000 });
        } catch (e) {
    -     throw new Error('Could not create ticket');
    +     throw new Error('Could not create ticket', { cause: e });
        }
      }`,
  'a status in a ref': `
      export function usePay(api: any) {
        const status = ref('idle');
        async function pay(p: P) {
          try {
            await api.createPayment(p);
            status.value = 'paid';
          } catch {
    -       status.value = 'failed';
    +       status.value = 'unknown';
          }
        }
        return { pay, status };
      }`,
  'a status handed to a helper': `
      export class Payouts {
        constructor(
          private repo: any,
          private bank: any,
        ) {}
        private async finish(id: string, status: string) {
          await this.repo.update(id, { status });
        }
        async run(p: P) {
          try {
            await this.bank.createTransfer(p);
            await this.finish(p.id, 'sent');
          } catch (e) {
    -       await this.finish(p.id, 'failed');
    +       await this.finish(p.id, 'unknown');
          }
        }
      }`,
  'a time of sending that is cleared': `
      export async function run(m: M) {
        await db.outbox.update({ where: { id: m.id }, data: { sentAt: new Date() } });
        try {
          await mail.sendEmail(m.mail);
        } catch (e) {
    -     await db.outbox.update({ where: { id: m.id }, data: { sentAt: null } });
    +     log.error(e);
          throw e;
        }
      }`,
  'a helper that undoes': `
      export async function go(o: O) {
        const hold = await wallet.reserve(o);
        try {
          await carrier.sendParcelEmail(o);
        } catch (e) {
    -     await unwind(hold);
    +     await park(hold);
          throw e;
        }
      }
      async function unwind(h: any) {
        await wallet.releaseHold(h);
      }
      async function park(h: any) {
        await wallet.flag(h);
      }`,
});

const toolAnswering = (text) => `
      server.tool('create_invoice', 'x', schema, async (a) => {
        try {
          return ok(await acc.createInvoice(a));
        } catch (e) {
          return { isError: true, content: [{ type: 'text', text: '${text}' }] };
        }
      });`;

reports(RULE, { 'words that say it failed': toolAnswering('The invoice was not created.') });

spares(RULE, {
  'the words "possible that"': toolAnswering(
    'No answer came back. It is possible that the invoice exists; list invoices first.',
  ),
  'the words "could have been"': toolAnswering(
    'The request timed out and the invoice could have been created. Do not retry.',
  ),
  'the words "may or may not"': toolAnswering('The invoice may or may not exist.'),
  'a flag for certainty': `
      export async function go(gw: any, p: P) {
        try {
          await gw.chargeCard(p);
          return { ok: true };
        } catch (e: any) {
          return { ok: false, definite: e.status < 500 };
        }
      }`,
  'a pending result': `
      export async function run(p: P) {
        try {
          return await gw.createCharge(p);
        } catch (e: any) {
          if (e.status >= 400 && e.status < 500) return { ok: false, reason: 'declined' };
          return { ok: false, status: 'pending' };
        }
      }`,
});
