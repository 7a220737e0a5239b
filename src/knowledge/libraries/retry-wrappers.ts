import type { Callback, Library, RetryPolicy, Role } from '../types.js';

const retries = (at: string): RetryPolicy['count'] => ({ at: [at], once: [0] });

function pRetry(majors: RetryPolicy['majors'], given: Role, honoursFilter: boolean): RetryPolicy {
  const hook: Callback = { at: '1.onFailedAttempt', args: [given], awaited: true, stopsOn: 'throw' };
  const filter: Callback = { at: '1.shouldRetry', args: [given], awaited: true };
  return {
    match: '^default',
    majors,
    work: ['0'],
    workArgs: ['attempt'],
    count: retries('1.retries'),
    callbacks: honoursFilter ? [hook, filter] : [hook],
    stopClasses: ['AbortError'],
  };
}

const P_RETRY_CONTEXT: Role = { error: 'error', attemptNumber: 'attempt', retriesLeft: 'unknown' };

const COCKATIEL_EXECUTE = '^{retry,wrap}().execute';

const cockatiel = {
  needs: 'retry:0',
  count: { at: ['retry:1.maxAttempts'], once: [0] },
  callbacks: [{ at: '{handleWhen,orWhen}:0', args: ['error'] }],
  allowList: '{handleType,orType}:0',
} satisfies Partial<RetryPolicy>;

const tsRetryPromise = {
  work: ['0'],
  count: { at: ['1.retries', '{customizeRetry,customizeDecorator}:0.retries'], once: [0] },
  callbacks: [
    { at: '1.retryIf', args: ['error'] },
    { at: '{customizeRetry,customizeDecorator}:0.retryIf', args: ['error'] },
  ],
  stopClasses: ['NotRetryableError'],
} satisfies Partial<RetryPolicy>;

const asyncRetry = {
  work: ['1', '0'],
  count: { at: ['0.times', '0'], once: [1] },
  callbacks: [{ at: '0.errorFilter', args: ['error'] }],
} satisfies Partial<RetryPolicy>;

