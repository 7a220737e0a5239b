import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { codeBlock } from '../../scripts/smoke/code-block.mjs';
import { command } from '../audit/run.js';
import { fixed, lint } from '../support/lint.js';

const opening = (language) => codeBlock('README.md', 'eslint-plugin-retry-safety', language);
const FILE = { filename: 'pay.js' };

describe("the README's first example", () => {
  it('gets the message that is quoted', () => {
    const messages = lint(opening('js'), FILE).map(({ message }) => message);
    expect(messages).toEqual([opening('text').trim().replaceAll('\n', ' ')]);
  });

  it('is mended by the fix', () => {
    expect(lint(fixed(opening('js'), FILE), FILE)).toEqual([]);
  });
});

it("the README quotes the demo's audit", async () => {
  const { stdout } = await command(join(import.meta.dirname, '../../demo/support-agent'), [
    'audit',
    '--no-config-lookup',
  ]);
  expect(stdout).toBe(codeBlock('README.md', 'Audit', 'text'));
});
