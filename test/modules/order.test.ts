import { join } from 'node:path';
import { Linter } from 'eslint';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import plugin from '../../src/index.js';
import { configFor, parsed, ruleOf } from '../support/lint.js';
import { project } from '../support/project.js';
import { FRESH_KEY, persist, POST, UNCHECKED } from './sources.js';

/** The wrapper takes a mode, and asks another file whether to give up. */
const WRAPPER = `import { isFinal } from './policy';
export ${persist('isFinal(error, mode)').replace('(work)', '(work, mode)')}`;

const policy = (test) => `export const isFinal = (error, mode) => ${test};`;
const ONLY_RATE_LIMITS = policy('error.status !== 429');

const calling = (args, head = '') => `import { persist } from './wrapper'; ${head}
export const open = (body) => persist(${args});`;

const WRITE = 'desk.createTicket(body)';
const APP = calling(`() => ${WRITE}`);

const orders = (items) =>
  items.length < 2 ? [items] : items.flatMap((item, i) => orders(items.toSpliced(i, 1)).map((rest) => [item, ...rest]));

/** Each order gets a project of its own, so that it starts with nothing known of the wrapper. */
async function expectInAnyOrder(rule, callers, faulty) {
  for (const order of orders(Object.keys(callers))) {
    const { reports } = project({ 'wrapper.ts': WRAPPER, 'policy.ts': rule, ...callers });
    const found = [];
    for (const file of order) found.push(...(await reports(file)));
    expect(found.toSorted(), order.join()).toEqual(faulty.map((file) => `${file}:2 ${UNCHECKED}`));
  }
}

describe('one wrapper for many files, in any order', () => {
  const callers = { 'a.ts': APP, 'b.ts': APP, 'c.ts': APP };

  it('spares them all', () => expectInAnyOrder(ONLY_RATE_LIMITS, callers, []));

  it('reports them all', () => expectInAnyOrder(policy('false'), callers, Object.keys(callers)));

  it('gives each literal argument its own verdict', () =>
    expectInAnyOrder(
      policy(`mode !== 'eager'`),
      {
        'careful.ts': calling(`() => ${WRITE}, 'careful'`),
        'eager.ts': calling(`() => ${WRITE}, 'eager'`),
        'plain.ts': calling(`() => ${WRITE}`),
      },
      ['eager.ts'],
    ));

  it('does not take two constants of one name for the same argument', () => {
    const withMode = (mode) => calling(`() => ${WRITE}, MODE`, `const MODE = '${mode}';`);
    const files = { 'careful.ts': withMode('careful'), 'eager.ts': withMode('eager') };
    return expectInAnyOrder(policy(`mode !== 'eager'`), files, ['eager.ts']);
  });

  it('gives each client its own verdict', () =>
    expectInAnyOrder(
      policy(`error.type !== 'StripeConnectionError'`),
      {
        'mail.ts': calling(
          '() => createTransport(smtp).sendMail(body)',
          `import { createTransport } from 'nodemailer';`,
        ),
        'stripe.ts': calling('() => new Stripe(secret).charges.create(body)', `import Stripe from 'stripe';`),
      },
      ['stripe.ts'],
    ));

  it('gives a callback that changes the error its own verdict', () =>
    expectInAnyOrder(
      ONLY_RATE_LIMITS,
      { 'plain.ts': APP, 'recast.ts': calling(`() => ${WRITE}.catch(() => { throw { status: 429 }; })`) },
      ['recast.ts'],
    ));
});

describe('a wrapper that was found to spare writes', () => {
  it('is read again when its predicate changes on disk', async () => {
    const { reports, write } = project({ 'wrapper.ts': WRAPPER, 'a.ts': APP, 'b.ts': APP });
    for (const [rule, faulty] of [
      [ONLY_RATE_LIMITS, []],
      [policy('false'), ['a.ts', 'b.ts']],
      [ONLY_RATE_LIMITS, []],
    ]) {
      write('policy.ts', rule);
      expect(await reports()).toEqual(faulty.map((file) => `${file}:2 ${UNCHECKED}`));
    }
  });

  it('is read again when its predicate is in the linted file, and changes', async () => {
    const { reports, write } = project({ 'wrapper.ts': WRAPPER, 'policy.ts': `${APP}\n${ONLY_RATE_LIMITS}` });
    expect(await reports('policy.ts')).toEqual([]);
    write('policy.ts', `${APP}\n${policy('false')}`);
    expect(await reports('policy.ts')).toEqual([`policy.ts:2 ${UNCHECKED}`]);
  });

  it('is read again when the import of its predicate comes to mean another file', async () => {
    const { reports, write } = project({ 'wrapper.ts': WRAPPER, 'policy/index.ts': ONLY_RATE_LIMITS, 'a.ts': APP });
    expect(await reports('a.ts')).toEqual([]);
    write('policy.ts', policy('false'));
    expect(await reports('a.ts')).toEqual([`a.ts:2 ${UNCHECKED}`]);
  });
});