export const retryWrappers: Library[] = [
  {
    name: 'p-retry',
    packages: ['p-retry'],
    wrappers: [
      { ...pRetry([0, 4], 'error', false), ignoresMessages: ['fetch failed'] },
      pRetry([5, 5], 'error', false),
      // `shouldRetry` came in 6.2, and only the major version is read.
      pRetry([6, 6], 'error', true),
      pRetry([7, Infinity], P_RETRY_CONTEXT, true),
      pRetry('unknown', 'errorOrContext', true),
      { ...pRetry(undefined, P_RETRY_CONTEXT, true), match: '^makeRetriable', returnsFunction: true },
    ],
  },
  {
    name: 'async-retry',
    packages: ['async-retry'],
    wrappers: [
      // `bail` only rejects the caller's promise: an attempt that goes on to throw is still retried.
      {
        match: '^default',
        work: ['0'],
        workArgs: ['unknown', 'attempt'],
        count: retries('1.retries'),
        stopFlag: 'bail',
      },
    ],
  },
  {
    name: 'promise-retry',
    packages: ['promise-retry'],
    wrappers: [
      { match: '^default', work: ['0', '1'], workArgs: ['again', 'attempt'], count: retries('*.retries'), optIn: true },
    ],
  },
  {
    name: 'retry',
    packages: ['retry'],
    wrappers: [
      {
        match: '^operation().attempt',
        work: ['0'],
        workArgs: ['attempt'],
        count: retries('operation:0.retries'),
        optIn: '^operation().retry',
      },
    ],
  },
  {
    name: 'exponential-backoff',
    packages: ['exponential-backoff'],
    wrappers: [
      {
        match: '^backOff',
        work: ['0'],
        count: { at: ['1.numOfAttempts'], once: [0, 1] },
        callbacks: [{ at: '1.retry', args: ['error', 'attempt'], awaited: true }],
      },
    ],
  },
  {
    name: 'cockatiel',
    packages: ['cockatiel'],
    wrappers: [
      // A policy that starts from results lets errors through.
      { match: COCKATIEL_EXECUTE, needs: '{handleWhenResult,handleResultType}:0', work: ['0'], optIn: true },
      {
        ...cockatiel,
        match: COCKATIEL_EXECUTE,
        work: ['0'],
        workArgs: [{ attempt: 'index', signal: 'unknown' }],
      },
      { ...cockatiel, match: '^usePolicy', work: 'decorated' },
    ],
  },
  {
    name: 'ts-retry-promise',
    packages: ['ts-retry-promise'],
    wrappers: [
      { ...tsRetryPromise, match: '^{retry,customizeRetry()}' },
      { ...tsRetryPromise, match: '^{retryDecorator,customizeDecorator()}', returnsFunction: true },
    ],
  },
  {
    name: 'retry-as-promised',
    packages: ['retry-as-promised'],
    wrappers: [
      {
        match: '^{default,retryAsPromised}',
        work: ['0'],
        workArgs: [{ current: 'attempt' }],
        count: { at: ['1.max', '1'], once: [0, 1, undefined] },
        allowList: '1.match',
      },
    ],
  },
  {
    name: '@lifeomic/attempt',
    packages: ['@lifeomic/attempt'],
    wrappers: [
      {
        match: '^retry',
        work: ['0'],
        workArgs: [{ attemptNum: 'index', abort: 'stop' }],
        count: { at: ['1.maxAttempts'], once: [1] },
        callbacks: [
          {
            at: '1.handleError',
            args: ['error', { attemptNum: 'index', abort: 'stop' }],
            awaited: true,
            stopsOn: 'throw',
          },
        ],
      },
    ],
  },
  {
    name: 'es-toolkit',
    packages: ['es-toolkit'],
    wrappers: [
      {
        match: '^retry',
        work: ['0'],
        count: { at: ['1.retries', '1'], once: [0] },
        callbacks: [{ at: '1.shouldRetry', args: ['error', 'index'] }],
      },
    ],
  },
  {
    name: 'radash',
    packages: ['radash'],
    wrappers: [{ match: '^retry', work: ['1'], workArgs: ['exit'], count: { at: ['0.times'], once: [1] } }],
  },
  {
    name: 'async',
    packages: ['async'],
    wrappers: [
      { ...asyncRetry, match: '^retry' },
      { ...asyncRetry, match: '^retryable', returnsFunction: true },
    ],
  },
  {
    name: 'RxJS',
    packages: ['rxjs'],
    wrappers: [
      {
        match: '^retry',
        work: 'upstream',
        count: { at: ['0.count', '0'], once: [0] },
        callbacks: [{ at: '0.delay', args: ['error', 'attempt'], awaited: true, stopsOn: 'throw' }],
      },
      // The notifier works on a stream of errors, so what it lets through cannot be read.
      { match: '^retryWhen', work: 'upstream', callbacks: [{ at: '0', args: ['operation'] }] },
    ],
    rejections: '^throwError',
  },
  {
    name: 'Effect',
    packages: ['effect'],
    wrappers: [
      {
        match: '{Effect.retry,Effect.retryOrElse,^retry}',
        work: 'upstream',
        count: { at: ['*.times', 'recurs:0'], once: [0] },
        callbacks: [
          { at: '*.while', args: ['error'], awaited: true },
          { at: '*.until', args: ['error'], awaited: true, stopsOn: 'truthy' },
          { at: '{whileInput,recurWhile}:-1', args: ['error'] },
          { at: '{untilInput,recurUntil}:-1', args: ['error'], stopsOn: 'truthy' },
        ],
        skipsUpstream: '{Effect.promise,^promise}',
      },
    ],
  },
  {
    name: 'typescript-retry-decorator',
    packages: ['typescript-retry-decorator'],
    wrappers: [
      {
        match: '^Retryable',
        work: 'decorated',
        count: retries('0.maxAttempts'),
        callbacks: [{ at: '0.doRetry', args: ['error'] }],
        allowList: '0.value',
      },
    ],
  },
  {
    name: 'TanStack Query',
    packages: ['@tanstack/query-core', '@tanstack/react-query', '@tanstack/vue-query'],
    wrappers: [
      {
        match: '^{useMutation,MutationObserver,mutationOptions}',
        work: ['*.mutationFn'],
        returnsFunction: true,
        count: { at: ['*.retry'], once: [0, false, undefined] },
        callbacks: [{ at: '*.retry', args: ['index', 'error'] }],
      },
    ],
    standingRetries: [
      {
        match: '^QueryClient',
        retry: {
          name: 'the query client',
          options: { slot: '0.defaultOptions.mutations' },
          resends: ({ option, ask }) => ask('retry', ['index', 'error']) ?? Boolean(option('retry')),
          optIns: ['retry'],
          cure: 'Remove the default, and set `retry` only on mutations that send an idempotency key.',
        },
      },
    ],
  },
  {
    name: 'LangGraph',
    packages: ['@langchain/langgraph'],
    wrappers: [
      {
        match: 'addNode',
        needs: '2.retryPolicy',
        work: ['1'],
        returnsFunction: true,
        count: { at: ['2.retryPolicy.maxAttempts'], once: [1] },
        callbacks: [{ at: '2.retryPolicy.retryOn', args: ['error'] }],
      },
      {
        match: '^task',
        needs: '0.retry',
        work: ['1'],
        returnsFunction: true,
        count: { at: ['0.retry.maxAttempts'], once: [1] },
        callbacks: [{ at: '0.retry.retryOn', args: ['error'] }],
      },
    ],
  },
  {
    name: 'Mastra',
    packages: ['@mastra/core'],
    wrappers: [
      {
        match: '^createStep',
        needs: '0.retries',
        work: ['0.execute'],
        returnsFunction: true,
        count: { at: ['0.retries'], once: [0] },
        stopClasses: ['MastraNonRetryableError'],
      },
    ],
  },
];
