const MAX_BACKTRACKING = 2_000_000;

/**
 * Compiles a regular expression from linted code, if no input of this length can make it run long. Repeated groups
 * and back-references are refused, and what is left is bounded by the product of its choices.
 */
export function safeRegex(source: string, flags: string, length: number): RegExp | undefined {
  const shape = source
    .replace(/\\[^1-9k]/g, 'x')
    .replace(/\[[^\]]*\]/g, 'x')
    .replace(/\(\?(?:[:=!]|<[=!]|<\w+>)/g, '(');
  if (/\)[*+{]|\\[1-9k]/.test(shape)) return undefined;
  let flat = shape;
  // Each group becomes as many two-way choices as it takes to cover its alternatives.
  for (let group = /\(([^()]*)\)/.exec(flat); group; group = /\(([^()]*)\)/.exec(flat)) {
    const alternatives = group[1]!.split('|');
    flat = flat.replace(group[0], () => alternatives.join('') + '?'.repeat(Math.ceil(Math.log2(alternatives.length))));
  }
  const count = (text: string, sign: RegExp): number => text.match(sign)?.length ?? 0;
  const cost = (branch: string): number =>
    (length + 1) ** (1 + count(branch, /[*+]|\{\d*,/g)) * 2 ** count(branch, /\?/g);
  if (flat.split('|').some((branch) => cost(branch) > MAX_BACKTRACKING)) return undefined;
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}
