import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import parser from '@typescript-eslint/parser';
import { Linter } from 'eslint';
import * as svelteParser from 'svelte-eslint-parser';
import { describe, expect, it } from 'vitest';
import vueParser from 'vue-eslint-parser';
import plugin from '../../src/index.js';
import { parseModule } from '../../src/program/loader.js';
import { plainSpecifier } from '../../src/program/specifiers.js';
import { walk } from '../../src/program/syntax/walk.js';
import { parsed, reported, ruleOf } from '../support/lint.js';
import { project } from '../support/project.js';
import { debugOutput, FRESH_KEY, importing, ON_ANY_ERROR, persist, UNCHECKED } from './sources.js';

const json = JSON.stringify;
const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');

describe("a helper's file", () => {
  it.each([
    ['in UTF-16', Buffer.from(`\uFEFF${ON_ANY_ERROR}`, 'utf16le')],
    ['in big-endian UTF-16', Buffer.from(`\uFEFF${ON_ANY_ERROR}`, 'utf16le').swap16()],
    ['with Flow annotations', `// @flow\n${ON_ANY_ERROR.replace('(work)', '<T>(work: () => Promise<T>, n: ?number)')}`],
    ['with a top-level return', `if (global.loaded) return;\nexports.persist = ${persist()};`],
    ['under a long banner', `${lines(30, () => `// ${'='.repeat(70)}`)}${ON_ANY_ERROR}`],
    ['with a long ruled text', `const help = \`${lines(30, () => '-'.repeat(70))}\`;\n${ON_ANY_ERROR}`],
    ['without semicolons', `${lines(2000, (i) => `export const a${i} = make(${i})`)}${ON_ANY_ERROR}`],
    ['with many functions', `${lines(2000, (i) => `function f${i}() {}`)}${ON_ANY_ERROR}`],
  ])('is read %s', async (_, helper) => {
    const { reports } = project({ 'app.js': importing('./p.js'), 'p.js': helper });
    expect(await reports('app.js')).toEqual([`app.js:2 ${UNCHECKED}`]);
  });

  it.each([
    ['conditions', `${lines(20_000, () => 'if (a)')}b`],
    ['prefixes', `${lines(20_000, () => 'new')}A`],
    ['labels', `${lines(20_000, (i) => `l${i}:`)}b`],
  ])('is not parsed when %s nest a line at a time', (_, text) => {
    expect(parseModule(join(project({ 'p.js': text }).root, 'p.js'))).toEqual({ reason: 'is nested too deeply' });
  });
});

describe('an import', () => {
  const built = { 'packages/net/src/index.ts': ON_ANY_ERROR };
  const net = (manifest) => ({ 'packages/net/package.json': json({ name: '@acme/net', ...manifest }) });
  const npm = { 'package.json': json({ workspaces: ['packages/*', 'app'] }) };

  it.each([
    [
      'through `imports` that name the build',
      '#lib/p',
      {
        'app/package.json': json({ imports: { '#lib/*': './compiled/*.js' } }),
        'app/tsconfig.json': json({ compilerOptions: { rootDir: 'code', outDir: 'compiled' } }),
        'app/code/p.ts': ON_ANY_ERROR,
      },
    ],
    ['through deno.json', '@/p.ts', { 'deno.json': json({ imports: { '@/': './lib/' } }), 'lib/p.ts': ON_ANY_ERROR }],
    [
      'through the import map that deno.jsonc names',
      'again',
      {
        'deno.jsonc': '{ /* moved */ "importMap": "maps/main.json" }',
        'maps/main.json': json({ imports: { again: '../lib/p.ts' } }),
        'lib/p.ts': ON_ANY_ERROR,
      },
    ],
    ['to an npm workspace', '@acme/net', { ...npm, ...net({ main: 'dist/index.js' }), ...built }],
    [
      'to a Yarn workspace',
      '@acme/net',
      {
        'package.json': json({ workspaces: { packages: ['packages/*'] } }),
        ...net({ main: 'lib/index.js' }),
        ...built,
      },
    ],
    [
      'to a pnpm workspace, beside one that has no name',
      '@acme/net',
      {
        'package.json': '{}',
        'pnpm-workspace.yaml': `packages:\n  - 'packages/*'`,
        'packages/other/package.json': '{}',
        ...net({}),
        ...built,
      },
    ],
    [
      "to a workspace's subpath that is built in two formats",
      '@acme/net/again',
      {
        ...npm,
        ...net({ exports: { './again': { types: './dist/types/a/p.d.ts', import: './dist/esm/a/p.mjs' } } }),
        'packages/net/src/a/p.ts': ON_ANY_ERROR,
      },
    ],
    [
      'through a tsconfig that extends a missing one',
      '@/p',
      {
        'app/tsconfig.json': json({ extends: '@tsconfig/node20', compilerOptions: { paths: { '@/*': ['./lib/*'] } } }),
        'app/lib/p.ts': ON_ANY_ERROR,
      },
    ],
    [
      "through the paths of a workspace's tsconfig",
      '@/p',
      {
        ...npm,
        ...net({}),
        'packages/net/base.json': json({ compilerOptions: { paths: { '@/*': ['${configDir}/lib/*'] } } }),
        'app/tsconfig.json': json({ extends: '@acme/net/base.json' }),
        'app/lib/p.ts': ON_ANY_ERROR,
      },
    ],
  ])('is followed %s', async (_, specifier, files) => {
    const { reports } = project({ 'app/main.ts': importing(specifier), ...files });
    expect(await reports('app/main.ts')).toEqual([`app/main.ts:2 ${UNCHECKED}`]);
  });

  it('is followed by an alias under a folder with a # in its name', async () => {
    const { reports } = project({
      'C#/tsconfig.json': json({ compilerOptions: { paths: { '@/*': ['./lib/*'] } } }),
      'C#/lib/p.ts': ON_ANY_ERROR,
      'C#/app.ts': importing('@/p'),
    });
    expect(await reports()).toEqual([`C#/app.ts:2 ${UNCHECKED}`]);
  });

  it('starts beside the target of a link', async () => {
    const { root, reports } = project({ 'real/app.ts': importing('./p'), 'real/p.ts': ON_ANY_ERROR });
    symlinkSync(join(root, 'real/app.ts'), join(root, 'link.ts'));
    expect(await reports('link.ts')).toEqual([`link.ts:2 ${UNCHECKED}`]);
  });

  it('is not taken for a file of the same name in src', async () => {
    const { reports } = project({ 'package.json': '{}', 'tools/app.ts': importing('./p'), 'src/p.ts': ON_ANY_ERROR });
    expect(await reports('tools')).toEqual([]);
  });

  it.each([
    ['a broken package.json', './p.js', { 'package.json': '{ "name": "a", }', 'p.js': ON_ANY_ERROR }, /trailing comma/],
    ['a broken workspace', '@acme/net', { ...npm, 'packages/net/package.json': '{' }, /workspaces .* cannot be listed/],
    ['an unknown alias', '~/p', {}, /no alias or package/],
    ['a component', './p.vue', { 'p.vue': '' }, /not a JavaScript or TypeScript source/],
    ['a Flow cast', './p.js', { 'p.js': `// @flow\n(a: any);\n${ON_ANY_ERROR}` }, /p\.js cannot be parsed/],
  ])('that is stopped by %s is named in the debug output', async (_, specifier, files, line) => {
    const { reports } = project({ 'app.ts': importing(specifier), ...files }, { settings: { debug: true } });
    expect(await debugOutput(() => reports('app.ts'))).toMatch(line);
  });
});

describe("Deno's specifiers", () => {
  const paying = (retry, stripe) => `import again from '${retry}'; import Api from '${stripe}';
    export const go = (order) => again(() => new Api('k').charges.create(order, { idempotencyKey: Date.now() }));`;

  it.each([
    ['npm:@aws-sdk/client-sqs@^3.1/dist/x.js', '@aws-sdk/client-sqs/dist/x.js'],
    ['jsr:@std/async@1/retry', '@std/async/retry'],
    ['jsr:@std/ulid', '@std/ulid'],
    ['https://esm.sh/v135/@supabase/supabase-js@2?target=deno', '@supabase/supabase-js'],
    ['https://cdn.jsdelivr.net/npm/ky@1/+esm', 'ky'],
    ['https://deno.land/std@0.224.0/async/retry.ts', '@std/async/retry'],
    ['https://deno.land/x/ky@v1.0.0/mod.ts', 'ky'],
    ['https://acme.example/stripe@1', 'https://acme.example/stripe@1'],
    ['node:crypto', 'node:crypto'],
  ])('%s is %s', (written, plain) => expect(plainSpecifier(written)).toBe(plain));

  it.each([
    ['npm:p-retry@6', 'npm:stripe@17.1.0'],
    ['https://esm.sh/p-retry@6', 'https://esm.sh/stripe@14?target=deno'],
  ])('%s and %s are known packages', (retry, stripe) => expect(reported(paying(retry, stripe))).toEqual([FRESH_KEY]));

  it('may rename a package', async () => {
    const { reports } = project({
      'deno.json': json({ imports: { billing: 'npm:stripe@17' } }),
      'app.ts': paying('npm:p-retry', 'billing'),
    });
    expect(await reports('app.ts')).toEqual([`app.ts:2 ${FRESH_KEY}`]);
  });
});

describe("another parser's tree", () => {
  const HEAD = `import pRetry from 'p-retry'; import Stripe from 'stripe'; const stripe = new Stripe('k');`;
  const PAY = `async function pay(order, tries) {
    for (let n = 0; n < tries; n++) try { return await stripe.charges.create(order); } catch {}
  }
  const once = (order) => pay(order, 1);`;
  const charge = (options = '{}') => `pRetry(() => stripe.charges.create({ amount: 5 }, ${options}))`;

  const reportedBy = (parser, code) =>
    parsed(new Linter().verify(code, [plugin.configs.recommended, { languageOptions: { parser } }])).map(ruleOf);

  /** Babel's parser does not run under this ESLint, so TypeScript's casts are renamed to Flow's. */
  const flowParser = (type) => ({
    parseForESLint(code, options) {
      const result = parser.parseForESLint(code, options);
      walk(result.ast, (node) => void (node.type === 'TSAsExpression' && (node.type = type)));
      return { ...result, visitorKeys: { ...result.visitorKeys, [type]: ['expression', 'typeAnnotation'] } };
    },
  });

  it.each(['TypeCastExpression', 'AsExpression'])('may hold a key in a %s', (type) => {
    const code = `${HEAD} export const go = () => ${charge('{ idempotencyKey: crypto.randomUUID() as string }')};`;
    expect(reportedBy(flowParser(type), code)).toEqual([FRESH_KEY]);
  });

  it("lets a Vue template call the script's functions", () => {
    const script = `<script setup>${HEAD} ${PAY}</script>`;
    expect(reportedBy(vueParser, `<template><p @click="pay(order, 3)" /></template>${script}`)).toEqual([UNCHECKED]);
  });

  it.each([
    ['a retry in the script', `const go = () => ${charge()};`, 'go', [UNCHECKED]],
    ['a retry in the markup', '', `() => ${charge()}`, [UNCHECKED]],
    ['a function that the markup calls', PAY, 'pay', [UNCHECKED]],
    ['a key from a prop', 'export let key;', `() => ${charge('{ idempotencyKey: key }')}`, []],
  ])('shows Svelte with %s', (_, script, handler, expected) => {
    expect(reportedBy(svelteParser, `<script>${HEAD} ${script}</script><p on:click={${handler}} />`)).toEqual(expected);
  });
});
