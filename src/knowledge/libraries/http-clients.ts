import type { FailedAttempt, HttpClient, Library } from '../types.js';
import * as retries from './client-retries.js';
import { GLOBALS } from './generators.js';
import * as failures from './http-failures.js';

/** How a call such as `client.post(url, body)` is read when the client cannot be told. */
export const UNKNOWN_CLIENT: Library = {
  name: 'an HTTP client',
  packages: [],
  http: { request: '*', verbs: 'body first' },
};

const statusOption = (name: string): HttpClient['statusOption'] => ({ name, resolves: failures.fetchFailures.status });

const isOfClass =
  (name: string) =>
  ({ classes }: FailedAttempt): boolean =>
    classes?.includes(name) ?? false;

export const httpClients: Library[] = [
  { name: 'fetch', packages: [GLOBALS], http: { request: '^fetch' }, failures: failures.fetchFailures },
  { name: 'node-fetch', packages: ['node-fetch'], http: { request: '^default' }, failures: failures.nodeFetchFailures },
  {
    name: 'cross-fetch',
    packages: ['cross-fetch'],
    http: { request: '^{default,fetch}' },
    failures: failures.crossFetchFailures,
  },
  {
    name: 'axios',
    packages: ['axios'],
    http: {
      request: '{^default,^Axios*,create(),request}',
      verbs: 'body first',
      factories: ['create'],
      interceptors: { request: 'interceptors.request.use', response: 'interceptors.response.use' },
      statusOption: statusOption('validateStatus'),
    },
    failures: failures.axiosFailures,
    predicates: { isAxiosError: isOfClass('AxiosError'), isCancel: isOfClass('CanceledError') },
  },
  {
    name: 'axios-retry',
    packages: ['axios-retry'],
    clientRetries: [retries.axiosRetry],
    predicates: retries.axiosRetryPredicates,
  },
  { name: 'retry-axios', packages: ['retry-axios'], clientRetries: [retries.retryAxios] },
  {
    name: 'got',
    packages: ['got'],
    http: {
      request: '{^default,^got,^Got,extend()}',
      verbs: 'settings',
      factories: ['extend'],
      hooks: [
        { setting: 'hooks.beforeRetry', runs: 'before a retry' },
        { setting: 'hooks.init', runs: 'once' },
        { setting: 'hooks.beforeRequest', runs: 'each attempt' },
      ],
      statusOption: statusOption('throwHttpErrors'),
    },
    failures: failures.gotFailures,
    clientRetries: retries.gotRetries,
  },
  {
    name: 'ky',
    packages: ['ky'],
    http: {
      request: '{^default,^KyInstance,extend(),create()}',
      verbs: 'settings',
      factories: ['create', 'extend'],
      hooks: [
        { setting: 'hooks.beforeRetry', runs: 'before a retry' },
        { setting: 'hooks.beforeRequest', runs: 'each attempt', majors: [0, 1] },
        { setting: 'hooks.beforeRequest', runs: 'once', majors: [2, Infinity] },
        { setting: 'hooks.beforeRequest', runs: 'once', majors: 'unknown' },
      ],
      statusOption: statusOption('throwHttpErrors'),
    },
    failures: failures.kyFailures,
    clientRetries: [retries.kyRetry],
    predicates: { isHTTPError: isOfClass('HTTPError'), isTimeoutError: isOfClass('TimeoutError') },
  },
  {
    name: 'ofetch',
    packages: ['ofetch'],
    http: {
      request: '{^ofetch,^$fetch,create(),raw}',
      factories: ['create'],
      hooks: [{ setting: 'onRequest', runs: 'each attempt' }],
    },
    failures: failures.ofetchFailures,
    clientRetries: [retries.ofetchRetry],
  },
  { name: 'undici', packages: ['undici'], http: { request: '^fetch' }, failures: failures.fetchFailures },
  {
    name: 'undici',
    packages: ['undici'],
    http: { request: 'request' },
    failures: failures.undiciFailures,
    clientRetries: [retries.undiciRetry],
  },
  {
    name: 'fetch-retry',
    packages: ['fetch-retry'],
    http: { request: '^default()', factories: ['default'] },
    failures: failures.fetchFailures,
    clientRetries: [retries.fetchRetry],
  },
  {
    name: 'make-fetch-happen',
    packages: ['make-fetch-happen'],
    http: { request: '{^default,defaults()}', factories: ['defaults'] },
    failures: failures.makeFetchHappenFailures,
  },
  {
    name: 'superagent',
    packages: ['superagent'],
    http: { request: '^default', verbs: 'chain' },
    failures: failures.superagentFailures,
    clientRetries: [retries.superagentRetry],
  },
  {
    name: 'Apollo Client',
    packages: ['@apollo/client', 'apollo-link-retry'],
    calls: [{ match: '{mutate,query}', effect: 'graphql' }],
    standingRetries: [{ match: '^RetryLink', retry: retries.apolloRetryLink }],
  },
  {
    name: 'graphql-request',
    packages: ['graphql-request'],
    calls: [{ match: '{^default,request,rawRequest}', effect: 'graphql' }],
  },
];
