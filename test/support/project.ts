import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { ESLint } from 'eslint';
import { onTestFinished } from 'vitest';
import { configFor, parsed, ruleOf } from './lint.js';

/** Files in a temporary folder that lasts for one test, and one ESLint instance for them. */
export function project(files, options = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'retry-safety-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const eslint = new ESLint({ cwd: root, overrideConfigFile: true, overrideConfig: configFor(options) });

  function write(path, content) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }

  /** Each report as `file:line rule`. */
  async function reports(patterns = '.') {
    const results = await eslint.lintFiles(patterns);
    return results.flatMap(({ filePath, messages }) =>
      parsed(messages).map(
        (message) => `${relative(root, filePath).replaceAll('\\', '/')}:${message.line} ${ruleOf(message)}`,
      ),
    );
  }

  for (const [path, content] of Object.entries(files)) write(path, content);
  return { root, eslint, write, reports };
}
