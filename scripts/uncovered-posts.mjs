// Lists the POST operations of a generated SDK that no row of the built catalog calls a write, a read or harmless.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { parseArgs } from 'node:util';
import { parseSync, Visitor } from 'oxc-parser';
import { catalogFor, fits } from '../dist/src/knowledge/catalog.js';
import { folderArgument } from './source-files.mjs';

function fail(message) {
  console.error(message);
  process.exit(2);
}

const camelCase = (name) =>
  name.replace(/^[A-Z]|[-_]\w/g, (part) => (part[1] ? part[1].toUpperCase() : part.toLowerCase()));

/** Generators lay out their files as the client's properties: `resources/Treasury/OutboundPayments.js`. */
function resourceOf(file) {
  const folders = file.replace(/\.[cm]?js$/, '').split(sep);
  const names = folders.slice(folders.indexOf('resources')).map(camelCase);
  return names.filter((name, i) => name !== 'resources' && name !== 'client' && name !== names[i - 1]);
}

/** The methods of a file that send a POST, each with the first path that it names. */
function postsIn(file) {
  const methods = [];
  let method;
  const noteText = (text) => {
    if (method && text === 'POST') method.posts = true;
    if (method && /^\/?[\w-]+\/|^\/\w/.test(text) && !text.startsWith('application/')) method.path ??= text;
  };
  new Visitor({
    // Fern sends the request from a private twin of the method.
    MethodDefinition: ({ key }) => methods.push((method = { name: key.name?.replace(/^_+/, '') })),
    'MethodDefinition:exit': () => (method = undefined),
    Literal: ({ value }) => noteText(String(value)),
    TemplateLiteral: ({ quasis }) => noteText(quasis.map(({ value }) => value.raw).join('…')),
    CallExpression: ({ callee }) => callee.property?.name === 'post' && noteText('POST'),
  }).visit(parseSync(file, readFileSync(file, 'utf8')).program);
  return methods.filter(({ posts }) => posts);
}

function manifestIn(folder) {
  try {
    const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    return name ? { name, version } : fail(`The package.json in ${folder} has no name.`);
  } catch (error) {
    return fail(`Cannot read the package.json in ${folder}: ${error.message}`);
  }
}

const { positionals } = parseArgs({ allowPositionals: true });
if (positionals.length !== 1) fail('Usage: npm run uncovered-posts -- node_modules/PACKAGE');
const folder = folderArgument(positionals[0]);
const { name, version } = manifestIn(folder);

// By call, since a package may ship each file twice, for `import` and for `require`.
const operations = new Map(
  readdirSync(folder, { recursive: true })
    .filter((file) => /\.[cm]?js$/.test(file) && file.split(sep).includes('resources'))
    .filter((file) => !file.split(sep).includes('node_modules'))
    .flatMap((file) =>
      postsIn(join(folder, file)).map((post) => [[...resourceOf(file), post.name].join('.'), post.path ?? '']),
    ),
);
if (operations.size === 0) fail(`${name} has no POST operations in a folder named "resources".`);

const rows = catalogFor()
  .librariesFor(name)
  .flatMap(({ calls = [] }) => calls)
  .filter(({ match, effect }) => match !== '*' && effect !== 'keyed');
const uncovered = [...operations].filter(([call]) => !rows.some((row) => fits(row, call))).sort();
for (const [call, path] of uncovered) console.log(`${call}  POST ${path}`);
console.log(`${name} ${version}: no row covers ${uncovered.length} of ${operations.size} POST operations.`);
