import type { ClientRetry, FailedAttempt, FailedRequest, Library, Role, Slot } from '../types.js';

const ADD_KEY = 'Send an idempotency key with the write';

export function lists(list: unknown, item: unknown, byDefault: boolean): boolean {
  return Array.isArray(list) ? list.includes(item) : byDefault;
}

function listsMethod(list: unknown, method: string): boolean {
  return lists(list, method, false) || lists(list, method.toLowerCase(), false);
}

const isServerError = ({ status = 0 }: FailedAttempt): boolean => status >= 500;
const isNetworkError = ({ failure }: FailedAttempt): boolean => failure === 'reset';
const isRetryableError = (request: FailedAttempt): boolean => isNetworkError(request) || isServerError(request);
const isIdempotentRequestError = (request: FailedAttempt): boolean =>
  request.method === 'PUT' && isRetryableError(request);
const isNetworkOrIdempotentRequestError = (request: FailedAttempt): boolean =>
  isNetworkError(request) || isIdempotentRequestError(request);

export const axiosRetryPredicates: Library['predicates'] = {
  isNetworkError,
  isRetryableError,
  isIdempotentRequestError,
  isSafeRequestError: () => false,
  isNetworkOrIdempotentRequestError,
};

export const axiosRetry: ClientRetry = {
  name: 'axios-retry',
  attachedBy: '^default',
  options: { setting: 'axios-retry' },
  resends(request) {
    const { option, ask, failure } = request;
    // Without `shouldResetTimeout` the attempts share one deadline, which a timeout has used up.
    if (option('retries') === 0 || (failure === 'timeout' && !option('shouldResetTimeout'))) return false;
    if (!option('retryCondition')) return isNetworkOrIdempotentRequestError(request);
    // No answer stops the retries, but a promise of no answer does not.
    return ask('retryCondition', ['error'], true) ?? ask('retryCondition', ['error']) ?? false;
  },
  optIns: ['retryCondition'],
  hooks: [{ at: 'onRetry', args: ['attempt', 'error', 'request'] }],
  cure: `${ADD_KEY}, or set \`retryCondition\` to \`isIdempotentRequestError\`.`,
};

export const retryAxios: ClientRetry = {
  name: 'retry-axios',
  attachedBy: '^attach',
  options: { setting: 'raxConfig' },
  resends({ option, ask, method }) {
    if (option('retry') === 0) return false;
    if (option('shouldRetry')) return ask('shouldRetry', ['error']) ?? false;
    return lists(option('httpMethodsToRetry'), method, false);
  },
  optIns: ['httpMethodsToRetry', 'shouldRetry'],
  methodList: 'httpMethodsToRetry',
  hooks: [{ at: 'onRetryAttempt', args: ['error'] }],
  cure: `${ADD_KEY}, or retry only methods that are safe to repeat.`,
};

const dropMethod = `${ADD_KEY}, or take its method out of \`methods\`.`;

function gotRulesAllow({ option, method, failure, status }: FailedRequest): boolean {
  if (option('limit') === 0 || !listsMethod(option('methods'), method)) return false;
  return failure === 'status'
    ? lists(option('statusCodes'), status, true)
    : lists(option('errorCodes'), failure === 'timeout' ? 'ETIMEDOUT' : 'ECONNRESET', true);
}

function gotRetry(majors: ClientRetry['majors'], enforcesRules: boolean): ClientRetry {
  return {
    name: 'got',
    majors,
    options: { setting: 'retry' },
    shorthand: 'limit',
    resends(request) {
      const given = (computedValue: Role): Role[] => [{ error: 'error', attemptCount: 'attempt', computedValue }];
      // A delay of zero stops the retries. Any other overrides the rules, unless they are enforced.
      if (gotRulesAllow(request)) return request.ask('calculateDelay', given('unknown'), true) !== false;
      const isEnforced = request.option('enforceRetryRules') ?? enforcesRules;
      return !isEnforced && request.insists('calculateDelay', given('operation'));
    },
    optIns: ['methods', 'calculateDelay'],
    methodList: 'methods',
    cure: enforcesRules ? dropMethod : `${dropMethod} A \`calculateDelay\` must return 0 when \`computedValue\` is 0.`,
  };
}

export const gotRetries = [gotRetry([0, 14], false), gotRetry([15, Infinity], true), gotRetry('unknown', true)];

