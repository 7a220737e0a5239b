import { responseOf, statusText, throws } from '../failures.js';
import type { Data, ErrorShape, Failures, Outcome } from '../types.js';

const TIMEOUT_SIGNAL = { name: 'TimeoutError', message: 'The operation was aborted due to timeout', code: 23 };
const ABORTED = { name: 'AbortError', message: 'This operation was aborted', code: 20 };
const SOCKET_RESET = { name: 'Error', message: 'read ECONNRESET', code: 'ECONNRESET' };
const SOCKET_CLOSED = { name: 'SocketError', message: 'other side closed', code: 'UND_ERR_SOCKET' };
const HEADERS_TIMEOUT = {
  name: 'HeadersTimeoutError',
  message: 'Headers Timeout Error',
  code: 'UND_ERR_HEADERS_TIMEOUT',
};

export const fetchFailures = {
  timeout: throws('TypeError', 'fetch failed', { cause: HEADERS_TIMEOUT }),
  timeoutSignal: { throws: { classes: ['DOMException'], fields: TIMEOUT_SIGNAL } },
  abort: { throws: { classes: ['DOMException'], fields: ABORTED } },
  reset: throws('TypeError', 'fetch failed', { cause: SOCKET_RESET }),
  // A browser says no more than that it failed.
  otherResets: [throws('TypeError', 'fetch failed', { cause: SOCKET_CLOSED }), throws('TypeError', 'Failed to fetch')],
  status: (status) => ({ resolves: responseOf(status) }),
  success: { ok: true },
} satisfies Failures;

export const undiciFetchFailures: Failures = { ...fetchFailures, otherResets: fetchFailures.otherResets.slice(0, 1) };

/** node-fetch and its forks, which throw the same error whatever aborted the signal. */
function nodeFetchFamily(abortMessage: string, codes: { timeout?: string; abort?: string } = {}): Failures {
  const aborted = throws('AbortError', abortMessage, { type: 'aborted', code: codes.abort });
  return {
    ...fetchFailures,
    timeout: throws('FetchError', 'network timeout at: url', { type: 'request-timeout', code: codes.timeout }),
    timeoutSignal: aborted,
    abort: aborted,
    otherResets: [
      throws('FetchError', 'request to url failed, reason: read ETIMEDOUT', { type: 'system', code: 'ETIMEDOUT' }),
    ],
    reset: throws('FetchError', 'request to url failed, reason: socket hang up', {
      type: 'system',
      code: 'ECONNRESET',
      errno: 'ECONNRESET',
    }),
  };
}

export const nodeFetchFailures = nodeFetchFamily('The operation was aborted.');
export const crossFetchFailures = nodeFetchFamily('The user aborted a request.');
export const makeFetchHappenFailures = nodeFetchFamily('The user aborted a request.', {
  timeout: 'FETCH_ERROR',
  abort: 'FETCH_ABORTED',
});

export const undiciFailures: Failures = {
  ...fetchFailures,
  timeout: throws(HEADERS_TIMEOUT.name, HEADERS_TIMEOUT.message, HEADERS_TIMEOUT),
  reset: throws('Error', SOCKET_RESET.message, SOCKET_RESET),
  otherResets: [throws(SOCKET_CLOSED.name, SOCKET_CLOSED.message, SOCKET_CLOSED)],
  success: {},
};

function axiosError(name: string, message: string, fields: Record<string, Data>): Outcome {
  return throws(name, message, { isAxiosError: true, request: {}, ...fields }, 'AxiosError');
}

const axiosCanceled = axiosError('CanceledError', 'canceled', { code: 'ERR_CANCELED' });

export const axiosFailures: Failures = {
  timeout: axiosError('AxiosError', 'timeout of 1000ms exceeded', { code: 'ECONNABORTED' }),
  timeoutSignal: axiosCanceled,
  abort: axiosCanceled,
  reset: axiosError('Error', 'socket hang up', { code: 'ECONNRESET' }),
  otherResets: [
    axiosError('AxiosError', 'Network Error', { code: 'ERR_NETWORK' }),
    axiosError('Error', 'read ETIMEDOUT', { code: 'ETIMEDOUT' }),
  ],
  status: (status) =>
    axiosError('AxiosError', `Request failed with status code ${status}`, {
      code: status >= 500 ? 'ERR_BAD_RESPONSE' : 'ERR_BAD_REQUEST',
      status,
      response: responseOf(status),
    }),
  success: {},
  lowerCasesMethod: true,
};

export const gotFailures: Failures = {
  timeout: throws('TimeoutError', "Timeout awaiting 'request' for 1000ms", { code: 'ETIMEDOUT' }, 'RequestError'),
  abort: throws('AbortError', 'This operation was aborted.', { code: 'ERR_ABORTED' }, 'RequestError'),
  reset: throws('RequestError', 'socket hang up', { code: 'ECONNRESET' }),
  status: (status) =>
    throws(
      'HTTPError',
      `Request failed with status code ${status} (${statusText(status)})`,
      { code: 'ERR_NON_2XX_3XX_RESPONSE', response: { ...responseOf(status), status: undefined } },
      'RequestError',
    ),
  success: { ok: true },
};

