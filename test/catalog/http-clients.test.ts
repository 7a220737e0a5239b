import { describe, expect, test } from 'vitest';
import { httpClients } from '../../src/knowledge/libraries/http-clients.js';
import { reported } from '../support/lint.js';
import { CLIENT_RETRY, FRESH_KEY, reportedWith, testFamily, UNCHECKED } from './snippets.js';

const URL = `url + '/tickets'`;
const KEY = `headers: { 'Idempotency-Key': key }`;
const NEW_KEY = 'crypto.randomUUID()';
const SIGNAL = 'signal: AbortSignal.timeout(500)';

/** Loops that send again only on a given error or answer, and so show the shape in which a client fails. */
const onError = (call, test) =>
  `for (;;) { try { return await ${call}; } catch (error) { if (!(${test})) throw error; } }`;
const onAnswer = (call, test) => `for (;;) { const answer = await ${call}; if (!(${test})) return answer; }`;

const fetches = (more = '', client = 'fetch') => `${client}(${URL}, { method: 'POST', body: ticket, ${more} })`;
const posts = (client, more = '') => `${client}.post(${URL}, { json: ticket, ${more} })`;
const axiosPost = (more = '') => `axios.post(${URL}, ticket, { ${more} })`;
const withAxios = (setup, more = '') =>
  `const client = axios.create(); ${setup}; await client.post(${URL}, ticket, { ${more} })`;
const axiosRetry = (options, more = '') => withAxios(`axiosRetry(client, { ${options} })`, more);
const intercepted = (assignment) =>
  withAxios(`axiosRetry(client);
    client.interceptors.request.use((config) => { config.headers['Idempotency-Key'] ${assignment}; return config; })`);
const rax = (options) => withAxios('rax.attach(client)', `raxConfig: { ${options} }`);
const retried = (client, retry = '', more = '') =>
  `await ${posts(client, `retry: { methods: ['POST'], ${retry} }, ${more}`)}`;
const dispatched = (options) =>
  `await ${fetches(`dispatcher: new RetryAgent(new Agent(), { ${options} })`, 'request')}`;
const refetches = (options, more = '') =>
  `const send = fetchRetry(fetch, { ${options} }); await ${fetches(more, 'send')}`;
const chained = (calls) => `await superagent.post(${URL}).send(ticket)${calls}`;
const wretched = (middleware, more = '') =>
  `await wretch(url).middlewares([${middleware}])${more}.url('/tickets').post(ticket).res()`;
const gaxios = (options) => `await request({ url: ${URL}, method: 'POST', data: ticket, retryConfig: { ${options} } })`;
const RXJS = `import { catchError, defer, firstValueFrom, map, of, retry, throwError } from 'rxjs';`;
const NEW_HEADERS = `headers: { 'Idempotency-Key': ${NEW_KEY} }`;
const cold = (more = '') => `http.post(${URL}, ticket, { ${more} })`;
const endpoint = (more = '') =>
  `build.mutation({ query: (body) => ({ url: 'tickets', method: 'POST', body }), ${more} })`;
const rtk = ({ base = '', policy = '', more = '' } = {}) => `export const api = createApi({
  baseQuery: retry(fetchBaseQuery({ ${base} }), { ${policy} }),
  endpoints: (build) => ({ open: ${endpoint(more)} }),
});`;
const triggered = (statuses) =>
  `await ${fetches(`retry: { timeout: { maxAttempts: 1 }, connectionError: { maxAttempts: 1 }, byStatus: { '${statuses}': { strategy: 'backoff' } } }`, 'retry.fetch')}`;
const isQuery = `({ query }) => getMainDefinition(query).operation === 'query'`;
const MUTATION = 'gql`mutation { createTicket(input: $ticket) { id } }`';
const QUERY = 'gql`query { tickets { id } }`';

const KY = `import ky, { isHTTPError, isTimeoutError } from 'ky';`;

