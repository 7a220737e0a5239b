import { statusText, throws } from '../failures.js';
import type { Failures } from '../types.js';
import { axiosFailures, fetchFailures } from './http-failures.js';

/** The errors that each SDK generator gives its SDKs, which differ only in the name of their base class. */

const SOCKET_RESET = { name: 'Error', message: 'read ECONNRESET', code: 'ECONNRESET' };
const FETCH_FAILED = { name: 'TypeError', message: 'fetch failed', cause: SOCKET_RESET };

/** Its classes set no `name`. */
export function stainlessFailures(base: string): Failures {
  const classes = ['APIError', base];
  return {
    timeout: throws('Error', 'Request timed out.', {}, 'APIConnectionTimeoutError', 'APIConnectionError', ...classes),
    reset: throws('Error', 'Connection error.', { cause: FETCH_FAILED }, 'APIConnectionError', ...classes),
    status: (status) =>
      throws(
        'Error',
        `${status} ${statusText(status)}`,
        { status },
        ...(status >= 500 ? ['InternalServerError'] : []),
        ...classes,
      ),
  };
}

export function fernFailures(vendor: string, ...timeoutClasses: string[]): Failures {
  return {
    timeout: throws(`${vendor}TimeoutError`, 'Timeout exceeded when calling POST.', {}, ...timeoutClasses),
    reset: throws(`${vendor}Error`, 'fetch failed', { cause: FETCH_FAILED }),
    status: (statusCode) =>
      throws(`${vendor}Error`, `Status code: ${statusCode}`, { statusCode, rawResponse: { status: statusCode } }),
  };
}

export function speakeasyFailures(base: string): Failures {
  return {
    timeout: throws('RequestTimeoutError', 'Request timed out', {}, 'HTTPClientError'),
    reset: throws(
      'ConnectionError',
      'Unable to make request: TypeError: fetch failed',
      { cause: FETCH_FAILED },
      'HTTPClientError',
    ),
    status: (statusCode) =>
      throws(
        'SDKError',
        `API error occurred: Status ${statusCode}`,
        { statusCode, rawResponse: { status: statusCode } },
        base,
      ),
  };
}

/** A library that lets the errors of `fetch` through, and throws its own for a status. */
export const overFetch = (status?: Failures['status']): Failures => ({
  timeout: fetchFailures.timeout,
  reset: fetchFailures.reset,
  otherResets: fetchFailures.otherResets,
  status,
});

export const overAxios = (status: Failures['status']): Failures => ({
  timeout: axiosFailures.timeout,
  reset: axiosFailures.reset,
  otherResets: axiosFailures.otherResets,
  status,
});
