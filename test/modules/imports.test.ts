import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { project } from '../support/project.js';
import { caller, importing, persist, UNCHECKED } from './sources.js';

const tsconfig = (compilerOptions, rest = {}) => JSON.stringify({ compilerOptions, ...rest });
const PATHS = { paths: { '@/*': ['./lib/*'] } };

/** Each layout is given the helper's declaration. Its first file makes the write. */
const LAYOUTS = {
  'a relative import': (fn) => ({ 'app.js': importing('./lib/p.js'), 'lib/p.js': `export ${fn}` }),
  'an import without extension': (fn) => ({ 'src/app.ts': importing('../lib/p'), 'lib/p.ts': `export ${fn}` }),
  "a folder's index": (fn) => ({ 'app.ts': importing('./lib'), 'lib/index.ts': `export ${fn}` }),
  '.js for .ts': (fn) => ({ 'app.ts': importing('./p.js'), 'p.ts': `export ${fn}` }),
  '.js for .tsx': (fn) => ({ 'app.ts': importing('./p.js'), 'p.tsx': `export ${fn}\nconst view = <p />;` }),
  '.mjs for .mts': (fn) => ({ 'app.mts': importing('./p.mjs'), 'p.mts': `export ${fn}` }),
  'a helper with a BOM, a shebang and CRLF': (fn) => ({
    'app.js': importing('./p.js'),
    'p.js': `\uFEFF#!/usr/bin/env node\n// Grüße 😀\nexport ${fn}`.replaceAll('\n', '\r\n'),
  }),
  'a tsconfig alias': (fn) => ({
    'src/app.ts': importing('@/p'),
    'lib/p.ts': `export ${fn}`,
    'tsconfig.json': tsconfig(PATHS),
  }),
  'an alias in an extended tsconfig with comments': (fn) => ({
    'web/app.ts': importing('@/p'),
    'lib/p.ts': `export ${fn}`,
    'web/tsconfig.json': '{ /* shared */ "extends": "../tsconfig.base.json", }',
    'tsconfig.base.json': tsconfig(PATHS),
  }),
  'an alias in a referenced tsconfig': (fn) => ({
    'src/app.ts': importing('@/p'),
    'lib/p.ts': `export ${fn}`,
    'tsconfig.json': tsconfig({}, { files: [], references: [{ path: './tsconfig.app.json' }] }),
    'tsconfig.app.json': tsconfig(PATHS, { include: ['src', 'lib'] }),
  }),
  baseUrl: (fn) => ({
    'src/app.ts': importing('lib/p'),
    'src/lib/p.ts': `export ${fn}`,
    'tsconfig.json': tsconfig({ baseUrl: 'src' }),
  }),
  "a package's subpath imports": (fn) => ({
    'app.js': importing('#lib/p'),
    'lib/p.js': `export ${fn}`,
    'package.json': JSON.stringify({ imports: { '#lib/*': './lib/*.js' } }),
  }),
  'a default export': (fn) => ({ 'app.js': caller(`import go from './p.js';`, 'go'), 'p.js': `export default ${fn}` }),
  'a default export of an object': (fn) => ({
    'app.js': caller(`import tools from './p.js';`, 'tools.persist'),
    'p.js': `${fn}\nexport default { persist };`,
  }),
  'a renamed export and import': (fn) => ({
    'app.js': caller(`import { insist as go } from './p.js';`, 'go'),
    'p.js': `${fn}\nexport { persist as insist };`,
  }),
  'a namespace import': (fn) => ({
    'app.js': caller(`import * as tools from './p.js';`, 'tools.persist'),
    'p.js': `export ${fn}`,
  }),
  'a dynamic import': (fn) => ({
    'app.js': caller(`const { persist } = await import('./p.js');`),
    'p.js': `export ${fn}`,
  }),
  'a TypeScript namespace': (fn) => ({
    'app.ts': caller(`import { Tools } from './p';`, 'Tools.persist'),
    'p.ts': `export namespace Tools { export ${fn} }`,
  }),
  'an overloaded function': (fn) => ({
    'app.ts': importing('./p'),
    'p.ts': `export function persist<T>(work: () => Promise<T>): Promise<T>;\nexport ${fn}`,
  }),
  'nested barrels': (fn) => ({
    'app.ts': importing('./lib'),
    'lib/index.ts': `export * from './other';\nexport * from './net';`,
    'lib/other.ts': 'export const other = 1;',
    'lib/net/index.ts': `export { default as persist } from './p';`,
    'lib/net/p.ts': `export default ${fn}`,
  }),
  'a barrel of namespaces': (fn) => ({
    'app.ts': caller(`import { net } from './lib';`, 'net.persist'),
    'lib/index.ts': `export * as net from './p';`,
    'lib/p.ts': `export ${fn}`,
  }),
  'module.exports = { name }': (fn) => ({
    'app.cjs': caller(`const { persist } = require('./p');`),
    'p.js': `${fn}\nmodule.exports = { persist };`,
  }),
  'module.exports = function': (fn) => ({
    'app.cjs': caller(`const persist = require('./p.cjs');`),
    'p.cjs': `module.exports = ${fn};`,
  }),
  'exports = module.exports = …': (fn) => ({
    'app.cjs': caller(`const { persist } = require('./p.cjs');`),
    'p.cjs': `${fn}\nexports = module.exports = { persist };`,
  }),
  'exports.name': (fn) => ({
    'app.cjs': caller(`const tools = require('./p');`, 'tools.persist'),
    'p.js': `exports.persist = ${fn};`,
  }),
  'a name added to module.exports': (fn) => ({
    'app.cjs': caller(`const { persist } = require('./p');`),
    'p.js': `module.exports = function main() {};\nmodule.exports.persist = ${fn};`,
  }),
  'Object.assign(exports, …)': (fn) => ({
    'app.cjs': caller(`const persist = require('./p').persist;`),
    'p.js': `${fn}\nObject.assign(exports, { persist });`,
  }),
  'a CommonJS barrel': (fn) => ({
    'app.cjs': caller(`const { persist } = require('./lib');`),
    'lib/index.js': `module.exports = { ...require('./p'), ...require('./other') };`,
    'lib/other.js': 'exports.other = 1;',
    'lib/p.js': `exports.persist = ${fn};`,
  }),
  'CommonJS imported by an ES module': (fn) => ({
    'app.mjs': caller(`import tools from './p.cjs';`, 'tools.persist'),
    'p.cjs': `exports.persist = ${fn};`,
  }),
  'import = require': (fn) => ({
    'app.ts': caller(`import persist = require('./p');`),
    'p.ts': `${fn}\nexport = persist;`,
  }),
};

