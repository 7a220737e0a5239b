// Writes docs/libraries.md from the built catalog. With --check, exits 1 if the page is out of date.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { GLOBALS } from '../dist/src/catalog/libraries/generators.js';
import { FAMILIES } from '../dist/src/catalog/libraries/index.js';
import { expand } from '../dist/src/catalog/patterns.js';

const PAGE = fileURLToPath(new URL('../docs/libraries.md', import.meta.url));

const INTRODUCTION = `# Libraries

<!-- Generated from src/catalog/libraries by scripts/libraries-doc.mjs. Do not edit. -->

What the plugin knows about each library. A library is recognised by its import, subpaths included, whatever the
variable is called. A call is shown by the end of its path: \`default\` is the default export, and \`*\` is any part of a
name. \`<key name>\` is any spelling of an idempotency key. Where several lines fit a call, the more specific one holds.

A library that is not listed is judged by its calls' HTTP methods, keys and names. You can describe it in the
[settings](configuration.md#settings), or [add it to the catalog](adding-a-library.md).`;

const STAKES = {
  money: 'Moves money',
  message: 'Sends a message',
  record: 'Writes',
  queue: 'Enqueues',
  database: 'Writes to the database',
};

const EFFECTS = {
  keyed: 'Writes, when given a key',
  converges: 'Safe to repeat at a stable address',
  read: 'Looks up',
  claim: 'Succeeds for the first caller only',
  harmless: 'Not counted as a write',
  sql: 'Judged by the SQL text',
  graphql: 'Judged by the GraphQL document',
};

/** In the catalog's paths, any argument of a job's handler. */
const HANDLER_ARGUMENT = /^handler\.(?:\*\.)?/;

const code = (text) => `\`${text}\``;
const list = (items) => [...new Set(items)].join(', ');
const codes = (texts) => list(texts.map(code));
const line = (label, text) => (text ? [`${label}: ${text}`] : []);

/** The calls that some patterns stand for, without the brackets of calls on the way. */
const calls = (patterns) =>
  codes(patterns.flatMap(expand).map((path) => path.replace(HANDLER_ARGUMENT, '').replaceAll('().', '.')));
const callsOf = (rows) => calls(rows.map(({ match }) => match));

/** The properties that some slots name, without their places among the arguments. */
function properties(slots) {
  const paths = slots.flatMap(expand).map((slot) => slot.replace(/^.*:/, '').split('.'));
  const names = paths.map((path) => path.filter((part) => !/^(?:-?\d+|\*)$/.test(part)).join('.'));
  return list(names.filter(Boolean).map((name) => code(name.replace('@key', '<key name>'))));
}

function describeEffect({ effect, stake = 'record', key }) {
  const label = effect === 'write' ? STAKES[stake] : EFFECTS[effect];
  if (effect !== 'write' && effect !== 'keyed') return label;
  if (key === undefined) return `${label} (takes no key)`;
  return `${label} (key: ${key === 'by name' ? code('<key name>') : properties(key) || 'an argument'})`;
}

function describeCondition({ needs, saying }) {
  const condition = needs && properties([needs]);
  return condition ? `, with ${saying ? 'some values of ' : ''}${condition}` : '';
}

/** One line for all the rows that have the same label. */
function grouped(rows, labelOf) {
  const callsUnder = (label) => callsOf(rows.filter((row) => labelOf(row) === label));
  return [...new Set(rows.map(labelOf))].map(
    (label) => `${label}: ${callsUnder(label).replace('`*`', 'any other call')}`,
  );
}

function describeOneAttempt({ count }) {
  const values = count?.once.map((value) => (value === undefined ? 'unset' : code(value))).join(' or ');
  return count ? [`${properties(count.at) || 'the count'} is ${values}`] : [];
}

function describeStops(policies) {
  return [
    ...line('One attempt when', [...new Set(policies.flatMap(describeOneAttempt))].join('; ')),
    ...line('Stops at', calls(policies.flatMap(({ stopClasses = [] }) => stopClasses))),
  ];
}

function describeWrappers(wrappers) {
  const callbacks = wrappers.flatMap(({ callbacks = [] }) => callbacks);
  const slots = (isAwaited) => callbacks.filter(({ awaited = false }) => awaited === isAwaited).map(({ at }) => at);
  return [
    ...grouped(wrappers, (policy) => `Retries${describeCondition(policy)}`),
    ...describeStops(wrappers),
    ...line('Callbacks that can stop it', properties(slots(true))),
    ...line('Callbacks that can stop it, but are not awaited', properties(slots(false))),
    ...(wrappers.some(({ majors }) => majors) ? ['Follows the installed major version.'] : []),
  ];
}

