// Prints the reports on some folders, grouped by rule, to be labelled right or wrong.
import { parseArgs } from 'node:util';
import { configs } from 'eslint-plugin-retry-safety';
import { eslintFor, folderArgument, sourceFiles } from './source-files.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { preset: { type: 'string', default: 'recommended' } },
});
if (positionals.length === 0 || !Object.hasOwn(configs, values.preset)) {
  console.error(`Usage: npm run label -- FOLDER... [--preset ${Object.keys(configs).join('|')}]`);
  process.exit(2);
}

const preset = configs[values.preset];
const reportsByRule = new Map(Object.keys(preset.rules).map((rule) => [rule, []]));
const unparsed = [];
const crashes = [];
const seen = new Set();

for (const folder of positionals.map(folderArgument)) {
  const eslint = eslintFor(folder, preset);
  // One file at a time, so that a crash costs that file and not the run.
  for (const file of sourceFiles(folder)) {
    if (seen.has(file)) continue;
    seen.add(file);
    try {
      const [{ messages }] = await eslint.lintFiles(file);
      for (const { fatal, ruleId, line, column, message } of messages) {
        (fatal ? unparsed : reportsByRule.get(ruleId)).push(`${file}:${line}:${column}\n    ${message}`);
      }
    } catch (error) {
      crashes.push(`${file}\n    ${error.stack}`);
    }
  }
}

for (const [title, entries] of [...reportsByRule, ['Not parsed', unparsed], ['Crashes', crashes]]) {
  if (entries.length > 0) console.log(`## ${title}\n\n${entries.join('\n')}\n`);
}

console.log('## Totals\n');
for (const [rule, reports] of reportsByRule) console.log(`${String(reports.length).padStart(5)}  ${rule}`);
const total = [...reportsByRule.values()].flat().length;
console.log(`\nReports: ${total}. Files: ${seen.size}. Not parsed: ${unparsed.length}. Crashes: ${crashes.length}.`);
process.exitCode = crashes.length > 0 ? 1 : 0;
