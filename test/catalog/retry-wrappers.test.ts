import { describe, expect, test } from 'vitest';
import { retryWrappers } from '../../src/knowledge/libraries/retry-wrappers.js';
import { reported } from '../support/lint.js';
import { CLIENT_RETRY, FRESH_KEY, reportedWith, testFamily, UNCHECKED } from './snippets.js';

const post = `api.post('/tickets', ticket)`;
const work = `() => ${post}`;
const keyed = (key) => `api.post('/tickets', ticket, { headers: { 'Idempotency-Key': ${key} } })`;
const keyedBy = (attempt) => keyed(`key + ${attempt}`);
const refused = `(error) => error.status === 429`;
const orElse = (recovery) => `{ try { return await ${post}; } catch (error) { ${recovery} } }`;
const decorated = (decorator, call = post) =>
  `export class Desk { @${decorator} async open(ticket) { await ${call}; } }`;

const graph = (defaults, options, call = post) => `return new StateGraph(State).setNodeDefaults({ ${defaults} })
  .addNode('plan', (state) => state).addNode('open', (ticket) => ${call}, { ${options} })`;
const workflow = (
  config,
  options,
) => `const step = createStep({ execute: ({ inputData: ticket }) => ${post}, ${options} });
  return createWorkflow({ retryConfig: { ${config} } }).then(createStep({ execute: () => 1 })).then(step).commit()`;

const P_RETRY = `import pRetry, { AbortError, makeRetriable } from 'p-retry';`;