const describeSubclass = (form) => (form ? [`${code(form.method)} of a subclass of ${calls([form.match])}`] : []);

function describeHandlers({ handlers, subclasses, types, decorators, directive, exportsOfImporter }, packages) {
  return [
    callsOf(handlers),
    ...describeSubclass(subclasses),
    types && `functions typed with ${codes(types)}`,
    decorators && `methods decorated with ${calls([decorators])}`,
    directive && `functions that open with ${code(`"${directive}"`)}`,
    exportsOfImporter && `the exported functions of a file that imports ${codes(packages)}`,
  ].filter(Boolean);
}

function describeJobs(entries) {
  const engines = entries.flatMap(({ jobs }) => jobs ?? []);
  const handlers = entries.flatMap(({ jobs, packages }) => (jobs ? describeHandlers(jobs, packages) : []));
  return [
    ...line('Defines jobs', handlers.join('; ')),
    ...line('Steps, whose results are replayed', calls(engines.flatMap(({ steps }) => steps ?? []))),
    ...line('Asks for another delivery', calls(engines.flatMap(({ redelivers }) => redelivers ?? []))),
    ...describeStops(engines),
    ...line('Cure for a fresh key', list(engines.map(({ cure }) => cure))),
  ];
}

function describeResending({ optIns, cure }, builtIn) {
  const when = builtIn ? ' by default' : properties(optIns) && `, depending on ${properties(optIns)}`;
  return `Can resend a write${when}. ${cure}`;
}

/** One library, which may have several entries in the catalog. */
function describeLibrary(name, entries) {
  const all = (field) => entries.flatMap((entry) => entry[field] ?? []);
  const facts = [
    ...describeWrappers(all('wrappers')),
    ...line('Sends requests', calls(all('http').map(({ request }) => request))),
    ...(all('http').some(({ verbs }) => verbs) ? ['Also sends by verb, as in `client.post`.'] : []),
    ...all('clientRetries').map((retry) => describeResending(retry)),
    ...all('standingRetries').map(({ retry, builtIn }) => describeResending(retry, builtIn)),
    ...line(
      'Defines tools',
      [callsOf(all('tools')), ...all('toolClasses').flatMap(describeSubclass)].filter(Boolean).join('; '),
    ),
    ...describeJobs(entries),
    ...grouped(all('calls'), (row) => describeEffect(row) + describeCondition(row)),
    ...line('New on each attempt', calls(all('perAttempt'))),
    ...line('New on each call', list(all('generators').map(describeGenerator))),
    ...(all('failures').length > 0 ? ['The shapes of its errors are known.'] : []),
  ];
  const sources = list(all('packages').map((source) => (source === GLOBALS ? 'Globals' : code(source))));
  return [`### ${name}`, sources, [...new Set(facts)].map((fact) => `- ${fact}`).join('\n')].join('\n\n');
}

function describeGenerator({ match, withoutArguments, when }) {
  if (when) return `${calls([match])} (when ${properties([when.slot])} is ${code(when.is)})`;
  return calls([match]) + (withoutArguments ? ' (with no arguments)' : '');
}

const namesIn = (libraries) => [...new Set(libraries.map(({ name }) => name))];
const anchorOf = (title) =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

function page() {
  const families = Object.entries(FAMILIES);
  const contents = families.map(
    ([title, libraries]) => `- [${title}](#${anchorOf(title)}): ${list(namesIn(libraries))}`,
  );
  const sections = families.flatMap(([title, libraries]) => [
    `## ${title}`,
    ...namesIn(libraries).map((name) =>
      describeLibrary(
        name,
        libraries.filter((library) => library.name === name),
      ),
    ),
  ]);
  return [INTRODUCTION, contents.join('\n'), ...sections].join('\n\n');
}

const { values } = parseArgs({ options: { check: { type: 'boolean' } } });
const text = await format(page(), { ...(await resolveConfig(PAGE)), filepath: PAGE });
if (!values.check) {
  writeFileSync(PAGE, text);
} else if (!existsSync(PAGE) || readFileSync(PAGE, 'utf8') !== text) {
  console.error('docs/libraries.md is out of date. Run: npm run build && node scripts/libraries-doc.mjs');
  process.exitCode = 1;
}
