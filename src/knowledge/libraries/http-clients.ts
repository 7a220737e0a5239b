import * as retries from './client-retries.js';
import * as failures from './http-failures.js';
import { GLOBALS } from '../../program/callees.js';
import type { FailedAttempt, Failures, HttpClient, Library } from '../types.js';

/** How a call such as `client.post(url, body)` is read when the client cannot be told. */
export const UNKNOWN_CLIENT: Library = {
  name: 'an HTTP client',
  packages: [],
  http: { request: '*', verbs: 'body first' },
};

/** The names that a framework imports into every file, as Nuxt does, and their packages. */
export const AUTO_IMPORTS: ReadonlyMap<string, string> = new Map([['$fetch', 'ofetch']]);

const statusOption = (name: string): HttpClient['statusOption'] => ({ name, resolves: failures.fetchFailures.status });

const isOfClass =
  (name: string) =>
  ({ classes }: FailedAttempt): boolean =>
    classes?.includes(name) ?? false;

function ky(majors: HttpClient['majors'], checked: string, shapes: Failures): Library {
  const isFirst = shapes === failures.kyFailures;
  return {
    name: 'ky',
    packages: ['ky'],
    checked,
    http: {
      majors,
      request: '{^default,^KyInstance,extend(),create()}',
      verbs: 'settings',
      factories: ['create', 'extend'],
      hooks: [
        { setting: 'hooks.beforeRetry', runs: 'before a retry' },
        { setting: 'hooks.beforeRequest', runs: isFirst ? 'each attempt' : 'once' },
      ],
      statusOption: statusOption('throwHttpErrors'),
    },
    failures: shapes,
    clientRetries: retries.kyRetries(shapes === failures.ky2Failures),
    predicates: {
      isHTTPError: isOfClass('HTTPError'),
      isTimeoutError: isOfClass('TimeoutError'),
      isNetworkError: isOfClass('NetworkError'),
    },
  };
}

