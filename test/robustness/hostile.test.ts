import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ON_ANY_ERROR, POST, UNCHECKED } from '../modules/sources.js';
import { project } from '../support/project.js';
import { childProcess, times } from './in-child.js';

const retrying = (attempt, handler = '') => `export async function hard(body, flags) {
  for (let attempt = 0; attempt < 3; attempt++) {
    try { ${attempt} } catch (error) { ${handler} }
  }
}`;
const SEND = `return await ${POST};`;
const sendingKey = (key) => retrying(SEND.replace('body', `body, headers: { 'Idempotency-Key': ${key} }`));
const stoppingIf = (test) => retrying(SEND, `if (${test}) throw error;`);

/** The last line of every file. It needs another file too, so that resolving must still work after the trouble. */
const ORDINARY = `import { persist } from './p.js'; export const open = (body) => persist(() => ${POST});`;

const inChild = childProcess();

function lintBeside(code, { files = {}, prepare = (_root) => {}, ...request } = {}) {
  const { root } = project({ 'p.js': ON_ANY_ERROR, ...files });
  prepare(root);
  return inChild(root, { task: 'lint', text: `${code}\n${ORDINARY}`, ...request });
}

async function expectSurvival(code, options = {}) {
  const { result, printed } = await lintBeside(code, options);
  expect(printed).toBe('');
  expect(result).toContain(`${code.split('\n').length + 1} ${UNCHECKED}`);
}

const doubling = (start, twice) => `const c0 = ${start};\n${times(60, (i) => `const c${i + 1} = ${twice(`c${i}`)};`)}`;
const FAN_OUT = `${times(40, (i) => `async function post${i}(work) { await post${i + 1}(work); await post${i + 1}(work); await post${i + 1}(work); }`)}
  async function post40(work) { return work(); }
  ${retrying(`return await post0(() => ${POST});`)}`;
const LONG_CHAIN = `${times(5000, (i) => `const post${i} = async (work) => post${i + 1}(work);`)}
  const post5000 = (work) => work();
  ${retrying(`return await post0(() => ${POST});`)}`;

