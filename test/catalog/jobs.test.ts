import { describe, expect, it } from 'vitest';
import { jobs } from '../../src/knowledge/libraries/jobs.js';
import { lint, reported, ruleOf } from '../support/lint.js';

const FRESH = 'no-fresh-key-in-retry';
const UNCHECKED = 'no-retry-without-reconciler';
const UUID = 'crypto.randomUUID()';

const charge = (key) => `stripe.charges.create({ amount: 100 }, { idempotencyKey: ${key} })`;
const write = (key) => `await ${charge(key)};`;
const givingUp = (error) => `try { ${write(UUID)} } catch (cause) { throw ${error}; }`;
const retried = (call) => `export const enqueue = (order) => pRetry(() => ${call});`;

/**
 * Each form holds `BODY` where the job’s statements go, and `step` writes a call of a durable step.
 * `advice` is part of the message; `cures` are keys that follow it, and `freshKeys` are values that change per attempt.
 * `producers` hold `KEY` where the engine deduplicates. `cases` are code, then the rules that report it.
 */
const ENGINES = {
  Inngest: {
    imports: `import { Inngest, NonRetriableError } from 'inngest'; const inngest = new Inngest({ id: 'shop' });`,
    forms: [
      `inngest.createFunction({ id: 'pay' }, async ({ event, step, attempt, runId }) => { BODY })`,
      `inngest.createFunction({ id: 'pay' }, { event: 'order' }, async ({ event, step }) => { BODY })`,
    ],
    step: (name, work) => `step.run('${name}', ${work})`,
    advice: 'in an earlier `step.run`',
    cures: ['event.id', 'runId'],
    freshKeys: ['attempt'],
    stop: `new NonRetriableError('Unconfirmed', { cause })`,
    producers: [`inngest.send({ name: 'order', id: KEY })`, `inngest.send([{ name: 'order', id: KEY }])`],
    cases: {
      'no retries': [`inngest.createFunction({ id: 'pay', retries: 0 }, async () => { ${write(UUID)} })`],
      'the imported step': [
        `import { step } from 'inngest'; export const pay = () => step.run('pay', () => ${charge(UUID)});`,
        FRESH,
      ],
    },
  },
  'Trigger.dev': {
    imports: `import { task, schemaTask, toolTask, schedules, tasks, retry, idempotencyKeys, AbortTaskRunError } from '@trigger.dev/sdk/v3';`,
    forms: ['task', 'schemaTask', 'toolTask', 'schedules.task'].map(
      (define) => `${define}({ id: 'pay', run: async (payload, { ctx }) => { BODY } })`,
    ),
    advice: 'from `ctx.run.id`, or with `idempotencyKeys.create`',
    cures: ['ctx.run.id', `await idempotencyKeys.create('charge')`],
    freshKeys: [
      'ctx.attempt.number',
      `await idempotencyKeys.create('charge', { scope: 'attempt' })`,
      `await idempotencyKeys.create(${UUID})`,
    ],
    stop: `new AbortTaskRunError('The outcome is unknown')`,
    producers: [
      `tasks.trigger('ship', { order }, { idempotencyKey: KEY })`,
      'task(ship).batchTrigger([{ payload: order, options: { idempotencyKey: KEY } }])',
      'task(ship).triggerAndWait({ order }, { idempotencyKey: KEY })',
    ],
    cases: {
      'one attempt': [`task({ retry: { maxAttempts: 1 }, run: async () => { ${write(UUID)} } })`],
      'a hook that skips the retries': [
        `task({ catchError: () => ({ skipRetrying: true }), run: async () => { ${write(UUID)} } })`,
      ],
      'a hook that skips them after a 400 only': [
        `task({ catchError: ({ error }) => ({ skipRetrying: error.statusCode === 400 }), run: async () => { ${write(UUID)} } })`,
        FRESH,
      ],
      'a constant key, which is scoped to the run': [
        `task({ run: async (order) => { await tasks.trigger('ship', { order }, { idempotencyKey: 'ship' }); } })`,
      ],
      'retry.onThrow': [`export const pay = () => retry.onThrow(({ attempt }) => ${charge('attempt')}, {});`, FRESH],
      'retry.onThrow with one attempt': [
        `export const pay = () => retry.onThrow(() => ${charge(UUID)}, { maxAttempts: 1 });`,
      ],
      'retry.onThrow that is aborted': [
        `export const pay = () => retry.onThrow(async () => { ${givingUp(`new AbortTaskRunError('The outcome is unknown')`)} }, {});`,
      ],
      'a POST through retry.fetch': [
        `export const pay = (body) => retry.fetch('https://pay.test/charges', { method: 'POST', body });`,
        'no-unsafe-client-retry',
      ],
      'a key for retry.fetch, which is made once for its attempts': [
        `export const pay = (body) => retry.fetch('https://pay.test/charges', { method: 'POST', body, headers: { 'Idempotency-Key': ${UUID} } });`,
      ],
      'that key in a task, which makes it again': [
        `task({ run: (body) => retry.fetch('https://pay.test/charges', { method: 'POST', body, headers: { 'Idempotency-Key': ${UUID} } }) });`,
        FRESH,
      ],
    },
  },
  Temporal: {
    imports: `
      import { Worker } from '@temporalio/worker';
      import { Client } from '@temporalio/client';
      import { uuid4 } from '@temporalio/workflow';
      import { ApplicationFailure } from '@temporalio/common';`,
    forms: [
      `import { activityInfo, Context } from '@temporalio/activity'; export async function pay(order, key) { BODY }`,
      'Worker.create({ activities: { async pay(order) { BODY } } })',
    ],
    advice: 'in the workflow and pass it to the activity, or build it from the run id and `activityId`',
    cures: ['key', 'activityInfo().workflowExecution.runId + activityInfo().activityId'],
    freshKeys: [
      'uuid4()',
      'activityInfo().attempt',
      'Context.current().info.taskToken',
      'activityInfo().base64TaskToken',
    ],
    stop: `ApplicationFailure.nonRetryable('The outcome is unknown')`,
    producers: ['new Client().workflow.start(ship, { args: [order], workflowId: KEY })'],
    cases: {
      'a key made in the workflow': ['export async function order(id) { await activities.pay(id, uuid4()); }'],
      ...Object.fromEntries(
        [[true], [false, FRESH]].map(([flag, ...rules]) => [
          `a failure with \`nonRetryable: ${flag}\``,
          [
            `Worker.create({ activities: { async pay() { ${givingUp(`ApplicationFailure.create({ cause, nonRetryable: ${flag} })`)} } } })`,
            ...rules,
          ],
        ]),
      ),
    },
  },
  BullMQ: {
    imports: `import { Worker, Queue, FlowProducer, UnrecoverableError, type Job } from 'bullmq';
      new Queue('pay', { defaultJobOptions: { attempts: 3 } });`,
    forms: [
      `new Worker('pay', async (job) => { BODY }, { connection })`,
      `import { WorkerHost } from '@nestjs/bullmq'; class Payer extends WorkerHost { async process(job) { BODY } }`,
      'export async function payForOrder(job: Job) { BODY }',
    ],
    advice: 'from `job.id` and a prefix, as in `mail-${job.id}`',
    cures: ['job.id', 'job.data.key'],
    freshKeys: ['job.id + job.attemptsMade', 'job.processedOn', 'job.token'],
    stop: `new UnrecoverableError('The outcome is unknown')`,
    producers: [
      `new Queue('ship').add('ship', { order }, { jobId: KEY })`,
      `new Queue('ship').add('ship', { order }, { deduplication: { id: KEY } })`,
      `new FlowProducer().add({ name: 'ship', opts: { jobId: KEY } })`,
      `new Queue('ship').addBulk([{ name: 'ship', data: order, opts: { jobId: KEY } }])`,
    ],
    cases: { 'a repeatable job': [retried(`new Queue('ship').add('ship', order, { repeat, jobId: undefined })`)] },
  },
  Bull: {
    imports: `import Queue from 'bull'; const queue = new Queue('pay', { defaultJobOptions: { attempts: 3 } });`,
    forms: [
      'queue.process(async (job) => { BODY })',
      `queue.process('pay', 5, async (job) => { BODY })`,
      `import { Process, Processor } from '@nestjs/bull'; @Processor('pay') class Payer { @Process() async pay(job) { BODY } }`,
    ],
    advice: 'from `job.id`',
    cures: ['job.id', 'job.data.key'],
    freshKeys: ['job.id + job.attemptsMade'],
    producers: ['queue.add({ order }, { jobId: KEY })', 'queue.add(order.kind, { order }, { jobId: KEY })'],
    cases: { 'a `jobId` in the data of a named job': [retried(`queue.add('ship', { jobId: ${UUID} })`)] },
  },
  'pg-boss': {
    imports: `import PgBoss from 'pg-boss'; const boss = new PgBoss(url);`,
    forms: [
      `boss.work('pay', async ([job]) => { BODY })`,
      `boss.work('pay', {}, async (jobs) => { for (const job of jobs) { BODY } })`,
    ],
    advice: 'from `job.id`',
    cures: ['job.id', 'job.data.key'],
    freshKeys: ['job.id + job.retryCount'],
    producers: [
      `boss.send('ship', { order }, { id: KEY })`,
      `boss.send('ship', { order }, { singletonKey: KEY, singletonSeconds: 60 })`,
    ],
    cases: {
      '`singletonKey` alone, which is no key': [retried(`boss.send('ship', order, { singletonKey: ${UUID} })`)],
    },
  },
  'graphile-worker': {
    imports: `import { run, makeWorkerUtils, type Task } from 'graphile-worker';`,
    forms: [
      'run({ taskList: { pay: async (payload, helpers) => { BODY } } })',
      'export const pay: Task = async (payload, helpers) => { BODY }',
    ],
    advice: 'from `helpers.job.id`',
    cures: ['helpers.job.id', 'payload.key'],
    freshKeys: ['helpers.job.id + helpers.job.attempts'],
    producers: [`makeWorkerUtils({}).then((utils) => utils.addJob('ship', { order }, { jobKey: KEY }))`],
  },
  Restate: {
    imports: `import * as restate from '@restatedev/restate-sdk';`,
    forms: [
      'restate.service({ handlers: { pay: async (ctx, order) => { BODY } } })',
      'restate.object({ handlers: { pay: restate.handlers.object.exclusive(async (ctx, order) => { BODY }) } })',
      'restate.workflow({ handlers: { run: restate.createWorkflowHandler({}, async (ctx, order) => { BODY }) } })',
    ],
    step: (name, work) => `ctx.run('${name}', ${work})`,
    advice: 'with `ctx.rand.uuidv4()`, outside `ctx.run`',
    cures: ['ctx.rand.uuidv4()', 'ctx.request().id'],
    stop: `new restate.TerminalError('The outcome is unknown')`,
  },
  DBOS: {
    imports: `import { DBOS } from '@dbos-inc/dbos-sdk';`,
    forms: [
      'DBOS.registerWorkflow(async (order) => { BODY })',
      'class Shop { @DBOS.workflow() static async pay(order) { BODY } }',
    ],
    step: (name, work) => `DBOS.runStep(${work}, { name: '${name}' })`,
    advice: 'with `DBOS.randomUUID()` in the workflow, outside the step',
    cures: ['await DBOS.randomUUID()', 'DBOS.workflowID'],
    freshKeys: ['DBOS.stepStatus.currentAttempt'],
    cases: {
      'its generator inside a step': [
        `DBOS.registerWorkflow(() => DBOS.runStep(async () => ${charge('await DBOS.randomUUID()')}))`,
        FRESH,
      ],
      'a registered step': [`DBOS.registerStep(async () => { ${write(UUID)} })`, FRESH],
      'a decorated step': [`class Shop { @DBOS.step() static async pay() { ${write(UUID)} } }`, FRESH],
      'a key passed to a decorated step': [
        `class Shop {
          @DBOS.step() static async pay(key) { ${write('key')} }
          @DBOS.workflow() static async order() { await Shop.pay(await DBOS.randomUUID()); }
        }`,
      ],
    },
  },
  'Cloudflare Workflows': {
    imports: `import { WorkflowEntrypoint } from 'cloudflare:workers'; import { NonRetryableError } from 'cloudflare:workflows';`,
    forms: ['export class Pay extends WorkflowEntrypoint { async run(event, step) { BODY } }'],
    step: (name, work) => `step.do('${name}', { timeout: '1 minute' }, ${work})`,
    advice: 'in an earlier `step.do`',
    cures: ['event.instanceId'],
    stop: `new NonRetryableError('The outcome is unknown')`,
  },
  'Cloudflare Queues': {
    imports: '',
    forms: ['export default { async queue(batch: MessageBatch) { for (const message of batch.messages) { BODY } } }'],
    advice: 'from `message.id`',
    cures: ['message.id', 'message.body.key'],
    freshKeys: ['message.id + message.attempts'],
    cases: Object.fromEntries(
      [['retry', FRESH], ['ack']].map(([answer, ...rules]) => [
        `a failure that is answered with ${answer}()`,
        [
          `export async function queue({ messages: [message] }: MessageBatch) { try { ${write(UUID)} } catch { message.${answer}(); } }`,
          ...rules,
        ],
      ]),
    ),
  },
  'Workflow SDK': {
    imports: `import { getStepMetadata, FatalError } from 'workflow';`,
    forms: [`export async function pay(order, key) { 'use step'; BODY }`],
    advice: 'Use `getStepMetadata().stepId`, or make the key in the workflow and pass it to the step',
    cures: ['getStepMetadata().stepId', 'key'],
    freshKeys: ['order.id + getStepMetadata().attempt'],
    stop: `new FatalError('The outcome is unknown')`,
    cases: {
      'no retries': [`async function pay() { 'use step'; ${write(UUID)} }\npay.maxRetries = 0;`],
      'a key made in the workflow': [
        `async function pay(key) { 'use step'; ${write('key')} }
        export async function order() { 'use workflow'; await pay(${UUID}); }`,
      ],
    },
  },
  'Upstash Workflow': {
    imports: `import { serve } from '@upstash/workflow/nextjs'; import { Client, WorkflowNonRetryableError } from '@upstash/workflow';`,
    forms: ['export const { POST } = serve(async (context) => { BODY })'],
    step: (name, work) => `context.run('${name}', ${work})`,
    advice: 'in an earlier `context.run`',
    cures: ['context.workflowRunId'],
    freshKeys: ['context.workflowRunId + context.retried'],
    stop: `new WorkflowNonRetryableError('The outcome is unknown')`,
    producers: ['new Client({ token }).trigger({ url, body: order, workflowRunId: KEY })'],
  },
  'Lambda durable execution': {
    imports: `import { withDurableExecution } from '@aws/durable-execution-sdk-js';`,
    forms: ['export const handler = withDurableExecution(async (event, context) => { BODY })'],
    step: (name, work) => `context.step('${name}', ${work})`,
    advice: 'in an earlier `context.step`',
    cures: ['event.key'],
  },
  SQS: {
    imports: `import type { SQSEvent, SQSHandler } from 'aws-lambda';`,
    forms: [
      'export const handler: SQSHandler = async (event, context) => { for (const record of event.Records) { BODY } }',
      'exports.handler = async ({ Records }) => { for (const record of Records) { BODY } }',
      'export async function handler(event: SQSEvent) { for (const record of event.Records) { BODY } }',
    ],
    advice: 'from `record.messageId`',
    cures: ['record.messageId', 'JSON.parse(record.body).key'],
    freshKeys: ['record.receiptHandle', 'record.messageId + context.awsRequestId'],
  },
  'sqs-consumer': {
    imports: `import { Consumer } from 'sqs-consumer';`,
    forms: [
      'Consumer.create({ handleMessage: async (message) => { BODY } })',
      'new Consumer({ async handleMessageBatch(messages) { for (const message of messages) { BODY } } })',
    ],
    advice: 'from `message.MessageId`',
    cures: ['message.MessageId'],
    freshKeys: ['message.ReceiptHandle'],
  },
  'Cloud Functions for Firebase': {
    imports: `
      import { onDocumentCreated } from 'firebase-functions/v2/firestore';
      import { onTaskDispatched } from 'firebase-functions/v2/tasks';`,
    forms: [
      'onTaskDispatched(async (event) => { BODY })',
      `onDocumentCreated({ document: 'orders/{id}', retry: true }, async (event) => { BODY })`,
    ],
    advice: 'from the `id` of the event or the task',
    cures: ['event.id'],
    freshKeys: ['event.id + event.retryCount'],
    cases: {
      'an event without `retry`': [`onDocumentCreated('orders/{id}', async () => { ${write(UUID)} })`],
      'a task with one attempt': [
        `onTaskDispatched({ retryConfig: { maxAttempts: 1 } }, async () => { ${write(UUID)} })`,
      ],
    },
  },
  RabbitMQ: {
    imports: `import amqp from 'amqplib'; const channel = await (await amqp.connect(url)).createChannel();`,
    forms: [`channel.consume('pay', async (message) => { BODY })`],
    advice: 'from `message.properties.messageId`',
    cures: ['message.properties.messageId'],
    freshKeys: ['message.fields.deliveryTag'],
    cases: {
      'no acknowledgements': [`channel.consume('pay', async () => { ${write(UUID)} }, { noAck: true })`],
      ...Object.fromEntries(
        [
          ['nack(message)', FRESH],
          ['reject(message)', FRESH],
          ['nack(message, false, false)'],
          ['reject(message, false)'],
        ].map(([answer, ...rules]) => [
          `a failure that is answered with ${answer}`,
          [
            `channel.consume('pay', async (message) => { try { ${write(UUID)} } catch { channel.${answer}; } })`,
            ...rules,
          ],
        ]),
      ),
    },
  },
  'Vercel Queues': {
    imports: `import { handleCallback, send } from '@vercel/queue';`,
    forms: ['export const POST = handleCallback(async (message, metadata) => { BODY })'],
    advice: 'from `metadata.messageId`',
    cures: ['metadata.messageId'],
    freshKeys: ['metadata.messageId + metadata.deliveryCount'],
    producers: [`send('ship', { order }, { idempotencyKey: KEY })`],
  },
  Hatchet: {
    imports: `import { HatchetClient, NonRetryableError } from '@hatchet-dev/typescript-sdk'; const hatchet = HatchetClient.init();`,
    forms: [`hatchet.task({ name: 'pay', retries: 2, fn: async (input, ctx) => { BODY } })`],
    advice: 'from `ctx.workflowRunId()`',
    cures: ['ctx.workflowRunId()'],
    freshKeys: ['ctx.workflowRunId() + ctx.retryCount()'],
    stop: `new NonRetryableError('The outcome is unknown')`,
    cases: { 'no `retries`': [`hatchet.task({ name: 'pay', fn: async () => { ${write(UUID)} } })`] },
  },
  KafkaJS: {
    imports: `import { Kafka } from 'kafkajs'; const consumer = new Kafka({ brokers }).consumer({ groupId: 'shop' });`,
    forms: ['consumer.run({ eachMessage: async ({ topic, partition, message }) => { BODY } })'],
    advice: 'from the topic, the partition and `message.offset`',
    cures: ['`${topic}:${partition}:${message.offset}`'],
  },
};

