import { describe, expect, it } from 'vitest';
import { reported } from '../support/lint.js';
import { project } from '../support/project.js';

const UNCHECKED = 'no-retry-without-reconciler';
const STRICT = { preset: 'strict' };
const STRIPE = `import Stripe from 'stripe'; const stripe = new Stripe(secret);`;
const CHARGE = 'await stripe.charges.create({ amount: 100 });';

/** The narrowest preset that reports a project, and the reports. */
async function verdictOn(files) {
  for (const preset of ['recommended', 'strict']) {
    const reports = await project({ 'package.json': '{}', ...files }, { preset }).reports();
    if (reports.length > 0) return `${preset}: ${reports.join().replaceAll(` ${UNCHECKED}`, '')}`;
  }
  return 'silent';
}

describe('attempts that are set in another file', () => {
  const worker = `import { Worker } from 'bullmq'; ${STRIPE} new Worker('fees', async () => { ${CHARGE} });`;

  it.each([
    [`new Queue('fees')`, 'silent'],
    [`new Queue('fees', { defaultJobOptions: { attempts: 1 } })`, 'silent'],
    [`new Queue('mail', { defaultJobOptions: { attempts: 3 } })`, 'silent'],
    [`new Queue('fees').add('fee', { attempts: 3 })`, 'silent'],
    [`new Queue('fees', { defaultJobOptions: { attempts: 3 } })`, 'recommended: worker.ts:1'],
    [
      `const NAME = 'fees'; const queue = new Queue(NAME); queue.add('fee', {}, { attempts: 3 })`,
      'recommended: worker.ts:1',
    ],
    [
      `class Fees { constructor(@Optional() @InjectQueue('fees') private queue: Queue) {} ask() { this.queue.add('fee', {}, { attempts: 3 }); } }`,
      'recommended: worker.ts:1',
    ],
    [`export const defaults = { attempts: 3 }`, 'strict: worker.ts:1'],
  ])('%s', async (code, expected) => {
    expect(await verdictOn({ 'worker.ts': worker, 'queue.ts': `import { Queue } from 'bullmq'; ${code}` })).toBe(
      expected,
    );
  });

  it.each([
    [1, 'silent'],
    [5, 'recommended: activities.ts:1'],
  ])("a workflow's maximumAttempts of %i", async (count, expected) => {
    const files = {
      'activities.ts': `import { log } from '@temporalio/activity'; ${STRIPE} export async function pay() { ${CHARGE} }`,
      'workflow.ts': `import { proxyActivities } from '@temporalio/workflow'; proxyActivities({ retry: { maximumAttempts: ${count} } });`,
    };
    expect(await verdictOn(files)).toBe(expected);
  });
});

describe('a handler in a registry', () => {
  const files = (dispatch, members = '') => ({
    'task.ts': 'export abstract class Task { abstract perform(data: unknown): Promise<void>; }',
    'fee.ts': `import { Task } from './task'; ${STRIPE} export class Fee extends Task { ${members} async perform() { ${CHARGE} } }`,
    'worker.ts': `import { Queue, Worker } from 'bullmq'; import { tasks } from 'registry';
      new Queue('tasks', { defaultJobOptions: { attempts: 3 } });
      ${dispatch}`,
  });
  const perform = 'await new tasks[job.name]().perform(job.data);';
  const inWorker = (body) => `new Worker('tasks', async (job) => { ${body} });`;

  it.each([
    ['is reported in its own file', files(inWorker(perform)), 'recommended: fee.ts:1'],
    [
      'is spared if its failure is caught',
      files(inWorker(`try { ${perform} } catch (error) { console.error(error); }`)),
      'silent',
    ],
    ['is spared if no job calls it', files(`export async function now(job) { ${perform} }`), 'silent'],
    ['is spared if it asks for one attempt', files(inWorker(perform), 'options = { attempts: 1 };'), 'silent'],
  ])('%s', async (_, program, expected) => {
    expect(await verdictOn(program)).toBe(expected);
  });
});