const CODE = {
  'exponential fan-out of calls': FAN_OUT,
  'exponential fan-out in a filter': `${times(40, (i) => `const is${i} = (e) => is${i + 1}(e) || is${i + 1}(e.cause ?? e);`)}
    const is40 = (e) => e.code === 'FINAL';
    ${stoppingIf('is0(error)')}`,
  'dozens of branches in a catch': retrying(
    SEND,
    `let n = 0; ${times(80, (i) => `if (flags.f${i} && error.kind !== flags.k${i}) n += ${i}; else if (flags.g${i}) continue; else n = [n, ${i}];`)} if (n > 9) throw error;`,
  ),
  'finally blocks in finally blocks': retrying(
    `${times(8, (i) => `try { if (flags.a${i}) continue; if (flags.b${i}) break; } finally {`)} ${SEND} ${'}'.repeat(8)}`,
  ),
  'loops in loops': retrying(`${times(40, (i) => `for (const i${i} of [1, 2, 3])`)} try { ${SEND} } catch {}`),
  'a chain of 5,000 functions': LONG_CHAIN,
  'a chain of 5,000 constants': `const k0 = crypto.randomUUID();\n${times(5000, (i) => `const k${i + 1} = k${i};`)}\n${sendingKey('k5000')}`,
  'a chain of 5,000 assignments': retrying(
    `let v = flags;\n${'v = v.next;\n'.repeat(5000)} v.done = true; await v.post(body); ${SEND}`,
  ),
  'a chain of 5,000 classes': `class C0 { go(work) { return work(); } }
    ${times(5000, (i) => `class C${i + 1} extends C${i} {}`)}
    ${retrying(`return await new C5000().go(() => ${POST});`)}`,
  'a chain of 800 methods': retrying(
    `return await ${POST}${'.then((x) => x)'.repeat(400)}${'.catch(flags.f)'.repeat(400)};`,
  ),
  'a function bound 5,000 times': retrying(
    `let f = () => ${POST};\n${'f = f.bind(null);\n'.repeat(5000)} return await f();`,
  ),
  'a list of 200,000 elements': `const list = [${'1,'.repeat(200_000)}];\n${stoppingIf('[...list].includes(error.status) || Math.max(...list)')}`,
  'mutual recursion': `${times(6, (i) => `async function send${i}(body) { try { ${SEND} } catch { ${times(6, (j) => `await send${j}(body);`)} } }`)}
    ${retrying('return await send0(body);')}`,
  'definitions that lead back to themselves': `var a = b, b = a; class A extends B {} class B extends A {}
    class G { get x() { return this.x; } y = this.y; static z = G.z; }
    ${sendingKey('a + new A().id + new G().x + new G().y + G.z')}`,
  'values that hold themselves': retrying(
    `const o = { body }; o.o = o; const l = []; l.push(l); const p = new Promise((r) => flags.later(r)); const q = Promise.resolve().then(() => q);
    await q; return await fetch('/tickets', { method: 'POST', body: JSON.stringify([o, l, l.join(), p]), headers: o });`,
    'error.cause = error; if (flags.last) throw new Error("failed", { cause: error });',
  ),
  'a loop without end': retrying(`while (true) flags.n++; ${SEND}`),
  'texts that double': `${doubling('"ab"', (c) => `${c} + ${c}`)}\n${sendingKey('c60')}`,
  'texts that double by their methods': `${doubling('"ab"', (c) => `${c}.concat(${c}).replaceAll("a", "$\`$'").repeat(9).padEnd(1e9)`)}\n${sendingKey('c60')}`,
  'texts that double by escaping': `${doubling(`'"'`, (c) => `JSON.stringify(${c})`)}\n${sendingKey('c60')}`,
  'lists that double': `${doubling('[crypto.randomUUID()]', (c) => `[...${c}, ...${c}]`)}\n${sendingKey('c60.join()')}`,
  'objects that double': `${doubling('{ id: Date.now() }', (c) => `{ a: ${c}, b: ${c}, ...${c} }`)}\n${sendingKey('JSON.stringify(c60)')}`,
  'unknown values that double': `${doubling('outside()', (c) => `${c}.with(${c}, ${c})`)}\n${retrying('return await c60.post(c60, body);')}`,
  "names of Object's own members": ['__proto__', 'constructor', 'toString', 'hasOwnProperty']
    .map(
      (name, i) => `import * as m${i} from '${name}';
      function ${name}(${name}) { return { ${name}, ['${name}']: ${name}.${name} }; }
      ${retrying(`await m${i}.${name}(body); await globalThis.${name}(body); await ''.${name}(body); return await ${name}(${POST}).${name}();`, `if (error.${name}()) return { ${name}: null };`).replace('hard', `hard${i}`)}`,
    )
    .join('\n'),
  'regular expressions that backtrack without end': retrying(
    SEND,
    [
      String.raw`/^(.*)*(.*)*!$/`,
      String.raw`/(.|.|\w)+\1!/`,
      `/${'.*'.repeat(30)}!/`,
      `/${'.?'.repeat(60)}${'.'.repeat(40)}!/`,
      `/${'(?:.|.)'.repeat(40)}!/`,
      `/${'.{0,9}'.repeat(30)}!/`,
      String.raw`/[\]](.+)+!|[^]*[^]*[^]*[^]*[^]*[^]*[^]*[^]*[^]*!/`,
    ]
      .map(
        (regex) =>
          `if (${regex}.test(error.message + '${'a'.repeat(50)}') || error.message.match(new RegExp(${JSON.stringify(regex.slice(1, -1))})) || error.message.replace(${regex}, '') === '') throw error;`,
      )
      .join('\n'),
  ),
  'a very long name and address': retrying(
    `await create${'Ab'.repeat(100_000)}(body); return await fetch('/${'a/'.repeat(100_000)}', { method: 'POST' });`,
    `return '${'may '.repeat(50_000)}';`,
  ),
};

describe('hard code in the linted file', () => {
  it.each(Object.entries(CODE))('%s', (_, code) => expectSurvival(code));
});

const USES_IMPORT = `import { withRetry, isFinal, Base } from './hard.js';
  export const first = (body) => withRetry(() => ${POST});
  export class Second extends Base { go(body) { return this.retry(() => ${POST}); } }
  ${stoppingIf('isFinal(error)')}`;
const exporting = (expression) => ({ 'hard.js': `export const withRetry = ${expression};` });
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, i) => entry(i)));
const HUGE = exporting(`'${'x'.repeat(20_000_000)}'`);
const DEEP = exporting(`${'['.repeat(10_000)}${']'.repeat(10_000)}`);
const HUGE_BARREL = {
  'hard.js': times(3000, (i) => `export * from './lib/m${i}.js';`),
  ...many(3000, (i) => [`lib/m${i}.js`, `export const name${i} = ${i};`]),
};

