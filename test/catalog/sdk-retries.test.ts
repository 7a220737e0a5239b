import { describe, expect, test } from 'vitest';
import { sdkRetries } from '../../src/knowledge/libraries/sdk-retries.js';
import { reported } from '../support/lint.js';
import { project } from '../support/project.js';
import { CLIENT_RETRY, testCoverage, UNCHECKED } from './snippets.js';

const STRICT = { preset: 'strict' };

const AWS = `import { SendEmailCommand, SES, SESClient } from '@aws-sdk/client-ses';
  import { ECS } from '@aws-sdk/client-ecs'; import { SQS } from '@aws-sdk/client-sqs';
  import { StandardRetryStrategy } from '@smithy/util-retry';`;
const ses = (options) => `new SESClient(${options}).send(new SendEmailCommand(text))`;
const comment = (client, more = '') => `${client}.rest.issues.createComment({ body: text, ${more} })`;
const posts = (client) => `${client}.chat.postMessage({ text })`;
const discord = (options, call = 'send(text)') => `(await new Client({ ${options} }).channels.fetch(id)).${call}`;
const gmail = (options, more = '') => `google.gmail({ ${options} }).users.messages.send({ raw: text }, { ${more} })`;
const brevo = (more) => `new BrevoClient({}).transactionalEmails.sendTransacEmail({ text }, { ${more} })`;

/** For each library its imports, and calls under the mildest preset that reports them, or under `neither`. */
const SDKS = {
  'AWS SDK': {
    imports: AWS,
    recommended: [
      'new SES({ maxAttempts: 5 }).sendEmail(text)',
      ses('{ maxAttempts: 1, retryStrategy: new StandardRetryStrategy(async () => 4) }'),
    ],
    strict: [ses(''), 'new SQS({ maxAttempts: 5 }).sendMessage({ text })'],
    neither: [
      ses('{ maxAttempts: 1 }'),
      ses('{ retryStrategy: new StandardRetryStrategy(1) }'),
      ses('unreadOptions'),
      'new ECS({ maxAttempts: 5 }).runTask({ text })',
      'new SQS({}).sendMessage({ text })',
      'new SQS({ maxAttempts: 5 }).sendMessage({ text, MessageDeduplicationId: id })',
    ],
  },
  Octokit: {
    imports: `import { Octokit } from 'octokit';`,
    recommended: [comment('new Octokit({ request: { retries: 5 } })')],
    strict: [comment('new Octokit()')],
    neither: [
      comment('new Octokit({ retry: { enabled: false } })'),
      comment('new Octokit({ retry: { doNotRetry: [500, 502, 503, 504] } })'),
      comment('new Octokit({ retry: { retries: 5 } })', 'request: { retries: 0 }'),
    ],
  },
  "Octokit's retry plugin": {
    imports: `import { Octokit } from '@octokit/rest'; import { retry } from '@octokit/plugin-retry';`,
    strict: [comment('new (Octokit.plugin(retry))()')],
    neither: [comment('new Octokit({ retry: { retries: 5 } })')],
  },
  Slack: {
    imports: `import { WebClient } from '@slack/web-api'; import { App } from '@slack/bolt';`,
    recommended: [posts('new App({ clientOptions: { retryConfig: { retries: 5 } } }).client')],
    strict: [posts('new WebClient(id)')],
    neither: [posts('new WebClient(id, { retryConfig: { retries: 0 } })'), posts('(text as WebClient)')],
  },
  'Slack webhooks': {
    imports: `import { IncomingWebhook } from '@slack/webhook';`,
    recommended: ['new IncomingWebhook(id, { retryConfig: { retries: 2 } }).send(text)'],
    neither: ['new IncomingWebhook(id).send(text)'],
  },
  'discord.js': {
    imports: `import { Client, WebhookClient } from 'discord.js';`,
    strict: [
      discord(''),
      discord('enforceNonce: true', 'createWebhook({}).send(text)'),
      'new WebhookClient({ id }).send(text)',
    ],
    neither: [
      discord('enforceNonce: true'),
      discord('', 'send({ text, nonce: id, enforceNonce: true })'),
      'new WebhookClient({ id }, { rest: { retries: 0 } }).send(text)',
    ],
  },
  QStash: {
    imports: `import { Client } from '@upstash/qstash';`,
    strict: ['new Client({ retry: { retries: 3 } }).publishJSON({ text })'],
    neither: ['new Client({ retry: false }).publishJSON({ text })'],
  },
  'Upstash Redis': {
    imports: `import { Redis } from '@upstash/redis';`,
    strict: ['Redis.fromEnv().rpush(id, text)'],
    neither: ['Redis.fromEnv({ retry: false }).rpush(id, text)', 'Redis.fromEnv().set(id, text)'],
  },
  'Google APIs': {
    imports: `import { google } from 'googleapis';`,
    recommended: [
      gmail('', `retryConfig: { httpMethodsToRetry: ['POST'] }`),
      `google.options({ retryConfig: { httpMethodsToRetry: ['POST'] } })`,
    ],
    neither: [
      gmail('retryConfig: { retry: 5 }'),
      gmail(`retryConfig: { httpMethodsToRetry: ['POST'] }`, 'retryConfig: { retry: 0 }'),
    ],
  },
  'SDKs made by Stainless': {
    imports: `import OpenAI from 'openai';`,
    strict: ['new OpenAI().batches.create({ text })'],
    neither: ['new OpenAI().batches.create({ text }, { maxRetries: 0 })', 'new OpenAI().responses.create({ text })'],
  },
  'SDKs made by Fern': {
    imports: `import { BrevoClient } from '@getbrevo/brevo';`,
    recommended: [brevo('maxRetries: 5')],
    strict: [brevo('')],
    neither: [brevo('maxRetries: 0')],
  },
  "grammY's auto-retry": {
    imports: `import { autoRetry } from '@grammyjs/auto-retry';`,
    strict: ['autoRetry()', 'autoRetry({ rethrowHttpErrors: true })'],
    neither: ['autoRetry({ rethrowHttpErrors: true, rethrowInternalServerErrors: true })'],
  },
  Sequelize: {
    imports: `import { Sequelize } from 'sequelize';`,
    strict: [
      'new Sequelize(id, { retry: { max: 3 } })',
      'new Sequelize(id, { retry: { max: 3, match: [/ECONNRESET/] } })',
    ],
    neither: ['new Sequelize(id, {})', 'new Sequelize(id, { retry: { max: 3, match: [/Deadlock/] } })'],
  },
};

