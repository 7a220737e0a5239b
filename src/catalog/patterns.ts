import type { Pattern } from './types.js';

const TRANSLATION: Readonly<Record<string, string>> = {
  '{': '(?:',
  '}': ')',
  ',': '|',
  '*': '[^.()]*',
  ' ': '',
  '\n': '',
};

const compiled = new Map<string, RegExp>();

function compile(pattern: Pattern, ending: string): RegExp {
  const source = pattern.replace(/[^\w^]/g, (sign) => TRANSLATION[sign] ?? `\\${sign}`);
  const regex = new RegExp(`(?:^|\\.)(?:${source})${ending}`);
  compiled.set(pattern + ending, regex);
  return regex;
}

export function matches(pattern: Pattern, path: string): boolean {
  return (compiled.get(`${pattern}$`) ?? compile(pattern, '$')).test(path);
}

/** Whether the pattern names the path's end or a call on the way to it. */
export function matchesInChain(pattern: Pattern, path: string): boolean {
  return (compiled.get(`${pattern}(?:$|\\()`) ?? compile(pattern, '(?:$|\\()')).test(path);
}

/** Every text that a pattern's choices stand for. */
export function expand(pattern: Pattern): string[] {
  const choice = /\{([^{}]*)\}/.exec(pattern);
  if (!choice) return [pattern.replace(/[\s^]/g, '')];
  const [before, after] = [pattern.slice(0, choice.index), pattern.slice(choice.index + choice[0].length)];
  return [...new Set(choice[1]!.split(',').flatMap((option) => expand(before + option + after)))];
}
