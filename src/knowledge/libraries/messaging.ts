import { statusText, throws } from '../failures.js';
import { expand } from '../patterns.js';
import type { CallRow, Data, Failures, Library, Outcome } from '../types.js';
import { fernFailures, overAxios, overFetch, speakeasyFailures, stainlessFailures } from './sdk-failures.js';

const sends = (match: string, ...key: string[]): CallRow => ({
  match,
  effect: 'write',
  stake: 'message',
  key: key.length > 0 ? key : undefined,
});

const resendKey = ['1.idempotencyKey', '1.headers.@key'];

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

const SLACK_SENDS = '{chat.{postMessage,postEphemeral,scheduleMessage,meMessage,startStream},files.uploadV2}';
const slackSends = sends(`{${SLACK_SENDS},filesUploadV2}`);

const mailSends = [{ ...sends('sendMail', '0.headers.@key'), needs: '0.headers.@key' }, sends('sendMail')];

const postmarkError = (name: string, message: string, statusCode: number): Outcome =>
  throws(name, message, { code: 0, statusCode }, 'PostmarkError');

const POSTMARK_CLASSES: Readonly<Record<number, string>> = {
  429: 'RateLimitExceededError',
  500: 'InternalServerError',
  503: 'ServiceUnavailablerError',
};

const mailgunError = (status: number, message: string, details: string): Outcome =>
  throws('Error', message, { status, details, type: 'MailgunAPIError' });

const telegramCalls: CallRow[] = [
  { match: '{send,replyWith}{ChatAction,*Draft}', effect: 'harmless' },
  sends('{send*,reply*,{forward,copy}Message{,s}}'),
];

const grammyUnanswered = (cause: Data): Outcome =>
  throws('HttpError', "Network request for 'sendMessage' failed!", { error: cause });

const tweetUnanswered = throws('Error', 'Request failed.', { type: 'request' }, 'ApiRequestError');

const kafkaGaveUp = (name: string, message: string): Outcome =>
  throws(
    'KafkaJSNumberOfRetriesExceeded',
    message,
    { retriable: false, cause: { name, message, retriable: true } },
    'KafkaJSNonRetriableError',
    'KafkaJSError',
  );

const channelClosed = throws('Error', 'channel closed');