describe('a webhook', () => {
  const VERIFY = 'stripe.webhooks.constructEvent(request.body, request.signature, secret)';
  const PRISMA = `import { PrismaClient } from '@prisma/client'; const prisma = new PrismaClient();`;
  const CLAIM = 'await prisma.event.create({ data: { id: event.id } });';
  const handler = (body) =>
    `${STRIPE} ${PRISMA} export async function POST(request) { const event = ${VERIFY}; ${body} }`;

  it.each([
    ['an insert under its id', `${CLAIM} ${CHARGE}`, []],
    ['an insert whose conflict is ignored', `try { ${CLAIM} } catch {} ${CHARGE}`, [UNCHECKED]],
    ['an insert after the write', `${CHARGE} ${CLAIM}`, [UNCHECKED]],
    [
      'an insert that is rolled back with the failed write',
      `await prisma.$transaction(async (tx) => { ${CLAIM.replace('prisma', 'tx')} ${CHARGE} });`,
      [UNCHECKED],
    ],
    [
      'a unique column whose conflict is handled',
      `try { await prisma.event.create({ data: { stripeId: event.id } }); } catch (error) { if (error.code === 'P2002') return; throw error; } ${CHARGE}`,
      [],
    ],
    ['SETNX', `if (!(await redis.set(event.id, '1', 'NX'))) return; ${CHARGE}`, []],
  ])('with %s', (_, body, rules) => {
    expect(reported(`import Redis from 'ioredis'; const redis = new Redis(); ${handler(body)}`, STRICT)).toEqual(rules);
  });

  it('is cleared by a claim in a helper', async () => {
    const files = {
      'claim.ts': `${PRISMA} export async function remember(event) { ${CLAIM} }`,
      'route.ts': `import { remember } from './claim'; ${handler(`await remember(event); ${CHARGE}`)}`,
    };
    expect(await verdictOn(files)).toBe('silent');
  });

  it('is known by a check in a helper', async () => {
    const files = {
      'verify.ts': `${STRIPE} export async function eventIn(request) { return ${VERIFY}; }`,
      'route.ts': `import { eventIn } from './verify'; ${STRIPE} export async function POST(request) { await eventIn(request); ${CHARGE} }`,
    };
    expect(await verdictOn(files)).toBe('recommended: route.ts:1');
  });

  it.each([
    ['', 'recommended: route.ts:1'],
    [CLAIM, 'silent'],
  ])('judges a typed handler with its caller: %s', async (claim, expected) => {
    const files = {
      'paid.ts': `${STRIPE} export async function onPaid(event: Stripe.Event) { ${CHARGE} }`,
      'route.ts': `import { onPaid } from './paid'; ${handler(`${claim} await onPaid(event);`)}`,
    };
    expect(await verdictOn(files)).toBe(expected);
  });

  it('is not a route that sets a signature header', () => {
    expect(
      reported(
        `${STRIPE} export async function relay(headers) { headers['stripe-signature'] = sign(); ${CHARGE} }`,
        STRICT,
      ),
    ).toEqual([]);
  });
});

it.each([
  [`app.post('/pay', async (request) => { BODY })`, 'charges', 'crypto.randomUUID()', true],
  ['export async function POST(request) { BODY }', 'charges', 'crypto.randomUUID()', true],
  ['class Till { @Post() async pay(request) { BODY } }', 'charges', 'crypto.randomUUID()', true],
  ['export async function POST(request) { BODY }', 'charges', 'request.body.key', false],
  ['export async function POST(request) { BODY }', 'customers', 'crypto.randomUUID()', false],
  ['export async function pay(request) { BODY }', 'charges', 'crypto.randomUUID()', false],
])("strict alone judges a route's key: %s, %s, %s", (form, resource, key, isReported) => {
  const code =
    STRIPE + form.replace('BODY', `await stripe.${resource}.create(request.body, { idempotencyKey: ${key} });`);
  expect(reported(code, STRICT)).toEqual(isReported ? ['no-fresh-key-in-retry'] : []);
  expect(reported(code)).toEqual([]);
});

describe.each([
  [`import { generateText, tool } from 'ai';`, 'generateText({ model, prompt, tools: { pay: tool({ execute }) } })'],
  [
    `import { ToolLoopAgent } from 'ai';`,
    'new ToolLoopAgent({ model, tools: { pay: { execute } } }).generate({ prompt })',
  ],
  [`import { Agent, run, tool } from '@openai/agents';`, 'run(new Agent({ tools: [tool({ execute })] }), prompt)'],
  [
    `import Anthropic from '@anthropic-ai/sdk';`,
    'new Anthropic().beta.messages.toolRunner({ tools: [{ run: execute }] })',
  ],
])("an agent's turn: %s %s", (imports, turn) => {
  const program = (options, call) => `${imports} import pRetry from 'p-retry'; ${STRIPE}
    const execute = ({ id, amount }) => stripe.charges.create({ amount }, ${options});
    export const answer = (prompt) => ${call};`;

  it("repeats its tools' writes when it is retried", () => {
    expect(reported(program('{}', `pRetry(() => ${turn})`))).toEqual([UNCHECKED]);
    expect(reported(program('{ idempotencyKey: id }', `pRetry(() => ${turn})`))).toEqual([]);
    expect(reported(program('{}', turn))).toEqual([]);
  });
});

it.each([
  [
    'Activities',
    `export class Activities { private desk = stripe; async act() { await this.desk.charges.create({ amount: 1 }); } }`,
    '{ Activities }',
  ],
  ['typeof activities', `export async function act() { ${CHARGE} }`, '* as activities'],
])('proxyActivities<%s> stands for its methods', async (type, activities, imported) => {
  const files = {
    'activities.ts': `${STRIPE} ${activities}`,
    'workflow.ts': `import { proxyActivities } from '@temporalio/workflow'; import type ${imported} from './activities';
      const { act } = proxyActivities<${type}>({});
      export async function flow() { for (;;) { try { return await act(); } catch {} } }`,
  };
  expect(await verdictOn(files)).toBe('recommended: workflow.ts:3');
});
