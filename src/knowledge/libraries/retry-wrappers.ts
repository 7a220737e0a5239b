import type { Callback, Library, RetryPolicy, Role } from '../types.js';
import { defaultMutationRetry } from './client-retries.js';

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

/** A mutation whose options, or a function that returns them, are in a slot. */
const mutation = (match: string, options: string, ...work: string[]): RetryPolicy => ({
  match,
  work: [`${options}.mutationFn`, ...work],
  returnsFunction: true,
  count: { at: [`${options}.retry`], once: [0, false, undefined] },
  callbacks: [{ at: `${options}.retry`, args: ['index', 'error'] }],
});

const tanStackQuery = (packages: string[], ...wrappers: RetryPolicy[]): Library => ({
  name: 'TanStack Query',
  packages: packages.map((name) => `@tanstack/${name}`),
  checked: '5.109.0',
  wrappers,
  standingRetries: [{ match: '^QueryClient', retry: defaultMutationRetry('0') }],
});

/** A node or a task, whose retry policy is in a slot. */
const graphNode = (match: string, policy: string): RetryPolicy => ({
  match,
  needs: policy,
  work: ['1'],
  registers: true,
  count: { at: [`${policy}.maxAttempts`], once: [1] },
  callbacks: [{ at: `${policy}.retryOn`, args: ['error'] }],
  ignores: { fields: { code: 'ECONNABORTED', name: 'AbortError' }, unless: [`${policy}.retryOn`] },
});

const TOOL_RETRY = '0.middleware.*.toolRetryMiddleware()';

/** The tools in a slot, under the agent's retry middleware. */
const retriedTools = (needs: string, tools: string): RetryPolicy => ({
  match: '^createAgent',
  needs,
  work: [`${tools}.*.tool().0`, `${tools}.*.Dynamic*Tool().0.func`],
  registers: true,
  count: retries(`${TOOL_RETRY}.0.maxRetries`),
  allowList: `${TOOL_RETRY}.0.retryOn`,
});

const mastraStep = { registers: true, stopClasses: ['MastraNonRetryableError'] } satisfies Partial<RetryPolicy>;
const WORKFLOW_ATTEMPTS = 'createWorkflow:0.retryConfig.attempts';

export const retryWrappers: Library[] = [
  {
    name: 'p-retry',
    packages: ['p-retry'],
    checked: '9.0.0',
    wrappers: [
      { ...pRetry([0, 4], 'error', false), ignores: { fields: { message: 'fetch failed' } } },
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
    checked: '1.3.3',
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
    checked: '2.0.1',
    wrappers: [
      { match: '^default', work: ['0', '1'], workArgs: ['again', 'attempt'], count: retries('*.retries'), optIn: true },
    ],
  },
  {
    name: 'retry',
    packages: ['retry'],
    checked: '0.13.1',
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
    checked: '3.1.3',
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
    checked: '4.0.0',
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
    checked: '0.8.1',
    wrappers: [
      { ...tsRetryPromise, match: '^{retry,customizeRetry()}' },
      { ...tsRetryPromise, match: '^{retryDecorator,customizeDecorator()}', returnsFunction: true },
    ],
  },
  {
    name: 'retry-as-promised',
    packages: ['retry-as-promised'],
    checked: '7.1.1',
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
    checked: '3.1.0',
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
    checked: '1.54.0',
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
    checked: '12.1.1',
    wrappers: [{ match: '^retry', work: ['1'], workArgs: ['exit'], count: { at: ['0.times'], once: [1] } }],
  },
  {
    name: 'async',
    packages: ['async'],
    checked: '3.2.6',
    wrappers: [
      { ...asyncRetry, match: '^retry' },
      { ...asyncRetry, match: '^retryable', returnsFunction: true },
    ],
  },
  {
    name: 'RxJS',
    packages: ['rxjs'],
    checked: '7.8.2',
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
    subscribes: '^{firstValueFrom,lastValueFrom}',
    recovers: '^catchError',
  },
  {
    name: 'Effect',
    packages: ['effect'],
    checked: '4.2.2',
    wrappers: [
      {
        match: '{Effect.retry,Effect.retryOrElse,^retry}',
        work: 'upstream',
        count: { at: ['*.times', 'recurs:0', 'upTo:-1.times'], once: [0] },
        callbacks: [
          { at: '*.while', args: ['error'], awaited: true },
          { at: '*.until', args: ['error'], awaited: true, stopsOn: 'truthy' },
          { at: 'while:-1', args: [{ input: 'error', attempt: 'attempt' }], awaited: true },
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
    checked: '2.6.0',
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
    name: "Deno's standard library",
    packages: ['jsr:@std/async*', '@std/async', '@jsr/std__async'],
    wrappers: [
      {
        match: '^retry',
        work: ['0'],
        count: { at: ['1.maxAttempts'], once: [1] },
        callbacks: [{ at: '1.isRetriable', args: ['error'] }],
      },
    ],
  },
  tanStackQuery(
    ['query-core', 'react-query', 'vue-query'],
    mutation('^{useMutation,MutationObserver,mutationOptions}', '*', '0', '1'),
  ),
  tanStackQuery(
    ['angular-query-experimental', 'solid-query', 'svelte-query'],
    { ...mutation('^{inject,create,use}Mutation', '0.@result'), needs: '0.@result.mutationFn' },
    mutation('^{createMutation,mutationOptions}', '0'),
  ),
  {
    name: 'LangChain',
    packages: ['langchain', '@langchain/core'],
    checked: '1.6.7',
    wrappers: [
      retriedTools(`${TOOL_RETRY}.0.tools.0`, `${TOOL_RETRY}.0.tools`),
      retriedTools(TOOL_RETRY, '0.tools'),
      {
        match: 'withRetry',
        work: ['{tool,from}:0', '{RunnableLambda,DynamicTool,DynamicStructuredTool}:0.func'],
        registers: true,
        count: { at: ['0.stopAfterAttempt'], once: [0, 1] },
        callbacks: [{ at: '0.onFailedAttempt', args: ['error', 'unknown'], awaited: true, stopsOn: 'throw' }],
      },
    ],
  },
  {
    name: 'LangGraph',
    packages: ['@langchain/langgraph'],
    checked: '1.7.5',
    wrappers: [
      graphNode('addNode', '2.retryPolicy'),
      graphNode('addNode', 'setNodeDefaults:0.retryPolicy'),
      { ...graphNode('^task', '0.retry'), registers: undefined, returnsFunction: true },
    ],
  },
  {
    name: 'Mastra',
    packages: ['@mastra/core'],
    checked: '1.85.0',
    wrappers: [
      { ...mastraStep, match: '^createStep', needs: '0.retries', work: ['0.execute'], count: retries('0.retries') },
      {
        ...mastraStep,
        match: '{then,foreach,dowhile,dountil}',
        needs: WORKFLOW_ATTEMPTS,
        work: ['0.createStep().0.execute'],
        count: { at: ['0.createStep().0.retries', WORKFLOW_ATTEMPTS], once: [0] },
      },
    ],
  },
];
