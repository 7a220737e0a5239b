import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSync, Visitor } from 'oxc-parser';
import { expect, it } from 'vitest';
import { GLOBALS } from '../../src/program/callees.js';
import { LIBRARIES } from '../../src/knowledge/libraries/index.js';

const PACKAGES = LIBRARIES.flatMap(({ packages }) => packages).filter((name) => name !== GLOBALS);
/** A package's name that is also the ordinary word for what a pattern looks for. */
const ORDINARY_WORD = 'retry';

const isPackage = (text) =>
  PACKAGES.some((name) => text === name || text.startsWith(name.endsWith('*') ? name.slice(0, -1) : `${name}/`));

/** The packages that are named by a string, or by a word of a regular expression. */
function packagesIn(source) {
  const texts = [];
  const wordsOf = ({ pattern }) => pattern.replaceAll('\\/', '/').split(/\\\w|[^\w@/-]/);
  const visitor = new Visitor({
    Literal: ({ value, regex }) =>
      texts.push(...(regex ? wordsOf(regex).filter((word) => word !== ORDINARY_WORD) : [String(value)])),
    // In a type, as in `Row['effect']`, a text names a field.
    'TSLiteralType:exit': () => texts.pop(),
    TemplateElement: ({ value }) => texts.push(value.raw),
  });
  visitor.visit(parseSync('source.ts', source).program);
  return texts.filter(isPackage);
}

it('sees a package in a string, a template and a regular expression', () => {
  const source = "from === 'stripe' || from === `ky/core` || /^(?:\\bgot|@slack\\/bolt)$/.test(row as Row['effect'])";
  expect(packagesIn(source)).toEqual(['stripe', 'ky/core', 'got', '@slack/bolt']);
});

it.each(['src/interpreter', 'src/models', 'src/sites', 'src/findings', 'rules'])(
  '%s names no package of the catalog',
  (folder) => {
    const root = join(import.meta.dirname, '../..', folder);
    const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith('.ts'));
    const named = files.flatMap((file) =>
      packagesIn(readFileSync(join(root, file), 'utf8')).map((name) => `${file}: ${name}`),
    );
    expect(files).not.toEqual([]);
    expect(named).toEqual([]);
  },
);
