import { join } from 'node:path';
import { Linter } from 'eslint';
import { configFor, parsed, ruleOf } from './lint.js';
import { project } from './project.js';

/** An exported client is reported at its option, and again at a write in another file. */
const withOneForClient = (rules) =>
  rules.filter((rule, index) => rule !== 'no-unsafe-client-retry' || rules.indexOf(rule) === index);

/** The rules that report some files under each preset, wherever the reports land. */
export function verdictOn(files) {
  const cwd = Object.keys(files).length > 1 ? project(files).root : process.cwd();
  const linter = new Linter({ cwd });
  const verdict = { recommended: [], strict: [] };
  for (const [name, code] of Object.entries(files)) {
    for (const [preset, rules] of Object.entries(verdict)) {
      // The second preset takes the tree that was parsed for the first.
      const source = preset === 'recommended' ? code : linter.getSourceCode();
      rules.push(...parsed(linter.verify(source, configFor({ preset }), join(cwd, name))).map(ruleOf));
      rules.sort();
    }
  }
  return { recommended: withOneForClient(verdict.recommended), strict: withOneForClient(verdict.strict) };
}
