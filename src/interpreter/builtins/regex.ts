import { RegExpParser, type AST } from '@eslint-community/regexpp';
import type { Run } from '../run.js';
import type { Regex } from '../values/types.js';

const MAX_BACKTRACKING = 2_000_000;

/** The most ways in which a part of a pattern can match at one place in a text of this length. */
function waysOf(node: AST.Node, length: number): number {
  if ('alternatives' in node) return node.alternatives.reduce((sum, each) => sum + waysOf(each, length), 0);
  switch (node.type) {
    case 'Alternative':
      return node.elements.reduce((product, each) => product * waysOf(each, length), 1);
    case 'Quantifier': {
      // Beyond the least number, each round takes a character.
      const rounds = Math.min(node.max, node.min + length);
      const ways = (rounds - node.min + 1) * waysOf(node.element, length) ** rounds;
      // A group may match nothing, and still goes round the least number of times.
      return 'alternatives' in node.element ? ways * (node.min || 1) : ways;
    }
    case 'Backreference':
      return Infinity;
    default:
      return 1;
  }
}

/** Compiles a regular expression from linted code, if no input of this length can make it backtrack for long. */
export function safeRegex(run: Run, { source, flags }: Regex, length: number): RegExp | undefined {
  try {
    const modes = { unicode: flags.includes('u'), unicodeSets: flags.includes('v') };
    const pattern = new RegExpParser().parsePattern(source, 0, source.length, modes);
    if ((length + 1) * waysOf(pattern, length) <= MAX_BACKTRACKING) return new RegExp(source, flags);
    run.world.project.onLimit('a regular expression could backtrack for too long, and is not tried');
  } catch {
    // The pattern is invalid, so the linted code throws here.
  }
  return undefined;
}
