import { describe, expect, it } from 'vitest';
import { project } from '../support/project.js';
import { persist, UNCHECKED } from './sources.js';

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
