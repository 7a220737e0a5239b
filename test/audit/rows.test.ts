import { basename } from 'node:path';
import { describe, expect, it } from 'vitest';
import plugin from '../../src/index.js';
import { parsed, ruleOf } from '../support/lint.js';
import { project } from '../support/project.js';
import { reportIn, reportOf, rowsIn } from './run.js';

const HEAD = `import pRetry from 'p-retry'; import Stripe from 'stripe'; import { tool } from 'ai'; const stripe = new Stripe(secret);\n`;

const charge = (key) => `stripe.charges.create({ amount: order.cents }${key ? `, { idempotencyKey: ${key} }` : ''})`;
const retried = (work, options = '{}') => `export const pay = (order) => pRetry(async () => ${work}, ${options});`;
const inTool = (body, more = '') =>
  `export const pay = tool({ description: 'Pays', inputSchema, ${more} async execute(order) { ${body} } });`;
const inJob = (body) => `import { task } from '@trigger.dev/sdk';
  export const pay = task({ id: 'pay', retry: { maxAttempts: 3 }, async run(order) { ${body} } });`;
const looped = (attempt, recovery) => `export async function pay(order) {
  for (let i = 0; i < 3; i++) try { ${attempt} } catch (error) { ${recovery} }
}`;

/** Each program has one write. Its code starts on line 2. */
const PROGRAMS = {
  'no key': [retried(charge()), { protection: 'none', action: 'charges.create', stake: 'money', line: 2 }],
  'a fresh key': [retried(charge('\ncrypto.randomUUID()')), { protection: 'none', line: 2, evidence: { line: 3 } }],
  'a shared key': [retried(charge("'pay'")), { protection: 'none', repeatedBy: [{ name: '`pRetry`' }] }],
  'a stable key': [retried(charge('\norder.id')), { protection: 'key', evidence: { line: 3 }, findings: [] }],
  'a key from the only caller': [
    `const post = (body, headers) => pRetry(() => fetch('/charges', { method: 'POST', body, headers }));
    export const pay = (order) => post(order, { 'Idempotency-Key': order.id });`,
    { protection: 'key', line: 3, sentAt: { line: 2 } },
  ],
  'a look-up': [
    retried('(await desk.findTicket(order.id)) ??\ndesk.createTicket(order)'),
    { protection: 'reconciler', line: 3, evidence: { line: 2 } },
  ],
  'a look-up whose failure is swallowed': [
    retried('(await desk.findTicket(order.id).catch(() => null)) ?? desk.createTicket(order)'),
    { protection: 'none' },
  ],
  'an unknown outcome': [
    `async function attempt(order) {
      try { await ${charge()}; return { status: 'succeeded' }; } catch { return { status: 'unknown' }; }
    }
    export async function pay(order) {
      for (let i = 0; i < 3; i++) if ((await attempt(order)).status === 'succeeded') return;
    }`,
    { protection: 'none', findings: [{ rule: 'no-retry-on-unknown' }] },
  ],
  "a wrapper's filter": [
    retried(charge(), '{\nshouldRetry: ({ error }) => error.statusCode === 429 }'),
    { protection: 'filter', evidence: { line: 3 } },
  ],
  "a loop's filter by code": [
    looped('return await desk.createTicket(order);', "\nif (error.code !== 'ECONNREFUSED') throw error;"),
    { protection: 'filter', evidence: { line: 4 } },
  ],
  'a filter inside a catch-all': [
    retried(`pRetry(() => ${charge()}, { shouldRetry: ({ error }) => error.statusCode === 429 })`),
    { protection: 'none' },
  ],
  'a filter that cannot be read': [
    `import { isWorthIt } from '@acme/errors';\n${looped(`return await ${charge()};`, 'if (!isWorthIt(error)) throw error;')}`,
    { protection: 'unknown', findings: [{ preset: 'strict' }] },
  ],
  'a tag': [
    `${retried('sendReceipt(order)')}
    /** @idempotent The server merges them. */
    function sendReceipt(body) { return fetch('/receipts', { method: 'POST', body }); }`,
    { protection: 'declared', line: 2, evidence: { line: 4 } },
  ],
  "a tag on an interface's method": [
    `interface Desk {
      /** @idempotent One for each order. */
      createTicket(order: Order): Promise<void>;
    }
    export const open = (desk: Desk, order: Order) => pRetry(() => desk.createTicket(order));`,
    { protection: 'declared', evidence: { line: 4 } },
  ],
  'a harmless second one': [
    retried('stripe.paymentIntents.create({ amount: order.cents })'),
    { protection: 'none', findings: [{ preset: null, reason: 'a second one is harmless' }] },
  ],
  'an unguarded tool': [inTool(`await ${charge()};`), { protection: 'none', repeatedBy: [{ kind: 'tool' }] }],
  'a keyed tool': [inTool(`await ${charge('order.id')};`), { protection: 'key', repeatedBy: [{ kind: 'tool' }] }],
  'a key that outlasts the retry but not the tool': [
    inTool(`const key = crypto.randomUUID(); await pRetry(() => ${charge('key')});`),
    { protection: 'none', repeatedBy: [{ kind: 'tool' }] },
  ],
  'a tool that collapses': [
    inTool(`try { return await ${charge()}; } catch { return { ok: false }; }`),
    { protection: 'none', repeatedBy: [{ kind: 'tool' }], findings: [{ rule: 'no-timeout-collapse' }] },
  ],
  'a false hint': [
    inTool(`await ${charge()};`, "name: 'pay', annotations: { idempotentHint: true },"),
    { protection: 'none', findings: [{ rule: 'no-false-tool-hint' }, { rule: 'no-unguarded-tool-write' }] },
  ],
  'a collapse with no repeater in sight': [
    `export async function pay(order) { try { return await ${charge()}; } catch { return null; } }`,
    { protection: 'none', repeatedBy: [{ kind: 'caller' }] },
  ],
  'a job': [inJob(`await ${charge()};`), { protection: 'none', repeatedBy: [{ kind: 'job' }] }],
  'a keyed job': [inJob(`await ${charge('order.id')};`), { protection: 'key', repeatedBy: [{ kind: 'job' }] }],
  'a webhook': [
    `export async function POST(request) {
      const order = stripe.webhooks.constructEvent(await request.text(), request.headers.get('signature'), secret);
      await ${charge()};
    }`,
    { protection: 'none', repeatedBy: [{ kind: 'webhook' }] },
  ],
  'an exported client': [
    "import ky from 'ky'; export const api = ky.create({ retry: { methods: ['post'] } });",
    { protection: 'none', repeatedBy: [{ kind: 'client' }] },
  ],
  'a retry link': [
    "import { RetryLink } from '@apollo/client/link/retry'; export const link = new RetryLink();",
    { protection: 'none', repeatedBy: [{ kind: 'client' }] },
  ],
};

