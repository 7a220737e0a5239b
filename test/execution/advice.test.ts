import { expect, test } from 'vitest';
import { lintAndLoad } from './support/program.js';
import { keepRequestsLocal, recordsLeftBy } from './support/server.js';

keepRequestsLocal();

const KEY = `headers: { 'Idempotency-Key': ticket.id }`;
const SEND_KEY = 'Send an idempotency key';
const DROP_METHOD = 'take its method out of `methods`';
const DROP_POST = { "'GET', 'POST'": "'GET'" };
const MUTATION = 'mutation { createTicket { id } }';

const kyLists = `import ky from 'ky';
  const desk = ky.create({ retry: { limit: 1, backoffLimit: 1, methods: ['GET', 'POST'] } });
  await desk.post(url, { json: ticket, retry: { methods: ['GET'] } });`;
const kyForces = `import ky from 'ky';
  const afterResponse = [(given, options, response = given.response) => (response.status >= 500 ? ky.retry() : undefined)];
  await ky.post(url, { json: ticket, retry: { limit: 1, backoffLimit: 1 }, hooks: { afterResponse } });`;
const gotLists = `import got from 'got';
  await got.post(url, { json: ticket, retry: { limit: 1, backoffLimit: 1, noise: 0, methods: ['GET', 'POST'] } });`;
const KEYED_JSON = { 'json: ticket': `json: ticket, ${KEY}` };

const ses = (options) => `import { SES } from '@aws-sdk/client-ses';
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  await new SES({ endpoint: url, region: 'test', credentials, defaultsMode: 'legacy', ${options} }).sendEmail({ Source: ticket.id });`;

/**
 * A faulty set-up, whose first line imports, and each piece of advice in its report with the edits that follow it.
 * Every address is that of the test's server.
 */
