// Lints with the build, and sends the parent process each result and what was printed meanwhile.
import { rmSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { ESLint } from 'eslint';

const BUILD = new URL('../../dist/', import.meta.url).href;

/** Starts counting the blocks of the plugin's code that run. Unlike time, that is the same on every machine. */
async function workCounter() {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  return async () => {
    const { result } = await session.post('Profiler.takePreciseCoverage');
    const functions = result.flatMap(({ url, functions }) => (url.startsWith(BUILD) ? functions : []));
    return functions.flatMap(({ ranges }) => ranges).reduce((sum, { count }) => sum + count, 0);
  };
}

async function linter(settings = {}) {
  const { default: plugin } = await import(`${BUILD}src/index.js`);
  const eslint = new ESLint({
    overrideConfigFile: true,
    overrideConfig: [plugin.configs.strict, { settings: { 'retry-safety': settings } }],
  });
  return async (text, filePath = 'app.js') => {
    const [{ messages }] = await eslint.lintText(text, { filePath });
    return messages.map(({ line, ruleId, message }) => `${line} ${ruleId?.replace('retry-safety/', '') ?? message}`);
  };
}

let counter;

const TASKS = {
  lint: async ({ text, path, settings }) => (await linter(settings))(text, path),

  async countWork({ texts }) {
    const workSinceLast = await (counter ??= workCounter());
    const lint = await linter();
    await lint(texts[0]);
    await workSinceLast();
    const results = [];
    for (const text of texts) {
      const reports = await lint(text);
      const freshKeys = reports.filter((each) => each.includes('no-fresh-key')).length;
      results.push({ reports: reports.length, freshKeys, work: await workSinceLast() });
    }
    return results;
  },

  /** Each run has new text and a helper of its own, as when a session wanders through a large project. */
  async edit({ text, helper, runs, rounds }) {
    const lint = await linter();
    const results = [];
    for (let run = 0, round = 0; round < rounds; round++) {
      let reports = 0;
      for (const end = run + runs; run < end; run++) {
        writeFileSync(`helper${run}.js`, helper.replaceAll('SERIAL', run));
        reports += (await lint(text.replaceAll('SERIAL', run), `app${run % 10}.js`)).length;
        rmSync(`helper${run}.js`);
      }
      globalThis.gc();
      results.push({ reports, heap: process.memoryUsage().heapUsed });
    }
    return results;
  },
};

process.on('message', async ({ cwd, task, ...input }) => {
  let printed = '';
  for (const stream of [process.stdout, process.stderr]) stream.write = (text) => Boolean((printed += text));
  process.chdir(cwd);
  const result = await TASKS[task](input);
  // The folder is about to be removed.
  process.chdir(import.meta.dirname);
  process.send({ result, printed });
});