describe('the row of a write', () => {
  it.each(Object.entries(PROGRAMS))('with %s', async (_, [code, row]) => {
    expect(await reportOf({ 'pay.ts': HEAD + code })).toMatchObject({ writes: [row], notAnalysed: [] });
  });
});

describe('no row', () => {
  it.each([
    ['a write that converges', retried("fetch(`/orders/${order.id}`, { method: 'PUT', body: order })")],
    ['a write that nothing repeats', `export const pay = (order) => ${charge('order.id')};`],
    [
      'a loop over items',
      `export async function pay(orders) {
        for (const order of orders) try { await ${charge('order.id')}; } catch (error) { if (error.statusCode !== 429) throw error; }
      }`,
    ],
  ])('for %s', async (_, code) => {
    expect(await reportOf({ 'pay.ts': HEAD + code })).toMatchObject({ writes: [], totals: { files: 1 } });
  });
});

describe('across files', () => {
  it('lists each write of a helper, though the rule names one', async () => {
    const { writes } = await reportOf({
      'settle.js': `${HEAD}export async function settle(order) { await ${charge()}; await desk.createTicket(order); }`,
      'pay.js': `${HEAD}import { settle } from './settle.js'; ${retried('settle(order)')}`,
    });
    expect(writes).toMatchObject([
      { file: 'pay.js', action: 'charges.create', sentAt: { file: 'settle.js' } },
      { file: 'pay.js', action: 'desk.createTicket' },
    ]);
  });

  it('lists a helper that protects itself once, whoever calls it', async () => {
    const report = await reportOf({
      'pay.js': `${HEAD}export const pay = (order, retries) => pRetry(() => ${charge('order.id')}, { retries });`,
      'app.js': "import { pay } from './pay.js'; export const buy = (order) => pay(order, 3);",
    });
    expect(rowsIn(report)).toEqual(['pay.js:2 key']);
  });

  it('takes no key for a protection that another file shares', async () => {
    const report = await reportOf({
      'charge.js': `${HEAD}export const send = (order) => ${charge("'pay'")};`,
      'pay.js': `${HEAD}import { send } from './charge.js'; ${retried('send(order)')}`,
    });
    expect(rowsIn(report)).toEqual(['charge.js:2 none', 'pay.js:2 none']);
  });
});

