import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import { isFunction, type Node } from '../syntax/nodes.js';

/** Edits that follow the file's own line ends, indentation and semicolons. */

export type Source = Readonly<TSESLint.SourceCode>;
export type Fix = TSESLint.ReportFixFunction;
type Located = Node | TSESTree.Token;

export const lineEndOf = (source: Source): string => /\r?\n/.exec(source.text)?.[0] ?? '\n';

export const indentOf = (source: Source, node: Located): string =>
  /^[ \t]*/.exec(source.lines[node.loc.start.line - 1]!)![0];

export const startsLine = (source: Source, node: Located): boolean =>
  indentOf(source, node).length === node.loc.start.column;

const indentStepOf = (source: Source): string => /^(?:\t| {2,4})(?=[^\s*])/m.exec(source.text)?.[0] ?? '  ';

export const semicolonOf = (source: Source): string => (/;[ \t]*\r?$/m.test(source.text) ? ';' : '');

export function stringLiteral(source: Source, text: string): string {
  const json = JSON.stringify(text);
  const usesDouble = source.ast.tokens.find(({ type }) => type === 'String')?.value.startsWith('"');
  return usesDouble || /['\\]/.test(json) ? json : `'${json.slice(1, -1)}'`;
}

/** The comments on the lines directly above a statement, which belong to it. */
export function commentsAbove(source: Source, statement: Node): TSESTree.Comment[] {
  const above: TSESTree.Comment[] = [];
  for (const comment of source.getCommentsBefore(statement).toReversed()) {
    if (!startsLine(source, comment) || comment.loc.end.line < (above[0] ?? statement).loc.start.line - 1) break;
    above.unshift(comment);
  }
  return above;
}

const HOLDS_STATEMENTS = /^(?:BlockStatement|SwitchCase|Program|StaticBlock)$/;

/** The statement that holds a node, with its labels, or else the arrow function's body that does. */
export function anchorOf(start: Node): Node | undefined {
  for (let node = start; node.parent; node = node.parent) {
    const { parent } = node;
    if (parent.type === 'LabeledStatement') continue;
    if (node.type.endsWith('Statement') || (node.type === 'VariableDeclaration' && HOLDS_STATEMENTS.test(parent.type)))
      return node;
    if (isFunction(parent)) return parent.body === node ? node : undefined;
    if (parent.type === 'ClassBody') return undefined;
  }
  return undefined;
}

/** Puts lines before an anchor, adding braces or a block body where the anchor stands alone. */
export function insertBefore(
  source: Source,
  fixer: TSESLint.RuleFixer,
  anchor: Node,
  lines: readonly string[],
): TSESLint.RuleFix[] {
  const parent = anchor.parent!;
  const lineEnd = lineEndOf(source);
  const joined = (indent: string): string => lines.map((line) => line + lineEnd + indent).join('');
  if (HOLDS_STATEMENTS.test(parent.type)) {
    const first = commentsAbove(source, anchor)[0] ?? anchor;
    // Without semicolons, a next line that opens with a bracket would continue the new one.
    const guard =
      /^[([`]/.test(source.getText(anchor)) && !lines.at(-1)!.endsWith(';')
        ? [fixer.insertTextBefore(anchor, ';')]
        : [];
    return [fixer.insertTextBefore(first, joined(indentOf(source, first))), ...guard];
  }

  const isBody = isFunction(parent);
  const opener = isBody
    ? source.getTokenBefore(anchor, { filter: ({ value }) => value === '=>' })!
    : source.getTokenBefore(anchor)!;
  const [first, last] = [source.getTokenAfter(opener)!, isBody ? source.getLastToken(parent)! : anchor];
  const outer = indentOf(source, opener);
  const inner = startsLine(source, first) ? indentOf(source, first) : outer + indentStepOf(source);
  const [prefix, suffix] = isBody ? ['return ', semicolonOf(source)] : ['', ''];
  const gap: TSESTree.Range = [opener.range[1], first.range[0]];
  const between = source.commentsExistBetween(opener, first) ? source.text.slice(...gap) : lineEnd + inner;
  return [
    fixer.replaceTextRange(gap, ` {${between}${joined(inner)}${prefix}`),
    fixer.insertTextAfter(last, `${suffix}${lineEnd}${outer}}`),
  ];
}

/** Removes an item of a list with its comma, and leaves the comments around it. */
export function removeListItem(source: Source, fixer: TSESLint.RuleFixer, item: Node): TSESLint.RuleFix[] {
  const after = source.getTokenAfter(item)!;
  if (after?.value === ',') {
    const next = source.getTokenAfter(after, { includeComments: true })!;
    return source.commentsExistBetween(item, after)
      ? [fixer.remove(item), fixer.remove(after)]
      : [fixer.removeRange([item.range[0], next.range[0]])];
  }
  const before = source.getTokenBefore(item)!;
  if (before.value !== ',') return [fixer.remove(item)];
  return source.commentsExistBetween(before, item)
    ? [fixer.remove(before), fixer.remove(item)]
    : [fixer.removeRange([before.range[0], item.range[1]])];
}
