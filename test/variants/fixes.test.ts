import { join } from 'node:path';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { fixed, reported } from '../support/lint.js';
import { project } from '../support/project.js';
import { FRESH_KEY_IN_LOOP, FRESH_KEY_IN_WRAPPER } from './programs.js';
import { REWRITINGS } from './rewritings.js';

const PROGRAMS = [
  ['a loop', FRESH_KEY_IN_LOOP(true)],
  ['a wrapper', FRESH_KEY_IN_WRAPPER(true)],
];
// For ES2015, the compiler moves each body into a generator, and no key is hoisted through a function.
const { "tsc's CommonJS for ES2015": _, ...FIXABLE } = REWRITINGS;
const LAYOUTS = ['CRLF', 'a BOM', 'tabs', 'four spaces', 'no semicolons', 'double quotes'];

describe.each(PROGRAMS)('a key hoisted out of %s', (_, program) => {
  it.each(Object.entries(FIXABLE))('cures it under %s', (_, { rewrite, extension = 'ts' }) => {
    const options = { filename: `code.${extension}` };
    const output = fixed(rewrite(program), options);
    expect(output).not.toBe(rewrite(program));
    expect(reported(output, { ...options, preset: 'strict' })).toEqual([]);
  });

  it.each(LAYOUTS)('is laid out like the file, under %s', (name) => {
    const { rewrite } = REWRITINGS[name];
    expect(fixed(rewrite(program))).toBe(rewrite(fixed(program)));
  });
});

it('gives TypeScript that still type-checks', () => {
  const sources = Object.values(REWRITINGS)
    .filter(({ extension }) => extension === undefined)
    .flatMap(({ rewrite }) => PROGRAMS.map(([, program]) => fixed(rewrite(program))));
  const files = {
    ...Object.fromEntries(sources.map((source, index) => [`fixed${index}.ts`, source])),
    'imports.d.ts': `declare module 'node:crypto' { export function randomUUID(): \`\${string}-\${string}\`; }
      declare module 'exponential-backoff' { export function backOff<T>(work: () => Promise<T>): Promise<T>; }
      `,
  };
  const { root } = project(files);
  const program = ts.createProgram(
    Object.keys(files).map((name) => join(root, name)),
    {
      strict: true,
      noUnusedLocals: true,
      lib: ['lib.es2022.d.ts', 'lib.webworker.d.ts'],
      types: [],
      skipLibCheck: true,
    },
  );
  const errors = ts
    .getPreEmitDiagnostics(program)
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
  expect(errors).toEqual([]);
});
