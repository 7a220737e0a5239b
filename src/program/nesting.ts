import tokensOf from 'js-tokens';

/** The native parser overflows its stack on deep nesting, which ends the process and cannot be caught. */
export const MAX_NESTING = 1000;

const OPENERS = '([{';
const CLOSERS = ')]}';

/** Signs that nest without brackets: `!!!x`, `a = b = c`, `a ? b : c ? d : e`, `else if`, `<a><b>`. */
const SIGN =
  /[()[\]{};,!~?=<>+\-*/%^&|.`]|\b(?:else|if|do|for|while|new|await|typeof|void|delete|yield|keyof|as|in|instanceof)\b|\w ?:/;
/** Brackets and commas in a string end nothing. Only short ones are skipped, since a quote may be part of a regex. */
const SHORT_STRING = /"[^"\n]{0,200}"|'[^'\n]{0,200}'/;
const NESTING_SIGN = new RegExp(`${SHORT_STRING.source}|${SIGN.source}`, 'g');

/**
 * Estimates from above how deep a parser must recurse: the open brackets, plus the operators and keywords
 * of every unfinished statement or list item. Comments and long strings are counted like code.
 */
function seemsDeep(text: string): boolean {
  const outerDepths: number[] = [];
  let depth = 0;
  NESTING_SIGN.lastIndex = 0;
  while (NESTING_SIGN.test(text)) {
    const sign = text[NESTING_SIGN.lastIndex - 1]!;
    if (sign === '"' || sign === "'") continue;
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

const JOINS_TWO = ['else', 'in', 'instanceof', 'as', 'satisfies', 'extends'];
const NEEDS_MORE = new Set([
  ...JOINS_TWO,
  'do',
  'new',
  'await',
  'typeof',
  'void',
  'delete',
  'yield',
  'keyof',
  'readonly',
]);
const HAS_HEADER = new Set(['if', 'for', 'while', 'with', 'await']);

const TEMPLATE_SIGNS: Record<string, string> = {
  TemplateHead: '[',
  TemplateMiddle: ',',
  TemplateTail: ']',
  NoSubstitutionTemplate: '`',
};

/** The code without its comments and the text of its literals, and with the semicolons that it leaves out. */
function skeletonOf(text: string): string {
  const parts: string[] = [];
  const areHeaders: boolean[] = [];
  let [previous, mayEnd, isBreak] = ['', false, false];
  for (const { type, value } of tokensOf(text)) {
    if (type === 'LineTerminatorSequence') isBreak = true;
    if (type === 'LineTerminatorSequence' || type === 'WhiteSpace' || type.endsWith('Comment')) continue;
    const isWord = type === 'IdentifierName';
    if (isWord && mayEnd && isBreak && !JOINS_TWO.includes(value)) parts.push(';');
    if (value === '(') areHeaders.push(HAS_HEADER.has(previous));
    if (isWord || type === 'Punctuator') {
      parts.push(value);
      mayEnd = isWord ? !NEEDS_MORE.has(value) : value === ')' ? !areHeaders.pop() : value === ']' || value === '}';
    } else {
      parts.push(TEMPLATE_SIGNS[type] ?? '0');
      mayEnd = type !== 'TemplateHead' && type !== 'TemplateMiddle';
    }
    [previous, isBreak] = [value, value === '}'];
  }
  return parts.join(' ');
}

/** Telling code from comments and strings takes five times as long, so only a suspect file pays for it. */
export function nestsTooDeeply(text: string): boolean {
  return text.length > MAX_NESTING && seemsDeep(text) && seemsDeep(skeletonOf(text));
}