const SETUPS = {
  'ky 1': [kyLists, { [DROP_METHOD]: DROP_POST, [SEND_KEY]: KEYED_JSON }],
  'ky 2': [kyLists, { [DROP_METHOD]: DROP_POST, [SEND_KEY]: KEYED_JSON }, { aliases: { ky: 'ky-2' } }],
  'ky 1, forced': [kyForces, { 'only after a refusal such as 429': { '>= 500': '=== 429' }, [SEND_KEY]: KEYED_JSON }],
  'ky 2, forced': [
    kyForces,
    { 'only after a refusal such as 429': { '>= 500': '=== 429' }, [SEND_KEY]: KEYED_JSON },
    { aliases: { ky: 'ky-2' } },
  ],
  'got 14': [gotLists, { [DROP_METHOD]: DROP_POST, [SEND_KEY]: KEYED_JSON }],
  'got 16': [gotLists, { [DROP_METHOD]: DROP_POST, [SEND_KEY]: KEYED_JSON }, { aliases: { got: 'got-16' } }],
  'axios-retry': [
    `import axios from 'axios'; import axiosRetry, { isIdempotentRequestError } from 'axios-retry';
    const client = axios.create({ proxy: false });
    axiosRetry(client, { retries: 1, retryCondition: () => true });
    await client.post(url, ticket, {});`,
    {
      'set `retryCondition` to `isIdempotentRequestError`': { '() => true': 'isIdempotentRequestError' },
      [SEND_KEY]: { 'ticket, {}': `ticket, { ${KEY} }` },
    },
  ],
  ofetch: [
    `import { ofetch } from 'ofetch';
    await ofetch(url, { method: 'POST', body: ticket, retry: 1 });`,
    { 'remove `retry`': { 'retry: 1': '' }, [SEND_KEY]: { 'body: ticket': `body: ticket, ${KEY}` } },
  ],
  undici: [
    `import { Agent, request, RetryAgent } from 'undici';
    const dispatcher = new RetryAgent(new Agent(), { maxRetries: 1, minTimeout: 1, methods: ['GET', 'POST'] });
    await request(url, { method: 'POST', body: ticket.id, dispatcher });`,
    { [DROP_METHOD]: DROP_POST, [SEND_KEY]: { 'body: ticket.id': `body: ticket.id, ${KEY}` } },
  ],
  superagent: [
    `import superagent from 'superagent';
    await superagent.post(url).send(ticket).retry(1);`,
    {
      'remove `retry`': { '.retry(1)': '' },
      [SEND_KEY]: { '.send(': `.set('Idempotency-Key', ticket.id).send(` },
    },
  ],
  gaxios: [
    `import { request } from 'gaxios';
    await request({ url, method: 'POST', data: ticket, retryConfig: { retry: 1, retryDelay: 1, httpMethodsToRetry: ['GET', 'POST'] } });`,
    { 'Take POST out of `httpMethodsToRetry`': DROP_POST },
  ],
  wretch: [
    `import wretch from 'wretch'; import { retry } from 'wretch/middlewares';
    await wretch(url).middlewares([retry({ maxAttempts: 1, delayTimer: 1 })]).post(ticket).res();`,
    {
      'make `skip` return true for its method': {
        'delayTimer: 1': `delayTimer: 1, skip: (url, { method }) => method === 'POST'`,
      },
      [SEND_KEY]: { '.post(': `.headers({ 'Idempotency-Key': ticket.id }).post(` },
    },
  ],
  'openapi-fetch': [
    `import createClient from 'openapi-fetch';
    const client = createClient({ baseUrl: url });
    for (let attempt = 0; attempt < 2; attempt++) {
      const { error } = await client.POST('/tickets', { body: ticket });
      if (!error) return;
    }`,
    { 'idempotency key': { 'body: ticket': `body: ticket, ${KEY}` } },
  ],
  RxJS: [
    `import axios from 'axios'; import { defer, firstValueFrom, retry } from 'rxjs';
    await firstValueFrom(defer(() => axios.post(url, ticket, { proxy: false })).pipe(retry(1)));`,
    { 'idempotency key': { 'proxy: false': `proxy: false, ${KEY}` } },
  ],
  'RTK Query': [
    `import { configureStore } from '@reduxjs/toolkit'; import { createApi, fetchBaseQuery, retry } from '@reduxjs/toolkit/query';
    const api = createApi({
      baseQuery: retry(fetchBaseQuery({ baseUrl: url }), { maxRetries: 1, backoff: async () => {} }),
      endpoints: (build) => ({ open: build.mutation({ query: (ticket) => ({ url: 'tickets', method: 'POST', body: ticket }) }) }),
    });
    const store = configureStore({ reducer: { api: api.reducer }, middleware: (usual) => usual().concat(api.middleware) });
    await store.dispatch(api.endpoints.open.initiate(ticket));`,
    {
      '`extraOptions: { maxRetries: 0 }`': { '{ query:': '{ extraOptions: { maxRetries: 0 }, query:' },
      [SEND_KEY]: { 'body: ticket': `body: ticket, ${KEY}` },
    },
  ],
  urql: [
    `import { Client, fetchExchange } from '@urql/core'; import { retryExchange } from '@urql/exchange-retry';
    const client = new Client({ url, exchanges: [retryExchange({ initialDelayMs: 1 }), fetchExchange] });
    await client.mutation('${MUTATION}', {}).toPromise();`,
    {
      'Make `retryIf` turn down mutations': {
        'initialDelayMs: 1': `initialDelayMs: 1, retryIf: (error, { kind }) => kind !== 'mutation'`,
      },
      'send an idempotency key with each': { '{ url,': `{ url, fetchOptions: () => ({ ${KEY} }),` },
    },
  ],
  Apollo: [
    `import { ApolloClient, ApolloLink, gql, HttpLink, InMemoryCache } from '@apollo/client'; import { RetryLink } from '@apollo/client/link/retry';
    const link = ApolloLink.from([new RetryLink({ delay: { initial: 1 }, attempts: { max: 2 } }), new HttpLink({ uri: url })]);
    await new ApolloClient({ link, cache: new InMemoryCache(), devtools: { enabled: false } }).mutate({ mutation: gql('${MUTATION}') });`,
    {
      'Make `retryIf` turn down mutations': {
        'max: 2': `max: 2, retryIf: (error, { operationType }) => operationType !== 'mutation'`,
      },
      'send an idempotency key with each': { 'uri: url': `uri: url, ${KEY}` },
    },
  ],
  'AWS, with a count': [ses('maxAttempts: 2'), { 'Pass `maxAttempts: 1`': { 'maxAttempts: 2': 'maxAttempts: 1' } }],
  'AWS, with a strategy': [
    ses('maxAttempts: 1, retryStrategy: new ConfiguredRetryStrategy(2, 1)').replace(
      ';',
      `; import { ConfiguredRetryStrategy } from '@smithy/core/retry';`,
    ),
    { 'and no `retryStrategy`': { 'retryStrategy: new ConfiguredRetryStrategy(2, 1)': '' } },
  ],
  Octokit: [
    `import { Octokit } from '@octokit/rest'; import { retry } from '@octokit/plugin-retry';
    const Retrying = Octokit.plugin(retry);
    const octokit = new Retrying({ baseUrl: url, log: { debug() {}, info() {}, error() {} }, retry: { retries: 1, retryAfterBaseValue: 1 } });
    await octokit.rest.issues.createComment({ owner: 'acme', repo: 'desk', issue_number: 1, body: ticket.id });`,
    {
      'Pass `request: { retries: 0 }` with the write': {
        'body: ticket.id': 'body: ticket.id, request: { retries: 0 }',
      },
    },
  ],
  Slack: [
    `import { WebClient } from '@slack/web-api';
    const slack = new WebClient('test', { slackApiUrl: url, logLevel: 'error', retryConfig: { retries: 1, minTimeout: 1 } });
    await slack.chat.postMessage({ channel: 'desk', text: ticket.id });`,
    { 'Pass `retryConfig: { retries: 0 }`': { 'retries: 1, minTimeout: 1': 'retries: 0' } },
  ],
  QStash: [
    `import { Client } from '@upstash/qstash';
    const qstash = new Client({ baseUrl: url, token: 'test', devMode: false, enableTelemetry: false, retry: { retries: 1, backoff: () => 1 } });
    await qstash.publishJSON({ url, body: ticket });`,
    { 'Pass `retry: false`': { '{ retries: 1, backoff: () => 1 }': 'false' } },
    { preset: 'strict' },
  ],
};

/** What is reported of a set-up, and the most records that it leaves after a lost connection or a 504. */
async function outcomeOf(setup, options) {
  const [imports, ...body] = setup.split('\n');
  const source = `${imports}\nexport async function open({ url }, ticket) { ${body.join('\n')} }`;
  const { messages, program } = await lintAndLoad(source, options);
  const records = await recordsLeftBy((server) => program.open(server, { id: 'ticket-1' }), ['reset', '504']);
  return { messages, records: Math.max(...Object.values<number>(records)) };
}

test.each(Object.entries(SETUPS))(
  '%s acts twice, and once when its report is followed',
  async (_, [setup, advice, options]) => {
    const faulty = await outcomeOf(setup, options);
    expect(faulty).toEqual({ messages: [expect.any(String)], records: 2 });

    for (const [words, edits] of Object.entries(advice)) {
      expect(faulty.messages[0]).toContain(words);
      const followed = Object.entries<string>(edits).reduce((code, [from, to]) => code.replace(from, to), setup);
      expect(await outcomeOf(followed, options), words).toEqual({ messages: [], records: 1 });
    }
  },
);
