import { rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parsed, ruleOf } from '../support/lint.js';
import { project } from '../support/project.js';
import { importing, ON_ANY_ERROR, ON_RATE_LIMIT, persist, UNCHECKED } from './sources.js';

function editor(files) {
  const { root, eslint, write } = project(files);
  async function type(text, path = 'app.ts') {
    const [{ messages }] = await eslint.lintText(text, { filePath: join(root, path) });
    return parsed(messages).map(ruleOf);
  }
  return { root, write, type, remove: (path) => rmSync(join(root, path)) };
}

const APP = importing('./p');

describe('one long-lived ESLint instance', () => {
  it('lints the unsaved text, not the file on disk', async () => {
    const { type } = editor({ 'p.ts': ON_ANY_ERROR, 'app.ts': APP });
    expect(await type(APP.replace('POST', 'GET'))).toEqual([]);
    expect(await type(APP)).toEqual([UNCHECKED]);
  });

  it('follows the imports of a file whose folder does not exist yet', async () => {
    const { type } = editor({ 'p.ts': ON_ANY_ERROR, 'tsconfig.json': '{}' });
    expect(await type(importing('../../p'), 'new/folder/app.ts')).toEqual([UNCHECKED]);
  });

  it('uses the unsaved text where an import leads back to the linted file', async () => {
    const app = (verdict) => `${APP}\nexport const isFinal = (error) => ${verdict};`;
    const { type } = editor({
      'p.ts': `import { isFinal } from './app';\nexport ${persist('isFinal(error)')}`,
      'app.ts': app('true'),
    });
    expect(await type(app('false'))).toEqual([UNCHECKED]);
    expect(await type(app('true'))).toEqual([]);
  });

  it('sees a helper being created, changed, broken, mended and deleted', async () => {
    const { type, write, remove } = editor({});
    expect(await type(APP)).toEqual([]);
    for (const [text, expected] of [
      [ON_ANY_ERROR, [UNCHECKED]],
      [ON_RATE_LIMIT, []],
      [ON_ANY_ERROR.slice(0, -1), []],
      [ON_ANY_ERROR, [UNCHECKED]],
    ]) {
      write('p.ts', text);
      expect(await type(APP)).toEqual(expected);
    }
    remove('p.ts');
    expect(await type(APP)).toEqual([]);
  });

  it('sees a change that keeps the size and the modification time', async () => {
    const { root, type, write } = editor({ 'p.ts': `export ${persist('false')}` });
    const { atime, mtime } = statSync(join(root, 'p.ts'));
    expect(await type(APP)).toEqual([UNCHECKED]);
    write('p.ts', `export ${persist('true ')}`);
    utimesSync(join(root, 'p.ts'), atime, mtime);
    expect(await type(APP)).toEqual([]);
  });

  it('sees a barrel being pointed elsewhere', async () => {
    const { type, write } = editor({ 'p.ts': `export * from './a';`, 'a.ts': ON_ANY_ERROR, 'b.ts': ON_RATE_LIMIT });
    expect(await type(APP)).toEqual([UNCHECKED]);
    write('p.ts', `export * from './b';`);
    expect(await type(APP)).toEqual([]);
  });

  it('sees an alias being added and changed', async () => {
    const { type, write } = editor({ 'a.ts': ON_ANY_ERROR, 'b.ts': ON_RATE_LIMIT });
    const alias = (target) =>
      write('tsconfig.json', JSON.stringify({ compilerOptions: { paths: { '~p': [target] } } }));
    expect(await type(importing('~p'))).toEqual([]);
    alias('./a.ts');
    expect(await type(importing('~p'))).toEqual([UNCHECKED]);
    alias('./b.ts');
    expect(await type(importing('~p'))).toEqual([]);
  });
});
