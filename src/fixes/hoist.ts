import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import type { Hoisting } from '../analysis/questions/hoisting.js';
import { withCasts } from '../syntax/functions.js';
import { contains, isLoop, lastName, type Node } from '../syntax/nodes.js';
import { isInScopeAtAnchor, isSafeToMove, type Move } from './hoist-safety.js';
import {
  anchorOf,
  commentsAbove,
  insertBefore,
  removeListItem,
  semicolonOf,
  startsLine,
  type Fix,
  type Source,
} from './layout.js';
import { claimName, freeName } from './names.js';

/** Moves a key's expression to just before its retry. */

interface Edit {
  name: string;
  lines: string[];
  takeOut(fixer: TSESLint.RuleFixer): TSESLint.RuleFix[];
}

/** The declaration's own lines, with the comments above and beside it. */
function moveStatement(source: Source, statement: Node): Omit<Edit, 'name'> {
  const above = commentsAbove(source, statement);
  const beside = source.getCommentsAfter(statement).findLast(({ loc }) => loc.start.line === statement.loc.end.line);
  const [first, last] = [above[0] ?? statement, beside ?? statement];
  const next = source.getTokenAfter(last, { includeComments: true })!;
  const rest = source.text.slice(last.range[1], next.range[0]);
  const ownsLines = startsLine(source, first) && rest.includes('\n');
  const range: TSESTree.Range = ownsLines
    ? [first.range[0] - first.loc.start.column, last.range[1] + rest.indexOf('\n') + 1]
    : [first.range[0], last.range[1]];
  return {
    lines: [
      ...above.map((comment) => source.text.slice(...comment.range)),
      source.text.slice(statement.range[0], last.range[1]),
    ],
    takeOut: (fixer) => [fixer.removeRange(range)],
  };
}

/** `const key = …` moves as a whole, if its name is free at the new place. */
function moveDeclaration({ source, key }: Move): Edit | undefined {
  const declarator = withCasts(key).parent;
  if (declarator?.type !== 'VariableDeclarator' || declarator.id.type !== 'Identifier') return undefined;
  const {
    parent: statement,
    id: { name },
  } = declarator;
  const [own] = source.getDeclaredVariables(declarator);
  const isConstant = own!.references.every((each) => each.init || !each.isWrite());
  if (!isConstant || statement.parent.type !== 'BlockStatement' || freeName(source, key, name, own) !== name)
    return undefined;
  if (statement.declarations.length === 1) return { name, ...moveStatement(source, statement) };
  const lines = [`const ${source.getText(declarator)}${semicolonOf(source)}`];
  return { name, lines, takeOut: (fixer) => removeListItem(source, fixer, declarator) };
}

function nameExpression({ source, key }: Move): Edit {
  const name = freeName(source, key, 'idempotencyKey');
  const property = key.parent!;
  const isShorthand =
    property.type === 'Property' &&
    !property.computed &&
    lastName(property.key) === name &&
    !source.commentsExistBetween(property.key, key);
  return {
    name,
    lines: [`const ${name} = ${source.getText(key)}${semicolonOf(source)}`],
    takeOut: (fixer) => [fixer.replaceText(isShorthand ? property : key, name)],
  };
}

/** Nothing where the move would not be exact; `isSafe` where it may be made unasked. */
export function hoistKey(source: Source, key: Node, hoisting: Hoisting): { fix: Fix; isSafe: boolean } | undefined {
  const { retry, write } = hoisting;
  const anchor = anchorOf(retry);
  // A retry in a loop's header runs once for each pass.
  if (!anchor || (!isLoop(retry) && (isLoop(anchor) || anchor.type === 'LabeledStatement'))) return undefined;
  const move = { ...hoisting, source, key, anchor };
  if (!hoisting.makesKey(key) || !contains(retry, key) || contains(key, write) || !isInScopeAtAnchor(move))
    return undefined;

  const { name, lines, takeOut } = moveDeclaration(move) ?? nameExpression(move);
  const isSafe = isSafeToMove(move);
  if (isSafe) claimName(source, key, name);
  return { isSafe, fix: (fixer) => [...insertBefore(source, fixer, anchor, lines), ...takeOut(fixer)] };
}
