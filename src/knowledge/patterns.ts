import { perText } from './per-text.js';
import type { Pattern, Slot } from './types.js';

const TRANSLATION: Readonly<Record<string, string>> = {
  '{': '(?:',
  '}': ')',
  ',': '|',
  '*': '[^.()]*',
  ' ': '',
  '\n': '',
};

function matcher(ending: string): (pattern: Pattern, path: string) => boolean {
  const regexOf = perText((pattern) => {
    const source = pattern.replace(/[^\w^]/g, (sign) => TRANSLATION[sign] ?? `\\${sign}`);
    return new RegExp(`(?:^|\\.)(?:${source})${ending}`);
  });
  return (pattern, path) => regexOf(pattern).test(path);
}

export const matches = matcher('$');

/** Whether the pattern names the path's end or a call on the way to it. */
export const matchesInChain = matcher('(?:$|\\()');

function spellOut(pattern: Pattern): readonly string[] {
  const choice = /\{([^{}]*)\}/.exec(pattern);
  if (!choice) return [pattern.replace(/[\s^]/g, '')];
  const [before, after] = [pattern.slice(0, choice.index), pattern.slice(choice.index + choice[0].length)];
  return [...new Set(choice[1]!.split(',').flatMap((option) => spellOut(before + option + after)))];
}

/** Every text that a pattern's choices stand for. */
export const expand = perText(spellOut);

/** A slot in words, by its first choice: "`task.name`", "`idempotencyKey` in argument 2". */
export function describeSlot(slot: Slot): string {
  const [first = '', ...rest] = expand(slot)[0]!.replace(/^.*:/, '').split('.');
  const argument = first === '-1' ? 'the last argument' : `argument ${Number(first) + 1}`;
  const names = rest.filter((name) => name !== '*').join('.');
  const path = names.replace(/headers\.@key$/, "headers['Idempotency-Key']").replace('@key', 'idempotencyKey');
  if (path === '') return argument;
  return first === '0' ? `\`${path}\`` : `\`${path}\` in ${argument}`;
}
