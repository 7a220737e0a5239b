// Lints a folder once with one preset, and prints the figures as JSON.
import { eslintFor, sourceFiles } from '../source-files.mjs';
import { PRESETS } from './presets.mjs';

const [name, folder] = process.argv.slice(2);
const results = await eslintFor(folder, await PRESETS[name](), { stats: true }).lintFiles(sourceFiles(folder));

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const passes = results.map(({ stats }) => stats.times.passes[0]);
const ruleTimes = passes.map(({ rules = {} }) => sum(Object.values(rules).map(({ total }) => total)));

console.log(
  JSON.stringify({
    parseMs: sum(passes.map(({ parse }) => parse.total)),
    ruleMs: sum(ruleTimes),
    p99Ms: ruleTimes.toSorted((a, b) => a - b)[Math.floor(ruleTimes.length * 0.99)],
    peakMb: process.resourceUsage().maxRSS / 1024,
  }),
);
