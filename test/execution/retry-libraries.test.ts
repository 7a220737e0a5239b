import { describe, expect, test, vi } from 'vitest';
import { lintAndLoad } from './support/program.js';

const post = `api.post('/tickets', ticket)`;
const work = `() => ${post}`;
const orElse = (recovery) => `{ try { return await ${post}; } catch (error) { ${recovery} } }`;
const refused = `(error) => error.status === 429`;
const timedOut = `(error) => error.code === 'ETIMEDOUT'`;

const pRetry = (options, attempt = work) => `pRetry(${attempt}, { retries: 2, minTimeout: 0, ${options} })`;
const asyncRetry = (options, attempt = work) => `retry(${attempt}, { retries: 2, minTimeout: 0, ${options} })`;
const backOff = (options) => `backOff(${work}, { numOfAttempts: 3, startingDelay: 0, ${options} })`;
const policy = (filter, maxAttempts = 2) => `retry(${filter}, { maxAttempts: ${maxAttempts} })`;
const execute = (policy) => `${policy}.execute(${work})`;

/** Each configuration with the most attempts that an ambiguous failure leads to. */
const LIBRARIES = {
  'p-retry': [
    `import pRetry, { AbortError, makeRetriable } from 'p-retry';`,
    ['no filter', pRetry(''), 3],
    ['no retries', `pRetry(${work}, { retries: 0 })`, 1],
    ['a filter for refusals', pRetry('shouldRetry: ({ error }) => error.status === 429'), 1],
    ['an async filter for refusals', pRetry('shouldRetry: async ({ error }) => error.status === 429'), 1],
    ['a filter for timeouts', pRetry(`shouldRetry: ({ error }) => error.code === 'ETIMEDOUT'`), 3],
    [
      'a filter that takes the context for the error',
      pRetry('shouldRetry: (error) => !error.code && !error.status'),
      3,
    ],
    ['a hook that returns false', pRetry('onFailedAttempt: () => false'), 3],
    ['a hook that throws', pRetry('onFailedAttempt({ error }) { if (error.status !== 429) throw error; }'), 1],
    ['AbortError', pRetry('', `async () => ${orElse('throw new AbortError(error);')}`), 1],
    ['makeRetriable', `makeRetriable((ticket) => ${post}, { retries: 2, minTimeout: 0 })(ticket)`, 3],
  ],
  'async-retry': [
    `import retry from 'async-retry';`,
    ['no filter', asyncRetry(''), 3],
    ['no retries', `retry(${work}, { retries: 0 })`, 1],
    ['bail', asyncRetry('', `async (bail) => ${orElse('return bail(error);')}`), 1],
    ['a throw after bail', asyncRetry('', `async (bail) => ${orElse('bail(error); throw error;')}`), 3],
    ['an error marked bail', asyncRetry('', `async () => ${orElse('error.bail = true; throw error;')}`), 1],
    ['a hook that returns false', asyncRetry('onRetry: () => false'), 3],
  ],
  'exponential-backoff': [
    `import { backOff } from 'exponential-backoff';`,
    ['no filter', backOff(''), 3],
    ['one attempt', `backOff(${work}, { numOfAttempts: 1 })`, 1],
    ['zero attempts', `backOff(${work}, { numOfAttempts: 0 })`, 1],
    ['an async filter for refusals', backOff(`retry: async ${refused}`), 1],
    ['a filter for timeouts', backOff(`retry: ${timedOut}`), 3],
  ],
  cockatiel: [
    `import { bulkhead, handleAll, handleType, handleWhen, handleWhenResult, retry, wrap } from 'cockatiel';
    class RateLimited extends Error {}`,
    ['maxAttempts of one', execute(policy('handleAll', 1)), 2],
    ['maxAttempts of zero', execute(policy('handleAll', 0)), 1],
    ['a filter for refusals', execute(policy(`handleWhen(${refused})`)), 1],
    ['an async filter for refusals', execute(policy(`handleWhen(async ${refused})`)), 3],
    ['a filter for timeouts', execute(policy(`handleWhen(${timedOut})`)), 3],
    ['a class', execute(policy('handleType(RateLimited)')), 1],
    ['a filter on results', execute(policy('handleWhenResult(({ status }) => status === 429)')), 1],
    ['a wrapped retry', execute(`wrap(${policy('handleAll')}, bulkhead(5))`), 3],
    ['no retry', execute('wrap(bulkhead(5))'), 1],
  ],
};

const AMBIGUOUS_FAILURES = [{ code: 'ETIMEDOUT' }, { code: 'ECONNRESET' }, { status: 504 }];

async function attemptsOf(open, failure) {
  let attempts = 0;
  const api = {
    async post() {
      attempts++;
      throw Object.assign(new Error('no answer'), failure);
    },
  };
  vi.useFakeTimers();
  try {
    // Running every timer also counts the attempts that are made after the caller has been rejected.
    await Promise.allSettled([open(api, { title: 'Printer on fire' }), vi.runAllTimersAsync()]);
  } finally {
    vi.useRealTimers();
  }
  return attempts;
}

/** The newer majors that are installed beside the older ones. */
const NEWER = { 'p-retry': 'p-retry-9', cockatiel: 'cockatiel-4' };

const suites = Object.entries(LIBRARIES).flatMap(([name, rows]) => [
  [name, rows, {}],
  ...(NEWER[name] ? [[NEWER[name], rows, { [name]: NEWER[name] }]] : []),
]);

describe.each(suites)('%s', (_, [imports, ...configurations], aliases) => {
  test.each(configurations)('%s', async (_, call, expected) => {
    const { rules, program } = await lintAndLoad(`${imports}\nexport const open = (api, ticket) => ${call};`, {
      aliases,
    });
    let attempts = 0;
    for (const failure of AMBIGUOUS_FAILURES) attempts = Math.max(attempts, await attemptsOf(program.open, failure));

    expect(attempts).toBe(expected);
    expect(rules).toEqual(attempts > 1 ? ['no-retry-without-reconciler'] : []);
  });
});
