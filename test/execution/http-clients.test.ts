import { describe, expect, test } from 'vitest';
import { lintAndLoad } from './support/program.js';
import { keepRequestsLocal, recordsLeftBy } from './support/server.js';

const UNCHECKED = 'no-retry-without-reconciler';
const FRESH_KEY = 'no-fresh-key-in-retry';
const CLIENT_RETRY = 'no-unsafe-client-retry';

const NEW_KEY = 'crypto.randomUUID()';
const keyed = (key) => `headers: { 'Idempotency-Key': ${key} }`;

const twice = (body) => `for (let attempt = 0; attempt < 2; attempt++) { ${body} }`;
const onError = (call, test) =>
  twice(`try { return await ${call}; } catch (error) { if (attempt === 1 || !(${test})) throw error; }`);
const onAnswer = (call, test) => twice(`const answer = await ${call}; if (!(${test})) return answer;`);

const fetches = (more = '') =>
  `fetch(url, { method: 'POST', body: JSON.stringify(ticket), signal: AbortSignal.timeout(timeout), ${more} })`;

// The delay makes sure that a timeout has used up the deadline which the attempts share.
const axiosRetry = (options, more = '', setup = '') => `
  const client = axios.create({ timeout, proxy: false });
  axiosRetry(client, { retries: 1, retryDelay: () => 5, ${options} });
  ${setup}
  await client.post(url, ticket, { ${more} });`;
const intercepts = (assignment) =>
  `client.interceptors.request.use((config) => { config.headers['Idempotency-Key'] ${assignment}; return config; });`;

const POST = `methods: ['POST'],`;
const gotPost = (retry, more = '') =>
  `got.post(url, { json: ticket, timeout: { request: timeout }, retry: { limit: 1, backoffLimit: 1, noise: 0, ${retry} }, ${more} })`;
const gotHook = (assignment) =>
  `hooks: { beforeRequest: [(options) => { options.headers['idempotency-key'] ${assignment}; }] }`;
const kyPost = (retry, more = '') =>
  `ky.post(url, { json: ticket, timeout, retry: { limit: 1, backoffLimit: 1, ${retry} }, ${more} })`;
const GIVEN = 'const request = given.request ?? given;';
const kyClient = (retry) =>
  `ky.create({ timeout, retry: { limit: 1, backoffLimit: 1, ${POST} } }).post(url, { json: ticket, retry: ${retry} })`;
const SET_KEY = `request.headers.set('Idempotency-Key', ${NEW_KEY});`;

const withStripe = (code, retries = 0) => `
  const stripe = new Stripe('sk_test_fake', { host, port, protocol: 'http', telemetry: false, timeout, maxNetworkRetries: ${retries} });
  ${code}`;
const refund = (options = '') => `stripe.refunds.create({ charge: ticket.charge, amount: 100 }, { ${options} })`;

