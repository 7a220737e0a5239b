import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The first code block in a language after a heading of one of the project's pages, so that checks try its very words. */
export function codeBlock(page, heading, language) {
  const text = readFileSync(join(import.meta.dirname, '../..', page), 'utf8');
  const section = text.split(/^#{1,2} /m).find((each) => each.startsWith(`${heading}\n`));
  const code = section?.match(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, 'ms'))?.[1];
  assert.ok(code, `${page} has no ${language} block under "${heading}".`);
  return code;
}