/** Before version 2, a number on a request replaces all the client's retry options, its methods included. */
export function kyRetries(keepsMethods: boolean): ClientRetry[] {
  const listed: ClientRetry = {
    name: 'ky',
    options: { setting: 'retry' },
    shorthand: 'limit',
    joinsLists: true,
    resends({ option, ask, method, failure, status }) {
      if (!keepsMethods && typeof option('') === 'number') return false;
      if (option('limit') === 0 || !listsMethod(option('methods'), method)) return false;
      const decided = ask('shouldRetry', [{ error: 'error', retryCount: 'attempt' }], true);
      if (decided !== undefined) return decided;
      if (failure === 'timeout') return option('retryOnTimeout') === true;
      return failure === 'reset' || lists(option('statusCodes'), status, true);
    },
    optIns: ['methods'],
    methodList: 'methods',
    cure: dropMethod,
  };
  // Version 1 passes these one by one, and version 2 in one object.
  const given: Role[] = [
    { request: 'request', response: 'response', method: { constant: 'POST' }, retryCount: 'index' },
    'request',
    'response',
    { retryCount: 'index' },
  ];
  const forced: ClientRetry = {
    name: '`ky.retry()`',
    options: { setting: '' },
    joinsLists: true,
    resends: ({ option, returns, failure }) =>
      failure === 'status' &&
      option('retry') !== 0 &&
      option('retry.limit') !== 0 &&
      returns('hooks.afterResponse', given, 'retry'),
    optIns: ['hooks.afterResponse'],
    cure: `${ADD_KEY}, or force a retry only after a refusal such as 429.`,
  };
  return [listed, forced];
}

export const ofetchRetry: ClientRetry = {
  name: 'ofetch',
  options: { setting: '' },
  resends({ option, failure, status = 500 }) {
    const count = option('retry');
    // A retry after a timeout reuses the aborted signal, so it sends nothing.
    return (
      typeof count === 'number' && count > 0 && failure !== 'timeout' && lists(option('retryStatusCodes'), status, true)
    );
  },
  optIns: ['retry'],
  cure: `${ADD_KEY}, or remove \`retry\`.`,
};

export const undiciRetry: ClientRetry = {
  name: 'undici',
  options: { slots: ['{RetryAgent,retry}:-1'] },
  resends({ option, method, failure, status }) {
    // A `retry` function replaces the lists, and answers through a callback that cannot be followed.
    if (option('retry') || option('maxRetries') === 0 || !lists(option('methods'), method, false)) return false;
    if (failure === 'status') return lists(option('statusCodes'), status, true);
    if (failure === 'timeout') return lists(option('errorCodes'), 'UND_ERR_HEADERS_TIMEOUT', false);
    return ['ECONNRESET', 'UND_ERR_SOCKET'].some((code) => lists(option('errorCodes'), code, true));
  },
  optIns: ['methods'],
  methodList: 'methods',
  cure: dropMethod,
};

export const fetchRetry: ClientRetry = {
  name: 'fetch-retry',
  options: { setting: '' },
  resends({ option, ask, failure, status }) {
    if (failure === 'timeout') return false;
    if (option('retryOn') === true) return ask('retryOn', ['index', 'error', 'response'], true) ?? false;
    return option('retries') !== 0 && (failure === 'reset' || lists(option('retryOn'), status, false));
  },
  optIns: ['retryOn', 'retries'],
  cure: `${ADD_KEY}, or make \`retryOn\` a function that accepts only refusals such as 429.`,
};

export const superagentRetry: ClientRetry = {
  name: 'superagent',
  options: { slots: ['retry:'] },
  resends: ({ option, ask }) => option('0') !== 0 && option('0') !== false && ask('1', ['error', 'response']) !== false,
  optIns: ['0'],
  cure: `${ADD_KEY}, or remove \`retry\`.`,
};

export const gaxiosRetry: ClientRetry = {
  name: 'gaxios',
  options: { setting: 'retryConfig' },
  resends({ option, ask, method, status }) {
    if (option('shouldRetry')) return ask('shouldRetry', ['error'], true) ?? false;
    if (option('retry') === 0 || !lists(option('httpMethodsToRetry'), method, false)) return false;
    if (status === undefined) return option('noResponseRetries') !== 0;
    const ranges = option('statusCodesToRetry') as [number, number][] | undefined;
    return !Array.isArray(ranges) || ranges.some((range) => range[0] <= status && status <= range[1]);
  },
  optIns: ['shouldRetry', 'httpMethodsToRetry'],
  methodList: 'httpMethodsToRetry',
  hooks: [{ at: 'onRetryAttempt', args: ['error'] }],
  cure: 'Take POST out of `httpMethodsToRetry`, and make any `shouldRetry` turn it down.',
};

export const wretchRetry: ClientRetry = {
  name: "wretch's `retry`",
  needs: 'middlewares:0.*.retry()',
  options: { slots: ['middlewares:0.*.retry().0'] },
  resends: ({ option, ask, failure, method }) =>
    (failure === 'status' || option('retryOnNetworkError') === true) &&
    !ask('skip', ['unknown', { method: { constant: method } }]) &&
    !ask('until', ['response', 'error'], true),
  optIns: ['until', 'retryOnNetworkError'],
  cure: `${ADD_KEY}, or make \`skip\` return true for its method.`,
};

