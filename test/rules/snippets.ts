/** The parts that the rules' cases are made of. */

export const STRIPE = `import Stripe from 'stripe';
const stripe = new Stripe(process.env.STRIPE_KEY);
`;

export const P_RETRY = `import pRetry from 'p-retry';\n`;

/** A loop that repeats `attempt` after any failure that `recovery` lets through. */
export const retrying = (attempt, recovery = '') => `${STRIPE}
export async function pay(order) {
  for (let attempt = 1; ; attempt++) {
    try {
      ${attempt}
    } catch (error) {
      if (attempt === 3) throw error;
      ${recovery}
    }
  }
}`;

export const refundTool = (body, parameters = '{ charge }') => `${STRIPE}
import { tool } from 'ai';
import { z } from 'zod';
export const refund = tool({
  description: 'Refund a charge',
  inputSchema: z.object({ charge: z.string() }),
  async execute(${parameters}) {
    ${body}
  },
});`;

export const job = (body) => `${STRIPE}
import { Queue, Worker } from 'bullmq';
new Queue('payments', { defaultJobOptions: { attempts: 3 } });
new Worker('payments', async (job) => {
  ${body}
});`;

export const JOB_CURE =
  'Build the key from `job.id` and a prefix, as in `mail-${job.id}`, or have the producer put one in the payload.';

export const SUBPROCESS = `import { execFileSync } from 'node:child_process';\n`;
export const CURL = `execFileSync('curl', ['-X', 'POST', 'https://pay.example/charges'])`;

export const CHARGES = { write: '`charges.create`', harm: 'move money twice', caveat: '' };
export const REFUNDS = { ...CHARGES, write: '`refunds.create`' };
export const TICKETS_BY_NAME = {
  write: '`helpdesk.createTicket`',
  harm: 'write twice',
  caveat: ' (`helpdesk.createTicket` is taken for a write by its name alone.)',
};