describe.each(['recommended', 'strict'])('a project under %s', (preset) => {
  const STRIPE = `import Stripe from 'stripe'; const stripe = new Stripe('k');`;
  const charge = (key) => `stripe.charges.create(body, { idempotencyKey: ${key} })`;
  const using = (args, head = '') => calling(args, head).replace('./wrapper', './lib');
  const FILES = {
    'wrapper.ts': WRAPPER,
    'policy.ts': policy(`mode === 'careful' && error.status !== 429`),
    'lib/index.ts': `export * from '../policy';\nexport * from '../wrapper';`,
    'port.ts': 'export interface Desk { handle(body: string): Promise<unknown> }',
    'web.ts': `import { Desk } from './port'; export class Web implements Desk { handle(body) { return ${POST}; } }`,
    'careful.ts': using(`() => ${POST}, 'careful'`),
    'eager.ts': using(`() => ${POST}`),
    'injected.ts': using('() => desk.handle(body)', `import { Desk } from './port'; declare const desk: Desk;`),
    'stable.ts': using(`() => ${charge('body.id')}`, STRIPE),
    'fresh.ts': using(`() => ${charge('crypto.randomUUID()')}`, STRIPE),
    'constant.ts': `${STRIPE} export const pay = (body) => ${charge(`'pay'`)};`,
    'tool.ts': `import { tool } from 'ai'; ${STRIPE}
      export const pay = tool({ inputSchema, execute: ({ body }) => ${charge('crypto.randomUUID()')} });`,
    'collapse.ts': `import { tool } from 'ai'; ${STRIPE}
      export const pay = tool({ inputSchema, execute: async ({ body }) => {
        try { return await stripe.charges.create(body); } catch { return 'The payment failed. Try again.'; } } });`,
  };
  const NAMES = Object.keys(FILES);

  /** Each call has files of its own, so that it starts with nothing known. */
  function reportsOf(names, rules = {}) {
    const { root } = project({ 'package.json': '{}', ...FILES });
    const [linter, config] = [new Linter({ cwd: root }), [...configFor({ preset }), { rules }]];
    const reportsIn = (name) =>
      parsed(linter.verify(FILES[name], config, join(root, name))).map(
        (each) => `${ruleOf(each)} ${name}:${each.line}:${each.column} ${each.message}`,
      );
    return names.flatMap(reportsIn).toSorted();
  }

  it('gets the same reports in any order of its files', () => {
    const expected = NAMES.flatMap((name) => reportsOf([name])).toSorted();
    for (const start of [`${UNCHECKED} eager.ts`, `${UNCHECKED} injected.ts`, `${FRESH_KEY} fresh.ts`])
      expect(expected).toContainEqual(expect.stringContaining(start));
    const shuffled = fc.shuffledSubarray(NAMES, { minLength: NAMES.length });
    fc.assert(
      fc.property(shuffled, (names) => void expect(reportsOf(names)).toEqual(expected)),
      { seed: 20_260_103, numRuns: 8 },
    );
  });

  it('gets the same reports from each rule alone', () => {
    const rules = Object.keys(plugin.configs[preset].rules);
    const only = (rule) => Object.fromEntries(rules.filter((each) => each !== rule).map((each) => [each, 'off']));
    const together = reportsOf(NAMES);
    expect(new Set(together.map((report) => report.split(' ')[0])).size).toBeGreaterThan(3);
    expect(rules.flatMap((rule) => reportsOf(NAMES, only(rule))).toSorted()).toEqual(together);
  });
});
