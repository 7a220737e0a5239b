import type { CallRow, JobEngine, Library, Pattern, Slot } from '../types.js';

/** In the patterns of this file, `handler` stands for any argument that the engine passes to its handler. */

const inEarlierStep = (step: string): string => `Make the key in an earlier \`${step}\` and use its result.`;
const fromJob = (id: string): string => `Build the key from \`${id}\`, or have the producer put one in the payload.`;

const enqueues = (match: Pattern, ...key: Slot[]): CallRow => ({ match, effect: 'write', stake: 'queue', key });

const temporalActivity = {
  stopClasses: ['ApplicationFailure.nonRetryable'],
  cure: 'Make the key in the workflow and pass it to the activity, or build it from the run id and `activityId`.',
} satisfies Partial<JobEngine>;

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
    calls: [enqueues('send', '0.id', '0.0.id')],
  },
  {
    name: 'Trigger.dev',
    packages: ['@trigger.dev/sdk'],
    jobs: {
      handlers: [{ match: '^{task,schemaTask,toolTask,schedules.task}', body: ['0.run'] }],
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
        stopClasses: ['AbortTaskRunError'],
      },
    ],
    generators: [{ match: '^idempotencyKeys.create', when: { slot: '1.scope', is: 'attempt' } }],
    perAttempt: 'ctx.attempt.{number,startedAt,id}',
    calls: [
      { match: '^idempotencyKeys.create', effect: 'harmless' },
      { ...enqueues('^tasks.{trigger,triggerAndWait}', '2.@key'), keyIsScoped: true },
      { ...enqueues('{trigger,triggerAndWait}', '1.@key'), keyIsScoped: true },
    ],
  },
  {
    name: 'Temporal',
    packages: ['@temporalio/worker'],
    jobs: { ...temporalActivity, handlers: [{ match: '^Worker.create', body: ['0.activities.*'] }] },
  },
  {
    name: 'Temporal',
    packages: ['@temporalio/activity'],
    jobs: { ...temporalActivity, handlers: [], exportsOfImporter: true },
    perAttempt: '{activityInfo(),info}.{attempt,currentAttemptScheduledTimestampMs,taskToken}',
  },
  { name: 'Temporal', packages: ['@temporalio/workflow'], generators: [{ match: '^uuid4' }] },
  { name: 'Temporal', packages: ['@temporalio/client'], calls: [enqueues('workflow.{start,execute}', '1.workflowId')] },
  {
    name: 'BullMQ',
    packages: ['bullmq', '@nestjs/bullmq'],
    jobs: {
      handlers: [{ match: '^Worker', body: ['1'] }],
      subclasses: { match: '^WorkerHost', method: 'process' },
      stopClasses: ['UnrecoverableError'],
      cure: fromJob('job.id'),
    },
    perAttempt: '^handler.{attemptsMade,attemptsStarted,processedOn}',
    calls: [enqueues('^FlowProducer{(),}.add', '0.opts.jobId'), enqueues('add', '2.jobId', '2.deduplication.id')],
  },
  {
    name: 'Bull',
    packages: ['bull'],
    jobs: { handlers: [{ match: 'process', body: ['-1'] }], cure: fromJob('job.id') },
    perAttempt: '^handler.{attemptsMade,processedOn}',
    // The job's name is optional, and moves the options one place on.
    calls: [
      { ...enqueues('add', '2.jobId'), needs: '2' },
      { ...enqueues('add', '2.jobId'), needs: '0', saying: /\w/ },
      enqueues('add', '1.jobId'),
    ],
  },
  {
    name: 'pg-boss',
    packages: ['pg-boss'],
    jobs: { handlers: [{ match: 'work', body: ['-1'] }], cure: fromJob('job.id') },
    perAttempt: '^handler{,.*}.retryCount',
    // On a standard queue, `singletonKey` alone deduplicates nothing.
    calls: [{ ...enqueues('send', '2.{id,singletonKey}'), needs: '2.singletonSeconds' }, enqueues('send', '2.id')],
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
    calls: [enqueues('addJob', '2.jobKey')],
  },
  {
    name: 'Restate',
    packages: ['@restatedev/restate-sdk'],
    jobs: {
      handlers: [
        { match: '^{service,object,workflow}', body: ['0.handlers.*'] },
        { match: '^handlers.{handler,object.exclusive,object.shared,workflow.workflow,workflow.shared}', body: ['-1'] },
        { match: '^create{Service,Object,ObjectShared,Workflow,WorkflowShared}Handler', body: ['-1'] },
      ],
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
    calls: [{ match: '^Client{(),}.trigger', effect: 'write', key: ['0.workflowRunId', '0.0.workflowRunId'] }],
  },
  {
    name: 'Lambda durable execution',
    packages: ['@aws/durable-execution-sdk-js'],
    jobs: {
      handlers: [{ match: '^withDurableExecution', body: ['0'] }],
      steps: '^handler.step',
      cure: inEarlierStep('context.step'),
    },
    perAttempt: '^handler.attempt',
  },
  {
    name: 'SQS',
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
