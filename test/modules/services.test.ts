import { describe, expect, it } from 'vitest';
import { project } from '../support/project.js';
import { FRESH_KEY, ON_ANY_ERROR, persist, POST, UNCHECKED } from './sources.js';

const method = (givesUp = undefined) => persist(givesUp).replace('function ', '');

describe('inherited methods', () => {
  const child = (members = '') => `import { Middle } from './middle';
    export class Desk extends Middle {
      open(body: string) { return this.persist(() => ${POST}); }
      ${members}
    }`;
  const ancestors = {
    'middle.ts': `import Base from './base';\nexport abstract class Middle extends Base {}`,
    'base.ts': `export default class Base {
      protected ${method('!this.isPassing(error)')}
      protected isPassing(error: any) { return true; }
    }`,
  };

  it('follows a method through two ancestors', async () => {
    expect(await project({ ...ancestors, 'desk.ts': child() }).reports()).toEqual([`desk.ts:3 ${UNCHECKED}`]);
  });

  it("asks the subclass's filter, where it overrides the ancestor's", async () => {
    const desk = child('protected isPassing(error: any) { return error.status === 429; }');
    expect(await project({ ...ancestors, 'desk.ts': desk }).reports()).toEqual([]);
  });

  it('follows super', async () => {
    const desk = child('protected persist(work: any) { return super.persist(work); }');
    expect(await project({ ...ancestors, 'desk.ts': desk }).reports()).toEqual([`desk.ts:3 ${UNCHECKED}`]);
  });

  it('follows a static method', async () => {
    const { reports } = project({
      'net.ts': `export class Net { static ${method()} }`,
      'desk.ts': `import { Net } from './net';\nexport const open = (body: string) => Net.persist(() => ${POST});`,
    });
    expect(await reports()).toEqual([`desk.ts:2 ${UNCHECKED}`]);
  });
});

describe('injected services', () => {
  // Nothing in the names says that `settle` writes.
  const ledger = (options) => `import Stripe from 'stripe';
    export interface Books { settle(id: string): Promise<unknown> }
    export class Ledger implements Books {
      constructor(private readonly api: Stripe) {}
      settle(id: string) { return this.api.refunds.create({ charge: id, amount: 500 }, ${options}); }
    }
    export const ledger = new Ledger(new Stripe('key'));`;
  const go = (receiver) => `persist(() => ${receiver}.settle(id))`;

  describe.each([
    [
      'a parameter property',
      `class A { constructor(private l: Ledger) {} run(id: string) { return ${go('this.l')}; } }`,
    ],
    [
      'a field set by the constructor',
      `class A { #l: Ledger; constructor(l: Ledger) { this.#l = l; } run(id: string) { return ${go('this.#l')}; } }`,
    ],
    ['a decorated field', `class A { @Inject() l!: Ledger; run(id: string) { return ${go('this.l')}; } }`],
    ['a field from inject()', `class A { l = inject(Ledger); run(id: string) { return ${go('this.l')}; } }`],
    ['a typed parameter', `const run = (l: Ledger, id: string) => ${go('l')};`],
    ['an interface with one implementation', `const run = (l: Books, id: string) => ${go('l')};`],
    ['an object of dependencies', `const run = (deps: { l: Ledger }, id: string) => ${go('deps.l')};`],
    ['destructured dependencies', `const make = ({ l }: { l: Ledger }) => (id: string) => ${go('l')};`],
    ['a shared instance', `const run = (id: string) => ${go('ledger')};`],
  ])('%s', (_, code) => {
    const reportsWith = (options) =>
      project({
        'p.ts': ON_ANY_ERROR,
        'ledger.ts': ledger(options),
        'app.ts': `import { persist } from './p';\nimport { type Books, Ledger, ledger } from './ledger';\nexport ${code}`,
      }).reports();

    it('reports an unkeyed write', async () => expect(await reportsWith('{}')).toEqual([`app.ts:3 ${UNCHECKED}`]));

    it('reports a fresh key', async () => {
      expect(await reportsWith('{ idempotencyKey: crypto.randomUUID() }')).toEqual([`app.ts:3 ${FRESH_KEY}`]);
    });

    it('spares a stable key', async () => expect(await reportsWith('{ idempotencyKey: `refund:${id}` }')).toEqual([]));
  });
});
