import { statementsOf } from '../program/syntax/declarations.js';
import { isFunction, rootName, unwrap, type Node } from '../program/syntax/nodes.js';
import { removeListItem, type Fix, type Source } from './layout.js';

/** Suggestions that narrow what is repeated. */

export function dropMethod(source: Source, list: Node, method: string): Fix | undefined {
  const methods = unwrap(list);
  const listed = methods.type === 'ArrayExpression' ? methods.elements : [];
  const element = listed.find((each) => each?.type === 'Literal' && String(each.value).toUpperCase() === method);
  return element ? (fixer) => removeListItem(source, fixer, element) : undefined;
}

/** Whether an unknown status that skips this statement goes to the caller, and not into code that is meant for success. */
function handsOnUnknown(source: Source, statement: Node, status: Node): boolean {
  // A `while` loop makes its test before the first attempt too, when there is no status yet.
  if (statement.type !== 'DoWhileStatement' && (statement.type !== 'IfStatement' || statement.alternate)) return false;
  const siblings = statementsOf(statement.parent);
  const next = siblings[siblings.indexOf(statement) + 1];
  if (!next) return isFunction(statement.parent.parent);
  const returned = next.type === 'ReturnStatement' && next.argument ? source.getText(next.argument) : undefined;
  return returned === source.getText(status) || returned === rootName(status);
}

/** `status !== 'succeeded'` becomes `status === 'failed'`, if the code that gives the status knows that word. */
export function repeatOnlyOnFailure(source: Source, test: Node, textAroundWrite: string): Fix | undefined {
  if (test.type !== 'BinaryExpression' || test.operator !== '!==' || test.right.type !== 'Literal') return undefined;
  const condition = test.parent.type === 'LogicalExpression' && test.parent.operator === '&&' ? test.parent : test;
  const failed = /(['"])failed\1/.exec(textAroundWrite)?.[0];
  if (
    !handsOnUnknown(source, condition.parent, test.left) ||
    !failed ||
    !/^(?:succe|ok|sent|created|done)/.test(String(test.right.value))
  )
    return undefined;
  const operator = source.getTokenAfter(test.left, { filter: ({ value }) => value === '!==' })!;
  return (fixer) => [fixer.replaceText(operator, '==='), fixer.replaceText(test.right, failed)];
}