describe.each(Object.entries(LAYOUTS))('%s', (_, layout) => {
  const [app] = Object.keys(layout(''));

  it('reports a write under a helper that repeats any error', async () => {
    expect(await project(layout(persist())).reports(app)).toEqual([`${app}:2 ${UNCHECKED}`]);
  });

  it('spares it when the helper repeats only a 429', async () => {
    expect(await project(layout(persist('error.status !== 429')), { preset: 'strict' }).reports(app)).toEqual([]);
  });
});

describe('packages', () => {
  function workspace(manifest, specifier, files) {
    const made = project({
      'apps/web/app.ts': importing(specifier),
      'packages/net/package.json': JSON.stringify({ name: '@acme/net', ...manifest }),
      ...files,
    });
    mkdirSync(join(made.root, 'node_modules/@acme'), { recursive: true });
    symlinkSync(join(made.root, 'packages/net'), join(made.root, 'node_modules/@acme/net'), 'junction');
    return made.reports('apps');
  }

  it.each([
    ['whose entry is its source', { main: 'index.ts' }, '@acme/net', 'index.ts'],
    ['that is not built', { main: 'dist/index.js' }, '@acme/net', 'src/index.ts'],
    ['by a subpath export', { exports: { './persist': './lib/p.ts' } }, '@acme/net/persist', 'lib/p.ts'],
    ['by a subpath that is not built', { exports: { './*': './dist/*.js' } }, '@acme/net/p', 'src/p.ts'],
  ])('follows a workspace package %s', async (_, manifest, specifier, path) => {
    const files = { [`packages/net/${path}`]: `export ${persist()}` };
    expect(await workspace(manifest, specifier, files)).toEqual([`apps/web/app.ts:2 ${UNCHECKED}`]);
  });

  it("reads a workspace package's source, not its stale build", async () => {
    const files = {
      'packages/net/dist/index.js': `export ${persist()}`,
      'packages/net/src/index.ts': `export ${persist('error.status !== 429')}`,
    };
    expect(await workspace({ main: 'dist/index.js' }, '@acme/net', files)).toEqual([]);
  });

  it('does not read an installed package', async () => {
    const { reports } = project({
      'app.js': importing('net-tools'),
      'node_modules/net-tools/index.js': `export ${persist()}`,
    });
    expect(await reports('app.js')).toEqual([]);
  });
});
