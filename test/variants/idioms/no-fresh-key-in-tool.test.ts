import { tellsApart } from './check.js';

const RULE = 'no-fresh-key-in-tool';

tellsApart(RULE, {
  'a class in the shape of a tool': `
      export class RefundTool {
        name = 'refund';
        description = 'Refund an order';
        inputSchema = schema;
        constructor(private pay: any) {}
        async execute(a: any) {
    -     return this.pay.createRefund({ id: a.id }, { idempotencyKey: \`\${a.id}-\${Date.now()}\` });
    +     return this.pay.createRefund({ id: a.id }, { idempotencyKey: a.id });
        }
      }`,
  'a handler given by name': `
      async function doRefund(a: any) {
    -   return pay.createRefund({ id: a.id }, { idempotencyKey: crypto.randomUUID() });
    +   return pay.createRefund({ id: a.id }, { idempotencyKey: a.id });
      }
      export const tools = [{ name: 'refund', description: 'Refund', inputSchema: schema, handler: doRefund }];`,
  'a definition beside its handler': `
      export const refund = {
        definition: { name: 'refund', description: 'Refund', inputSchema: schema },
    -   handler: async (a: any) => pay.createRefund({ id: a.id }, { idempotencyKey: crypto.randomUUID() }),
    +   handler: async (a: any) => pay.createRefund({ id: a.id }, { idempotencyKey: a.id }),
      };`,
  'a fallback that the tool overrides': `
      import { tool } from 'ai';
      const send = (p: P, key?: string) => gw.createPayment(p, { idempotencyKey: key ?? crypto.randomUUID() });
    - export const t = tool({ description: 'x', inputSchema, execute: (a) => send(a) });
    + export const t = tool({ description: 'x', inputSchema, execute: (a) => send(a, a.invoiceId) });`,
});
