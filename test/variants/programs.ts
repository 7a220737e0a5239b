/** For each rule, programs that have its fault or, given `false`, are cured of it. */

export const FRESH_KEY_IN_LOOP = (bad) => `import { randomUUID } from 'node:crypto';

export async function pay(order: string) {
  for (let attempt = 0; attempt < 3; attempt++) {
    try {
      return await fetch('https://pay.example/charges', {
        method: 'POST',
        headers: { 'Idempotency-Key': ${bad ? 'randomUUID()' : 'order'} },
        body: order,
        signal: AbortSignal.timeout(5000),
      });
    } catch (error: any) {
      if (error.name !== 'TimeoutError') throw error;
    }
  }
}
`;

export const FRESH_KEY_IN_WRAPPER = (bad) => `import { randomUUID } from 'node:crypto';
import { backOff } from 'exponential-backoff';

export const open = (desk: any, title: string) =>
  backOff(async () => {
    const key = ${bad ? 'randomUUID()' : 'title'};
    return await desk.createTicket({ title }, { idempotencyKey: key });
  });
`;

const tool = (body) => `import { randomUUID } from 'node:crypto';
import { tool } from 'ai';

export const open = tool({
  inputSchema,
  execute: async ({ title, step }: any) => {
    ${body}
  },
});
`;

export const PROGRAMS = [
  ['no-fresh-key-in-retry', FRESH_KEY_IN_LOOP],
  ['no-fresh-key-in-retry', FRESH_KEY_IN_WRAPPER],
  [
    'no-fresh-key-in-tool',
    (bad) => tool(`return await desk.createTicket({ title }, { idempotencyKey: ${bad ? 'randomUUID()' : 'step'} });`),
  ],
  [
    'no-unguarded-tool-write',
    (bad) => tool(`return await desk.createTicket({ title }${bad ? '' : ', { idempotencyKey: step }'});`),
  ],
  [
    'no-retry-without-reconciler',
    (bad) => `export async function open(desk: any, title: string, left: number): Promise<unknown> {
  try {
    return await desk.createTicket({ title });
  } catch (error: any) {
    if (left === 0 || error.code !== '${bad ? 'ETIMEDOUT' : 'ECONNREFUSED'}') throw error;
    return open(desk, title, left - 1);
  }
}
`,
  ],
  [
    'no-timeout-collapse',
    (bad) => `export async function refund(desk: any, order: string) {
  try {
    return await desk.createRefund({ order });
  } catch (error: any) {
    throw new Error(error.message${bad ? '' : ', { cause: error }'});
  }
}
`,
  ],
  [
    'no-retry-on-unknown',
    (bad) => `export async function open(desk: any, title: string) {
  let known;
  try {
    known = await desk.findTicket(title);
  } catch (error: any) {
    ${bad ? 'console.warn(error);' : 'if (error.status !== 404) throw error;'}
  }
  if (known) return known;
  return await desk.createTicket({ title });
}
`,
  ],
  [
    'no-shared-key',
    (bad) => `import { randomUUID } from 'node:crypto';

const session = randomUUID();

export async function pay(order: string) {
  const headers = { 'Idempotency-Key': ${bad ? 'session' : 'session + order'} };
  return await fetch('https://pay.example/charges', { method: 'POST', headers, body: order });
}
`,
  ],
  [
    'no-unsafe-client-retry',
    (bad) => `import got from 'got';

export const api = got.extend({ retry: { methods: ['GET', ${bad ? "'POST'" : "'PUT'"}] } });
`,
  ],
  [
    'no-false-tool-hint',
    (bad) => `export async function register(server: any, desk: any) {
  server.registerTool('open', { description, inputSchema, annotations: { idempotentHint: true } }, async (input: any) => {
    return await desk.${bad ? 'createTicket' : 'updateTicket'}(input);
  });
}
`,
  ],
];