export const rtkRetry: ClientRetry = {
  name: "RTK Query's `retry`",
  needs: 'createApi:0.baseQuery.retry()',
  options: { slots: ['1', 'createApi:0.baseQuery.retry().{0,1}'] },
  resends({ option, ask }) {
    const given: Role[] = [
      'error',
      'request',
      { attempt: 'attempt', baseQueryApi: { type: { constant: 'mutation' } }, extraOptions: 'operation' },
    ];
    // A base query of the user's own may end the retries or add a key, and is not followed.
    if (!option('fetchBaseQuery()')) return false;
    return option('maxRetries') !== 0 && (!option('retryCondition') || ask('retryCondition', given) === true);
  },
  optIns: ['retryCondition', 'maxRetries'],
  cure: `${ADD_KEY}, or give its endpoint \`extraOptions: { maxRetries: 0 }\`.`,
};

/** Whether a status is among those of a text such as `408,500-503,52x`. */
function isInRanges(ranges: string, status: number): boolean {
  return ranges.split(',').some((range) => {
    const [low = '', high = low] = range.trim().replace('all', 'xxx').split('-');
    return Number(low.replaceAll('x', '0')) <= status && status <= Number(high.replaceAll('x', '9'));
  });
}

export const triggerFetchRetry: ClientRetry = {
  name: '`retry.fetch`',
  options: { setting: '' },
  resends({ option, namesIn, failure, status }) {
    if (status === undefined)
      return option(`retry.${failure === 'timeout' ? 'timeout' : 'connectionError'}.maxAttempts`) !== 1;
    const ranges = namesIn('retry.byStatus').find((each) => isInRanges(each, status));
    return !option('retry.byStatus') || (ranges !== undefined && option(`retry.byStatus.${ranges}.maxAttempts`) !== 1);
  },
  optIns: ['retry'],
  cure: `${ADD_KEY}, or use plain \`fetch\`.`,
};

const MUTATION: Role = { constant: 'mutation' };

const MUTATION_DOCUMENT: Role = {
  definitions: { 0: { kind: { constant: 'OperationDefinition' }, operation: MUTATION, name: 'operation' } },
};

export const APOLLO_MUTATION: Role = {
  operationType: MUTATION,
  query: MUTATION_DOCUMENT,
  operationName: 'operation',
  variables: 'operation',
  getContext: 'operation',
};

export const apolloRetryLink: ClientRetry = {
  name: 'RetryLink',
  needs: '',
  options: { slots: ['0'] },
  resends: ({ option, ask }) =>
    option('attempts.max') !== 1 &&
    (option('attempts.retryIf')
      ? (ask('attempts.retryIf', ['error', APOLLO_MUTATION], true) ?? false)
      : (ask('attempts', ['attempt', APOLLO_MUTATION, 'error'], true) ?? true)),
  optIns: ['attempts.retryIf', 'attempts'],
  cure: 'Make `retryIf` turn down mutations, or send an idempotency key with each.',
};

export const urqlRetry: ClientRetry = {
  name: '`retryExchange`',
  needs: '',
  options: { slots: ['0'] },
  resends({ option, ask }) {
    const given: Role[] = ['error', { kind: MUTATION, query: MUTATION_DOCUMENT, context: 'operation' }];
    const passes = (name: string): boolean => !option(name) || ask(name, given, true) === true;
    return option('maxNumberAttempts') !== 1 && passes('retryIf') && passes('retryWith');
  },
  optIns: ['retryIf', 'retryWith'],
  cure: 'Make `retryIf` turn down mutations, or send an idempotency key with each.',
};

export const TRPC_MUTATION: Role = { type: MUTATION, path: 'operation', input: 'operation', context: 'operation' };

export const trpcRetryLink: ClientRetry = {
  name: '`retryLink`',
  options: { slots: ['0'] },
  resends: ({ ask }) => ask('retry', [{ op: TRPC_MUTATION, error: 'error', attempts: 'attempt' }]) ?? false,
  optIns: ['retry'],
  cure: "Make `retry` return false when `op.type` is `'mutation'`, or send an idempotency key with each.",
};

/** TanStack Query's default for every mutation, in a query client's settings. */
export const defaultMutationRetry = (settings: Slot): ClientRetry => ({
  name: 'the query client',
  options: { slots: [`${settings}.defaultOptions.mutations`] },
  resends: ({ option, ask }) => ask('retry', ['index', 'error']) ?? Boolean(option('retry')),
  optIns: ['retry'],
  cure: 'Remove the default, and set `retry` only on mutations that send an idempotency key.',
});
