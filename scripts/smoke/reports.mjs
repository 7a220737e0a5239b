import assert from 'node:assert/strict';
import { basename } from 'node:path';

/** The faults of the sample application. */
export const FIXABLE = 'billing.ts:5 no-fresh-key-in-retry';
export const UNFIXABLE = 'tickets.js:4 no-retry-without-reconciler';

const reportOf = (file, line, rule) => `${basename(file)}:${line} ${/no-[a-z-]+/.exec(rule)}`;

const READERS = {
  eslint: (results) =>
    results.flatMap(({ filePath, messages }) => messages.map(({ line, ruleId }) => reportOf(filePath, line, ruleId))),
  oxlint: ({ diagnostics }) =>
    diagnostics.map(({ filename, labels, code }) => reportOf(filename, labels[0].span.line, code)),
};

/** Runs a linter, which must exit with 1, and gives each report as `file:line rule`. */
export function reports(project, linter, args) {
  return READERS[linter](JSON.parse(project.run(`npx ${linter} --format json ${args}`, 1))).sort();
}

export function assertReportsAndFixes(project, linter, args = '') {
  assert.deepEqual(reports(project, linter, `${args} src`), [FIXABLE, UNFIXABLE]);
  assert.deepEqual(reports(project, linter, `${args} --fix src`), [UNFIXABLE]);
  assert.match(project.read('src/billing.ts'), /const (\w+) = randomUUID\(\);\s+return persist\(.*Key': \1 }/);
}