testFamily(httpClients, {
  fetch: {
    [UNCHECKED]: {
      'a socket that was closed': onError(fetches(), `error.cause?.code === 'UND_ERR_SOCKET'`),
      "a browser's words": onError(fetches(), `error.message.includes('Failed to fetch')`),
      'a reset is in the cause': onError(fetches(), `error.cause?.code === 'ECONNRESET'`),
      'a timeout signal': onError(fetches(SIGNAL), `error.name === 'TimeoutError'`),
      'a controller': onError(fetches('signal: new AbortController().signal'), `error.name === 'AbortError'`),
      'a 5xx resolves': onAnswer(fetches(), '!answer.ok'),
    },
    cleared: {
      'the error has no code': onError(fetches(), `error.code === 'ECONNRESET'`),
      'a timeout signal is no AbortError': onError(fetches(SIGNAL), `error.name === 'AbortError'`),
      'a 5xx does not throw': onError(fetches(), 'error.status >= 500'),
      'refusals only': onAnswer(fetches(), 'answer.status === 429'),
    },
  },
  'node-fetch': {
    imports: `import fetch from 'node-fetch';`,
    [UNCHECKED]: {
      'a reset has a code': onError(fetches(), `error.code === 'ECONNRESET'`),
      'a timeout signal is an AbortError': onError(fetches(SIGNAL), `error.name === 'AbortError'`),
    },
    cleared: { 'the error has no cause': onError(fetches(), `error.cause?.code === 'ECONNRESET'`) },
  },
  'cross-fetch': {
    imports: `import { fetch } from 'cross-fetch';`,
    [UNCHECKED]: { 'a timeout has a type': onError(fetches('timeout: 500'), `error.type === 'request-timeout'`) },
    cleared: { 'a 5xx does not throw': onError(fetches(), 'error.status >= 500') },
  },
  'make-fetch-happen': {
    imports: `import fetch from 'make-fetch-happen';`,
    [UNCHECKED]: {
      'a timeout has a code': onError(fetches('timeout: 500'), `error.code === 'FETCH_ERROR'`),
      'a client with defaults': `const send = fetch.defaults({}); ${onError(fetches(SIGNAL, 'send'), `error.code === 'FETCH_ABORTED'`)}`,
    },
    cleared: { 'its own retries spare a POST': `await ${fetches('retry: { retries: 2 }')}` },
  },
  axios: {
    imports: `import axios from 'axios';`,
    [UNCHECKED]: {
      'a timeout': onError(axiosPost(), `axios.isAxiosError(error) && error.code === 'ECONNABORTED'`),
      'a signal cancels': onError(axiosPost(SIGNAL), 'axios.isCancel(error)'),
      'a 5xx throws': onError(`axios({ url: ${URL}, method: 'post', data: ticket })`, 'error.response?.status >= 500'),
      validateStatus: onAnswer(axiosPost('validateStatus: () => true'), 'answer.status >= 500'),
    },
    [CLIENT_RETRY]: {
      'an interceptor that replays': withAxios(
        'client.interceptors.response.use(null, (error) => client(error.config))',
      ),
    },
    cleared: {
      'a 5xx does not resolve': onAnswer(axiosPost(), 'answer.status >= 500'),
      'nothing cancels without a signal': onError(axiosPost(), 'axios.isCancel(error)'),
      'an interceptor that replays a 401': withAxios(`client.interceptors.response.use(null, (error) =>
        error.response?.status === 401 ? client(error.config) : Promise.reject(error))`),
    },
  },
  'axios-retry': {
    imports: `import axios from 'axios'; import axiosRetry from 'axios-retry';`,
    [CLIENT_RETRY]: {
      'the defaults resend after a reset': axiosRetry(''),
      isRetryableError: axiosRetry('retryCondition: axiosRetry.isRetryableError'),
      'a timeout with a new deadline': axiosRetry(
        `shouldResetTimeout: true, retryCondition: (error) => error.code === 'ECONNABORTED'`,
      ),
      'an async condition that gives no answer': axiosRetry(
        'async retryCondition(error) { if (error.response?.status === 429) return true; }',
      ),
    },
    [FRESH_KEY]: {
      'an interceptor that overwrites the key': intercepted(`= ${NEW_KEY}`),
      'onRetry overwrites the key': axiosRetry(
        `onRetry(count, error, config) { config.headers['Idempotency-Key'] = ${NEW_KEY}; }`,
        KEY,
      ),
    },
    cleared: {
      'a key': axiosRetry('', KEY),
      'an interceptor that keeps the key': intercepted(`??= ${NEW_KEY}`),
      'off for the request': axiosRetry('', `'axios-retry': { retries: 0 }`),
      isIdempotentRequestError: axiosRetry('retryCondition: axiosRetry.isIdempotentRequestError'),
      'a timeout has used up the deadline': axiosRetry(`retryCondition: (error) => error.code === 'ECONNABORTED'`),
      'a condition that gives no answer': axiosRetry(
        'retryCondition(error) { if (error.response?.status === 429) return true; }',
      ),
    },
  },
  'retry-axios': {
    imports: `import axios from 'axios'; import * as rax from 'retry-axios';`,
    [CLIENT_RETRY]: {
      'POST listed': rax(`httpMethodsToRetry: ['POST']`),
      'statuses do not limit resets': rax(`httpMethodsToRetry: ['POST'], statusCodesToRetry: [[429, 429]]`),
      'an async filter is not awaited': rax('shouldRetry: async (error) => error.response?.status === 429'),
    },
    cleared: {
      defaults: rax(''),
      'the method in lower case': rax(`httpMethodsToRetry: ['post']`),
      'one attempt': rax(`httpMethodsToRetry: ['POST'], retry: 0`),
      'a filter replaces the list': rax(
        `httpMethodsToRetry: ['POST'], shouldRetry(error) { if (error.response?.status === 429) return true; }`,
      ),
      'a hook that throws': rax(
        `httpMethodsToRetry: ['POST'], async onRetryAttempt(error) { if (error.response?.status !== 429) throw error; }`,
      ),
    },
  },
  got: {
    imports: `import got from 'got';`,
    [CLIENT_RETRY]: {
      'POST listed': retried('got'),
      'statuses do not limit resets': retried('got', 'statusCodes: [429]'),
      'a delay that follows the rules': retried('got', 'calculateDelay: ({ computedValue }) => computedValue / 10'),
      'an exported client': `export const client = got.extend({ retry: { methods: ['GET', 'POST'] } });`,
    },
    [FRESH_KEY]: {
      'beforeRequest overwrites the key': retried(
        'got',
        '',
        `hooks: { beforeRequest: [(options) => { options.headers['idempotency-key'] = ${NEW_KEY}; }] }`,
      ),
    },
    [UNCHECKED]: {
      'a timeout': onError(posts('got'), `error.code === 'ETIMEDOUT'`),
      'a controller': onError(posts('got', 'signal: new AbortController().signal'), `error.code === 'ERR_ABORTED'`),
      throwHttpErrors: onAnswer(posts('got', 'throwHttpErrors: false'), 'answer.statusCode >= 500'),
    },
    cleared: {
      'only a limit': `await ${posts('got', 'retry: { limit: 5 }')}`,
      'one attempt': retried('got', 'limit: 0'),
      'refusals only': retried('got', `statusCodes: [429], errorCodes: ['ECONNREFUSED']`),
      'a delay of zero': retried(
        'got',
        'calculateDelay: ({ error }) => (error.response?.statusCode === 429 ? 100 : 0)',
      ),
      'beforeRequest keeps the key': retried(
        'got',
        '',
        `hooks: { beforeRequest: [(options) => { options.headers['idempotency-key'] ??= ${NEW_KEY}; }] }`,
      ),
    },
  },
  ky: {
    imports: KY,
    [CLIENT_RETRY]: {
      'POST listed': retried('ky'),
      'a filter that gives no answer': retried('ky', 'shouldRetry() {}'),
      'a filter for timeouts': retried('ky', 'shouldRetry: ({ error }) => isTimeoutError(error)'),
    },
    [FRESH_KEY]: {
      'beforeRetry overwrites the key': retried(
        'ky',
        '',
        `${KEY}, hooks: { beforeRetry: [({ request }) => { request.headers.set('Idempotency-Key', ${NEW_KEY}); }] }`,
      ),
    },
    [UNCHECKED]: {
      'a 5xx throws': onError(posts('ky'), 'isHTTPError(error)'),
      throwHttpErrors: onAnswer(posts('ky', 'throwHttpErrors: false'), 'answer.status >= 500'),
    },
    cleared: {
      'only a count': `await ${posts('ky', 'retry: 3')}`,
      'a filter without the method': `await ${posts('ky', 'retry: { shouldRetry: () => true }')}`,
      'an async filter': retried(
        'ky',
        'shouldRetry: async ({ error }) => isHTTPError(error) && error.response.status === 429',
      ),
      'a key': retried('ky', '', KEY),
    },
  },
  ofetch: {
    imports: `import { ofetch } from 'ofetch';`,
    [CLIENT_RETRY]: {
      'a count': `await ${fetches('retry: 2', 'ofetch')}`,
      'a count on the client': `const send = ofetch.create({ retry: 2 }); await ${fetches('', 'send')}`,
    },
    [FRESH_KEY]: {
      'onRequest overwrites the key': `await ${fetches(`retry: 2, onRequest({ options }) { options.headers.set('Idempotency-Key', ${NEW_KEY}); }`, 'ofetch')}`,
    },
    [UNCHECKED]: {
      'a timeout is in the cause': onError(fetches('timeout: 500', 'ofetch'), `error.cause?.name === 'TimeoutError'`),
    },
    cleared: {
      defaults: `await ${fetches('', 'ofetch')}`,
      'true is no count': `await ${fetches('retry: true', 'ofetch')}`,
      'refusals only': `await ${fetches('retry: 2, retryStatusCodes: [429]', 'ofetch')}`,
    },
  },
  undici: {
    imports: `import { Agent, fetch, request, RetryAgent, setGlobalDispatcher } from 'undici';`,
    [CLIENT_RETRY]: {
      'the global dispatcher': `setGlobalDispatcher(new RetryAgent(new Agent(), { methods: ['POST'] }))`,
      'POST listed': dispatched(`methods: ['POST']`),
      'a closed socket': dispatched(`methods: ['POST'], statusCodes: [429], errorCodes: ['UND_ERR_SOCKET']`),
    },
    [UNCHECKED]: {
      'request has the code on the error': onError(fetches('', 'request'), `error.code === 'UND_ERR_HEADERS_TIMEOUT'`),
      'fetch has it in the cause': onError(fetches(), `error.cause?.code === 'UND_ERR_HEADERS_TIMEOUT'`),
    },
    cleared: {
      defaults: dispatched(''),
      'the method in lower case': dispatched(`methods: ['post']`),
      'refusals only': dispatched(`methods: ['POST'], statusCodes: [429], errorCodes: ['ECONNREFUSED']`),
      'a function replaces the lists': dispatched(
        `methods: ['POST'], retry: (error, context, done) => done(error.statusCode === 429 ? null : error)`,
      ),
    },
  },
  'fetch-retry': {
    imports: `import fetchRetry from 'fetch-retry';`,
    [CLIENT_RETRY]: {
      'the defaults resend after a reset': refetches(''),
      'statuses do not limit resets': refetches('retryOn: [429]'),
      'a function ignores the count': refetches('retries: 0, retryOn: (attempt, error) => error !== null'),
    },
    cleared: {
      'one attempt': refetches('retries: 0'),
      'an async function': refetches('retryOn: async (attempt, error, response) => response?.status === 429'),
      'a key': refetches('', KEY),
    },
  },
  superagent: {
    imports: `import superagent from 'superagent';`,
    [CLIENT_RETRY]: {
      'a count': chained('.retry(2)'),
      'a callback that only logs, before the end of the chain': chained(
        '.retry(2, (error) => void log(error)).timeout(500)',
      ),
      'an async filter is not awaited': chained('.retry(2, async (error) => error?.status === 429)'),
    },
    [UNCHECKED]: { 'a timeout': onError(`superagent.post(${URL}).send(ticket)`, 'error.timeout') },
    cleared: {
      defaults: chained(''),
      'one attempt': chained('.retry(0)'),
      'a filter': chained('.retry(2, (error, response) => response?.status === 429)'),
      'a key': chained(`.set('Idempotency-Key', key).retry(2)`),
    },
  },
  'Apollo Client': {
    imports: `import { ApolloClient, ApolloLink, from, gql, split } from '@apollo/client';
      import { getMainDefinition } from '@apollo/client/utilities'; import { RetryLink } from '@apollo/client/link/retry';
      const client = new ApolloClient({});`,
    [CLIENT_RETRY]: {
      'mutations take its side of a split': `return split(${isQuery}, reads, from([new RetryLink(), http]))`,
      'it stands before a split': `return new RetryLink().split(${isQuery}, reads, http)`,
      'a text is split': `return [new RetryLink(), url.split(',')]`,
      'the defaults resend mutations': 'return new RetryLink()',
      'a filter for any error': 'return new RetryLink({ attempts: { retryIf: (error) => !!error } })',
    },
    [UNCHECKED]: { 'a mutation': onError(`client.mutate({ mutation: ${MUTATION}, variables: { ticket } })`, 'error') },
    cleared: {
      'only queries take its side of a split': `const again = new RetryLink(); return split(${isQuery}, again.concat(http), http)`,
      'the same, as a method': `return ApolloLink.split(${isQuery}, from([new RetryLink(), http]), http)`,
      'a link adds a key': `const keying = new ApolloLink((operation, forward) => {
          operation.setContext(({ headers }) => ({ headers: { ...headers, 'Idempotency-Key': ${NEW_KEY} } }));
          return forward(operation);
        });
        return from([keying, new RetryLink(), http])`,
      'one attempt': 'return new RetryLink({ attempts: { max: 1 } })',
      'an async filter': 'return new RetryLink({ attempts: { retryIf: async (error) => error.statusCode === 429 } })',
      'a function': 'return new RetryLink({ attempts: (count, operation, error) => error.statusCode === 429 })',
      'a query': onError(`client.query({ query: ${QUERY} })`, 'error'),
    },
  },
  wretch: {
    imports: `import wretch from 'wretch'; import { retry } from 'wretch/middlewares';`,
    [CLIENT_RETRY]: { 'the defaults resend after a 5xx': wretched('retry()') },
    [UNCHECKED]: { 'a 5xx throws': onError(`wretch(url).url('/tickets').post(ticket).json()`, 'error.status >= 500') },
    cleared: {
      'no middleware': wretched(''),
      'POST is skipped': wretched(`retry({ skip: (url, { method }) => method === 'POST' })`),
      'a search': wretched('retry()').replace('/tickets', '/search'),
      'a key': wretched('retry()', `.headers({ 'Idempotency-Key': key })`),
    },
  },
  'openapi-fetch': {
    imports: `import createClient from 'openapi-fetch'; const client = createClient({ baseUrl: 'https://desk.example' });`,
    [UNCHECKED]: { 'a 5xx resolves': onAnswer(`client.POST('/tickets', { body: ticket })`, 'answer.error') },
    cleared: {
      'a 5xx does not throw': onError(`client.POST('/tickets', { body: ticket })`, 'error.status >= 500'),
      'a PUT': onAnswer(`client.PUT('/tickets', { body: ticket })`, 'answer.error'),
    },
  },
  gaxios: {
    imports: `import { request } from 'gaxios';`,
    [CLIENT_RETRY]: {
      'POST listed': gaxios(`httpMethodsToRetry: ['POST']`),
      'a function replaces the rules': gaxios('shouldRetry: async (error) => error.status >= 500'),
    },
    cleared: {
      defaults: gaxios('retry: 3'),
      'refusals only': gaxios(`httpMethodsToRetry: ['POST'], noResponseRetries: 0, statusCodesToRetry: [[429, 429]]`),
    },
  },
  "Nest's HttpService": {
    imports: `import { HttpService } from '@nestjs/axios'; ${RXJS} declare const http: HttpService;`,
    [UNCHECKED]: {
      'each subscription sends': `return ${cold()}.pipe(map(({ data }) => data), retry(2))`,
      'a loop around a subscription': onError(`firstValueFrom(${cold()})`, `error.code === 'ECONNABORTED'`),
      'the axios instance is not cold': onError(`http.axiosRef.post(${URL}, ticket)`, 'error'),
      'a handler that throws again': `return ${cold()}.pipe(catchError((error) => throwError(() => error)), retry(2))`,
    },
    [FRESH_KEY]: { 'a key for each subscription': `return defer(() => ${cold(NEW_HEADERS)}).pipe(retry(2))` },
    cleared: {
      'one key for all subscriptions': `return ${cold(NEW_HEADERS)}.pipe(retry(2))`,
      'a handler before the retry ends the failure': `return ${cold()}.pipe(catchError(() => of('unknown')), retry(2))`,
    },
  },
  "Angular's HttpClient": {
    imports: `import { inject } from '@angular/core'; import { HttpClient, HttpHeaders } from '@angular/common/http';
      ${RXJS} declare const http: HttpClient;`,
    [UNCHECKED]: {
      'no answer has the status 0': `return ${cold()}.pipe(retry({ delay: (error) => (error.status === 0 ? of(1) : throwError(() => error)) }))`,
      injected: `export class Desk { http = inject(HttpClient); open(url, ticket) { return this.${cold()}.pipe(retry(2)); } }`,
    },
    cleared: {
      'a read': `return http.get(${URL}).pipe(retry(2))`,
      'a key among HttpHeaders': `return ${cold(`headers: new HttpHeaders({ Accept: 'text/plain' }).set('Idempotency-Key', key)`)}.pipe(retry(2))`,
    },
  },
  "RxJS's ajax": {
    imports: `import { ajax } from 'rxjs/ajax'; ${RXJS}`,
    [UNCHECKED]: {
      'a verb': `return ajax.post(${URL}, ticket).pipe(retry(2))`,
      settings: `return ajax({ url: ${URL}, method: 'POST', body: ticket }).pipe(retry(2))`,
    },
    cleared: { 'a key': `return ajax.post(${URL}, ticket, { 'Idempotency-Key': key }).pipe(retry(2))` },
  },
  'RTK Query': {
    imports: `import { createApi, fetchBaseQuery, retry } from '@reduxjs/toolkit/query/react';`,
    [CLIENT_RETRY]: {
      'a mutation': rtk(),
      'an injected mutation': `const api = createApi({ baseQuery: retry(fetchBaseQuery({})), endpoints: () => ({}) });
        export const desk = api.injectEndpoints({ endpoints: (build) => ({ open: ${endpoint()} }) });`,
      'a lost connection': rtk({ policy: `retryCondition: (error) => error.status === 'FETCH_ERROR'` }),
    },
    [FRESH_KEY]: {
      'a key for each attempt': rtk({
        base: `prepareHeaders(headers) { headers.set('Idempotency-Key', ${NEW_KEY}); }`,
      }),
    },
    cleared: {
      "a base query of one's own": rtk().replace(
        'fetchBaseQuery({  })',
        'async (args) => retry.fail(await send(args))',
      ),
      'a query': rtk().replace('build.mutation', 'build.query'),
      'off for the endpoint': rtk({ more: 'extraOptions: { maxRetries: 0 }' }),
      'queries only': rtk({
        policy: `retryCondition: (error, args, { baseQueryApi }) => baseQueryApi.type === 'query'`,
      }),
    },
  },
  "Trigger.dev's retry.fetch": {
    imports: `import { retry } from '@trigger.dev/sdk';`,
    [CLIENT_RETRY]: {
      defaults: `await ${fetches('', 'retry.fetch')}`,
      'a range with a 5xx': triggered('429,50x'),
    },
    cleared: { 'refusals only': triggered('400-499') },
  },
  urql: {
    imports: `import { Client } from 'urql'; import { retryExchange } from '@urql/exchange-retry';`,
    [CLIENT_RETRY]: {
      defaults: 'return retryExchange()',
      'network errors': 'return retryExchange({ retryIf: (error) => !!error.networkError })',
    },
    cleared: {
      'one attempt': 'return retryExchange({ maxNumberAttempts: 1 })',
      'queries only': `return retryExchange({ retryIf: (error, { kind }) => kind !== 'mutation' })`,
      'a key on every request': `return new Client({ exchanges: [retryExchange()], fetchOptions: () => ({ ${KEY} }) })`,
    },
  },
  tRPC: {
    imports: `import { retryLink } from '@trpc/client'; import { createTRPCNext } from '@trpc/next';`,
    [CLIENT_RETRY]: {
      'a count': 'return retryLink({ retry: ({ attempts }) => attempts < 3 })',
      'a server error': `return retryLink({ retry: ({ error }) => error.data?.code === 'INTERNAL_SERVER_ERROR' })`,
      'a default for mutations': `return createTRPCNext({ config() { return { queryClientConfig: { defaultOptions: { mutations: { retry: 2 } } } }; } })`,
    },
    cleared: {
      'queries only': `return retryLink({ retry: ({ op, attempts }) => op.type !== 'mutation' && attempts < 3 })`,
    },
  },
  'graphql-request': {
    imports: `import request, { gql, GraphQLClient } from 'graphql-request';`,
    [UNCHECKED]: {
      'a mutation': onError(`request({ url, document: ${MUTATION}, variables: { ticket } })`, 'error'),
      'a client': `const client = new GraphQLClient(url); ${onError(`client.request(${MUTATION}, { ticket })`, 'error')}`,
    },
    cleared: { 'a query': onError(`request({ url, document: ${QUERY} })`, 'error') },
  },
});