it('tests every job engine of the catalog', () => {
  expect(new Set(Object.keys(ENGINES))).toEqual(new Set(jobs.map(({ name }) => name)));
});

describe.each(Object.entries(ENGINES))('%s', (name, engine) => {
  const { imports, forms, step, advice, cures, stop, freshKeys = [], producers = [], cases = {} } = engine;
  const program = (code) => `
    import Stripe from 'stripe';
    import pRetry from 'p-retry';
    ${imports}
    const stripe = new Stripe(secret);
    ${code}`;
  const job = (body, form = forms[0]) => program(form.replace('BODY', () => body));
  /** The statements that are retried: in a step, where the engine has steps. */
  const attempt = (statements) => (step ? `await ${step('pay', `async () => { ${statements} }`)};` : statements);
  const jobWithKey = (key) => job(`const made = ${key}; ${attempt(write('made'))}`);
  const strict = { preset: 'strict' };

  it.each(forms)('reports a fresh key, with its own cure and no fix, in %s', (form) => {
    const messages = lint(job(attempt(write(UUID)), form));
    expect(messages.map(ruleOf)).toEqual([FRESH]);
    expect(messages[0].message).toContain(`${name} repeats it`);
    expect(messages[0].message).toContain(advice);
    expect(messages[0].fix).toBeUndefined();
  });

  it.each(cures)('is cured by %s', (key) => {
    expect(reported(jobWithKey(key), strict)).toEqual([]);
  });

  it.each(freshKeys)('takes %s for a fresh key', (key) => {
    expect(reported(jobWithKey(key))).toEqual([FRESH]);
  });

  it('reports a charge with no key', () => {
    expect(reported(job(attempt('await stripe.charges.create({ amount: 100 });')))).toEqual([UNCHECKED]);
  });

  if (step) {
    it('is not cured by hoisting the key out of the step', () => {
      expect(reported(jobWithKey(UUID))).toEqual([FRESH]);
    });

    it('is cured by making the key in an earlier step', () => {
      expect(reported(jobWithKey(`await ${step('key', `async () => ${UUID}`)}`), strict)).toEqual([]);
    });
  }

  if (stop) {
    it('stops at its non-retriable error, and at no other', () => {
      expect(reported(job(attempt(givingUp(stop))))).toEqual([]);
      expect(reported(job(attempt(givingUp('cause'))))).toEqual([FRESH]);
    });
  }

  it.each(producers)('knows the key of %s', (call) => {
    const withKey = (key) => program(retried(call.replace('KEY', key)));
    expect(reported(withKey(UUID))).toEqual([FRESH]);
    expect(reported(withKey('order.id'), strict)).toEqual([]);
    expect(reported(withKey('undefined'), strict)).toEqual([UNCHECKED]);
  });

  it.each(Object.entries(cases))('judges %s', (_, [code, ...rules]) => {
    expect(reported(program(code))).toEqual(rules);
  });
});
