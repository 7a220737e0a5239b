import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import parser from '@typescript-eslint/parser';
import { ESLint } from 'eslint';

const SOURCE = /\.[cm]?[jt]sx?$/;
const SKIPPED_FILE = /[.-](?:test|spec|e2e|min|bundle)\.\w+$|\.(?:d|test-d|stories)\.\w+$|^test\.\w+$/;
const SKIPPED_FOLDER = /^(?:\..+|__\w+__|node_modules|tests?|e2e|fixtures?|mocks?|dist|build|out|coverage)$/;
const MINIFIED_LINE_LENGTH = 300;

/** A folder named on the command line. `npm run` leaves the user's working folder, and notes it in `INIT_CWD`. */
export function folderArgument(argument) {
  const folder = resolve(process.env.INIT_CWD ?? '.', argument);
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return folder;
  console.error(`${folder} is not a folder.`);
  process.exit(2);
}

function isMinified(path) {
  const text = readFileSync(path, 'utf8').replace(/^\/\/# sourceMappingURL=.*/m, '');
  return text.length / text.split('\n').length > MINIFIED_LINE_LENGTH;
}

/** The production code under a folder: no tests, fixtures, declarations, build output or minified files. */
export function sourceFiles(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return SKIPPED_FOLDER.test(entry.name) ? [] : sourceFiles(path);
      const isSource = entry.isFile() && SOURCE.test(entry.name) && !SKIPPED_FILE.test(entry.name);
      return isSource && !isMinified(path) ? [path] : [];
    })
    .sort();
}

/** Lints with one preset alone, whatever the folder's own configs and comments say. */
export function eslintFor(folder, preset, options = {}) {
  return new ESLint({
    cwd: folder,
    overrideConfigFile: true,
    allowInlineConfig: false,
    overrideConfig: [{ files: ['**/*.{js,jsx,cjs,mjs,ts,tsx,cts,mts}'], languageOptions: { parser } }, preset].flat(),
    ...options,
  });
}