export const kyFailures: Failures = {
  ...fetchFailures,
  timeout: throws('TimeoutError', 'Request timed out'),
  status: (status) =>
    throws('HTTPError', `Request failed with status code ${status} ${statusText(status)}`, {
      response: responseOf(status),
    }),
};

/** Each way in which fetch shows a lost connection, inside a client's own error. */
function wrappingFetch(
  wrap: (cause: ErrorShape['fields']) => Outcome,
): Required<Pick<Failures, 'reset' | 'otherResets'>> {
  const failed = (cause: Data): Outcome => wrap({ name: 'TypeError', message: 'fetch failed', cause });
  return { reset: failed(SOCKET_RESET), otherResets: [failed(SOCKET_CLOSED)] };
}

const KY_NETWORK_ERROR = 'Request failed due to a network error';

export const ky2Failures: Failures = {
  ...kyFailures,
  ...wrappingFetch((cause) => throws('NetworkError', KY_NETWORK_ERROR, { cause })),
};

/** Where the version cannot be read, a lost connection passes a test that was written for either. */
export const anyKyFailures: Failures = {
  ...kyFailures,
  ...wrappingFetch((cause) =>
    throws(
      'NetworkError',
      `${KY_NETWORK_ERROR} (fetch failed)`,
      { cause: { ...(cause.cause as object), ...cause } },
      'TypeError',
    ),
  ),
};

export const openapiFetchFailures: Failures = {
  ...fetchFailures,
  status: (status) => ({ resolves: { error: { message: statusText(status) }, response: responseOf(status) } }),
  success: { error: undefined },
};

export const wretchFailures: Failures = {
  ...fetchFailures,
  status: (status) => throws('Error', statusText(status), { status, response: responseOf(status) }, 'WretchError'),
};

const gaxiosError = (message: string, fields: ErrorShape['fields']): Outcome =>
  throws('Error', message, { config: { method: 'POST' }, ...fields }, 'GaxiosError');

export const gaxiosFailures: Failures = {
  timeout: gaxiosError(TIMEOUT_SIGNAL.message, { code: 'TimeoutError', cause: { name: 'AbortError' } }),
  reset: gaxiosError('request to url failed, reason: socket hang up', { code: 'ECONNRESET' }),
  status: (status) => gaxiosError(statusText(status), { status, code: status, response: responseOf(status) }),
  success: {},
};

/** Clients built on XMLHttpRequest, which give a request that got no answer the status 0. */
function browserFailures(name: string): Failures {
  const failed = (status: number): Outcome => throws(name, statusText(status), { status });
  return { timeout: throws('TimeoutError', 'Timeout has occurred'), reset: failed(0), status: failed, success: {} };
}

export const angularFailures = browserFailures('HttpErrorResponse');
export const ajaxFailures = browserFailures('AjaxError');

/** What `fetchBaseQuery` hands to a retry condition. */
export const rtkFailures: Failures = {
  timeout: { throws: { fields: { status: 'TIMEOUT_ERROR' } } },
  reset: { throws: { fields: { status: 'FETCH_ERROR' } } },
  status: (status) => ({ throws: { fields: { status, data: {} } } }),
};

const combinedError = (networkError: ErrorShape['fields'] & { message: string }, response?: Data): Outcome =>
  throws('CombinedError', `[Network] ${networkError.message}`, {
    networkError,
    graphQLErrors: { length: 0, some: () => false },
    response,
  });

export const urqlFailures: Failures = {
  timeout: combinedError(TIMEOUT_SIGNAL),
  reset: combinedError({ name: 'TypeError', message: 'Failed to fetch' }),
  status: (status) => combinedError({ message: statusText(status) }, responseOf(status)),
};

export const trpcFailures: Failures = {
  timeout: throws('TRPCClientError', TIMEOUT_SIGNAL.message, { cause: TIMEOUT_SIGNAL }),
  ...wrappingFetch((cause) => throws('TRPCClientError', 'fetch failed', { cause })),
  status: (httpStatus) =>
    throws('TRPCClientError', statusText(httpStatus), {
      data: { httpStatus, code: statusText(httpStatus).toUpperCase().replaceAll(' ', '_') },
    }),
};

export const ofetchFailures: Failures = {
  timeout: throws('FetchError', `<no response> [TimeoutError]: ${TIMEOUT_SIGNAL.message}`, { cause: TIMEOUT_SIGNAL }),
  abort: throws('FetchError', `<no response> ${ABORTED.message}`, { cause: ABORTED }),
  ...wrappingFetch((cause) => throws('FetchError', '<no response> fetch failed', { cause })),
  status: (status) =>
    throws('FetchError', `${status} ${statusText(status)}`, {
      status,
      statusCode: status,
      response: responseOf(status),
    }),
};

export const superagentFailures: Failures = {
  timeout: throws('Error', 'Timeout of 1000ms exceeded', { code: 'ECONNABORTED', errno: 'ETIME', timeout: 1000 }),
  reset: throws('Error', 'socket hang up', { code: 'ECONNRESET' }),
  status: (status) => throws('Error', statusText(status), { status, response: responseOf(status) }),
  success: { ok: true },
};
