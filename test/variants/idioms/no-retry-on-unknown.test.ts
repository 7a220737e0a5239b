import { tellsApart } from './check.js';

const RULE = 'no-retry-on-unknown';

tellsApart(RULE, {
  'a look-up under allSettled': `
      export async function ensure(crm: any, email: string) {
    -   const [r] = await Promise.allSettled([crm.findTicket(email)]);
    -   const found = r.status === 'fulfilled' ? r.value : null;
    +   const found = await crm.findTicket(email);
        if (!found) await crm.createTicket({ email });
      }`,
  'an unknown outcome that nothing looks at': `
      async function attempt(gw: any, p: P) {
        try {
          await gw.createCharge(p);
          return { ok: true };
        } catch (e: any) {
          return { ok: false, outcome: e.status < 500 ? 'rejected' : 'unknown' };
        }
      }
      export async function go(gw: any, p: P) {
        for (let i = 0; i < 3; i++) {
          const r = await attempt(gw, p);
    -     if (r.ok) return r;
    +     if (r.ok || r.outcome === 'unknown') return r;
        }
      }`,
  'an outcome that says maybe': `
      async function attempt(p: P) {
        try {
          await gw.createCharge(p);
          return { kind: 'sent' as const };
        } catch (e: any) {
          return e.status < 500 ? { kind: 'refused' as const } : { kind: 'maybe-sent' as const };
        }
      }
      export async function go(p: P) {
        for (let i = 0; i < 3; i++) {
          const r = await attempt(p);
    -     if (r.kind === 'sent') return r;
    +     if (r.kind !== 'refused') return r;
        }
      }`,
});
