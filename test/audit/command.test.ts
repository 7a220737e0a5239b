import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, it } from 'vitest';
import { version } from '../../src/manifest.js';
import { project } from '../support/project.js';
import { command, reportIn, reportOf, rowsIn } from './run.js';

const posting = (url) => `import pRetry from 'p-retry';
export const open = (body) => pRetry(() => fetch(${JSON.stringify(url)}, { method: 'POST', body }));`;
const FAULT = posting('/tickets');

const faultsAt = (...paths) => Object.fromEntries(paths.map((path) => [path, FAULT]));
const filesIn = ({ writes }) => writes.map(({ file }) => file);
const config = (...blocks) => ({ 'eslint.config.mjs': `export default ${JSON.stringify(blocks)};` });

describe('the files', () => {
  it('are JavaScript and TypeScript, but not dependencies, tests or what git ignores', async () => {
    const read = ['.server/a.mts', 'a.js', 'lib/b.tsx', 'lib/kept.gen.js'];
    const skipped = ['dist/a.js', 'lib/c.gen.js', 'node_modules/x/a.js', 'a.test.ts', 'test/a.js', 'a.md'];
    const ignores = { '.gitignore': 'dist\n', 'lib/.gitignore': '*.gen.js\n!kept.gen.js\n' };
    expect(filesIn(await reportOf({ ...faultsAt(...read, ...skipped), ...ignores }))).toEqual(read);
  });

  it('are those under the paths, once each', async () => {
    const files = { ...faultsAt('a.js', '[id]/b.js', '[id]/out/c.js', 'test/d.js', 'e.spec.js'), '.gitignore': 'out' };
    const report = await reportOf(files, '[id]', '[id]/b.js', 'test', 'e.spec.js');
    expect(filesIn(report)).toEqual(['[id]/b.js', 'e.spec.js', 'test/d.js']);
  });

  it('are named from the current folder', async () => {
    const { root } = project(faultsAt('app/a.js', 'lib/b.js'));
    expect(filesIn(await reportIn(join(root, 'app'), '.', '../lib'))).toEqual(['../lib/b.js', 'a.js']);
  });

  it('do not include components, and it says so', async () => {
    expect(await reportOf({ 'App.vue': `<script>${FAULT}</script>` })).toMatchObject({
      totals: { files: 0 },
      notAnalysed: [{ file: 'App.vue' }],
    });
  });
});

describe('an ESLint config', () => {
  it('gives its ignores, and hides no file that it merely has no block for', async () => {
    const files = { ...faultsAt('a.ts', 'old/b.js'), ...config({ ignores: ['old'] }) };
    expect(filesIn(await reportOf(files))).toEqual(['a.ts']);
    expect(filesIn(await reportOf(files, '--no-config-lookup'))).toEqual(['a.ts', 'old/b.js']);
  });

  it('gives each file its settings', async () => {
    const code = "import pRetry from 'p-retry'; export const open = (order) => pRetry(() => desk.createTicket(order));";
    const block = { files: ['a.js'], settings: { 'retry-safety': { harmless: ['desk.createTicket'] } } };
    const report = await reportOf({ 'a.js': code, 'b.js': code, ...config(block) });
    expect(rowsIn(report)).toEqual(['b.js:1 none', 'a.js:1 declared']);
  });

  it('that cannot be loaded is named, once', async () => {
    const report = await reportOf({
      ...faultsAt('a.js', 'b.js'),
      'eslint.config.mjs': "throw new Error('no plugin');",
    });
    expect(filesIn(report)).toEqual(['a.js', 'b.js']);
    expect(report.notAnalysed).toMatchObject([
      { file: 'eslint.config.mjs', reason: expect.stringMatching(/no plugin$/) },
    ]);
  });
});

describe('the command line', () => {
  it.each([
    [['--help'], 'Usage: retry-safety audit'],
    [['audit', '-h'], 'Usage: retry-safety audit'],
    [['--version'], version],
    [['audit'], 'Read 0 files, and found no write that can repeat.'],
  ])('answers %j', async (args, text) => {
    expect(await command(project({}).root, args)).toEqual({
      status: 0,
      stdout: expect.stringContaining(text),
      stderr: '',
    });
  });

  it.each([
    [[], 'A command is missing'],
    [['lint'], 'lint is not a command'],
    [['audit', '--fix'], "Unknown option '--fix'"],
    [['audit', '--format', 'toString'], 'expected one of table, json, markdown'],
    [['audit', 'gone'], 'gone does not exist'],
    [['audit', 'notes.md'], 'notes.md is not JavaScript or TypeScript'],
    [['audit'], "eslint.config.mjs: settings['retry-safety'].writs is not a setting"],
  ])('exits with 2 for %j', async (args, text) => {
    const { root } = project({ 'notes.md': '', ...config({ settings: { 'retry-safety': { writs: [] } } }) });
    expect(await command(root, args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(text) });
  });

  it('shows progress only at a terminal, and colours only where that has them', async () => {
    const { root } = project(faultsAt('a.js'));
    const piped = await command(root, ['audit']);
    const plain = await command(root, ['audit'], { isTTY: true, hasColors: () => false });
    const coloured = await command(root, ['audit'], { isTTY: true, hasColors: () => true });
    expect(piped).toMatchObject({ status: 0, stdout: plain.stdout, stderr: '' });
    expect(plain.stderr).toContain('Reading file 1 of 1');
    expect(coloured.stdout).not.toBe(plain.stdout);
    expect(stripVTControlCharacters(coloured.stdout)).toBe(plain.stdout);
  });
});

describe('the text formats', () => {
  const printed = async (files, format) => (await command(project(files).root, ['audit', '-f', format])).stdout;

  it('keep source text from steering a terminal', async () => {
    expect(await printed({ 'a.js': posting('/tickets/\x1b[2J') }, 'table')).toContain('POST /tickets/\uFFFD[2J');
  });

  it('keep source text as code in Markdown', async () => {
    const text = await printed(
      {
        '@team.js': posting('/tickets/a|`<b>`'),
        'tool.js': `export const open = { name: '\`<img>', description: 'Opens', inputSchema, execute: (ticket) => desk.createTicket(ticket) };`,
      },
      'markdown',
    );
    expect(text).toContain('| **none** | record | `` POST /tickets/a\\|`<b>` `` | `pRetry` | `@team.js:2` |');
    expect(text).toContain('| ``` the tool ``<img>` ``` |');
  });

  it('put gaps of one reason together, and cut a long list of limits short', async () => {
    const importing = (i) => `import pRetry from 'p-retry'; import { go } from './gone${i}.js'; pRetry(() => go());`;
    const files = Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`${i}.js`, importing(i)]));
    const text = await printed({ ...files, ...faultsAt(...[...'ABCDEFG'].map((name) => `${name}.vue`)) }, 'table');
    expect(text).toMatch(/Not analysed\n(?: {2}[A-D]\.vue .*read\n){4} {2}E\.vue .* \(and 2 more places\)\n/);
    expect(text).toContain('The JSON format lists 2 more.');
  });
});
