import { messaging } from '../../src/knowledge/libraries/messaging.js';
import { testFamily } from './write-table.js';

const slack = (options: string) =>
  `import { WebClient } from '@slack/web-api'; const api = new WebClient('token', ${options});`;
const webhook = (options: string) =>
  `import { IncomingWebhook } from '@slack/webhook'; const hook = new IncomingWebhook('url', ${options});`;
const discord = (options: string) =>
  `import { Client, type Message, type ChatInputCommandInteraction } from 'discord.js';
  const bot = new Client(${options}); const channel = bot.channels.cache.get('1');`;

testFamily(messaging, {
  Resend: {
    setup: `import { Resend } from 'resend'; const api = new Resend('key');`,
    resolvesErrors: true,
    keyed: [
      'api.emails.send({ text }«, { idempotencyKey: KEY }»)',
      'api.batch.send([{ text }]«, { idempotencyKey: KEY }»)',
      'api.emails.send({ text }«, { headers: { "Idempotency-Key": KEY } }»)',
      'api.events.send({ event: text }«, { idempotencyKey: KEY }»)',
      'api.emails.receiving.forward({ to: text }«, { idempotencyKey: KEY }»)',
    ],
    keyless: ['api.broadcasts.create({ text, send: true })'],
    harmless: ['api.broadcasts.create({ text })'],
    safe: ['api.emails.get(id)', 'api.contacts.create({ email: text })'],
    retriedIf: ['error.name === "application_error"'],
    sparedIf: ['error.name === "rate_limit_exceeded"'],
  },
  SendGrid: {
    setup: `import api from '@sendgrid/mail';`,
    keyless: ['api.send({ text })', 'api.sendMultiple({ text, idempotencyKey: id })'],
    safe: ['api.setApiKey(text)'],
    retriedIf: ['error.code >= 500', 'error.code === "ECONNRESET"'],
    sparedIf: ['error.code === 429', 'error.response?.status >= 500'],
  },
  Brevo: {
    setup: `import { BrevoClient } from '@getbrevo/brevo'; const api = new BrevoClient({ maxRetries: 0 });`,
    keyed: ['api.transactionalEmails.sendTransacEmail({ subject: text«, headers: { "Idempotency-Key": KEY }» })'],
    slot: "`headers['Idempotency-Key']`",
    keyless: ['api.transactionalSms.sendTransacSms({ recipient: text })'],
    safe: ['api.contacts.createContact({ email: text })'],
    retriedIf: ['error.statusCode >= 500'],
    sparedIf: ['error.status >= 500'],
  },
  Nodemailer: [
    {
      setup: `import nodemailer from 'nodemailer'; const smtp = nodemailer.createTransport({});`,
      keyless: ['smtp.sendMail({ text, messageId: id«, headers: { "Resend-Idempotency-Key": KEY }» })'],
      safe: ['smtp.verify()'],
      retriedIf: ['error.code === "ECONNECTION"', 'error.code === "ESOCKET"'],
      sparedIf: ['error.code === "EDNS"'],
    },
    { setup: `import { smtp } from './unread.js';`, keyless: ['smtp.sendMail({ text })'] },
  ],
  Postmark: {
    setup: `import { ServerClient } from 'postmark'; const api = new ServerClient('token');`,
    keyless: ['api.sendEmailWithTemplate({ To: text })', 'api.sendBulkEmail({ Subject: text })'],
    safe: ['api.getOutboundMessageDetails(id)'],
    retriedIf: ['error.statusCode === 0'],
    sparedIf: ['error.status >= 500'],
  },
  Mailgun: {
    setup: `import Mailgun from 'mailgun.js'; const api = new Mailgun(FormData).client({});`,
    keyless: ['api.messages.create("domain", { text })'],
    safe: ['api.events.get(text)'],
    retriedIf: ['error.status === 400', 'error.status >= 500'],
    sparedIf: ['error.status === 429'],
  },
  Twilio: {
    setup: `import twilio from 'twilio'; const api = twilio('sid', 'token');`,
    keyless: ['api.messages.create({ to: id, body: text })', 'api.calls.create({ to: id })'],
    safe: ['api.messages(id).fetch()'],
    retriedIf: ['error.code === "ECONNABORTED"', 'error.status >= 500'],
    sparedIf: ['error.status === 429'],
  },
  Slack: [
    {
      setup: slack('{ retryConfig: { retries: 0 } }'),
      keyless: [
        'api.chat.postMessage({ channel: id, text })',
        'api.files.uploadV2({ content: text })',
        'api.filesUploadV2({ content: text })',
        'api.chat.meMessage({ channel: id, text })',
        'api.apiCall("chat.postMessage", { channel: id, text })',
      ],
      safe: [
        'api.chat.update({ ts: id, text })',
        'api.apiCall("chat.update", { ts: id, text })',
        'api.reactions.add({ name: text })',
        'api.views.publish({ user_id: id })',
      ],
      retriedIf: ['error.code === "slack_webapi_request_error"', 'error.statusCode === 502'],
      sparedIf: ['error.code === "slack_webapi_rate_limited_error"'],
      resending: [
        ['strict', slack('{}')],
        ['recommended', slack('{ retryConfig: { retries: 5 } }')],
      ],
    },
    { setup: `import { app } from './unread.js';`, keyless: ['app.client.chat.postMessage({ channel: id, text })'] },
  ],
  'Slack webhooks': {
    setup: webhook('{ timeout: 5000 }'),
    keyless: ['hook.send({ text })'],
    retriedIf: ['error.code === "slack_webhook_request_error"', 'error.code === "slack_webhook_http_error"'],
    sparedIf: ['error.statusCode === 429'],
    resending: [['recommended', webhook('{ retryConfig: { retries: 3 } }')]],
  },
  'discord.js': {
    setup: `${discord('{ enforceNonce: true }')}
      declare const message: Message; declare const interaction: ChatInputCommandInteraction;`,
    keyless: [
      'channel.send(text)',
      'channel.send({ content: text«, nonce: KEY, enforceNonce: true» })',
      'channel.send({ content: text, nonce: id })',
      'message.reply(text)',
      'interaction.followUp(text)',
    ],
    safe: ['interaction.reply(text)', 'message.edit(text)', 'channel.sendTyping()', 'bot.shard.send(text)'],
    resending: [['strict', discord('{ intents: [] }')]],
  },
  grammY: {
    setup: `import { Bot, GrammyError, HttpError } from 'grammy'; const { api } = new Bot('token');`,
    keyless: ['api.sendMessage(id, text)', 'api.copyMessages(id, text, [amount])'],
    safe: ['api.sendChatAction(id, "typing")', 'api.sendMessageDraft(id, 1, text)', 'api.editMessageText(id, 1, text)'],
    retriedIf: ['error instanceof HttpError', 'error.error_code >= 500'],
    sparedIf: ['error instanceof GrammyError && error.error_code === 429'],
  },
  Telegraf: {
    setup: `import { Telegraf } from 'telegraf'; const { telegram } = new Telegraf('token');`,
    keyless: ['telegram.sendPhoto(id, text)'],
    safe: ['telegram.sendChatAction(id, "typing")'],
    retriedIf: ['error.response?.error_code >= 500'],
    sparedIf: ['error.response?.error_code === 429'],
  },
  'node-telegram-bot-api': {
    setup: `import TelegramBot from 'node-telegram-bot-api'; const bot = new TelegramBot('token');`,
    keyless: ['bot.sendMessage(id, text)'],
    safe: ['bot.sendChatAction(id, "typing")'],
  },
  Novu: {
    setup: `import { Novu } from '@novu/api'; const api = new Novu({});`,
    keyed: ['api.trigger({ to: text }«, KEY»)', 'api.trigger({ to: text«, transactionId: KEY» })'],
    safe: ['api.cancel(id)'],
    slot: 'argument 2',
    retriedIf: ['error.statusCode >= 500', 'error.name === "RequestTimeoutError"'],
    sparedIf: ['error.status >= 500'],
  },
  Knock: {
    setup: `import Knock from '@knocklabs/node'; const api = new Knock({});`,
    keyed: ['api.workflows.trigger(text, { recipients: [text] }«, { idempotencyKey: KEY }»)'],
    slot: '`idempotencyKey` in argument 3',
    safe: ['api.messages.markAsSeen(id)'],
    retriedIf: ['error instanceof Knock.APIConnectionError', 'error.status >= 500'],
    sparedIf: ['error instanceof Knock.RateLimitError'],
  },
  LINE: {
    setup: `import { LineBotClient, messagingApi } from '@line/bot-sdk';
      const api = new messagingApi.MessagingApiClient({}), bot = LineBotClient.fromChannelAccessToken({});`,
    keyed: ['api.pushMessage({ messages: [{ text }] }«, KEY»)', 'bot.broadcast({ messages: [{ text }] }«, KEY»)'],
    safe: ['api.replyMessage({ replyToken: id, messages: [{ text }] })'],
  },
  'twitter-api-v2': {
    setup: `import { TwitterApi } from 'twitter-api-v2'; const api = new TwitterApi('token');`,
    keyless: ['api.v2.tweet(text)', 'api.v2.quote(text, id)', 'api.v2.sendDmToParticipant(id, { text })'],
    safe: ['api.v2.tweets([id])', 'api.v2.like(text, id)'],
    retriedIf: ['error.code >= 500', 'error.type === "request"'],
    sparedIf: ['error.status >= 500'],
  },
  KafkaJS: {
    setup: `import { Kafka } from 'kafkajs'; const producer = new Kafka({}).producer({ idempotent: true });`,
    queue: true,
    keyless: ['producer.send({ messages: [{ key: id, value: text }] })'],
    safe: ['producer.connect()'],
    retriedIf: ['error.name === "KafkaJSNumberOfRetriesExceeded"'],
    sparedIf: ['error.type === "UNKNOWN_TOPIC_OR_PARTITION"'],
  },
  amqplib: {
    setup: `import amqp from 'amqplib'; const channel = await (await amqp.connect('url')).createConfirmChannel();`,
    queue: true,
    keyless: ['channel.publish("orders", text, amount)', 'channel.sendToQueue("orders", text, { messageId: id })'],
    safe: ['channel.assertQueue(text)'],
  },
  'NATS JetStream': {
    setup: `import { jetstream } from '@nats-io/jetstream'; const stream = jetstream(connection);`,
    queue: true,
    keyed: ['stream.publish("orders", text«, { msgID: KEY }»)'],
    safe: ['stream.consumers.get(text)'],
  },
});
