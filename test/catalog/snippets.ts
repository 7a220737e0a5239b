import { describe, expect, test } from 'vitest';
import { reported } from '../support/lint.js';
import { project } from '../support/project.js';

export const UNCHECKED = 'no-retry-without-reconciler';
export const FRESH_KEY = 'no-fresh-key-in-retry';
export const CLIENT_RETRY = 'no-unsafe-client-retry';

/** A statement becomes the body of a function; what declares or exports something stands as it is. */
const moduleOf = (imports, code) =>
  `${imports}\n${/^export /m.test(code) ? code : `export async function open(url, ticket, key) { ${code} }`}`;

export function testCoverage(libraries, tested) {
  test('every library has its snippets', () => {
    expect(new Set(Object.keys(tested))).toEqual(new Set(libraries.map(({ name }) => name)));
  });
}

/**
 * Tests a family of the catalog. A library's entry has its `imports`, and titled snippets under the rule that reports
 * them or under `cleared`, which not even `strict` may report.
 */
export function testFamily(libraries, entries) {
  testCoverage(libraries, entries);
  describe.each(Object.entries(entries))('%s', (name, { imports = '', cleared, ...byRule }) => {
    if (!cleared || Object.keys(byRule).length === 0) throw new Error(`${name} needs a reported and a cleared snippet`);
    for (const [rule, snippets] of Object.entries(byRule)) {
      test.each(Object.entries(snippets))('reported: %s', (_, code) => {
        expect(reported(moduleOf(imports, code))).toEqual([rule]);
      });
    }
    test.each(Object.entries(cleared))('cleared: %s', (_, code) => {
      expect(reported(moduleOf(imports, code), { preset: 'strict' })).toEqual([]);
    });
  });
}

/** The rules that report a snippet in a project where this version of a package is installed. */
export async function reportedWith(name, version, imports, code) {
  const { reports } = project({
    [`node_modules/${name}/package.json`]: JSON.stringify({ name, version }),
    'code.ts': moduleOf(imports, code),
  });
  return (await reports('code.ts')).map((report) => report.split(' ')[1]);
}