testCoverage(sdkRetries, SDKS);

describe.each(Object.entries(SDKS))('%s', (_, { imports, ...byPreset }) => {
  const cases = Object.entries(byPreset).flatMap(([preset, calls]) => calls.map((call) => [preset, call]));
  test.each(cases)('%s: %s', (preset, call) => {
    const code = `${imports}\nexport const run = async (id, text) => ${call};`;
    expect(reported(code)).toEqual(preset === 'recommended' ? [CLIENT_RETRY] : []);
    expect(reported(code, STRICT)).toEqual(preset === 'neither' ? [] : [CLIENT_RETRY]);
  });
});

test("an SDK's default retries do not hide a loop around the call", () => {
  const code = `${AWS} export async function run(text) { for (;;) { try { return await ${ses('')}; } catch {} } }`;
  expect(reported(code)).toEqual([UNCHECKED]);
});

describe('a client that is made in another file than its write', () => {
  const SLACK = `import { WebClient } from '@slack/web-api';`;

  test('is reported at the write, where that imports it', async () => {
    const files = {
      'client.js': `${SLACK} export const slack = new WebClient('token');`,
      'post.js': `import { slack } from './client.js';\nexport const post = (text) => ${posts('slack')};`,
    };
    expect(await project(files, STRICT).reports()).toEqual([`post.js:2 ${CLIENT_RETRY}`]);
  });

  test('is reported where it is made, where it is handed to the write', async () => {
    const files = {
      'client.js': `${SLACK} import { post } from './post.js';\nexport const run = (text) => post(new WebClient('token'), text);`,
      'post.js': `export const post = (slack, text) => ${posts('slack')};`,
    };
    expect(await project(files, STRICT).reports()).toEqual([`client.js:2 ${CLIENT_RETRY}`]);
  });
});
