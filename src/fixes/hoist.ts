import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import type { Hoisting } from './hoisting.js';
import { withCasts } from '../program/syntax/functions.js';
import { contains, isLoop, lastName, type Node } from '../program/syntax/nodes.js';
import { isSafeToMove } from './hoist-safety.js';
import { freshPartsOf, isInScopeAtAnchor, type Move } from './key-parts.js';
import {
  anchorOf,
  commentsAbove,
  continuesLine,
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
function moveStatement(
  source: Source,
  statement: Node,
  textOf: (start: number, end: number) => string,
): Omit<Edit, 'name'> {
  const above = commentsAbove(source, statement);
  const beside = source.getCommentsAfter(statement).findLast(({ loc }) => loc.start.line === statement.loc.end.line);
  const [first, last] = [above[0] ?? statement, beside ?? statement];
  const next = source.getTokenAfter(last, { includeComments: true })!;
  const rest = source.text.slice(last.range[1], next.range[0]);
  const ownsLines = startsLine(source, first) && rest.includes('\n');
  const range: TSESTree.Range = ownsLines
    ? [first.range[0] - first.loc.start.column, last.range[1] + rest.indexOf('\n') + 1]
    : [first.range[0], rest.includes('\n') ? last.range[1] : next.range[0]];
  return {
    lines: [...above.map((comment) => source.text.slice(...comment.range)), textOf(statement.range[0], last.range[1])],
    takeOut: (fixer) => [fixer.removeRange(range)],
  };
}

/** Puts a name in the place of an expression, as a shorthand property where it can be one. */
function refer(source: Source, fixer: TSESLint.RuleFixer, node: Node, name: string): TSESLint.RuleFix {
  const property = node.parent!;
  if (property.type !== 'Property' || property.computed) return fixer.replaceText(node, name);
  const field = lastName(property.key);
  if (property.shorthand) return fixer.replaceText(property, field === name ? name : `${field}: ${name}`);
  return fixer.replaceText(field === name && !source.commentsExistBetween(property.key, node) ? property : node, name);
}

/** `const key = …` moves as a whole, and is numbered if its name is taken at the new place. */
function moveDeclaration({ source, anchor, retry }: Move, part: Node): Edit | undefined {
  const declarator = withCasts(part).parent;
  if (declarator?.type !== 'VariableDeclarator' || declarator.id.type !== 'Identifier') return undefined;
  const { parent: statement, id } = declarator;
  const [own] = source.getDeclaredVariables(declarator);
  const reads = own!.references.filter(({ identifier }) => identifier !== id);
  const canMove =
    statement.parent.type === 'BlockStatement' &&
    reads.every((each) => each.isReadOnly() && contains(retry, each.identifier)) &&
    !continuesLine(source.getTokenAfter(statement)!);
  if (!canMove) return undefined;

  const name = freeName(source, anchor.parent!, id.name, own);
  const renamed = (start: number, end: number): string =>
    source.text.slice(start, id.range[0]) + name + source.text.slice(id.range[0] + id.name.length, end);
  const { lines, takeOut } =
    statement.declarations.length === 1
      ? moveStatement(source, statement, renamed)
      : {
          lines: [`const ${renamed(...declarator.range)}${semicolonOf(source)}`],
          takeOut: (fixer: TSESLint.RuleFixer) => removeListItem(source, fixer, declarator),
        };
  const stale = name === id.name ? [] : reads;
  return {
    name,
    lines,
    takeOut: (fixer) => [...takeOut(fixer), ...stale.map(({ identifier }) => refer(source, fixer, identifier, name))],
  };
}

function nameExpression({ source, anchor }: Move, part: Node, wanted: string): Edit {
  const name = freeName(source, anchor.parent!, wanted);
  return {
    name,
    lines: [`const ${name} = ${source.getText(part)}${semicolonOf(source)}`],
    takeOut: (fixer) => [refer(source, fixer, part, name)],
  };
}

/** Nothing where the move would not be exact; `isSafe` where it may be made unasked. */
export function hoistKey(source: Source, key: Node, hoisting: Hoisting): { fix: Fix; isSafe: boolean } | undefined {
  const { retry, write } = hoisting;
  const anchor = anchorOf(retry);
  // A retry in a loop's header runs once for each pass.
  if (!anchor || (!isLoop(retry) && (isLoop(anchor) || anchor.type === 'LabeledStatement'))) return undefined;
  if (!hoisting.makesKey(key) || !contains(retry, key) || contains(key, write) || hoisting.mayCollideBefore(anchor))
    return undefined;

  const move = { ...hoisting, source, anchor };
  const parts = freshPartsOf(move, key) ?? [];
  const isSafe = parts.length > 0 && isSafeToMove(move, parts);
  if (!isSafe && !isInScopeAtAnchor(move, key)) return undefined;

  const edits = (isSafe ? parts : [key]).map((part) => {
    const edit = moveDeclaration(move, part) ?? nameExpression(move, part, part === key ? 'idempotencyKey' : 'nonce');
    if (isSafe) claimName(source, anchor.parent!, edit.name);
    return edit;
  });
  const lines = edits.flatMap((edit) => edit.lines);
  const fix: Fix = (fixer) =>
    insertBefore(
      source,
      fixer,
      anchor,
      lines,
      edits.flatMap(({ takeOut }) => takeOut(fixer)),
    );
  return { isSafe, fix };
}
