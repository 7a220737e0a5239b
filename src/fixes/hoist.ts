import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import type { Hoisting } from './hoisting.js';
import { isAwaited } from '../program/syntax/awaited.js';
import { enclosingFunction, nodesBetween, withCasts } from '../program/syntax/functions.js';
import { contains, isFunction, isLoop, lastName, type Node } from '../program/syntax/nodes.js';
import { freshPartsOf, isInScopeAtAnchor, type Move } from './key-parts.js';
import { doubtsAbout } from './proof.js';
import type { Doubt } from './reading.js';
import {
  anchorOf,
  canInsertBefore,
  isUnderDirective,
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
function moveDeclaration(move: Move, part: Node, parts: readonly Node[], chosen: string[]): Edit | undefined {
  const { source, anchor, retry } = move;
  const declarator = withCasts(part).parent;
  if (declarator?.type !== 'VariableDeclarator' || declarator.id.type !== 'Identifier') return undefined;
  const { parent: statement, id } = declarator;
  const [own] = source.getDeclaredVariables(declarator);
  const reads = own!.references.filter(({ identifier }) => identifier !== id);
  const canMove =
    statement.parent.type === 'BlockStatement' &&
    (statement.kind === 'const' || statement.kind === 'let') &&
    parts.every((other) => other === part || !contains(statement, other)) &&
    (statement.declarations.length === 1 || !isUnderDirective(source, declarator)) &&
    (!id.typeAnnotation || isInScopeAtAnchor(move, id.typeAnnotation)) &&
    reads.every((each) => each.isReadOnly() && contains(retry, each.identifier)) &&
    !continuesLine(source.getTokenAfter(statement)!);
  if (!canMove) return undefined;

  const name = freeName(source, anchor.parent!, id.name, own, chosen);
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

function nameExpression({ source, anchor }: Move, part: Node, wanted: string, chosen: string[]): Edit | undefined {
  if (isUnderDirective(source, part)) return undefined;
  const name = freeName(source, anchor.parent!, wanted, undefined, chosen);
  return {
    name,
    lines: [`const ${name} = ${source.getText(part)}${semicolonOf(source)}`],
    takeOut: (fixer) => [refer(source, fixer, part, name)],
  };
}

/** Whether a node runs once in each attempt: in no loop of its own, and in no function but the wrapper's task. */
function isOncePerAttempt(retry: Node, node: Node): boolean {
  const between = nodesBetween(node, retry);
  const [task, ...others] = between.filter(isFunction);
  if (between.some(isLoop) || others.length > 0) return false;
  if (isLoop(retry) || !task) return isLoop(retry) && !task;
  // A callback inside an option or a stream may be kept and run later, for any number of actions.
  return withCasts(task).parent === retry || withCasts(retry).parent!.type === 'AwaitExpression';
}

/** What a suggestion's label asks a person to check. */
const CHECKS: Readonly<Record<Doubt, string>> = {
  key: 'no other action can get the same key, and nothing else needs a new value',
  once: 'a success always ends the retry',
  kept: 'the wrapper does not run its task again later',
  calls: 'no call in the retry undoes the write',
  payload: 'every attempt sends the same payload',
  declines: 'the retry is not meant for declines or conflicts',
};

/** Nothing where the move would not be exact. Without `checks` it is proven safe, and may be made unasked. */
export function hoistKey(source: Source, key: Node, hoisting: Hoisting): { fix: Fix; checks: string } | undefined {
  const { retry } = hoisting;
  const anchor = anchorOf(retry);
  // A retry in a loop's header runs once for each pass.
  if (!anchor || (!isLoop(retry) && (isLoop(anchor) || anchor.type === 'LabeledStatement'))) return undefined;
  if (!enclosingFunction(anchor) || !contains(retry, key) || !canInsertBefore(source, anchor)) return undefined;

  const move = { ...hoisting, source, anchor };
  const { parts, isProven } = freshPartsOf(move) ?? {};
  if (!parts?.every((part) => isOncePerAttempt(retry, part))) return undefined;
  const doubts = doubtsAbout(hoisting, key, parts);
  // A wrapper that may keep its task, and is not waited for, may give something for later.
  if (!doubts || (doubts.has('kept') && !isLoop(retry) && !isAwaited(retry))) return undefined;
  if (!isProven) doubts.add('key');

  const [edits, names]: [Edit[], string[]] = [[], []];
  for (const part of parts) {
    const wanted = withCasts(part) === withCasts(key) ? 'idempotencyKey' : 'nonce';
    const edit = moveDeclaration(move, part, parts, names) ?? nameExpression(move, part, wanted, names);
    if (!edit) return undefined;
    edits.push(edit);
    names.push(edit.name);
  }
  if (doubts.size === 0) for (const name of names) claimName(source, anchor.parent!, name);
  const lines = edits.flatMap((edit) => edit.lines);
  const fix: Fix = (fixer) =>
    insertBefore(
      source,
      fixer,
      anchor,
      lines,
      edits.flatMap(({ takeOut }) => takeOut(fixer)),
    );
  const checks = Object.entries(CHECKS).flatMap(([doubt, check]) => (doubts.has(doubt as Doubt) ? [check] : []));
  return { fix, checks: checks.join('; ') };
}
