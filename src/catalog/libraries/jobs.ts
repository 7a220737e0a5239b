import type { Library } from '../types.js';

/** In the patterns of this file, `handler` stands for any argument that the engine passes to its handler. */

const inEarlierStep = (step: string): string => `Make the key in an earlier \`${step}\` and use its result.`;
const fromJob = (id: string): string => `Build the key from \`${id}\`, or have the producer put one in the payload.`;

export const jobs: Library[] = [
  {
    name: 'Inngest',
    packages: ['inngest'],
    jobs: {
      handlers: [{ match: 'createFunction', body: ['-1'] }],
      steps: 'step.run',
      count: { at: ['0.retries'], once: [0] },
      stopClasses: ['NonRetriableError'],
      cure: inEarlierStep('step.run'),
    },
    perAttempt: '^handler.{attempt,requestId}',
  },
  {
    name: 'Trigger.dev',
    packages: ['@trigger.dev/sdk'],
    jobs: {
      handlers: [{ match: '^{task,schemaTask,schedules.task}', body: ['0.run'] }],
      count: { at: ['0.retry.maxAttempts'], once: [1] },
      stopClasses: ['AbortTaskRunError'],
      cure: 'Build the key from `ctx.run.id`, or with `idempotencyKeys.create` from a stable text.',
    },
    wrappers: [
      {
        match: '^retry.onThrow',
        work: ['0'],
        workArgs: [{ attempt: 'attempt' }],
        count: { at: ['1.maxAttempts'], once: [1] },
      },
    ],
    generators: [{ match: '^idempotencyKeys.create', when: { slot: '1.scope', is: 'attempt' } }],
    perAttempt: 'ctx.attempt.{number,startedAt,id}',
    calls: [
      { match: '^idempotencyKeys.create', effect: 'harmless' },
      { match: '^tasks.{trigger,triggerAndWait}', effect: 'write', stake: 'queue', key: ['2.@key'], keyIsScoped: true },
      { match: '{trigger,triggerAndWait}', effect: 'write', stake: 'queue', key: ['1.@key'], keyIsScoped: true },
    ],
  },
  {
    name: 'Temporal',
    packages: ['@temporalio/worker'],
    jobs: {
      handlers: [{ match: '^Worker.create', body: ['0.activities.*'] }],
      stopClasses: ['ApplicationFailure.nonRetryable'],
      cure: 'Make the key in the workflow and pass it to the activity, or build it from the run id and `activityId`.',
    },
  },
  {
    name: 'Temporal',
    packages: ['@temporalio/activity'],
    jobs: {
      handlers: [],
      exportsOfImporter: true,
      stopClasses: ['ApplicationFailure.nonRetryable'],
      cure: 'Make the key in the workflow and pass it to the activity, or build it from the run id and `activityId`.',
    },
    perAttempt: '{activityInfo(),info}.{attempt,currentAttemptScheduledTimestampMs,taskToken}',
  },
  { name: 'Temporal', packages: ['@temporalio/workflow'], generators: [{ match: '^uuid4' }] },
  {
    name: 'BullMQ, Bull',
    packages: ['bullmq', 'bull'],
    jobs: {
      handlers: [
        { match: '^Worker', body: ['1'] },
        { match: 'process', body: ['-1'] },
      ],
      stopClasses: ['UnrecoverableError'],
      cure: fromJob('job.id'),
    },
    perAttempt: '^handler.{attemptsMade,attemptsStarted,processedOn}',
    calls: [{ match: 'add', effect: 'write', stake: 'queue', key: ['2.jobId', '2.deduplication.id'] }],
  },
  {
    name: 'pg-boss',
    packages: ['pg-boss'],
    jobs: { handlers: [{ match: 'work', body: ['-1'] }], cure: fromJob('job.id') },
    perAttempt: '^handler{,.*}.retryCount',
    calls: [{ match: 'send', effect: 'write', stake: 'queue', key: ['2.{id,singletonKey}'] }],
  },
  {
    name: 'graphile-worker',
    packages: ['graphile-worker'],
    jobs: {
      handlers: [{ match: '^{run,runOnce}', body: ['0.taskList.*'] }],
      types: ['Task'],
      cure: fromJob('helpers.job.id'),
    },
    perAttempt: '^handler.job.attempts',
    calls: [{ match: 'addJob', effect: 'write', stake: 'queue', key: ['2.jobKey'] }],
  },
  {
    name: 'Restate',
    packages: ['@restatedev/restate-sdk'],
    jobs: {
      handlers: [{ match: '^{service,object,workflow}', body: ['0.handlers.*'] }],
      steps: '^handler.run',
      stopClasses: ['TerminalError'],
      cure: 'Make the key with `ctx.rand.uuidv4()`, outside `ctx.run`.',
    },
  },
  {
    name: 'DBOS',
    packages: ['@dbos-inc/dbos-sdk'],
    jobs: {
      handlers: [{ match: '^DBOS.{registerWorkflow,registerStep}', body: ['0'] }],
      decorators: '^DBOS.{workflow,step}',
      steps: '^DBOS.runStep',
      freshInStep: '^DBOS.{randomUUID,now}',
      cure: 'Make the key with `DBOS.randomUUID()` in the workflow, outside the step.',
    },
    perAttempt: 'stepStatus.currentAttempt',
  },
  {
    name: 'Cloudflare Workflows',
    packages: ['cloudflare:workers'],
    jobs: {
      handlers: [],
      subclasses: { match: '^WorkflowEntrypoint', method: 'run' },
      steps: '^handler.do',
      stopClasses: ['NonRetryableError'],
      cure: inEarlierStep('step.do'),
    },
    perAttempt: '^handler.attempt',
  },
  {
    name: 'Cloudflare Queues',
    packages: ['@cloudflare/workers-types'],
    jobs: { handlers: [], types: ['MessageBatch'], redelivers: '{retry,retryAll}', cure: fromJob('message.id') },
    perAttempt: '^handler.messages.*.attempts',
  },
  {
    name: 'Workflow SDK',
    packages: ['workflow'],
    jobs: {
      handlers: [],
      directive: 'use step',
      stopClasses: ['FatalError'],
      cure: 'Use `getStepMetadata().stepId`, or make the key in the workflow and pass it to the step.',
    },
    perAttempt: 'getStepMetadata().attempt',
  },
  {
    name: 'Upstash Workflow',
    packages: ['@upstash/workflow'],
    jobs: {
      handlers: [{ match: '^{serve,createWorkflow}', body: ['0'] }],
      steps: '^handler.run',
      stopClasses: ['WorkflowNonRetryableError'],
      cure: inEarlierStep('context.run'),
    },
    perAttempt: '^handler.retried',
    calls: [{ match: '^Client{(),}.trigger', effect: 'write', key: ['0.workflowRunId'] }],
  },
  {
    name: 'SQS handlers',
    packages: ['aws-lambda'],
    jobs: { handlers: [], types: ['SQSHandler', 'SQSEvent'], cure: fromJob('record.messageId') },
    perAttempt: '{receiptHandle,ApproximateReceiveCount,awsRequestId}',
  },
  {
    name: 'sqs-consumer',
    packages: ['sqs-consumer'],
    jobs: {
      handlers: [{ match: '^Consumer{,.create}', body: ['0.{handleMessage,handleMessageBatch}'] }],
      cure: fromJob('message.MessageId'),
    },
    perAttempt: '{ReceiptHandle,ApproximateReceiveCount}',
  },
];