testFamily(retryWrappers, {
  'p-retry': {
    imports: P_RETRY,
    [UNCHECKED]: {
      defaults: `await pRetry(${work})`,
      'a hook that returns false': `await pRetry(${work}, { onFailedAttempt: () => false })`,
      makeRetriable: `await makeRetriable((ticket) => ${post})(ticket)`,
    },
    [FRESH_KEY]: { 'the attempt number in the key': `await pRetry((attempt) => ${keyedBy('attempt')})` },
    cleared: {
      'a stable key': `await pRetry(() => ${keyed('key')})`,
      'one attempt': `await pRetry(${work}, { retries: 0 })`,
      'a filter on the error': `await pRetry(${work}, { shouldRetry: ${refused} })`,
      'an async filter on the context': `await pRetry(${work}, { shouldRetry: async ({ error }) => error.status === 429 })`,
      'a hook that throws': `await pRetry(${work}, { onFailedAttempt({ error }) { if (error.status !== 429) throw error; } })`,
      AbortError: `await pRetry(async () => ${orElse('throw new AbortError(error);')})`,
    },
  },
  'async-retry': {
    imports: `import retry from 'async-retry';`,
    [UNCHECKED]: {
      defaults: `await retry(${work})`,
      'a throw after bail': `await retry(async (bail) => ${orElse('bail(error); throw error;')})`,
      'a hook that throws': `await retry(${work}, { onRetry(error) { throw error; } })`,
    },
    [FRESH_KEY]: { 'the attempt number in the key': `await retry((bail, attempt) => ${keyedBy('attempt')})` },
    cleared: {
      'one attempt': `await retry(${work}, { retries: 0 })`,
      bail: `await retry(async (bail) => ${orElse('return bail(error);')})`,
      'an error marked bail': `await retry(async () => ${orElse('error.bail = true; throw error;')})`,
    },
  },
  'promise-retry': {
    imports: `import promiseRetry from 'promise-retry';`,
    [UNCHECKED]: {
      'retry as the handler': `await promiseRetry((retry) => ${post}.catch(retry))`,
      'options first': `await promiseRetry({ retries: 2 }, (retry) => ${post}.catch(retry))`,
    },
    cleared: {
      'a plain throw': `await promiseRetry(${work})`,
      'one attempt': `await promiseRetry((retry) => ${post}.catch(retry), { retries: 0 })`,
      'refusals only': `await promiseRetry(async (retry) => ${orElse('if (error.status === 429) retry(error); throw error;')})`,
    },
  },
  retry: {
    imports: `import retry from 'retry';`,
    [UNCHECKED]: {
      'any error': `const op = retry.operation(); op.attempt(async () => ${orElse('op.retry(error);')})`,
    },
    cleared: {
      'one attempt': `const op = retry.operation({ retries: 0 }); op.attempt(async () => ${orElse('op.retry(error);')})`,
      'refusals only': `const op = retry.operation(); op.attempt(async () => ${orElse('if (error.status === 429) op.retry(error);')})`,
    },
  },
  'exponential-backoff': {
    imports: `import { backOff } from 'exponential-backoff';`,
    [UNCHECKED]: { defaults: `await backOff(${work})` },
    cleared: {
      'one attempt': `await backOff(${work}, { numOfAttempts: 1 })`,
      'an async filter': `await backOff(${work}, { retry: async ${refused} })`,
    },
  },
  cockatiel: {
    imports: `import { retry, wrap, timeout, circuitBreaker, usePolicy, handleAll, handleWhen, handleType, handleWhenResult } from 'cockatiel';
      class RateLimited extends Error {}`,
    [UNCHECKED]: {
      'maxAttempts counts retries': `await retry(handleAll, { maxAttempts: 1 }).execute(${work})`,
      'an async filter is not awaited': `await retry(handleWhen(async ${refused}), {}).execute(${work})`,
      'a wrapped policy': `await wrap(retry(handleAll, {}), timeout(500, 'aggressive')).execute(${work})`,
      'a decorator': decorated('usePolicy(retry(handleAll, {}))'),
    },
    [FRESH_KEY]: {
      'the attempt number in the key': `await retry(handleAll, {}).execute(({ attempt }) => ${keyedBy('attempt')})`,
    },
    cleared: {
      'one attempt': `await retry(handleAll, { maxAttempts: 0 }).execute(${work})`,
      'a filter': `await retry(handleWhen(${refused}), {}).execute(${work})`,
      'a class': `await retry(handleType(RateLimited), {}).execute(${work})`,
      'a filter on results': `await retry(handleWhenResult(({ status }) => status === 429), {}).execute(${work})`,
      'no retry among the policies': `await wrap(circuitBreaker(handleAll, {}), timeout(500, 'aggressive')).execute(${work})`,
      'a decorator with no retry': decorated(`usePolicy(timeout(500, 'aggressive'))`),
    },
  },
  'ts-retry-promise': {
    imports: `import { retry, retryDecorator, customizeRetry, customizeDecorator, NotRetryableError } from 'ts-retry-promise';`,
    [UNCHECKED]: {
      defaults: `await retry(${work})`,
      'an async filter is not awaited': `await retry(${work}, { retryIf: async ${refused} })`,
      retryDecorator: `await retryDecorator((ticket) => ${post})(ticket)`,
      customizeRetry: `const patient = customizeRetry({ retries: 5 }); await patient(${work})`,
      customizeDecorator: `await customizeDecorator({ retries: 5 })((ticket) => ${post})(ticket)`,
    },
    cleared: {
      'one attempt': `await retry(${work}, { retries: 0 })`,
      'a filter': `await retry(${work}, { retryIf: ${refused} })`,
      'a customized filter': `const patient = customizeRetry({ retryIf: ${refused} }); await patient(${work})`,
      NotRetryableError: `await retry(async () => ${orElse(`throw new NotRetryableError('outcome unknown');`)})`,
    },
  },
  'retry-as-promised': {
    imports: `import retry from 'retry-as-promised';`,
    [UNCHECKED]: {
      'a count': `await retry(${work}, 3)`,
      'a match for resets': `await retry(${work}, { max: 3, match: [/ECONNRESET/] })`,
    },
    cleared: {
      'no count': `await retry(${work}, { timeout: 500 })`,
      'one attempt': `await retry(${work}, { max: 1 })`,
      'a match for refusals': `await retry(${work}, { max: 3, match: [/ECONNREFUSED/, 'Too Many Requests'] })`,
    },
  },
  '@lifeomic/attempt': {
    imports: `import { retry } from '@lifeomic/attempt';`,
    [UNCHECKED]: {
      'zero attempts means no limit': `await retry(${work}, { maxAttempts: 0 })`,
      'what handleError returns is ignored': `await retry(${work}, { handleError: ${refused} })`,
    },
    cleared: {
      'one attempt': `await retry(${work}, { maxAttempts: 1 })`,
      abort: `await retry(${work}, { handleError(error, context) { if (error.status !== 429) context.abort(); } })`,
    },
  },
  'es-toolkit': {
    imports: `import { retry } from 'es-toolkit/function';`,
    [UNCHECKED]: {
      defaults: `await retry(${work})`,
      'an async filter is not awaited': `await retry(${work}, { shouldRetry: async ${refused} })`,
    },
    cleared: {
      'one attempt': `await retry(${work}, 0)`,
      'a filter': `await retry(${work}, { shouldRetry: ${refused} })`,
    },
  },
  radash: {
    imports: `import { retry } from 'radash';`,
    [UNCHECKED]: { defaults: `await retry({}, ${work})` },
    cleared: {
      'one attempt': `await retry({ times: 1 }, ${work})`,
      exit: `await retry({}, async (exit) => ${orElse('exit(error);')})`,
    },
  },
  async: {
    imports: `import async from 'async';`,
    [UNCHECKED]: {
      defaults: `await async.retry(async ${work})`,
      'zero times means five': `await async.retry({ times: 0 }, async ${work})`,
      'an async filter is not awaited': `await async.retry({ errorFilter: async ${refused} }, async ${work})`,
      retryable: `await async.retryable(3, async (ticket) => ${post})(ticket)`,
    },
    cleared: {
      'one attempt': `await async.retry(1, async ${work})`,
      'a filter': `await async.retry({ errorFilter: ${refused} }, async ${work})`,
    },
  },
  RxJS: {
    imports: `import { defer, from, mergeMap, of, retry, throwError, timer } from 'rxjs';`,
    [UNCHECKED]: {
      'a deferred call': `return defer(${work}).pipe(retry(2))`,
      'a stage upstream': `return of(ticket).pipe(mergeMap((ticket) => ${post}), retry({ delay: 100 }))`,
      'a delay that emits false': `return defer(${work}).pipe(retry({ delay: (error) => of(error.status === 429) }))`,
    },
    cleared: {
      'one attempt': `return defer(${work}).pipe(retry({ count: 0 }))`,
      'a promise, which runs once': `return from(${post}).pipe(retry(2))`,
      'a stage downstream': `return of(ticket).pipe(retry(2), mergeMap((ticket) => ${post}))`,
      'a delay that fails': `return defer(${work}).pipe(retry({ delay: (error) => error.status === 429 ? timer(100) : throwError(() => error) }))`,
    },
  },
  Effect: {
    imports: `import { Effect, Schedule } from 'effect';
      const same = (error) => error;`,
    [UNCHECKED]: {
      'as an argument': `return Effect.retry(Effect.tryPromise(${work}), { times: 2 })`,
      'in a pipe': `return Effect.tryPromise(${work}).pipe(Effect.retry(Schedule.spaced(100)))`,
      'in a generator': `return Effect.gen(function* () { yield* Effect.tryPromise(${work}); }).pipe(Effect.retry({ times: 2 }))`,
    },
    cleared: {
      'one attempt': `return Effect.tryPromise(${work}).pipe(Effect.retry(Schedule.recurs(0)))`,
      'a defect': `return Effect.promise(${work}).pipe(Effect.retry({ times: 2 }))`,
      while: `return Effect.retry(Effect.tryPromise({ try: ${work}, catch: same }), { while: ${refused} })`,
      until: `return Effect.retry(Effect.tryPromise({ try: ${work}, catch: same }), { until: (error) => error.status !== 429 })`,
      'a schedule that filters': `return Effect.retry(Effect.tryPromise({ try: ${work}, catch: same }), Schedule.spaced(100).pipe(Schedule.whileInput(${refused})))`,
      'a schedule that filters, in version 4': `return Effect.retry(Effect.tryPromise({ try: ${work}, catch: same }), Schedule.spaced(100).pipe(Schedule.while(({ input }) => input.status === 429)))`,
      'a schedule that stops': `return Effect.retry(Effect.tryPromise({ try: ${work}, catch: same }), Schedule.recurUntil((error) => error.status !== 429))`,
    },
  },
  'typescript-retry-decorator': {
    imports: `import { Retryable } from 'typescript-retry-decorator';
      class RateLimited extends Error {}`,
    [UNCHECKED]: {
      'maxAttempts counts retries': decorated('Retryable({ maxAttempts: 1 })'),
      'an async filter is not awaited': decorated(`Retryable({ maxAttempts: 3, doRetry: async ${refused} })`),
    },
    [FRESH_KEY]: {
      'a key made in the method': decorated('Retryable({ maxAttempts: 3 })', keyed('crypto.randomUUID()')),
    },
    cleared: {
      'one attempt': decorated('Retryable({ maxAttempts: 0 })'),
      'a filter': decorated(`Retryable({ maxAttempts: 3, doRetry: ${refused} })`),
      'a class': decorated('Retryable({ maxAttempts: 3, value: [RateLimited] })'),
    },
  },
  "Deno's standard library": {
    imports: `import { retry } from 'jsr:@std/async@1/retry';`,
    [UNCHECKED]: { defaults: `await retry(${work})` },
    cleared: {
      'one attempt': `await retry(${work}, { maxAttempts: 1 })`,
      'a filter': `await retry(${work}, { isRetriable: ${refused} })`,
    },
  },
  LangChain: {
    imports: `import { createAgent, tool, toolRetryMiddleware } from 'langchain';
      import { RunnableLambda } from '@langchain/core/runnables';`,
    [UNCHECKED]: { withRetry: `return RunnableLambda.from((ticket) => ${post}).withRetry({ stopAfterAttempt: 2 })` },
    cleared: { 'one attempt': `return RunnableLambda.from((ticket) => ${post}).withRetry({ stopAfterAttempt: 1 })` },
  },
  LangGraph: {
    imports: `import { StateGraph, task } from '@langchain/langgraph'; import axios from 'axios';`,
    [UNCHECKED]: {
      'a node': graph('', 'retryPolicy: {}'),
      'a default, for a later node': graph('retryPolicy: {}', ''),
      'a task': `return task({ name: 'open', retry: {} }, (ticket) => ${post})`,
    },
    [FRESH_KEY]: { 'a key made in the node': graph('retryPolicy: {}', '', keyed('crypto.randomUUID()')) },
    cleared: {
      'no policy': graph('', ''),
      "the node's policy replaces the default": graph('retryPolicy: {}', 'retryPolicy: { maxAttempts: 1 }'),
      'a filter': graph('', `retryPolicy: { retryOn: ${refused} }`),
      'a key from the state': graph('retryPolicy: {}', '', keyed('ticket.id')),
    },
  },
  Mastra: {
    imports: `import { createStep, createWorkflow } from '@mastra/core/workflows';`,
    [UNCHECKED]: { "a step's retries": workflow('', 'retries: 2'), "the workflow's": workflow('attempts: 2', '') },
    cleared: { 'no retries': workflow('', ''), 'the step turns them off': workflow('attempts: 2', 'retries: 0') },
  },
  'TanStack Query': {
    imports: `import { MutationObserver, QueryClient, useMutation } from '@tanstack/react-query';
      import { injectMutation } from '@tanstack/angular-query-experimental';`,
    [UNCHECKED]: {
      'a count': `return useMutation({ mutationFn: (ticket) => ${post}, retry: 2 })`,
      'the function before its options': `return useMutation((ticket) => ${post}, { retry: 2 })`,
      'options from a function': `return injectMutation(() => ({ mutationFn: (ticket) => ${post}, retry: 2 }))`,
      'an observer': `return new MutationObserver(client, { mutationFn: (ticket) => ${post}, retry: true })`,
      'an async filter is not awaited': `return useMutation({ mutationFn: (ticket) => ${post}, retry: async (count, error) => error.status === 429 })`,
    },
    [CLIENT_RETRY]: {
      'a default for mutations': `return new QueryClient({ defaultOptions: { mutations: { retry: 2 } } })`,
    },
    cleared: {
      defaults: `return useMutation({ mutationFn: (ticket) => ${post} })`,
      'a filter': `return useMutation({ mutationFn: (ticket) => ${post}, retry: (count, error) => error.status === 429 })`,
      'a key among the variables': `return useMutation({ mutationFn: ({ ticket, key }) => ${keyed('key')}, retry: 2 })`,
      'a default for queries': `return new QueryClient({ defaultOptions: { queries: { retry: 2 } } })`,
      'a default turned off': `return new QueryClient({ defaultOptions: { mutations: { retry: false } } })`,
    },
  },
});

