import { isDeepStrictEqual } from 'node:util';
import { RuleTester as TypeScriptTester } from '@typescript-eslint/rule-tester';
import { RuleTester as JavaScriptTester } from 'eslint';
import { afterAll, describe, expect, it } from 'vitest';
import { rules } from '../../rules/index.js';
import { reported } from '../support/lint.js';
import { verdictOn } from '../support/verdict.js';
import { REFACTORINGS, RENAMING } from '../variants/refactorings.js';

Object.assign(TypeScriptTester, { afterAll, describe, it });
Object.assign(JavaScriptTester, { describe, it });

const unmarked = (code) => code.replace(/[«»]/g, '');

function rangeMarkedIn(code) {
  const [start, end] = ['«', '»'].map((mark) => unmarked(code.slice(0, code.indexOf(mark))).split('\n'));
  return { line: start.length, column: start.at(-1).length + 1, endLine: end.length, endColumn: end.at(-1).length + 1 };
}

function edited(code, edits) {
  return Object.entries(edits).reduce((text, [before, after]) => {
    if (!text.includes(before)) throw new Error(`There is no "${before}" to edit in:\n${text}`);
    return text.replace(before, () => after);
  }, unmarked(code));
}

function validCase({ name, code, strict = false }) {
  return { name, code: unmarked(code), options: [{ strict }] };
}

function invalidCase(each, filename) {
  const { code, messageId, usualData, data: own, fix, suggestions = [] } = each;
  const data = { ...usualData, ...(typeof own === 'function' ? own(filename) : own) };
  const offered = suggestions.map(({ edits, ...message }) => ({ ...message, output: edited(code, edits) }));
  return {
    ...validCase(each),
    output: fix ? edited(code, fix) : null,
    errors: [{ messageId, data, ...rangeMarkedIn(code), suggestions: offered }],
  };
}

const named = (cases, defaults) =>
  Object.entries(cases).map(([name, each]) => ({
    name,
    ...defaults,
    ...(typeof each === 'string' ? { code: each } : each),
  }));

/**
 * Tests a rule on JavaScript under ESLint's own parser, and on TypeScript. A case is its code, or an object with:
 *
 * - `code`, in which «…» marks where the report lands;
 * - `messageId` and `data`, where they differ from those in `usual`; `data` can be a function of the file's name;
 * - `fix`, the `edits` of each of its `suggestions`, and `advice`, which does what the message says: each maps pieces
 *   of the code to what they become;
 * - `strict`, if it needs that option: an invalid case must then be valid without it;
 * - `remains`, the rules that report another fault in it, before and after its cure;
 * - `byName`, if a function's name is meant to be evidence in it;
 * - `typed`, if it is not JavaScript, and `untyped`, if its suggestion is only for JavaScript.
 *
 * `limits` are the faults that the rule's page says it cannot see.
 */
export function testRule(rule, { usual, preset = 'recommended', valid, invalid, limits }) {
  const faults = named(invalid, { messageId: usual.messageId, usualData: usual.data });
  const weak = faults.filter(({ strict }) => strict);
  const silent = [
    ...named(valid, { strict: true }),
    ...named(limits, { strict: true }).map((each) => ({ ...each, name: `limit: ${each.name}` })),
    ...weak.map((each) => ({ ...each, name: `without strict: ${each.name}`, strict: false })),
  ];

  function run(tester, filename, isWanted) {
    const all = (cases, build) => cases.filter(isWanted).map((each) => ({ ...build(each, filename), filename }));
    describe(filename, () =>
      tester.run(rule, rules[rule], { valid: all(silent, validCase), invalid: all(faults, invalidCase) }),
    );
  }
  run(new JavaScriptTester(), 'code.js', ({ typed }) => !typed);
  run(new TypeScriptTester(), 'code.ts', ({ untyped }) => !untyped);

  describe('with all rules on, one fault gives one report, and its cures give none', () => {
    it.each(faults)('$name', ({ code, strict, fix, advice, suggestions = [], remains = [] }) => {
      const options = { preset: strict ? 'strict' : preset };
      expect(reported(unmarked(code), options)).toEqual([rule, ...remains]);
      const cures = [fix, advice, ...suggestions.map(({ edits }) => edits)].filter(Boolean);
      expect(cures).not.toEqual([]);
      for (const cured of cures.map((edits) => edited(code, edits)))
        expect(reported(cured, options), cured).toEqual(remains);
    });
  });

  describe('no verdict changes under a refactoring', () => {
    const cases = [...named(valid), ...faults];

    it.each(cases)('$name', ({ code, byName }) => {
      const original = { 'code.ts': unmarked(code) };
      const verdict = verdictOn(original);
      for (const [name, refactor] of Object.entries(REFACTORINGS)) {
        const [before, after] = refactor(unmarked(code));
        if (isDeepStrictEqual(before, after) || (byName && name === RENAMING)) continue;
        const expected = isDeepStrictEqual(before, original) ? verdict : verdictOn(before);
        expect.soft(verdictOn(after), [name, ...Object.values(after)].join('\n---\n')).toEqual(expected);
      }
    });

    it('has faults that each refactoring changes', () => {
      for (const [name, refactor] of Object.entries(REFACTORINGS))
        expect(
          faults.some(({ code }) => !isDeepStrictEqual(...refactor(unmarked(code)))),
          name,
        ).toBe(true);
    });
  });
}