const IMPORTS = {
  missing: {},
  empty: { 'hard.js': '' },
  broken: exporting('(work => {'),
  binary: { 'hard.js': Buffer.from(Array.from({ length: 100_000 }, (_, i) => (i * i) % 256)) },
  '20 MB': HUGE,
  '10,000 brackets deep': DEEP,
  '10,000 brackets deep, with closing ones in strings': exporting(`${'["]",'.repeat(10_000)}${']'.repeat(10_000)}`),
  '10,000 brackets deep, with closing ones in comments': exporting(`${'(/*)*/'.repeat(10_000)}1${')'.repeat(10_000)}`),
  '10,000 templates deep': exporting(`${'`${'.repeat(10_000)}1${'}`'.repeat(10_000)}`),
  '50,000 arrow functions deep': exporting(`${'a => '.repeat(50_000)}1`),
  '50,000 negations deep': exporting(`${'!'.repeat(50_000)}1`),
  '50,000 powers deep': exporting(`${'1 ** '.repeat(50_000)}1`),
  '100,000 divisions long': exporting(`${'1/2%'.repeat(50_000)}1`),
  '100,000 calls long': exporting(`f${'()'.repeat(100_000)}`),
  '50,000 conditions deep, with commas in strings': exporting(`${'a?",":'.repeat(50_000)}1`),
  '20,000 elements deep': exporting(`${'<a>;'.repeat(20_000)}${'</a>'.repeat(20_000)}`),
  '20,000 else-ifs long': exporting(`() => { ${'if (a) {} else '.repeat(20_000)} {} }`),
  '20,000 classes deep': exporting(`${'class extends '.repeat(20_000)}A${'{}'.repeat(20_000)}`),
  'a cycle of imports': {
    'hard.js': `import * as other from './other.js'; export const { withRetry, isFinal } = other; export class Base extends other.Base {}`,
    'other.js': `import * as hard from './hard.js'; export const withRetry = (f) => hard.withRetry(f), isFinal = hard.isFinal; export class Base extends hard.Base {}`,
  },
  'a cycle of barrels': {
    'hard.js': `export * from './other.js'; export * from './hard.js'; export { isFinal } from './other.js';`,
    'other.js': `export * from './hard.js'; export { isFinal } from './hard.js';`,
  },
  'a cycle of require': {
    'hard.js': `module.exports = require('./other.js');`,
    'other.js': `module.exports = require('./hard.js');`,
  },
  'a barrel of 3,000 files': HUGE_BARREL,
  'a chain of 2,000 barrels': {
    'hard.js': `export * from './m0.js';`,
    ...many(2000, (i) => [`m${i}.js`, `export * from './m${i + 1}.js'; export { isFinal } from './m${i + 1}.js';`]),
  },
};

describe('an import that is', () => {
  it.each(Object.entries(IMPORTS))('%s', (_, files) => expectSurvival(USES_IMPORT, { files }));

  it('a folder', () => expectSurvival(USES_IMPORT, { prepare: (root) => mkdirSync(join(root, 'hard.js')) }));

  it('a loop of links', () => {
    const prepare = (root) => {
      symlinkSync('other.js', join(root, 'hard.js'));
      symlinkSync('hard.js', join(root, 'other.js'));
    };
    return expectSurvival(USES_IMPORT, { prepare });
  });

  it.each(
    [
      '',
      '.',
      '/',
      '\\0',
      './\\0',
      'a'.repeat(10_000),
      'file:///%',
      'data:text/javascript,',
      '#',
      '@',
      '?',
      './\\ud800',
    ].map((each) => [each.slice(0, 20), each]),
  )('named "%s"', (_, source) => expectSurvival(USES_IMPORT.replace('./hard.js', source)));
});

describe('the surroundings', () => {
  it.each([
    ['a tsconfig that is no JSON', { 'tsconfig.json': '{ "compilerOptions": ' }],
    [
      'a tsconfig of the wrong shape',
      { 'tsconfig.json': '{ "compilerOptions": { "paths": { "*": 1 } }, "extends": 2 }' },
    ],
    ['a tsconfig that extends itself', { 'tsconfig.json': '{ "extends": "./tsconfig.json" }' }],
    ['a tsconfig that extends a missing one', { 'tsconfig.json': '{ "extends": "@acme/missing" }' }],
    ['a package.json that is no JSON, beside the helper', { 'lib/package.json': '{', 'lib/hard.js': '' }],
  ])('%s', (_, files) => expectSurvival(USES_IMPORT.replace('./hard.js', './lib/hard.js'), { files }));

  it('text that is not on disk', () => expectSurvival(USES_IMPORT, { path: 'never saved.js' }));
});

describe('the debug switch', () => {
  it.each([
    ['steps', FAN_OUT, {}, /limit: a trace took more than \d+ steps/],
    ['call depth', LONG_CHAIN, {}, /limit: calls nest more than \d+ deep/],
    ['file size', USES_IMPORT, HUGE, /limit: .*hard\.js is larger than \d+ bytes/],
    ['nesting', USES_IMPORT, DEEP, /limit: .*hard\.js is .*nested too deeply/],
    ['barrels', USES_IMPORT, HUGE_BARREL, /limit: the barrel .*hard\.js leads to more than \d+ files/],
  ])('tells of the limit on %s', async (_, code, files, line) => {
    expect((await lintBeside(code, { files, settings: { debug: true } })).printed).toMatch(line);
  });

  it('tells of no limit on ordinary code', async () => {
    const { printed } = await lintBeside('', { settings: { debug: true } });
    expect(printed).toContain('POST /tickets');
    expect(printed).not.toContain('limit:');
  });
});
