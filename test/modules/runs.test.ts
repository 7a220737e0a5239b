import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { parseModule } from '../../src/program/loader.js';
import { Project } from '../../src/program/project.js';
import { lineOf } from '../../src/program/source-module.js';
import { project } from '../support/project.js';

const newList = () => [];

function disk(files = {}) {
  const { root, write } = project({ 'a.ts': 'a;', 'b.ts': 'b;', 'p.ts': 'p;', ...files });
  const parse = (name) => parseModule(join(root, name));
  const lint = (name, { config = [root], ...changes } = {}) => {
    const { path, text, program } = parse(name).module;
    return new Project({ path, text, program, ...changes }, false, () => {}, config);
  };
  return { write, parse, lint };
}

describe('what files share', () => {
  it('lasts from one file to the next', () => {
    const { lint } = disk();
    expect(lint('a.ts').shared(newList)).toBe(lint('b.ts').shared(newList));
  });

  it('is dropped when a file is linted again', () => {
    const { lint } = disk();
    expect(lint('a.ts').shared(newList)).not.toBe(lint('a.ts').shared(newList));
  });

  it('is dropped when the config differs', () => {
    const { lint } = disk();
    expect(lint('a.ts').shared(newList)).not.toBe(lint('b.ts', { config: ['other'] }).shared(newList));
  });

  it('is dropped after a pause', async () => {
    const { lint } = disk();
    const first = lint('a.ts').shared(newList);
    await sleep(600);
    expect(lint('b.ts').shared(newList)).not.toBe(first);
  });

  it('is dropped when an opened file has changed', () => {
    const { lint, write } = disk();
    const a = lint('a.ts');
    a.import(a.linted, './p');
    write('p.ts', 'changed;');
    const b = lint('b.ts');
    expect(b.import(b.linted, './p').text).toBe('changed;');
    expect(b.shared(newList)).not.toBe(a.shared(newList));
  });

  it('is kept from a text that is not saved', () => {
    const { lint } = disk();
    const first = lint('a.ts').shared(newList);
    expect(lint('b.ts', { text: 'typed;' }).shared(newList)).not.toBe(first);
    expect(lint('p.ts').shared(newList)).toBe(first);
  });
});

it('sees a package being installed and upgraded', () => {
  const { lint, write } = disk();
  const major = (a = lint('a.ts')) => a.installedMajor(a.linted, 'got/core');
  expect(major()).toBeUndefined();
  for (const version of [11, 14]) {
    write('node_modules/got/package.json', `{ "version": "${version}.1.0" }`);
    expect(major()).toBe(version);
  }
});

describe('a file that is parsed without ESLint', () => {
  it('has parents and lines', () => {
    const { module } = disk({ 'a.ts': '// 😀\r\n\rf(\nx);' }).parse('a.ts');
    const call = module.program.body[0].expression;
    expect(call.arguments[0].parent).toBe(call);
    expect([call, call.arguments[0]].map((node) => lineOf(module, node))).toEqual([3, 4]);
  });

  it.each([
    ['missing.ts', /cannot be read: ENOENT/],
    ['broken.ts', /cannot be parsed: Expected/],
    ['.', /is not a file/],
  ])('gives a reason for %s', (name, reason) => {
    expect(disk({ 'broken.ts': 'function f() {' }).parse(name).reason).toMatch(reason);
  });
});
