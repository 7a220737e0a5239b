import { mkdirSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ruleOf } from '../../support/lint.js';
import { project } from '../../support/project.js';

const INSTALLED = fileURLToPath(new URL('../../../node_modules', import.meta.url));

/**
 * Lints a module and loads the same file, both against the packages that are installed here. `aliases` has the
 * packages whose name stands for another installed major, such as `{ ky: 'ky-2' }`.
 */
export async function lintAndLoad(source, { aliases = {}, preset = 'recommended' } = {}) {
  const { root, eslint } = project({ 'app/program.mjs': source }, { preset });
  symlinkSync(INSTALLED, join(root, 'node_modules'), 'junction');
  for (const [name, alias] of Object.entries<string>(aliases)) {
    const link = join(root, 'app/node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(INSTALLED, alias), link, 'junction');
  }
  const [{ messages }] = await eslint.lintFiles('app/program.mjs');
  return {
    rules: messages.map(ruleOf),
    messages: messages.map(({ message }) => message),
    // Node's own loader, since vitest's `import` would rewrite the text.
    program: createRequire(import.meta.url)(join(root, 'app/program.mjs')),
  };
}