describe('got, by installed version', () => {
  const delayed = (delay, more = '') =>
    `await ${posts('got', `retry: { calculateDelay: ({ attemptCount, computedValue }) => ${delay}, ${more} }`)}`;
  const own = 'attemptCount * 1000';

  test.each([
    ['14.6.6', 'lets a delay override the rules', delayed(own), [CLIENT_RETRY]],
    ['14.6.6', 'can enforce them', delayed(own, 'enforceRetryRules: true'), []],
    ['14.6.6', 'has a delay that follows them', delayed(`computedValue ? ${own} : 0`), []],
    ['16.3.2', 'enforces the rules', delayed(own), []],
    ['16.3.2', 'can waive them', delayed(own, 'enforceRetryRules: false'), [CLIENT_RETRY]],
    ['unreadable', 'may enforce the rules', delayed(own), []],
  ])('%s %s', async (version, _, code, rules) => {
    expect(await reportedWith('got', version, `import got from 'got';`, code)).toEqual(rules);
  });
});

describe('ky, by installed version', () => {
  const keyedIn = (parameter) =>
    retried(
      'ky',
      '',
      `hooks: { beforeRequest: [(${parameter}) => { request.headers.set('Idempotency-Key', ${NEW_KEY}); }] }`,
    );

  test.each([
    ['1.14.3', 'runs beforeRequest for each attempt', keyedIn('request'), [FRESH_KEY]],
    ['2.2.0', 'runs beforeRequest once', keyedIn('{ request }'), []],
  ])('%s %s', async (version, _, code, rules) => {
    expect(await reportedWith('ky', version, KY, code)).toEqual(rules);
  });
});

test("Nuxt's $fetch is ofetch, with no import", () => {
  const code = (retry) =>
    `export const open = (body) => $fetch('/tickets', { method: 'POST', body, retry: ${retry} });`;
  expect(reported(code(2))).toEqual([CLIENT_RETRY]);
  expect(reported(code(false))).toEqual([]);
});

test.each([
  ['clientOrderId: string', []],
  ['clientOrderId?: string', [CLIENT_RETRY]],
])('a body whose type has %s', (field, rules) => {
  const code = `import ky from 'ky';
    export const buy = (order: { ${field} }) => ky.post('/orders', { json: { ...order }, retry: { methods: ['post'] } });`;
  expect(reported(code)).toEqual(rules);
});

test.each([
  ['reply.status >= 500', [UNCHECKED]],
  ['reply.status === 429 /* not res.status >= 500 */', []],
])('a client that is not known resolves with a 5xx only where the code expects it: %s', (condition, rules) => {
  const code = `export async function open(desk, ticket) {
    for (;;) { const reply = await desk.post('/tickets', ticket); if (!(${condition})) return reply; }
  }`;
  expect(reported(code)).toEqual(rules);
});
