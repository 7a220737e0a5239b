import { describe, expect, it } from 'vitest';
import { project } from '../support/project.js';
import { debugOutput, ON_ANY_ERROR, POST, UNCHECKED } from './sources.js';

const PORT = 'export interface Desk { handle(body: string): Promise<unknown> }';
const APP = `import { persist } from './p'; import type { Desk } from './port';
export const open = (desk: Desk, body: string) => persist(() => desk.handle(body));`;

const posting = (heading) =>
  `${heading} { handle(body: string) { return this.go(body); } go(body) { return ${POST}; } }`;
const idle = (heading) =>
  `${heading} { async handle(body: string) { return this.go(body); } go(body) { return body; } }`;
const IMPORT = `import { Desk } from '../port';`;

const withDesks = (files, options = {}) =>
  project({ 'package.json': '{}', 'p.ts': ON_ANY_ERROR, 'port.ts': PORT, 'app.ts': APP, ...files }, options);

describe('a method without a body', () => {
  it.each([
    ['a class that nothing imports', { 'a/web.ts': posting(`${IMPORT} export class Web implements Desk`) }],
    ['a default export without a name', { 'a/web.ts': posting(`${IMPORT} export default class implements Desk`) }],
    [
      'one of several classes, each with its own `this`',
      {
        'a/idle.ts': idle(`${IMPORT} export class Idle implements Desk`),
        'a/web.ts': posting(`${IMPORT} export const Web = class implements Desk`),
      },
    ],
    [
      'a class that knows the interface through a barrel, under another name',
      {
        'a/index.ts': `export * from '../port';`,
        'a/web.ts': posting(`import { Desk as Port } from '.'; export class Web implements Port`),
      },
    ],
    [
      'a class that knows it through a namespace',
      { 'a/web.ts': posting(`import * as ports from '../port'; export class Web implements ports.Desk`) },
    ],
    [
      'a class three steps below',
      {
        'a/big.ts': `${IMPORT} export interface Big extends Desk {}`,
        'a/base.ts': `import { Big } from './big'; export default abstract class Base implements Big {}`,
        'a/web.ts': posting(`import Base from './base'; export class Web extends Base`),
      },
    ],
    [
      'a subclass of an abstract class',
      {
        'port.ts': 'export abstract class Desk { abstract handle(body: string): Promise<unknown>; }',
        'a/web.ts': posting(`${IMPORT} export class Web extends Desk`),
      },
    ],
    [
      'a class that implements a type with a function in it',
      {
        'port.ts': 'export type Desk = { handle: (body: string) => Promise<unknown> };',
        'a/web.ts': posting(`${IMPORT} export class Web implements Desk`),
      },
    ],
  ])('is read in %s', async (_, files) => {
    expect(await withDesks(files).reports('app.ts')).toEqual([`app.ts:2 ${UNCHECKED}`]);
  });

  it('is read in the subclass when the base class repeats it', async () => {
    const { reports } = withDesks({
      'port.ts': `import { persist } from './p'; export abstract class Desk { abstract handle(body: string): unknown;
        open(body: string) { return persist(() => this.handle(body)); } }`,
      'a/web.ts': posting(`${IMPORT} export class Web extends Desk`),
    });
    expect(await reports('port.ts')).toEqual([`port.ts:2 ${UNCHECKED}`]);
  });

  it.each([
    ['implements another type of that name', { 'a/web.ts': posting(`${PORT} export class Web implements Desk`) }],
    ['is in a test', { 'a/web.test.ts': posting(`${IMPORT} export class Web implements Desk`) }],
    ['is in the build', { 'dist/web.ts': posting(`${IMPORT} export class Web implements Desk`) }],
    ['is installed', { 'node_modules/web.ts': posting(`${IMPORT} export class Web implements Desk`) }],
    [
      'extends itself',
      { 'a/web.ts': posting(`${IMPORT} import { Web as Own } from './web'; export class Web extends Own`) },
    ],
  ])('is not read in a class that %s', async (_, files) => {
    expect(await withDesks(files).reports('app.ts')).toEqual([]);
  });

  it('is not read in more than a few classes, and the debug output says so', async () => {
    const classes = Array.from({ length: 40 }, (_, i) => posting(`export class Web${i} implements Desk`));
    const { reports } = withDesks({ 'a/web.ts': IMPORT + classes.join('\n') }, { settings: { debug: true } });
    expect(await debugOutput(() => reports('app.ts'))).toMatch(/limit: Desk has more than \d+ implementations/);
  });
});

describe('a tag', () => {
  const TAG = '/** Opens a ticket.\n * @sideEffect */';
  const ports = {
    'an interface method': `export interface Desk { ${TAG} handle(body: string): unknown }`,
    'a function-typed property': `export type Desk = { other: string, ${TAG} handle: (body: string) => unknown };`,
    'an abstract method': `export abstract class Desk { ${TAG} abstract handle(body: string): unknown; }`,
    'a function-typed field': `export class Desk { ${TAG} handle!: (body: string) => unknown; }`,
    'a method, above its decorator': `export class Desk { ${TAG} @Log({ a: 1 }) async handle(body) {} }`,
    'a method, below its decorator': `export class Desk { @Log() ${TAG} async handle(body) {} }`,
    'a field, above a line comment': `export class Desk { ${TAG}\n// a remark; (\nhandle = async (body) => {}; }`,
  };

  describe.each(Object.entries(ports))('on %s', (_, port) => {
    it('counts in another file', async () => {
      expect(await withDesks({ 'port.ts': `// 😀\n${port}` }).reports('app.ts')).toEqual([`app.ts:2 ${UNCHECKED}`]);
    });

    it('counts in the linted file', async () => {
      const app = `${APP.replace(`import type { Desk } from './port';`, '')}\n${port}`;
      expect(await withDesks({ 'app.ts': app }).reports('app.ts')).toEqual([`app.ts:2 ${UNCHECKED}`]);
    });
  });

  it.each([
    ['on the method before', `export interface Desk { ${TAG} other(): void\n handle(body: string): unknown }`],
    ['on the class', `${TAG} export class Desk { async handle(body) {} }`],
    ['in a string', `export class Desk { text = '/** @sideEffect */'\n async handle(body) {} }`],
    ['in a plain comment', `export class Desk { /* @sideEffect */ async handle(body) {} }`],
  ])('does not count %s', async (_, port) => {
    expect(await withDesks({ 'port.ts': port }).reports('app.ts')).toEqual([]);
  });
});
