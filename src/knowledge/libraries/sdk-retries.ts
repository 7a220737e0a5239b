import type { Library } from '../types.js';

/** The retries that SDKs make by themselves. Their writes are listed with their families. */
export const sdkRetries: Library[] = [
  {
    name: 'AWS SDK',
    packages: ['@aws-sdk/client-*'],
    standingRetries: [
      {
        match: '^*Client',
        builtIn: true,
        retry: {
          name: 'the AWS SDK',
          options: { slot: '0' },
          resends: ({ option }) => option('maxAttempts') !== 1,
          optIns: ['maxAttempts'],
          cure: 'Pass `maxAttempts: 1` to the client that writes.',
        },
      },
    ],
  },
  {
    name: 'Slack',
    packages: ['@slack/web-api', '@slack/bolt'],
    standingRetries: [
      {
        match: '^WebClient',
        builtIn: true,
        retry: {
          name: "Slack's client",
          options: { slot: '1' },
          resends: ({ option }) => option('retryConfig.retries') !== 0,
          optIns: ['retryConfig.retries'],
          cure: 'Pass `retryConfig: { retries: 0 }` to the client that posts.',
        },
      },
    ],
  },
  {
    name: 'Slack webhooks',
    packages: ['@slack/webhook'],
    standingRetries: [
      {
        match: '^IncomingWebhook',
        retry: {
          name: "Slack's webhook client",
          options: { slot: '1' },
          resends: ({ option }) => option('retryConfig') !== undefined && option('retryConfig.retries') !== 0,
          optIns: ['retryConfig'],
          cure: 'Remove `retryConfig`.',
        },
      },
    ],
  },
  {
    name: 'discord.js',
    packages: ['discord.js'],
    standingRetries: [
      {
        match: '^Client',
        builtIn: true,
        retry: {
          name: 'discord.js',
          options: { slot: '0' },
          resends: ({ option }) => !option('enforceNonce') && option('rest.retries') !== 0,
          optIns: [],
          cure: 'Pass `enforceNonce: true` to the client.',
        },
      },
    ],
  },
  {
    name: 'Octokit',
    packages: ['octokit'],
    standingRetries: [
      {
        match: '^Octokit',
        builtIn: true,
        retry: {
          name: 'Octokit',
          options: { slot: '0' },
          resends: ({ option }) =>
            option('retry.enabled') !== false && option('retry.retries') !== 0 && option('request.retries') !== 0,
          optIns: ['retry.retries', 'request.retries'],
          cure: 'Pass `retry: { enabled: false }` to the client that writes.',
        },
      },
    ],
  },
];
