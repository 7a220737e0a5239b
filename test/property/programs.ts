import fc from 'fast-check';

/** Retry programs, put together from one choice of each kind. Each opens one ticket for each item. */

/** Where the key is made: above all items, `before` the retry, `inside` the attempt, or only as it is `sent`. */
const KEYS = {
  none: {},
  'from the item': { sent: '`ticket:${item}`' },
  'before the retry': { before: 'const key = randomUUID();', sent: 'key' },
  'on first use': { before: 'let key;', inside: 'key ??= randomUUID();', sent: 'key' },
  'above the items': { above: 'const key = randomUUID();', sent: 'key' },
  'in the attempt': { inside: 'const key = randomUUID();', sent: 'key' },
  'in the call': { sent: 'randomUUID()' },
  'in a template': { sent: '`${item}:${randomUUID()}`' },
  'in a helper': { sent: 'mint()' },
  'as a fallback': { before: 'let given;', sent: 'given ?? randomUUID()' },
  'from a counter': { before: 'let sends = 0;', sent: '`${item}:${++sends}`' },
};

/** Whether to go again after `error`. */
const FILTERS = {
  'any error': 'true',
  'a 429': 'error.status === 429',
  'a refused connection': "['ECONNREFUSED', 'ENOTFOUND'].includes(error.code)",
  'a 4xx': 'error.status >= 400 && error.status < 500',
  'anything but a 4xx': '!(error.status >= 400 && error.status < 500)',
  'a timeout by name': "error.name === 'TimeoutError'",
  'a timeout by message': '/timed out/i.test(error.message)',
  'a reset': "error?.code === 'ECONNRESET'",
  'a 5xx': '(error.status ?? 0) >= 500',
};

/** A look-up `before` the retry, `inside` each attempt, or `after` a failure. */
const CHECKS = {
  none: () => ({}),
  'once, before the first attempt': (leave) => ({ before: `if (await desk.findTicket(item)) ${leave.outer}` }),
  'before each attempt': (leave) => ({ inside: `if (await desk.findTicket(item)) ${leave.inner}` }),
  'after a failure': (leave) => ({ after: `const found = await desk.findTicket(item); if (found) ${leave.inner}` }),
  'whose result is not used': () => ({ after: 'await desk.findTicket(item);' }),
};

const guarded = ({ attempt, after, again }, isLast, success, failure = '') => `try {
    ${attempt}
    ${success}
  } catch (error) {
    ${after}
    if (${isLast} || !(${again})) throw error;
    ${failure}
  }`;

/** `leave` ends the retry from inside it. */
const REPEATERS = {
  for: {
    leave: 'break;',
    code: (parts) =>
      `for (let n = 1; n <= ${parts.attempts}; n++) { ${guarded(parts, `n === ${parts.attempts}`, 'break;')} }`,
  },
  while: {
    leave: 'break;',
    code: (parts) => `let left = ${parts.attempts};\nwhile (true) { ${guarded(parts, '--left === 0', 'break;')} }`,
  },
  'do with a flag': {
    leave: 'break;',
    code: (parts) =>
      `let done = false, n = 0;\ndo { ${guarded(parts, `++n >= ${parts.attempts}`, 'done = true;')} } while (!done);`,
  },
  recursion: {
    leave: 'return;',
    code: (parts) =>
      `async function go(n) { ${guarded(parts, `n >= ${parts.attempts}`, '', 'return go(n + 1);')} }\nawait go(1);`,
  },
  'a catch that calls again': {
    leave: 'return;',
    code: ({ attempt, after, again, attempts }) => `const once = async () => { ${attempt} };
      await once().catch(async (error) => { ${after}
        if (${attempts} === 1 || !(${again})) throw error;
        await once();
      });`,
  },
  'a home-made wrapper': {
    leave: 'return false;',
    code: ({ attempt, after, again, attempts }) =>
      `await persist(async () => { ${attempt} }, ${attempts}, async (error) => { ${after} return ${again}; });`,
  },
  'p-retry': {
    leave: 'return false;',
    code: ({ attempt, after, again, attempts }) => `await pRetry(async () => { ${attempt} }, {
      retries: ${attempts - 1}, minTimeout: 0, shouldRetry: async ({ error }) => { ${after} return ${again}; },
    });`,
  },
};

/** `leave` goes on to the next item. */
const NESTINGS = {
  'a function for each item': {
    leave: 'return;',
    code: (above, body) => `${above}\nexport async function open(item) { ${body} }
      export async function run(items) { for (const item of items) await open(item); }`,
  },
  'for-of': {
    leave: 'continue;',
    code: (above, body) => `export async function run(items) { ${above}\nfor (const item of items) { ${body} } }`,
  },
  'an index loop': {
    leave: 'continue;',
    code: (above, body) => `export async function run(items) { ${above}
      for (let i = 0; i < items.length; i++) { const item = items[i];\n${body} } }`,
  },
  map: {
    leave: 'return;',
    code: (above, body) =>
      `export async function run(items) { ${above}\nawait Promise.allSettled(items.map(async (item) => { ${body} })); }`,
  },
};

const PRELUDE = `import { randomUUID } from 'node:crypto';
import pRetry from 'p-retry';
const mint = () => 'ticket-' + randomUUID();
async function persist(work, attempts, wantsMore) {
  for (let n = 1; ; n++) {
    try {
      return await work();
    } catch (error) {
      if (n >= attempts || !(await wantsMore(error))) throw error;
    }
  }
}`;

export function programOf(choice) {
  const [key, repeater, nesting] = [KEYS[choice.key], REPEATERS[choice.repeater], NESTINGS[choice.nesting]];
  const check = CHECKS[choice.check]({ inner: repeater.leave, outer: nesting.leave });
  const lines = (...parts) => parts.filter(Boolean).join('\n');
  const write = `await desk.createTicket({ title: item${key.sent ? `, idempotencyKey: ${key.sent}` : ''} });`;
  const retry = repeater.code({
    attempt: lines(check.inside, key.inside, write),
    after: check.after ?? '',
    again: FILTERS[choice.filter],
    attempts: choice.attempts,
  });
  return lines(PRELUDE, nesting.code(key.above ?? '', lines(check.before, key.before, retry)));
}

const oneOf = (table) => fc.constantFrom(...Object.keys(table));

export const choices = fc.record(
  {
    repeater: oneOf(REPEATERS),
    key: oneOf(KEYS),
    filter: oneOf(FILTERS),
    check: oneOf(CHECKS),
    nesting: oneOf(NESTINGS),
    attempts: fc.constantFrom(3, 2, 5, 1),
  },
  { noNullPrototype: true },
);