/** Each configuration with the rule that must report it, if it writes twice. */
const CLIENTS = {
  fetch: [
    '',
    ['any error', onError(fetches(), 'true'), UNCHECKED],
    ['a stable key', onError(fetches(keyed('ticket.id')), 'true')],
    ['a key per attempt', onError(fetches(keyed(NEW_KEY)), 'true'), FRESH_KEY],
    ['TimeoutError', onError(fetches(), `error.name === 'TimeoutError'`), UNCHECKED],
    ['AbortError', onError(fetches(), `error.name === 'AbortError'`)],
    ['a reset in the cause', onError(fetches(), `error.cause?.code === 'ECONNRESET'`), UNCHECKED],
    ['a reset on the error', onError(fetches(), `error.code === 'ECONNRESET'`)],
    ['a refused connection', onError(fetches(), `error.cause?.code === 'ECONNREFUSED'`)],
    ['a TypeError', onError(fetches(), 'error instanceof TypeError'), UNCHECKED],
    ['a status on the error', onError(fetches(), 'error.status >= 500')],
    ['any bad answer', onAnswer(fetches(), '!answer.ok'), UNCHECKED],
    ['a 429', onAnswer(fetches(), 'answer.status === 429')],
  ],
  'axios with axios-retry': [
    `import axios from 'axios'; import axiosRetry from 'axios-retry';`,
    ['the default condition', axiosRetry(''), CLIENT_RETRY],
    ['a stable key', axiosRetry('', keyed('ticket.id'))],
    ['off for the request', axiosRetry('', `'axios-retry': { retries: 0 }`)],
    ['isRetryableError', axiosRetry('retryCondition: axiosRetry.isRetryableError'), CLIENT_RETRY],
    ['isIdempotentRequestError', axiosRetry('retryCondition: axiosRetry.isIdempotentRequestError')],
    ['a 5xx', axiosRetry('retryCondition: (error) => error.response?.status >= 500'), CLIENT_RETRY],
    ['a 429', axiosRetry('retryCondition: (error) => error.response?.status === 429')],
    ['GET only', axiosRetry(`retryCondition: (error) => error.config.method === 'get'`)],
    ['a timeout, on one deadline', axiosRetry(`retryCondition: (error) => error.code === 'ECONNABORTED'`)],
    [
      'a timeout, on a new deadline',
      axiosRetry(`shouldResetTimeout: true, retryCondition: (error) => error.code === 'ECONNABORTED'`),
      CLIENT_RETRY,
    ],
    ['no answer', axiosRetry('retryCondition(error) { if (error.status === 429) return true; }')],
    [
      'a promise of no answer',
      axiosRetry('async retryCondition(error) { if (error.status === 429) return true; }'),
      CLIENT_RETRY,
    ],
    ['onRetry throws', axiosRetry('onRetry(count, error) { throw error; }')],
    ['an interceptor overwrites the key', axiosRetry('', '', intercepts(`= ${NEW_KEY}`)), FRESH_KEY],
    ['an interceptor keeps the key', axiosRetry('', '', intercepts(`??= ${NEW_KEY}`))],
  ],
  got: [
    `import got, { HTTPError } from 'got';`,
    ['the default methods', `await ${gotPost('')}`],
    ['POST listed', `await ${gotPost(POST)}`, CLIENT_RETRY],
    ['a stable key', `await ${gotPost(POST, keyed('ticket.id'))}`],
    ['a 429, and the default codes', `await ${gotPost(`${POST} statusCodes: [429]`)}`, CLIENT_RETRY],
    ['refusals only', `await ${gotPost(`${POST} statusCodes: [429], errorCodes: ['ECONNREFUSED']`)}`],
    ['timeouts only', `await ${gotPost(`${POST} statusCodes: [], errorCodes: ['ETIMEDOUT']`)}`, CLIENT_RETRY],
    [
      'a delay of zero',
      `await ${gotPost(`${POST} calculateDelay: ({ error }) => (error.response?.statusCode === 429 ? 1 : 0)`)}`,
    ],
    [
      'a delay that overrides the rules',
      `await ${gotPost('calculateDelay: ({ attemptCount }) => (attemptCount < 2 ? 1 : 0)')}`,
      CLIENT_RETRY,
    ],
    [
      'a delay that follows the rules',
      `await ${gotPost('calculateDelay: ({ computedValue }) => Math.min(computedValue, 1)')}`,
    ],
    [
      'beforeRetry throws',
      `await ${gotPost(POST, `hooks: { beforeRetry: [() => { throw new Error('outcome unknown'); }] }`)}`,
    ],
    ['beforeRequest overwrites the key', `await ${gotPost(POST, gotHook(`= ${NEW_KEY}`))}`, FRESH_KEY],
    ['beforeRequest keeps the key', `await ${gotPost(POST, gotHook(`??= ${NEW_KEY}`))}`],
    ['a loop on HTTPError', onError(gotPost(''), 'error instanceof HTTPError'), UNCHECKED],
    ['a loop on a 5xx that throws', onAnswer(gotPost(''), 'answer.statusCode >= 500')],
    [
      'a loop on a 5xx that resolves',
      onAnswer(gotPost('', 'throwHttpErrors: false'), 'answer.statusCode >= 500'),
      UNCHECKED,
    ],
  ],
  ky: [
    `import ky, { isTimeoutError } from 'ky';`,
    ['the default methods', `await ${kyPost('retryOnTimeout: true, shouldRetry: () => true')}`],
    ['POST listed', `await ${kyPost(POST)}`, CLIENT_RETRY],
    ['a stable key', `await ${kyPost(POST, keyed('ticket.id'))}`],
    ['a narrower list on the request', `await ${kyClient(`{ methods: ['get'] }`)}`, CLIENT_RETRY],
    ['no retries on the request', `await ${kyClient('0')}`],
    ['a count on the request', `await ${kyClient('1')}`],
    ['a loop on a lost connection', onError(kyPost(''), `error.name !== 'TimeoutError' && !error.response`), UNCHECKED],
    ['a 429, and resets', `await ${kyPost(`${POST} statusCodes: [429]`)}`, CLIENT_RETRY],
    [
      'a filter for refusals',
      `await ${kyPost(`${POST} shouldRetry: async ({ error }) => error.response?.status === 429`)}`,
    ],
    [
      'a filter for timeouts',
      `await ${kyPost(`${POST} shouldRetry: ({ error }) => isTimeoutError(error)`)}`,
      CLIENT_RETRY,
    ],
    [
      'beforeRequest overwrites the key',
      `await ${kyPost(POST, `hooks: { beforeRequest: [(given) => { ${GIVEN} ${SET_KEY} }] }`)}`,
      FRESH_KEY,
    ],
    [
      'beforeRequest keeps the key',
      `await ${kyPost(POST, `hooks: { beforeRequest: [(given) => { ${GIVEN} if (!request.headers.has('Idempotency-Key')) ${SET_KEY} }] }`)}`,
    ],
    [
      'beforeRetry overwrites the key',
      `await ${kyPost(POST, `${keyed('ticket.id')}, hooks: { beforeRetry: [({ request }) => { ${SET_KEY} }] }`)}`,
      FRESH_KEY,
    ],
    [
      'a loop on a 5xx that resolves',
      onAnswer(kyPost('', 'throwHttpErrors: false'), 'answer.status >= 500'),
      UNCHECKED,
    ],
  ],
  Stripe: [
    `import Stripe from 'stripe';`,
    ['its own retries', withStripe(`await ${refund()}`, 1)],
    ['a loop, with the automatic key', withStripe(onError(refund(), 'true')), UNCHECKED],
    ['a loop, with a stable key', withStripe(onError(refund('idempotencyKey: ticket.id'), 'true'))],
    ['a loop, with a key per attempt', withStripe(onError(refund(`idempotencyKey: ${NEW_KEY}`), 'true')), FRESH_KEY],
    [
      'a loop on StripeAPIError',
      withStripe(onError(refund(), 'error instanceof Stripe.errors.StripeAPIError')),
      UNCHECKED,
    ],
    ['a loop on StripeRateLimitError', withStripe(onError(refund(), `error.type === 'StripeRateLimitError'`))],
  ],
};

