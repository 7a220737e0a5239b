import type { ClientRetry, FailedAttempt, FailedRequest, Library, Role } from '../types.js';

const ADD_KEY = 'Send an idempotency key with the write';

function lists(list: unknown, item: unknown, byDefault: boolean): boolean {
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

export const kyRetry: ClientRetry = {
  name: 'ky',
  options: { setting: 'retry' },
  resends({ option, ask, method, failure, status }) {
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
  options: { slot: '{RetryAgent,retry}:-1' },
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
  options: { slot: 'retry:' },
  resends: ({ option, ask }) => option('0') !== 0 && option('0') !== false && ask('1', ['error', 'response']) !== false,
  optIns: ['0'],
  cure: `${ADD_KEY}, or remove \`retry\`.`,
};

export const apolloRetryLink: ClientRetry = {
  name: 'RetryLink',
  options: { slot: '0' },
  resends: ({ option, ask }) =>
    option('attempts.max') !== 1 &&
    (option('attempts.retryIf')
      ? (ask('attempts.retryIf', ['error', 'operation'], true) ?? false)
      : (ask('attempts', ['attempt', 'operation', 'error'], true) ?? true)),
  optIns: ['attempts.retryIf', 'attempts'],
  cure: 'Make `retryIf` turn down mutations, or send an idempotency key with each.',
};
