import type { ClientRetry, Library } from '../types.js';
import { gaxiosRetry, lists } from './client-retries.js';

/** The retries that SDKs make by themselves. Their writes are listed with their families. */

/** Retries that are on by default in a client whose making is in sight. */
const BUILT_IN = { builtIn: true, needs: '@client:', options: { slots: ['@client:0'] } } satisfies Partial<ClientRetry>;

const aws: ClientRetry = {
  ...BUILT_IN,
  name: 'the AWS SDK',
  addsKeyTo: '{RunTaskCommand,runTask}',
  // A strategy takes the number of attempts, bare or in its options, and `maxAttempts` is then not read.
  resends: ({ option }) =>
    (option('retryStrategy')
      ? (option('retryStrategy.*().0.maxAttempts') ??
        option('retryStrategy.*().0.@result') ??
        option('retryStrategy.*().0') ??
        1)
      : option('maxAttempts')) !== 1,
  optIns: ['retryStrategy', 'maxAttempts'],
  cure: 'Pass `maxAttempts: 1`, and no `retryStrategy`, to the client that writes.',
};

const octokit: ClientRetry = {
  ...BUILT_IN,
  name: 'Octokit',
  options: { slots: ['0', '@client:0', 'defaults:0'] },
  // A lost connection counts as a 500.
  resends: ({ option, status = 500 }) =>
    option('retry.enabled') !== false &&
    (option('request.retries') ?? option('retry.retries')) !== 0 &&
    !lists(option('retry.doNotRetry'), status, false),
  optIns: ['request.retries', 'retry.retries'],
  cure: 'Pass `request: { retries: 0 }` with the write.',
};

const slack = (needs: string, options: string, where: string): ClientRetry => ({
  ...BUILT_IN,
  name: "Slack's client",
  needs,
  options: { slots: [needs + options] },
  resends: ({ option }) => option('retryConfig.retries') !== 0,
  optIns: ['retryConfig.retries'],
  cure: `Pass \`retryConfig: { retries: 0 }\` ${where}, which then does not retry a 429 either.`,
});

const discord = {
  ...BUILT_IN,
  name: 'discord.js',
  resends: ({ option }) => option('rest.retries') !== 0,
  optIns: [],
  cure: 'Pass `rest: { retries: 0 }` to the client.',
} satisfies ClientRetry;

const upstash = (name: string): ClientRetry => ({
  ...BUILT_IN,
  name,
  resends: ({ option, failure }) => failure !== 'status' && option('retry') !== false && option('retry.retries') !== 0,
  optIns: ['retry.retries'],
  cure: 'Pass `retry: false` to the client that writes.',
});

/** Stainless resends after any failure, and Fern after a status. Both read the last argument before the client's. */
const generated = (afterStatusOnly: boolean): ClientRetry => ({
  ...BUILT_IN,
  name: 'the SDK',
  options: { slots: ['-1', '@client:0'] },
  resends: ({ option, failure }) => option('maxRetries') !== 0 && (failure === 'status' || !afterStatusOnly),
  optIns: ['maxRetries'],
  cure: 'Pass `maxRetries: 0` in the request options of the write.',
});

export const sdkRetries: Library[] = [
  {
    name: 'AWS SDK',
    packages: ['@aws-sdk/client-*', '@aws-sdk/lib-dynamodb'],
    checked: '3.1198.0',
    clientRetries: [aws],
  },
  { name: 'Octokit', packages: ['octokit'], checked: '5.0.7', clientRetries: [octokit] },
  {
    name: "Octokit's retry plugin",
    packages: ['@octokit/core', '@octokit/rest'],
    checked: '7.0.8',
    clientRetries: [{ ...octokit, plugin: '@octokit/plugin-retry' }],
  },
  {
    name: 'Slack',
    packages: ['@slack/web-api', '@slack/bolt'],
    checked: '8.8.0',
    clientRetries: [
      slack('WebClient:', '1', 'to the client that posts'),
      slack('App:', '0.clientOptions', 'in the `clientOptions` of the app'),
    ],
  },
  {
    name: 'Slack webhooks',
    packages: ['@slack/webhook'],
    checked: '8.0.2',
    clientRetries: [
      {
        name: "Slack's webhook client",
        options: { slots: ['IncomingWebhook:1.retryConfig'] },
        resends: ({ option }) => option('retries') !== 0,
        optIns: [''],
        cure: 'Remove `retryConfig`.',
      },
    ],
  },
  {
    name: 'discord.js',
    packages: ['discord.js'],
    checked: '14.28.1',
    clientRetries: [
      { ...discord, needs: 'WebhookClient:', options: { slots: ['WebhookClient:1'] } },
      // Webhooks and follow-ups take no nonce.
      { ...discord, calls: '{followUp,*Webhook().send}' },
      {
        ...discord,
        resends: (request) => !request.option('enforceNonce') && discord.resends(request),
        cure: 'Pass `enforceNonce: true` to the client.',
      },
    ],
  },
  { name: 'QStash', packages: ['@upstash/qstash'], checked: '2.12.1', clientRetries: [upstash("QStash's client")] },
  {
    name: 'Upstash Redis',
    packages: ['@upstash/redis'],
    checked: '1.41.1',
    clientRetries: [upstash("Upstash's client")],
  },
  {
    name: 'Google APIs',
    packages: ['googleapis', '@googleapis/*'],
    clientRetries: [{ ...gaxiosRetry, options: { slots: ['1.retryConfig', '@client:0.retryConfig'] } }],
    standingRetries: [{ match: '^google.options', retry: { ...gaxiosRetry, options: { slots: ['0.retryConfig'] } } }],
  },
  {
    name: 'SDKs made by Stainless',
    packages: ['openai', '@anthropic-ai/sdk'],
    checked: '7.82.1',
    clientRetries: [generated(false)],
  },
  {
    name: 'SDKs made by Fern',
    packages: ['@getbrevo/brevo', 'square'],
    checked: '6.0.3',
    clientRetries: [generated(true)],
  },
  {
    name: "grammY's auto-retry",
    packages: ['@grammyjs/auto-retry'],
    checked: '2.0.2',
    standingRetries: [
      {
        match: '^autoRetry',
        retry: {
          name: '`autoRetry`',
          builtIn: true,
          needs: '',
          options: { slots: ['0'] },
          resends: ({ option, failure }) =>
            failure === 'status'
              ? !option('rethrowInternalServerErrors') && option('maxRetryAttempts') !== 0
              : !option('rethrowHttpErrors'),
          optIns: [],
          cure: 'Set `rethrowHttpErrors` and `rethrowInternalServerErrors`, which leaves the retry after a 429.',
        },
      },
    ],
  },
  {
    name: 'Sequelize',
    packages: ['sequelize'],
    checked: '6.37.8',
    standingRetries: [
      {
        match: '^{Sequelize,default}',
        retry: {
          name: 'Sequelize',
          builtIn: true,
          options: { slots: ['-1.retry'] },
          // The user's options replace the default `match`, and without one every error is retried.
          resends: ({ option, allows }) => Number(option('max')) > 1 && allows('match'),
          optIns: [],
          cure: 'List in `match` only errors that leave a query undone, such as a deadlock or a refused connection.',
        },
      },
    ],
  },
];