const VERBS = '{get,head,post,put,patch,delete}';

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
    checked: '1.23.0',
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
    checked: '4.5.0',
    clientRetries: [retries.axiosRetry],
    predicates: retries.axiosRetryPredicates,
  },
  { name: 'retry-axios', packages: ['retry-axios'], checked: '4.0.3', clientRetries: [retries.retryAxios] },
  {
    name: 'got',
    packages: ['got'],
    checked: '16.3.2',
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
  ky([2, Infinity], '2.2.0', failures.ky2Failures),
  ky([0, 1], '1.14.3', failures.kyFailures),
  ky('unknown', '2.2.0', failures.anyKyFailures),
  {
    name: 'ofetch',
    packages: ['ofetch'],
    checked: '1.5.1',
    http: {
      request: '{^ofetch,^$fetch,create(),raw}',
      factories: ['create'],
      hooks: [{ setting: 'onRequest', runs: 'each attempt' }],
    },
    failures: failures.ofetchFailures,
    clientRetries: [retries.ofetchRetry],
  },
  {
    name: 'undici',
    packages: ['undici'],
    checked: '7.30.5',
    http: { request: '^fetch' },
    failures: failures.undiciFetchFailures,
  },
  {
    name: 'undici',
    packages: ['undici'],
    checked: '7.30.5',
    http: { request: 'request' },
    failures: failures.undiciFailures,
    clientRetries: [retries.undiciRetry],
    standingRetries: [{ match: '^setGlobalDispatcher', retry: retries.undiciRetry }],
  },
  {
    name: 'fetch-retry',
    packages: ['fetch-retry'],
    checked: '6.0.0',
    http: { request: '^default()', factories: ['default'] },
    failures: failures.fetchFailures,
    clientRetries: [retries.fetchRetry],
  },
  {
    name: 'make-fetch-happen',
    packages: ['make-fetch-happen'],
    checked: '16.0.2',
    http: { request: '{^default,defaults()}', factories: ['defaults'] },
    failures: failures.makeFetchHappenFailures,
  },
  {
    name: 'superagent',
    packages: ['superagent'],
    checked: '10.4.2',
    http: { verbs: { url: [`${VERBS}:0`], body: ['send:0', '{post,put,patch}:1'], headers: 'set' } },
    failures: failures.superagentFailures,
    clientRetries: [retries.superagentRetry],
  },
  {
    name: 'wretch',
    packages: ['wretch'],
    checked: '3.0.9',
    http: {
      verbs: {
        url: ['default:0', 'url:0', '{get,head,delete}:0', '{post,put,patch}:1'],
        body: ['{post,put,patch}:0', '{json,body}:0'],
        headers: 'headers',
      },
    },
    failures: failures.wretchFailures,
    clientRetries: [retries.wretchRetry],
  },
  {
    name: 'openapi-fetch',
    packages: ['openapi-fetch'],
    checked: '0.17.0',
    http: { verbs: 'settings', factories: ['default'] },
    failures: failures.openapiFetchFailures,
  },
  {
    name: 'gaxios',
    packages: ['gaxios'],
    checked: '8.4.0',
    http: { request: 'request', factories: ['Gaxios'] },
    failures: failures.gaxiosFailures,
    clientRetries: [retries.gaxiosRetry],
  },
  {
    name: "Nest's HttpService",
    packages: ['@nestjs/axios'],
    checked: '12.0.2',
    http: { request: 'request', verbs: 'body first', factories: ['HttpService'], cold: '^HttpService{,()}.*' },
    failures: failures.axiosFailures,
  },
  {
    name: "Angular's HttpClient",
    packages: ['@angular/common/http'],
    checked: '22.3.4',
    http: { verbs: 'body first', cold: '^HttpClient.*' },
    failures: failures.angularFailures,
  },
  {
    name: "RxJS's ajax",
    packages: ['rxjs/ajax'],
    checked: '7.8.2',
    http: { request: '^ajax', verbs: 'body first', cold: '^ajax{,.*}' },
    failures: failures.ajaxFailures,
  },
  {
    name: 'RTK Query',
    packages: ['@reduxjs/toolkit/query'],
    checked: '2.17.0',
    http: {
      request: 'mutation',
      declares: { call: 'mutation', request: 'query', options: 'extraOptions' },
      factories: ['createApi', 'injectEndpoints', 'enhanceEndpoints'],
      hooks: [
        { setting: 'baseQuery.retry().0.fetchBaseQuery().0.prepareHeaders', runs: 'each attempt', given: 'headers' },
      ],
    },
    failures: failures.rtkFailures,
    clientRetries: [retries.rtkRetry],
  },
  {
    name: "Trigger.dev's retry.fetch",
    packages: ['@trigger.dev/sdk'],
    checked: '4.8.3',
    http: { request: '^retry.fetch' },
    failures: failures.fetchFailures,
    clientRetries: [retries.triggerFetchRetry],
  },
  {
    name: 'Apollo Client',
    packages: ['@apollo/client', 'apollo-link*', 'apollo-utilities'],
    checked: '4.3.8',
    calls: [{ match: '{mutate,query}', effect: 'graphql' }],
    getters: { getMainDefinition: '0.definitions.0' },
    standingRetries: [
      {
        match: '^RetryLink',
        retry: retries.apolloRetryLink,
        links: '^{setContext,SetContextLink,ApolloLink,*HttpLink}',
        split: { call: 'split', operation: retries.APOLLO_MUTATION },
      },
    ],
  },
  {
    name: 'urql',
    packages: ['@urql/core', '@urql/*', 'urql'],
    checked: '6.0.3',
    failures: failures.urqlFailures,
    standingRetries: [{ match: '^retryExchange', retry: retries.urqlRetry, links: '^{Client,createClient}' }],
  },
  {
    name: 'tRPC',
    packages: ['@trpc/client', '@trpc/next'],
    checked: '11.25.2',
    failures: failures.trpcFailures,
    standingRetries: [
      { match: '^retryLink', retry: retries.trpcRetryLink, links: '^http*Link' },
      {
        match: '^{createTRPCNext,withTRPC}',
        retry: retries.defaultMutationRetry('0.config.@result.queryClientConfig'),
      },
    ],
  },
  {
    name: 'graphql-request',
    packages: ['graphql-request'],
    calls: [{ match: '{^default,request,rawRequest}', effect: 'graphql' }],
  },
];
