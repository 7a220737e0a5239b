import { describe, expect, it } from 'vitest';
import { project } from '../support/project.js';
import { FRESH_KEY, ON_ANY_ERROR, POST, UNCHECKED } from './sources.js';

const keyed = (key) => POST.replace('body', `body, headers: { 'Idempotency-Key': ${key} }`);

describe('where a report lands', () => {
  it('blames the wrong caller of a helper that also has right ones', async () => {
    const calling = (options) =>
      `import { request } from './http';\nexport const go = (body, id) => request('/tickets', ${options});`;
    const { reports } = project({
      'http.ts': `import { persist } from './p';\nexport const request = (path, init) => persist(() => fetch(path, init));`,
      'p.ts': ON_ANY_ERROR,
      'reads.ts': calling(`{ method: 'GET' }`),
      'keyed.ts': calling(`{ method: 'POST', body, headers: { 'Idempotency-Key': id } }`),
      'unkeyed.ts': calling(`{ method: 'POST', body }`),
    });
    expect(await reports()).toEqual([`unkeyed.ts:2 ${UNCHECKED}`]);
  });

  it('blames the caller that leaves the key to a default', async () => {
    const calling = (args) => `import { persist } from './p';
      import { open } from './desk';
      export const go = (body, id) => persist(() => open(${args}));`;
    const { reports } = project({
      'p.ts': ON_ANY_ERROR,
      'desk.ts': `export const open = (body, key = crypto.randomUUID()) => ${keyed('key')};`,
      'right.ts': calling('body, id'),
      'wrong.ts': calling('body'),
    });
    expect(await reports()).toEqual([`wrong.ts:3 ${FRESH_KEY}`]);
  });

  it.each([
    [UNCHECKED, POST],
    [FRESH_KEY, keyed('crypto.randomUUID()')],
  ])('reports %s once, in the helper that shows it alone', async (rule, write) => {
    const { reports } = project({
      'p.ts': ON_ANY_ERROR,
      'desk.ts': `import { persist } from './p';\nexport const openTicket = (body) => persist(() => ${write});`,
      'plain.ts': `import { openTicket } from './desk';\nexport const go = (body) => openTicket(body);`,
      'retrying.ts': `import { persist } from './p';
        import { openTicket } from './desk';
        export const go = (body) => persist(() => openTicket(body));`,
    });
    expect(await reports()).toEqual([`desk.ts:2 ${rule}`]);
  });

  const SPREAD_OUT = {
    'lib/p.ts': ON_ANY_ERROR,
    'lib/ids.ts': `export function mint() {\n  return crypto.randomUUID();\n}`,
    'app.ts': `import { persist } from './lib/p';
      import { mint } from './lib/ids';
      export const go = (body) => persist(() => ${keyed('mint()')});`,
  };

  it('names the files that hold the evidence', async () => {
    const [{ messages }] = await project(SPREAD_OUT).eslint.lintFiles('app.ts');
    expect(messages).toHaveLength(1);
    expect(messages[0].message).toContain('`persist` (lib/p.ts:2)');
    expect(messages[0].message).toContain('`mint` (lib/ids.ts:2)');
  });

  it('gives the same reports whichever files were linted before', async () => {
    const { reports } = project(SPREAD_OUT);
    expect(await reports('app.ts')).toEqual([`app.ts:3 ${FRESH_KEY}`]);
    expect(await reports(['lib/p.ts', 'lib/ids.ts', 'app.ts'])).toEqual([`app.ts:3 ${FRESH_KEY}`]);
  });
});
