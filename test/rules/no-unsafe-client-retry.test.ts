import { testRule } from './tester.js';

const posting = (client, retry, options = '') => `import ${client} from '${client}';
const helpdesk = ${client}.extend({ retry: ${retry} });
export const open = (ticket) => helpdesk.post('https://helpdesk.example/tickets', { json: ticket${options} });`;

const exported = (setUp) => `import axios from 'axios';
import axiosRetry, { isIdempotentRequestError } from 'axios-retry';
export const api = axios.create();
${setUp};`;

const replaying = (test) =>
  exported(`api.interceptors.response.use(undefined, (error) => {
    if (${test}) return «api.request(error.config)»;
    throw error;
  })`);

const KEY = ", headers: { 'Idempotency-Key': ticket.id }";
const KEYED = { 'json: ticket': `json: ticket${KEY}` };
const dropping = (edits) => [{ messageId: 'dropMethod', data: { method: 'POST' }, edits }];
const ANY_POST = { write: 'A POST through this client', harm: 'take effect twice' };

testRule('no-unsafe-client-retry', {
  usual: {
    messageId: 'resendsWrite',
    data: {
      write: '`POST /tickets`',
      harm: 'write twice',
      caveat: '',
      failure: 'a lost connection',
      cure: 'Send an idempotency key with the write, or take its method out of `methods`.',
    },
  },

  valid: {
    'POST is not among the default methods': posting('got', '{ limit: 3 }'),
    'the write has a key': posting('ky', "{ methods: ['post'] }", KEY),
    'there are no retries': posting('ky', "{ limit: 0, methods: ['post'] }"),
    'the client only searches': posting('ky', "{ methods: ['post'] }").replace('/tickets', '/search'),
    'an exported client adds a key': exported(`axiosRetry(api, { retries: 3 });
      api.interceptors.request.use((config) => { config.headers['Idempotency-Key'] ??= crypto.randomUUID(); return config; })`),
    'an interceptor replays only after a refusal': replaying('error.response?.status === 401'),
  },

  invalid: {
    'ky is told to resend POST': {
      code: posting('ky', "{ methods: «['get', 'post']» }"),
      data: { repeater: 'ky' },
      suggestions: dropping({ ", 'post'": '' }),
      advice: KEYED,
    },
    'nothing is suggested while another list may keep the method in': {
      code: `${posting('ky', "{ methods: «['get', 'post']» }")}\nexport const more = { retry: { methods: ['post'] } };`,
      data: { repeater: 'ky' },
      advice: KEYED,
    },
    'got is told to resend POST': {
      typed: true,
      code: posting('got', "{ methods: «['POST', 'GET'] as const» }"),
      data: { repeater: 'got', failure: 'a timeout' },
      suggestions: dropping({ "'POST', ": '' }),
      advice: KEYED,
    },
    "an exported client's callers are out of sight": {
      code: exported('axiosRetry(api, { retryCondition: «() => true» })'),
      data: {
        ...ANY_POST,
        repeater: 'axios-retry',
        cure: 'Send an idempotency key with the write, or set `retryCondition` to `isIdempotentRequestError`.',
      },
      advice: { '() => true': 'isIdempotentRequestError' },
    },
    'an interceptor replays after a timeout': {
      code: replaying("error.code === 'ECONNABORTED'"),
      data: {
        ...ANY_POST,
        repeater: 'an error interceptor',
        failure: 'a timeout',
        cure: 'Replay only requests that carry an idempotency key or are safe to repeat.',
      },
      advice: { 'if (': "if ((error.config.method === 'get' || error.config.headers['Idempotency-Key']) && " },
    },
    'every mutation is retried': {
      code: `import { QueryClient } from '@tanstack/react-query';
        export const client = new QueryClient({ defaultOptions: { mutations: { retry: «2» } } });`,
      messageId: 'resendsAll',
      data: {
        repeater: 'the query client',
        failure: 'a timeout',
        cure: 'Remove the default, and set `retry` only on mutations that send an idempotency key.',
      },
      advice: { 'retry: 2': '' },
    },
    'an exported client resends POST without being asked': {
      strict: true,
      code: exported('«axiosRetry(api, { retries: 3 })»'),
      data: {
        ...ANY_POST,
        repeater: 'axios-retry',
        cure: 'Send an idempotency key with the write, or set `retryCondition` to `isIdempotentRequestError`.',
      },
      advice: { 'retries: 3': 'retries: 3, retryCondition: isIdempotentRequestError' },
    },
  },

  limits: {
    'methods from the environment': posting('ky', "{ methods: process.env.METHODS.split(',') }"),
    'options from a package': `import { policy } from 'net-kit';\n${posting('ky', 'policy')}`,
  },
});
