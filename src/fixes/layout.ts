import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import { isFunction, perNode, type Node } from '../program/syntax/nodes.js';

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

const endsLinesWithSemicolons = perNode(({ ast: { tokens } }: Source): boolean =>
  tokens.some(
    ({ value, loc }, i) =>
      value === ';' && (tokens[i + 1]?.loc.start.line !== loc.end.line || tokens[i + 1]!.value === '}'),
  ),
);

export const semicolonOf = (source: Source): string => (endsLinesWithSemicolons(source) ? ';' : '');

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

const DIRECTIVE = /^[\s*/]*(?:@ts-(?:expect-error|ignore)|\$Flow(?:FixMe|ExpectedError))/;

/** Whether a comment tells the compiler to overlook the line on which a node starts. */
export function isUnderDirective(source: Source, node: Located): boolean {
  const { line } = node.loc.start;
  const previous = source.getTokenBefore(node, { filter: ({ loc }) => loc.end.line < line });
  const comments = source.getCommentsBefore(previous ? source.getTokenAfter(previous)! : source.ast.tokens[0]!);
  return comments.some(({ value }) => DIRECTIVE.test(value));
}

/** New lines must not come between a directive and the code that it is for. */
export function canInsertBefore(source: Source, anchor: Node): boolean {
  if (!isUnderDirective(source, anchor)) return true;
  const isDirectlyAbove = commentsAbove(source, anchor).some(({ value }) => DIRECTIVE.test(value));
  return HOLDS_STATEMENTS.test(anchor.parent!.type) && startsLine(source, anchor) && isDirectlyAbove;
}

const hasTypeComments = perNode((source: Source) =>
  source.getAllComments().some(({ value }) => /@(?:ts-check|flow|returns?\s*\{|type\s*\{)/.test(value)),
);

/** Whether a compiler checks the file's types. */
export const isTyped = (source: Source, path: string): boolean => !/\.[cm]?jsx?$/.test(path) || hasTypeComments(source);

/** Whether a statement that opens with this token would continue a line above it that has no semicolon. */
export const continuesLine = ({ value }: TSESTree.Token): boolean => /^[([`<+/-]/.test(value);

/** Whether a line ends in a semicolon that cannot be part of a comment. */
const isClosed = (line: string): boolean => line.endsWith(';') && !line.includes('//');

/** Indents the later lines of a node by one step. A line inside a template or a comment is text, and stays. */
function indentLines(source: Source, fixer: TSESLint.RuleFixer, node: Node): TSESLint.RuleFix[] {
  const step = indentStepOf(source);
  return source
    .getTokens(node, { includeComments: true })
    .filter((token) => token.loc.start.line > node.loc.start.line && startsLine(source, token))
    .map(({ range: [start] }) => fixer.insertTextBeforeRange([start, start], step));
}

/**
 * Puts lines before an anchor, adding braces or a block body where the anchor stands alone.
 * `within` are the edits that go with it inside the anchor.
 */
export function insertBefore(
  source: Source,
  fixer: TSESLint.RuleFixer,
  anchor: Node,
  lines: readonly string[],
  within: readonly TSESLint.RuleFix[] = [],
): TSESLint.RuleFix[] {
  const parent = anchor.parent!;
  const lineEnd = lineEndOf(source);
  const joined = (indent: string): string => lines.map((line) => line + lineEnd + indent).join('');
  const guard = continuesLine(source.getFirstToken(anchor)!) && !isClosed(lines.at(-1)!) ? ';' : '';
  if (HOLDS_STATEMENTS.test(parent.type)) {
    const first = commentsAbove(source, anchor)[0] ?? anchor;
    const above = source.text.slice(first.range[0], anchor.range[0]);
    const staysOnLine = !startsLine(source, first) && lines.every(isClosed);
    const text = (staysOnLine ? `${lines.join(' ')} ` : joined(indentOf(source, first))) + above + guard;
    return [fixer.replaceTextRange([first.range[0], anchor.range[0]], text), ...within];
  }

  const isBody = isFunction(parent);
  const opener = isBody
    ? source.getTokenBefore(anchor, { filter: ({ value }) => value === '=>' })!
    : source.getTokenBefore(anchor)!;
  const [first, last] = [source.getTokenAfter(opener)!, isBody ? source.getLastToken(parent)! : anchor];
  const outer = indentOf(source, opener);
  const hasOwnLine = startsLine(source, first);
  const inner = hasOwnLine ? indentOf(source, first) : outer + indentStepOf(source);
  const [prefix, suffix] = isBody ? ['return ', semicolonOf(source)] : [guard, ''];
  const gap: TSESTree.Range = [opener.range[1], first.range[0]];
  const between = source.commentsExistBetween(opener, first) ? source.text.slice(...gap) : lineEnd + inner;
  const isUntouched = ({ range: [at] }: TSESLint.RuleFix): boolean =>
    within.every(({ range: [start, end] }) => at <= start || at >= end);
  return [
    fixer.replaceTextRange(gap, ` {${between}${joined(inner)}${prefix}`),
    ...(hasOwnLine ? [] : indentLines(source, fixer, anchor).filter(isUntouched)),
    ...within,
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