it('puts unprotected money first, and counts the rows', async () => {
  const report = await reportOf({
    'a.js': HEAD + retried(charge('order.id')),
    'b.js': HEAD + retried('desk.createTicket(order)'),
    'c.js': HEAD + retried(charge()),
  });
  expect(rowsIn(report)).toEqual(['c.js:2 none', 'b.js:2 none', 'a.js:2 key']);
  expect(report.totals).toMatchObject({ files: 3, writes: 3, none: 2, key: 1, filter: 0 });
});

describe('what is not analysed', () => {
  it.each([
    ['a file that does not parse', 'export const = ;', { kind: 'file', reason: /^cannot be parsed/ }],
    [
      'an import that leads nowhere',
      `${HEAD}import { settle } from './gone.js'; ${retried('settle(order)')}`,
      { kind: 'limit', reason: /^"\.\/gone\.js" in pay\.js is not followed/ },
    ],
    [
      'a wrapper that cannot be read',
      `${HEAD}import { persist } from '@acme/net'; export const pay = (order) => persist(() => ${charge()});`,
      { kind: 'wrapper', line: 2, reason: /^`persist` cannot be read/ },
    ],
    [
      'a wrapper in a namespace',
      `${HEAD}import * as net from '@acme/net'; export const pay = (order) => net.persist(() => ${charge()});`,
      { kind: 'wrapper', line: 2, reason: /^`net\.persist` cannot be read/ },
    ],
    [
      'a wrapper that is known by its name',
      `${HEAD}export const pay = (order, net) => net.withRetry(() => ${charge()});`,
      { kind: 'wrapper', line: 2, reason: /by its name$/ },
    ],
  ])('names %s', async (_, code, { reason, ...gap }) => {
    const { notAnalysed } = await reportOf({ 'pay.js': code });
    expect(notAnalysed).toMatchObject([{ file: 'pay.js', ...gap, reason: expect.stringMatching(reason) }]);
  });
});

describe('the audit and the rules', () => {
  const files = Object.fromEntries(Object.values(PROGRAMS).map(([code], index) => [`${index}.ts`, HEAD + code]));

  it.each([
    ['recommended', ['recommended']],
    ['strict', ['recommended', 'strict']],
  ])('give the same reports under %s', async (preset, presets) => {
    const { root, eslint } = project(files, { preset });
    const reports = (await eslint.lintFiles('.')).flatMap(({ filePath, messages }) =>
      parsed(messages).map((message) => ({ file: basename(filePath), line: message.line, rule: ruleOf(message) })),
    );
    const findings = (await reportIn(root)).writes.flatMap((row) => row.findings);
    const named = (each) => new Set(each.map(({ file, line, rule }) => `${file}:${line} ${rule}`));

    expect(named(findings.filter((each) => presets.includes(each.preset)))).toEqual(named(reports));
    expect(new Set(reports.map(({ rule }) => `retry-safety/${rule}`))).toEqual(
      new Set(Object.keys(plugin.configs[preset].rules)),
    );
  });
});
