import { unwrap, type Node } from '../syntax/nodes.js';
import { removeListItem, type Fix, type Source } from './layout.js';

/** Suggestions that narrow what is repeated. */

export function dropMethod(source: Source, list: Node, method: string): Fix | undefined {
  const methods = unwrap(list);
  const listed = methods.type === 'ArrayExpression' ? methods.elements : [];
  const element = listed.find((each) => each?.type === 'Literal' && String(each.value).toUpperCase() === method);
  return element ? (fixer) => removeListItem(source, fixer, element) : undefined;
}

/** `status !== 'succeeded'` becomes `status === 'failed'`, if the code that gives the status knows that word. */
export function repeatOnlyOnFailure(source: Source, test: Node, textAroundWrite: string): Fix | undefined {
  if (test.type !== 'BinaryExpression' || test.operator !== '!==' || test.right.type !== 'Literal') return undefined;
  const condition = test.parent.type === 'LogicalExpression' && test.parent.operator === '&&' ? test.parent : test;
  // A `while` loop makes its test before the first attempt too, when there is no status yet.
  const followsAttempt = condition.parent.type === 'IfStatement' || condition.parent.type === 'DoWhileStatement';
  const failed = /(['"])failed\1/.exec(textAroundWrite)?.[0];
  if (!followsAttempt || !failed || !/^(?:succe|ok|sent|created|done)/.test(String(test.right.value))) return undefined;
  const operator = source.getTokenAfter(test.left, { filter: ({ value }) => value === '!==' })!;
  return (fixer) => [fixer.replaceText(operator, '==='), fixer.replaceText(test.right, failed)];
}