keepRequestsLocal();

/** The clients whose newer major is installed beside the older one, with what differs in it. */
const NEWER = {
  got: [{ got: 'got-16' }, { 'a delay that overrides the rules': undefined }],
  ky: [{ ky: 'ky-2' }, { 'beforeRequest overwrites the key': undefined, 'a count on the request': CLIENT_RETRY }],
};

const suites = Object.entries(CLIENTS).flatMap(([name, [imports, ...configurations]]) => {
  const suite = { name, imports, configurations, aliases: {} };
  if (!NEWER[name]) return [suite];
  const [aliases, differs] = NEWER[name];
  const changed = configurations.map(([title, body, rule]) => [title, body, title in differs ? differs[title] : rule]);
  return [suite, { name: aliases[name], imports, configurations: changed, aliases }];
});

describe.each(suites)('$name', ({ imports, configurations, aliases }) => {
  test.each(configurations)('%s', async (_, body, rule = undefined) => {
    const { rules, program } = await lintAndLoad(
      `${imports}\nexport async function open({ url, host, port, timeout }, ticket) { ${body} }`,
      { aliases },
    );
    const records = await recordsLeftBy((server) => program.open(server, { id: 'ticket-1', charge: 'ch_1' }));

    expect(Object.values(records)).not.toContain(0);
    expect(Math.max(...Object.values(records)), JSON.stringify(records)).toBe(rule ? 2 : 1);
    expect(rules).toEqual(rule ? [rule] : []);
  });
});