export const messaging: Library[] = [
  {
    name: 'Resend',
    packages: ['resend'],
    checked: '6.45.0',
    calls: [
      sends('{{emails,batch}.{send,create},receiving.forward,events.send}', ...resendKey),
      // Nothing says that this endpoint honours a key.
      { ...sends('broadcasts.create'), needs: '0.send' },
      { ...sends('broadcasts.create'), stake: 'record', second: 'harmless' },
      { match: '{broadcasts,drafts}.send', effect: 'converges' },
      { match: 'contacts.create', effect: 'converges' },
    ],
    failures: {
      timeout: resendUnanswered,
      reset: resendUnanswered,
      status: (status) => resendError(status, statusText(status)),
      success: { error: null },
    },
  },
  {
    name: 'SendGrid',
    packages: ['@sendgrid/mail'],
    checked: '8.1.6',
    calls: [sends('{send,sendMultiple}')],
    failures: overAxios((code) =>
      throws('Error', statusText(code), { code, response: { headers: {}, body: {} } }, 'ResponseError'),
    ),
  },
  {
    name: 'Brevo',
    packages: ['@getbrevo/brevo'],
    checked: '6.0.3',
    calls: [
      sends('sendTransacEmail', '0.headers.@key'),
      sends('send{TransacSms,AsyncTransactionalSms,WhatsappMessage,AMessageAsAnAgent,AnAutomatedMessageToAVisitor}'),
      { match: '{createContact,send{Email,Sms}CampaignNow}', effect: 'converges' },
    ],
    failures: fernFailures('Brevo', 'BrevoError'),
  },
  {
    name: 'Nodemailer',
    packages: ['nodemailer'],
    checked: '11.4.1',
    // SMTP has no key, but some relays read one from a header.
    calls: [
      // These transports only build the message.
      { match: 'sendMail', effect: 'harmless', needs: 'createTransport:0.{streamTransport,jsonTransport}' },
      ...mailSends,
    ],
    shapes: mailSends,
    failures: {
      timeout: throws('Error', 'Timeout', { code: 'ETIMEDOUT', command: 'CONN', timeoutType: 'SOCKET_TIMEOUT' }),
      reset: throws('Error', 'Connection closed unexpectedly', { code: 'ECONNECTION', command: 'CONN' }),
      otherResets: [throws('Error', 'read ECONNRESET', { code: 'ESOCKET', command: 'CONN' })],
      answersOverHttp: false,
    },
  },
  {
    name: 'Postmark',
    packages: ['postmark'],
    checked: '5.1.0',
    calls: [sends('{sendEmail*,sendBulkEmail}')],
    failures: {
      timeout: postmarkError('PostmarkError', 'The operation was aborted due to timeout', 0),
      reset: postmarkError('PostmarkError', 'fetch failed', 0),
      status: (status) => postmarkError(POSTMARK_CLASSES[status] ?? 'UnknownError', statusText(status), status),
    },
  },
  {
    name: 'Mailgun',
    packages: ['mailgun.js'],
    checked: '14.0.1',
    calls: [sends('messages.create')],
    failures: {
      // Mailgun gives network failures an invented status, which is that of a refusal.
      timeout: mailgunError(400, 'ECONNABORTED', 'timeout of 1000ms exceeded'),
      reset: mailgunError(400, 'ECONNRESET', 'socket hang up'),
      status: (status) => mailgunError(status, statusText(status), statusText(status)),
    },
  },
  {
    name: 'Twilio',
    packages: ['twilio'],
    checked: '6.3.1',
    calls: [sends('{messages,calls}.create')],
    failures: overAxios((status) => throws('Error', statusText(status), { status }, 'RestException')),
  },
  {
    name: 'Slack',
    packages: ['@slack/web-api', '@slack/bolt'],
    checked: '8.8.0',
    calls: [
      slackSends,
      { ...sends('apiCall'), needs: '0', saying: new RegExp(`^(?:${expand(SLACK_SENDS).join('|')})$`) },
      { match: 'conversations.{history,replies}', effect: 'read' },
    ],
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
    checked: '14.28.1',
    calls: [
      { match: '{*Shard,ShardClientUtil,shard}.send', effect: 'harmless' },
      { ...sends('{send,reply}', '0.nonce'), needs: '0.enforceNonce' },
      // No key is advised: webhooks and follow-ups take none.
      sends('{send,followUp,Message.reply}'),
      // An interaction refuses a second one.
      { match: '*Interaction.reply', effect: 'converges' },
    ],
    failures: {
      timeout: throws('AbortError', 'This operation was aborted'),
      status: (status) => throws(status >= 500 ? 'HTTPError' : 'DiscordAPIError', statusText(status), { status }),
    },
  },
  {
    name: 'grammY',
    packages: ['grammy'],
    checked: '1.46.0',
    calls: telegramCalls,
    failures: {
      timeout: grammyUnanswered({ message: "Request to 'sendMessage' timed out after 500 seconds" }),
      reset: grammyUnanswered({ message: 'socket hang up', code: 'ECONNRESET' }),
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
    checked: '4.16.3',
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
  {
    name: 'Novu',
    packages: ['@novu/api'],
    checked: '3.19.1',
    calls: [sends('trigger', '1', '0.transactionId')],
    failures: speakeasyFailures('NovuError'),
  },
  {
    name: 'Knock',
    packages: ['@knocklabs/node'],
    checked: '1.35.0',
    calls: [
      sends('workflows.trigger', '2.idempotencyKey', '2.headers.@key'),
      { ...sends('schedules.{,bulk.}create', '1.idempotencyKey', '1.headers.@key'), second: 'unknown' },
      { match: '{markAs*,identify,set*,add*}', effect: 'converges' },
    ],
    failures: stainlessFailures('KnockError'),
  },
  {
    name: 'LINE',
    packages: ['@line/bot-sdk'],
    checked: '11.3.0',
    calls: [
      // The clients are named because an older one took the messages where these take the key.
      sends(
        '{MessagingApiClient,LineBotClient,fromChannelAccessToken}{(),}.{pushMessage,multicast,narrowcast,broadcast}',
        '1',
      ),
      // A reply token works once.
      { match: 'replyMessage', effect: 'converges' },
    ],
    failures: overFetch((status) => throws('HTTPFetchError', `${status} - ${statusText(status)}`, { status })),
  },
  {
    name: 'twitter-api-v2',
    packages: ['twitter-api-v2'],
    checked: '1.31.0',
    calls: [
      { ...sends('{tweet,tweetThread,reply,quote}'), second: 'unknown' },
      sends('{sendDm*,createDmConversation}'),
    ],
    failures: {
      timeout: tweetUnanswered,
      reset: tweetUnanswered,
      status: (code) =>
        throws('Error', `Request failed with code ${code}`, { type: 'response', code }, 'ApiResponseError'),
    },
  },
  {
    name: 'KafkaJS',
    packages: ['kafkajs'],
    checked: '2.2.4',
    calls: [{ ...sends('{send,sendBatch}'), stake: 'queue' }],
    failures: {
      // The producer has by then made its own attempts.
      timeout: kafkaGaveUp('KafkaJSRequestTimeoutError', 'Request Produce timed out'),
      reset: kafkaGaveUp('KafkaJSConnectionClosedError', 'Closed connection'),
      answersOverHttp: false,
    },
  },
  {
    name: 'amqplib',
    packages: ['amqplib'],
    checked: '2.4.4',
    // The broker does not look at `messageId`.
    calls: [{ ...sends('{publish,sendToQueue}'), stake: 'queue' }],
    failures: { timeout: channelClosed, reset: channelClosed, answersOverHttp: false },
  },
  {
    name: 'NATS JetStream',
    packages: ['@nats-io/jetstream'],
    checked: '3.4.0',
    calls: [{ ...sends('publish', '2.msgID'), stake: 'queue' }],
  },
];
