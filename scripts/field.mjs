// Runs the built plugin on real code. See test/field/README.md.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { score } from './field/score.mjs';
import { compare } from './field/snapshot.mjs';
import { checkoutOf, labelTablesIn, onePerRepository } from './field/tables.mjs';
import { folderArgument } from './source-files.mjs';

function stop(message) {
  console.error(message);
  process.exit(2);
}

function commandLine() {
  const usage = 'Usage: npm run field -- CHECKOUTS [--only TEXT] [--all [--update]] [--tables FOLDER]';
  const options = {
    only: { type: 'string', default: '' },
    all: { type: 'boolean' },
    update: { type: 'boolean' },
    tables: { type: 'string', default: join(import.meta.dirname, '../test/field') },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (positionals.length !== 1 || (values.update && !values.all)) stop(usage);
    return { ...values, folder: folderArgument(positionals[0]), tables: folderArgument(values.tables) };
  } catch (error) {
    stop(`${error.message}\n${usage}`);
  }
}

const { folder, tables, only, all, update } = commandLine();
const isPresent = (checkout) => existsSync(join(folder, checkout));

// The tables may be about different sets of repositories, each kept in a folder of its own.
const wanted = labelTablesIn(tables)
  .map(([name, rows]) => [name, rows.filter(({ repo }) => repo.includes(only))])
  .filter(([, rows]) => rows.map(checkoutOf).some(isPresent));
if (wanted.length === 0) stop(`${folder} holds no checkout of a labelled repository${only && ` named like ${only}`}.`);

const labels = wanted.flatMap(([, rows]) => rows);
const checkouts = all ? onePerRepository(labels) : [...new Set(labels.map(checkoutOf))];
const missing = checkouts.filter((checkout) => !isPresent(checkout));
if (missing.length > 0) stop(`${folder} lacks these checkouts:\n${missing.join('\n')}`);

if (all) await compare(folder, checkouts, join(tables, 'snapshot.tsv'), update);
else {
  for (const [name, rows] of wanted) {
    console.log(`# ${name}`);
    await score(
      folder,
      rows.filter(({ label }) => label !== 'unsure'),
    );
  }
}
