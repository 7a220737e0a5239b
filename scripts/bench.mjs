// Measures `recommended` beside other recommended presets: npm run bench [FOLDER]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { ESLint } from 'eslint';
import { BASELINE, PRESETS } from './bench/presets.mjs';
import { folderArgument, sourceFiles } from './source-files.mjs';

/** An agent toolkit that ships its TypeScript sources. They are read, never run. */
const DEFAULT_PACKAGE = 'ai@7.1.5';

const run = (command, args, cwd) => execFileSync(command, args, { cwd, encoding: 'utf8' }).trim();

function downloadSources() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'retry-safety-bench-')));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  run('tar', ['-xzf', run('npm', ['pack', DEFAULT_PACKAGE, '--loglevel=error'], folder)], folder);
  return join(folder, 'package/src');
}

/** A process for each preset, so that every run is cold and its peak memory is its own. */
const measure = (preset, folder) =>
  JSON.parse(run(process.execPath, [join(import.meta.dirname, 'bench/measure.mjs'), preset, folder]));

const [argument] = process.argv.slice(2);
const folder = argument ? folderArgument(argument) : downloadSources();
const files = sourceFiles(folder);
if (files.length === 0) {
  console.error(`${folder} holds no source files.`);
  process.exit(2);
}

const lines = files.reduce((count, file) => count + readFileSync(file, 'utf8').trimEnd().split('\n').length, 0);
console.log(`${argument ?? DEFAULT_PACKAGE}: ${files.length} files, ${lines} lines`);
console.log(
  `Node.js ${process.versions.node}, ESLint ${ESLint.version}, ${availableParallelism()} × ${cpus()[0]?.model}`,
);

const figures = new Map();
for (const preset of Object.keys(PRESETS)) {
  try {
    figures.set(preset, measure(preset, folder));
  } catch (error) {
    if (preset === BASELINE || preset === 'retry-safety') throw error;
    console.log(`${preset} could not lint this folder, and is left out.`);
  }
}
const round = (number, digits = 0) => Number(number.toFixed(digits));
const rowOf = ({ parseMs, ruleMs, p99Ms, peakMb }) => ({
  'rules/parse': round(ruleMs / parseMs, 3),
  'rules ms': round(ruleMs),
  'parse ms': round(parseMs),
  'p99 ms a file': round(p99Ms, 1),
  'peak MB': round(peakMb),
  'peak/parsing': round(peakMb / figures.get(BASELINE).peakMb, 2),
});
console.table(Object.fromEntries([...figures].map(([preset, measured]) => [preset, rowOf(measured)])));
