import { statusText, throws } from '../failures.js';
import type { CallRow, Library, Outcome } from '../types.js';
import { axiosFailures } from './http-failures.js';

const sends = (match: string, ...key: string[]): CallRow => ({
  match,
  effect: 'write',
  stake: 'message',
  key: key.length > 0 ? key : undefined,
});

const resendError = (statusCode: number | null, message: string): Outcome => ({
  resolves: { data: null, error: { name: 'application_error', statusCode, message } },
});
const resendUnanswered = resendError(null, 'Unable to fetch data. The request could not be resolved.');

const slackRequestError = (reason: string): Outcome =>
  throws('Error', `A request error occurred: ${reason}`, { code: 'slack_webapi_request_error' }, 'WebAPIRequestError');

const slackSends = sends('chat.{postMessage,postEphemeral,scheduleMessage}');
const DISCORD_NONCE = '*.nonce';

export const messaging: Library[] = [
  {
    name: 'Resend',
    packages: ['resend'],
    calls: [
      sends('{emails,batch}.{send,create}', '1.idempotencyKey'),
      { match: 'contacts.create', effect: 'converges' },
    ],
    failures: {
      timeout: resendUnanswered,
      reset: resendUnanswered,
      status: (status) => resendError(status, statusText(status)),
      success: { error: null },
    },
  },
  { name: 'SendGrid', packages: ['@sendgrid/mail'], calls: [sends('{send,sendMultiple}')] },
  {
    name: 'Nodemailer',
    packages: ['nodemailer'],
    calls: [sends('sendMail')],
    shapes: [sends('sendMail')],
    failures: {
      timeout: throws('Error', 'Timeout', { code: 'ETIMEDOUT', command: 'CONN' }),
      reset: throws('Error', 'Connection closed unexpectedly', { code: 'ECONNECTION', command: 'CONN' }),
      answersOverHttp: false,
    },
  },
  { name: 'Postmark', packages: ['postmark'], calls: [sends('{sendEmail*,sendBulkEmail}')] },
  { name: 'Twilio', packages: ['twilio'], calls: [sends('{messages,calls}.create')] },
  {
    name: 'Slack',
    packages: ['@slack/web-api', '@slack/bolt'],
    calls: [slackSends, sends('files.uploadV2'), { match: 'conversations.{history,replies}', effect: 'read' }],
    shapes: [slackSends],
    failures: {
      timeout: slackRequestError('timeout of 1000ms exceeded'),
      reset: slackRequestError('socket hang up'),
      status: (statusCode) =>
        throws(
          'Error',
          `An HTTP protocol error occurred: statusCode = ${statusCode}`,
          { code: 'slack_webapi_http_error', statusCode },
          'WebAPIHTTPError',
        ),
    },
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
    calls: [sends('send')],
    failures: { timeout: axiosFailures.timeout },
  },
  {
    name: 'discord.js',
    packages: ['discord.js'],
    calls: [{ ...sends('{send,reply}', DISCORD_NONCE), needs: '*.enforceNonce' }, sends('send', '0.@key')],
  },
  {
    name: 'grammY, Telegraf',
    packages: ['grammy', 'telegraf'],
    calls: [
      { match: '{sendChatAction,replyWithChatAction}', effect: 'harmless' },
      sends('{send*,reply*,forwardMessage,copyMessage}'),
    ],
  },
  { name: 'Novu', packages: ['@novu/api'], calls: [sends('trigger', '1', '0.transactionId')] },
  { name: 'LINE', packages: ['@line/bot-sdk'], calls: [sends('pushMessage', '1')] },
  { name: 'twitter-api-v2', packages: ['twitter-api-v2'], calls: [sends('{tweet,tweetThread,reply}')] },
  { name: 'KafkaJS', packages: ['kafkajs'], calls: [{ match: '{send,sendBatch}', effect: 'write', stake: 'queue' }] },
];
