import { join } from 'node:path';
import { sourceFiles } from '../source-files.mjs';
import { reportsIn } from './reports.mjs';
import { readTable, repositoryOf, writeTable } from './tables.mjs';

const COLUMNS = ['checkout', 'path', 'line', 'rule', 'preset'];

const placeOf = ({ checkout, path, line, rule }) => `${checkout}/${path}:${line} ${rule}`;
const byPlace = (rows) => new Map(rows.map((row) => [placeOf(row), row]));
const inOrder = new Intl.Collator('en', { numeric: true }).compare;

/** Each report on a whole checkout, with the narrowest preset that makes it. */
async function reportsOn(folder, checkout) {
  const root = join(folder, checkout);
  const reports = await reportsIn(root, sourceFiles(root));
  return byPlace(reports.toReversed().map((report) => ({ checkout, ...report })));
}

/** Prints the reports that came, went or changed preset since a snapshot. `update` stores them in its place. */
export async function compare(folder, checkouts, file, update) {
  let snapshot = readTable(file);
  const counts = { came: 0, went: 0, moved: 0 };
  for (const checkout of checkouts) {
    const before = byPlace(snapshot.filter((row) => row.checkout === checkout));
    const after = await reportsOn(folder, checkout);
    for (const place of [...new Set([...before.keys(), ...after.keys()])].sort(inOrder)) {
      const [was, is] = [before.get(place)?.preset, after.get(place)?.preset];
      if (was === is) continue;
      const change = was ? (is ? 'moved' : 'went') : 'came';
      counts[change]++;
      console.log(`${change} ${place} (${[was, is].filter(Boolean).join(' to ')})`);
    }
    const others = snapshot.filter((row) => repositoryOf(row.checkout) !== repositoryOf(checkout));
    snapshot = [...others, ...after.values()];
  }
  console.log(`${counts.came} came, ${counts.went} went, ${counts.moved} moved to another preset`);
  snapshot.sort((a, b) => inOrder(placeOf(a), placeOf(b)));
  if (update) writeTable(file, COLUMNS, snapshot);
}