describe('p-retry, by installed version', () => {
  const filtered = (filter) => `await pRetry(${work}, { shouldRetry: ${filter} })`;
  const sparesTimeouts = filtered(`(error) => error.code === undefined && error.status === undefined`);
  const fetches = `await pRetry(() => undici.fetch(url + '/tickets', { method: 'POST', body: ticket }))`;

  test.each([
    ['4.6.2', 'does not retry a failed fetch', fetches, []],
    ['5.1.2', 'retries a failed fetch', fetches, [UNCHECKED]],
    ['5.1.2', 'ignores shouldRetry', filtered(refused), [UNCHECKED]],
    ['6.2.1', 'hands shouldRetry the error', sparesTimeouts, []],
    ['7.1.1', 'hands shouldRetry a context, which has no code', sparesTimeouts, [UNCHECKED]],
    ['7.1.1', 'has the error in the context', filtered(`({ error }) => error.status === 429`), []],
  ])('%s %s', async (version, _, code, rules) => {
    expect(await reportedWith('p-retry', version, `${P_RETRY} import undici from 'undici';`, code)).toEqual(rules);
  });
});

test("RxJS: retryWhen's notifier cannot be read, so only strict reports it", () => {
  const code = `import { defer, delay, retryWhen } from 'rxjs';
    export const open = (ticket) => defer(${work}).pipe(retryWhen((errors) => errors.pipe(delay(100))));`;
  expect(reported(code)).toEqual([]);
  expect(reported(code, { preset: 'strict' })).toEqual([UNCHECKED]);
});

test.each([
  ['', [UNCHECKED]],
  ['tools: [open]', [UNCHECKED]],
  ['tools: [search]', []],
  ['maxRetries: 0', []],
  [`retryOn: ${refused}`, []],
])("LangChain's toolRetryMiddleware({ %s })", (options, rules) => {
  const code = `import { createAgent, tool, toolRetryMiddleware } from 'langchain';
    const [search, open] = [tool((query) => api.get('/tickets', query), {}), tool((ticket) => ${post}, {})];
    export const agent = createAgent({ tools: [search, open], middleware: [toolRetryMiddleware({ ${options} })] });`;
  expect(reported(code)).toEqual(rules);
});
