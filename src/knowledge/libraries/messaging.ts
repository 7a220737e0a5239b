import { statusText, throws } from '../failures.js';
import type { CallRow, Failures, Library, Outcome } from '../types.js';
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

/** Slack's packages fail alike, under names of their own. */
function slackFailures(className: string, code: string): Failures {
  const unanswered = (reason: string): Outcome =>
    throws(`${className}RequestError`, `A request error occurred: ${reason}`, { code: `${code}_request_error` });
  return {
    timeout: unanswered('The operation was aborted due to timeout'),
    reset: unanswered('socket hang up'),
    status: (statusCode) =>
      throws(`${className}HTTPError`, `An HTTP protocol error occurred: statusCode = ${statusCode}`, {
        code: `${code}_http_error`,
        statusCode,
      }),
  };
}

const slackSends = sends('chat.{postMessage,postEphemeral,scheduleMessage}');

const mailSends = [{ ...sends('sendMail', '0.headers.@key'), needs: '0.headers.@key' }, sends('sendMail')];

const telegramCalls: CallRow[] = [
  { match: '{send,replyWith}{ChatAction,*Draft}', effect: 'harmless' },
  sends('{send*,reply*,{forward,copy}Message{,s}}'),
];

const grammyUnanswered = throws('HttpError', "Network request for 'sendMessage' failed!");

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
    // SMTP has no key, but some relays read one from a header.
    calls: [
      // These transports only build the message.
      { match: 'sendMail', effect: 'harmless', needs: 'createTransport:0.{streamTransport,jsonTransport}' },
      ...mailSends,
    ],
    shapes: mailSends,
    failures: {
      timeout: throws('Error', 'Timeout', { code: 'ETIMEDOUT', command: 'CONN' }),
      reset: throws('Error', 'Connection closed unexpectedly', { code: 'ECONNECTION', command: 'CONN' }),
      answersOverHttp: false,
    },
  },
  { name: 'Postmark', packages: ['postmark'], calls: [sends('{sendEmail*,sendBulkEmail}')] },
  { name: 'Mailgun', packages: ['mailgun.js'], calls: [sends('messages.create')] },
  {
    name: 'Twilio',
    packages: ['twilio'],
    calls: [sends('{messages,calls}.create')],
    failures: {
      timeout: axiosFailures.timeout,
      reset: axiosFailures.reset,
      status: (status) => throws('Error', statusText(status), { status }, 'RestException'),
    },
  },
  {
    name: 'Slack',
    packages: ['@slack/web-api', '@slack/bolt'],
    calls: [slackSends, sends('files.uploadV2'), { match: 'conversations.{history,replies}', effect: 'read' }],
    shapes: [slackSends],
    failures: slackFailures('WebAPI', 'slack_webapi'),
  },
  {
    name: 'Slack webhooks',
    packages: ['@slack/webhook'],
    calls: [sends('send')],
    failures: slackFailures('IncomingWebhook', 'slack_webhook'),
  },
  {
    name: 'discord.js',
    packages: ['discord.js'],
    calls: [
      { match: '{*Shard,ShardClientUtil,shard}.send', effect: 'harmless' },
      { ...sends('{send,reply}', '0.nonce'), needs: '0.enforceNonce' },
      // No key is advised: webhooks and follow-ups take none. An interaction refuses a second `reply`.
      sends('{send,followUp,Message.reply}'),
    ],
  },
  {
    name: 'grammY',
    packages: ['grammy'],
    calls: telegramCalls,
    failures: {
      timeout: grammyUnanswered,
      reset: grammyUnanswered,
      status: (status) =>
        throws('GrammyError', `Call to 'sendMessage' failed! (${status}: ${statusText(status)})`, {
          error_code: status,
          description: statusText(status),
          parameters: {},
        }),
    },
  },
  {
    name: 'Telegraf',
    packages: ['telegraf'],
    calls: telegramCalls,
    failures: {
      status(code) {
        const description = statusText(code);
        const fields = { code, description, response: { error_code: code, description } };
        return throws('Error', `${code}: ${description}`, fields, 'TelegramError');
      },
    },
  },
  { name: 'node-telegram-bot-api', packages: ['node-telegram-bot-api'], calls: telegramCalls },
  { name: 'Novu', packages: ['@novu/api'], calls: [sends('trigger', '1', '0.transactionId')] },
  {
    name: 'LINE',
    packages: ['@line/bot-sdk'],
    calls: [
      // The clients are named because an older one took the messages where these take the key.
      sends(
        '{MessagingApiClient,LineBotClient,fromChannelAccessToken}{(),}.{pushMessage,multicast,narrowcast,broadcast}',
        '1',
      ),
    ],
  },
  {
    name: 'twitter-api-v2',
    packages: ['twitter-api-v2'],
    calls: [
      { ...sends('{tweet,tweetThread,reply,quote}'), second: 'unknown' },
      sends('{sendDm*,createDmConversation}'),
    ],
  },
  { name: 'KafkaJS', packages: ['kafkajs'], calls: [{ ...sends('{send,sendBatch}'), stake: 'queue' }] },
  {
    name: 'NATS JetStream',
    packages: ['@nats-io/jetstream'],
    calls: [{ ...sends('publish', '2.msgID'), stake: 'queue' }],
  },
];
