/** The native parser overflows its stack on deep nesting, which ends the process and cannot be caught. */
export const MAX_NESTING = 1000;

const OPENERS = '([{';
const CLOSERS = ')]}';

/** Signs that nest without brackets: `!!!x`, `a = b = c`, `a ? b : c ? d : e`, `else if`, `<a><b>`. */
const NESTING_SIGN =
  /[()[\]{};,!~?=<+\-*&|.`]|\b(?:else|if|do|for|while|new|await|typeof|void|delete|yield|keyof|as)\b|\w:/g;

/**
 * Estimates from above how deep a parser must recurse: the open brackets, plus the operators and keywords
 * of every unfinished statement or list item. Strings and comments are counted like code.
 */
export function nestsTooDeeply(text: string): boolean {
  if (text.length <= MAX_NESTING) return false;
  const outerDepths: number[] = [];
  let depth = 0;
  NESTING_SIGN.lastIndex = 0;
  while (NESTING_SIGN.test(text)) {
    const sign = text[NESTING_SIGN.lastIndex - 1]!;
    if (OPENERS.includes(sign)) outerDepths.push(++depth);
    else if (CLOSERS.includes(sign)) depth = outerDepths.pop() ?? depth;
    else if (sign !== ';' && sign !== ',') depth += 0.5;
    else if (!/^\s*else\b/.test(text.slice(NESTING_SIGN.lastIndex, NESTING_SIGN.lastIndex + 40))) {
      depth = outerDepths.at(-1) ?? 0;
    }
    if (depth > MAX_NESTING) return true;
  }
  return false;
}
