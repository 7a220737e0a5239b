import { describe, expect, it } from 'vitest';
import * as testing from '../../src/testing/index.js';
import { load } from '../fixes/load.js';
import { reported } from '../support/lint.js';
import { page } from './pages.js';
import { loadExample, service } from './service.js';

const { blocks } = page('testing');
const [tools, toolTest] = blocks("An agent's tool");

/** Runs the one test in `code`, with `subject` as the module that it tries. */
async function runTest(code, subject) {
  const exports = await loadExample(subject, service());
  let body;
  const vitest = { expect, test: (_, given) => (body = given) };
  await load(code, {
    modules: { vitest, 'eslint-plugin-retry-safety/testing': testing, './tickets.js': exports, './tools.js': exports },
  });
  await body();
}

describe.each([
  {
    of: 'a function',
    code: blocks('A function')[0],
    subject: page('patterns').blocks('A check before the retry', 'ts')[0],
    fault: ['if (existing) return existing;', ''],
    rule: 'no-retry-without-reconciler',
  },
  {
    of: "an agent's tool",
    code: toolTest,
    subject: tools,
    fault: ['`refund:${returnId}`', 'crypto.randomUUID()'],
    rule: 'no-fresh-key-in-tool',
  },
])('the test of $of', ({ code, subject, fault, rule }) => {
  it('passes, and so does the linter', async () => {
    await runTest(code, subject);
    expect(reported(subject, { preset: 'strict' })).toEqual([]);
  });

  it('fails without the cure, and so does the linter', async () => {
    const faulty = subject.replace(...fault);
    await expect(runTest(code, faulty)).rejects.toMatchObject({ actual: 2, expected: 1 });
    expect(reported(faulty)).toEqual([rule]);
  });
});
