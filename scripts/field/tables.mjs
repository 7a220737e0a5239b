import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The rows of a tab-separated file, as objects with the names in its first line. */
export function readTable(file) {
  const [columns, ...rows] = readFileSync(file, 'utf8')
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => line.split('\t'));
  return rows.map((cells) => Object.fromEntries(columns.map((column, index) => [column, cells[index] ?? ''])));
}

export function writeTable(file, columns, rows) {
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  writeFileSync(file, lines.map((cells) => `${cells.join('\t')}\n`).join(''));
}

/** The tables in a folder that have a `label` column, as `[name, rows]`. */
export function labelTablesIn(folder) {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.tsv'))
    .map((name) => [name, readTable(join(folder, name))])
    .filter(([, [first]]) => first?.label !== undefined);
}

/** The folder that holds a row's code: `owner+name@0123456789`. */
export const checkoutOf = ({ repo, commit }) => `${repo.replace('/', '+')}@${commit.slice(0, 10)}`;

export const repositoryOf = (checkout) => checkout.split('@')[0].replace('+', '/');

/** For each repository, the checkout that most rows name. Among equals, the first in the alphabet. */
export function onePerRepository(rows) {
  const counts = new Map();
  for (const checkout of rows.map(checkoutOf).sort()) counts.set(checkout, (counts.get(checkout) ?? 0) + 1);
  const mostNamedLast = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).reverse();
  return [...new Map(mostNamedLast.map((checkout) => [repositoryOf(checkout), checkout])).values()].sort();
}
