import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { retrying } from './rules/snippets.js';
import { project } from './support/project.js';

const RULE = 'no-retry-without-reconciler';
const COMMIT = '0123456789abcdef';
const SHOP = 'acme+shop@0123456789';
const table = (...rows) => rows.map((cells) => `${cells.join('\t')}\n`).join('');
const site = (path, label, also = '') => ['acme/shop', COMMIT, path, 1, 9, RULE, label, 'recommended', also];
const SNAPSHOT_COLUMNS = ['checkout', 'path', 'line', 'rule', 'preset'];
const OTHER = ['zeta+desk@0123456789', 'desk.js', 1, RULE, 'strict'];

function field(...options) {
  const { root } = project({
    [`${SHOP}/twice.js`]: retrying('return await stripe.charges.create(order);'),
    [`${SHOP}/once.js`]: retrying('return await stripe.charges.retrieve(order);'),
    'any-name.tsv': table(
      ['repo', 'commit', 'path', 'start_line', 'end_line', 'rule', 'label', 'preset', 'also'],
      site('once.js', 'bug', 'twice.js:7-7'),
      site('once.js', 'bug'),
      site('once.js', 'safe'),
      site('twice.js', 'safe'),
      site('twice.js', 'unsure'),
    ),
    'snapshot.tsv': table(SNAPSHOT_COLUMNS, [SHOP, 'once.js', 7, RULE, 'strict'], OTHER),
  });
  const run = spawnSync(process.execPath, ['scripts/field.mjs', root, '--tables', root, ...options], {
    encoding: 'utf8',
  });
  return {
    ...run,
    lines: run.stdout.trimEnd().split('\n'),
    snapshot: readFileSync(join(root, 'snapshot.tsv'), 'utf8'),
  };
}

it('scores a table of labels', () => {
  expect(field().lines).toEqual([
    '# any-name.tsv',
    `missed ${SHOP}/once.js:1 ${RULE} (recommended)`,
    `wrong ${SHOP}/twice.js:1 ${RULE} (recommended)`,
    'recommended: 1 of 2 bugs found, 1 of 2 safe sites reported',
    'strict: 1 of 2 bugs found, 0 of 0 safe sites reported',
  ]);
});

it('shows what changed since the snapshot, and rewrites only the repositories that it linted', () => {
  const { lines, snapshot } = field('--all', '--update');
  expect(lines).toEqual([
    `went ${SHOP}/once.js:7 ${RULE} (strict)`,
    `came ${SHOP}/twice.js:7 ${RULE} (recommended)`,
    '1 came, 1 went, 0 moved to another preset',
  ]);
  expect(snapshot).toBe(table(SNAPSHOT_COLUMNS, [SHOP, 'twice.js', 7, RULE, 'recommended'], OTHER));
});

it('fails when it has nothing to lint', () => {
  expect(field('--only', 'desk')).toMatchObject({ status: 2, stderr: expect.stringContaining('no checkout') });
});
