import { relative } from 'node:path';
import { configs } from 'eslint-plugin-retry-safety';
import { eslintFor } from '../source-files.mjs';

/** What a preset reports in some files of a checkout, as `{ path, line, rule, preset }`. */
async function reportsUnder(root, files, preset) {
  const results = await eslintFor(root, configs[preset]).lintFiles(files);
  return results.flatMap(({ filePath, messages }) => {
    const path = relative(root, filePath).replaceAll('\\', '/');
    if (messages.some(({ fatal }) => fatal)) console.error(`not parsed: ${filePath}`);
    return messages
      .filter(({ ruleId }) => ruleId)
      .map(({ line, ruleId }) => ({ path, line, rule: ruleId.replace('retry-safety/', ''), preset }));
  });
}

/** The reports of `recommended`, then those of `strict`. */
export async function reportsIn(root, files) {
  return [...(await reportsUnder(root, files, 'recommended')), ...(await reportsUnder(root, files, 'strict'))];
}
