import { symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { project } from '../../support/project.js';

const INSTALLED = fileURLToPath(new URL('../../../node_modules', import.meta.url));

/** Lints a module and loads the same file, both against the packages that are installed here. */
export async function lintAndLoad(source) {
  const { root, reports } = project({ 'program.mjs': source });
  symlinkSync(INSTALLED, join(root, 'node_modules'), 'junction');
  return {
    rules: (await reports('program.mjs')).map((report) => report.split(' ')[1]),
    // Node's own loader, since vitest's `import` would rewrite the text.
    program: createRequire(import.meta.url)(join(root, 'program.mjs')),
  };
}
