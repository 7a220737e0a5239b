import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ESLint } from 'eslint';
import { describe, expect, it } from 'vitest';
import { codeBlock } from '../scripts/smoke/code-block.mjs';
import { ON_ANY_ERROR, ON_RATE_LIMIT, UNCHECKED } from './modules/sources.js';
import { configFor, reported, ruleOf } from './support/lint.js';
import { project } from './support/project.js';

// What docs/adopting.md says about the command line is tried on an installed package, by `npm run smoke`.
const example = (heading, language) => codeBlock('docs/adopting.md', heading, language);

const caller = (from = './persist.js', headers = '{}') => `import { persist } from '${from}';
  export const open = (body) => persist(() => fetch('/tickets', { method: 'POST', headers: ${headers}, body }));`;

const rulesIn = (results) => results.flatMap(({ messages }) => messages.map(ruleOf));

describe('the config under "Set-up"', () => {
  it('leaves out tests, but reads them when they are imported', async () => {
    const { root } = project({
      'eslint.config.mjs': example('Set-up', 'js').replace(
        "'eslint-plugin-retry-safety'",
        JSON.stringify(join(import.meta.dirname, '../dist/src/index.js')),
      ),
      'test/persist.js': ON_ANY_ERROR,
      'test/open.js': caller(),
      'open.spec.ts': caller('./test/persist.js'),
      'open.ts': caller('./test/persist.js'),
    });
    symlinkSync(join(import.meta.dirname, '../node_modules'), join(root, 'node_modules'), 'junction');
    const results = await new ESLint({ cwd: root }).lintFiles('.');
    const faulty = results.filter(({ messages }) => messages.length > 0);
    expect(faulty.map(({ filePath }) => relative(root, filePath))).toEqual(['open.ts']);
    expect(rulesIn(faulty)).toEqual([UNCHECKED]);
  });
});

describe('an editor', () => {
  it('lints unsaved text against the helper as it is saved', async () => {
    const { root, eslint, write } = project({ 'persist.js': ON_ANY_ERROR, 'open.js': '' });
    const lintUnsaved = async () => rulesIn(await eslint.lintText(caller(), { filePath: join(root, 'open.js') }));
    expect(await lintUnsaved()).toEqual([UNCHECKED]);
    write('persist.js', ON_RATE_LIMIT);
    expect(await lintUnsaved()).toEqual([]);
  });
});

describe('the comment under "Suppressing one report"', () => {
  it('silences the report', () => {
    const code = example('Suppressing one report', 'js');
    expect(reported(code.replace(/\/\/ eslint-disable.*/, ''))).toEqual([UNCHECKED]);
    expect(reported(code)).toEqual([]);
  });
});

describe('--cache', () => {
  /** The reports on a caller after its helper has begun to repeat timeouts. */
  async function afterHelperChanges(config) {
    const { root, write } = project({ 'persist.js': ON_RATE_LIMIT, 'open.js': caller() });
    const options = { cwd: root, overrideConfigFile: true, overrideConfig: [...configFor(), config] };
    const lint = async (cache) => rulesIn(await new ESLint({ ...options, cache }).lintFiles('open.js'));
    await lint(true);
    write('persist.js', ON_ANY_ERROR);
    return { cached: await lint(true), fresh: await lint(false) };
  }

  it('misses a change to an imported helper', async () => {
    expect(await afterHelperChanges({})).toEqual({ cached: [], fresh: [UNCHECKED] });
  });

  it('agrees with a fresh run under singleFile, which does not see the helper', async () => {
    expect(await afterHelperChanges(JSON.parse(example('Caching', 'json')))).toEqual({ cached: [], fresh: [] });
  });
});

describe('any order or split of the files', () => {
  const files = {
    'persist.js': ON_ANY_ERROR,
    'unkeyed.js': caller(),
    'fresh.js': caller('./persist.js', `{ 'Idempotency-Key': crypto.randomUUID() }`),
    'outer.js': `import { open } from './unkeyed.js';
      import { persist } from './persist.js';
      export const reopen = (body) => persist(() => open(body));`,
  };
  const orders = (names) =>
    names.length === 0
      ? [[]]
      : names.flatMap((name) => orders(names.filter((other) => other !== name)).map((rest) => [name, ...rest]));

  it('gives the same reports', async () => {
    // A new folder each time, so that nothing is known of its files yet.
    const inTurn = async (names) => {
      const { reports } = project(files);
      const found = [];
      for (const name of names) found.push(...(await reports(name)));
      return found.sort();
    };
    const together = await inTurn(['.']);
    expect(together).toEqual(expect.arrayContaining(['fresh.js:2 no-fresh-key-in-retry', `unkeyed.js:2 ${UNCHECKED}`]));

    for (const order of orders(Object.keys(files))) expect(await inTurn(order), order.join()).toEqual(together);
    for (const name of Object.keys(files)) {
      expect(await inTurn([name])).toEqual(together.filter((report) => report.startsWith(name)));
    }
  });
});
