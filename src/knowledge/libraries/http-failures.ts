import { responseOf, statusText, throws } from '../failures.js';
import type { Data, Failures, Outcome } from '../types.js';

const TIMEOUT_SIGNAL = { name: 'TimeoutError', message: 'The operation was aborted due to timeout', code: 23 };
const ABORTED = { name: 'AbortError', message: 'This operation was aborted', code: 20 };
const SOCKET_RESET = { name: 'Error', message: 'read ECONNRESET', code: 'ECONNRESET' };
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
  status: (status) => ({ resolves: responseOf(status) }),
  success: { ok: true },
} satisfies Failures;

/** node-fetch and its forks, which throw the same error whatever aborted the signal. */
function nodeFetchFamily(abortMessage: string, codes: { timeout?: string; abort?: string } = {}): Failures {
  const aborted = throws('AbortError', abortMessage, { type: 'aborted', code: codes.abort });
  return {
    ...fetchFailures,
    timeout: throws('FetchError', 'network timeout at: url', { type: 'request-timeout', code: codes.timeout }),
    timeoutSignal: aborted,
    abort: aborted,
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
      { code: 'ERR_NON_2XX_3XX_RESPONSE', response: responseOf(status) },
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

export const ofetchFailures: Failures = {
  timeout: throws('FetchError', `<no response> [TimeoutError]: ${TIMEOUT_SIGNAL.message}`, { cause: TIMEOUT_SIGNAL }),
  abort: throws('FetchError', `<no response> ${ABORTED.message}`, { cause: ABORTED }),
  reset: throws('FetchError', '<no response> fetch failed', {
    cause: { message: 'fetch failed', cause: SOCKET_RESET },
  }),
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
