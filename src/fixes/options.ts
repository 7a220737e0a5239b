import type { TSESTree } from '@typescript-eslint/utils';
import type { Repeat } from '../findings/repeats.js';
import { optionsOf } from '../interpreter/values/choices.js';
import { stringOf } from '../interpreter/values/inspect.js';
import { answered, type Sample } from '../knowledge/failures.js';
import { statementsOf } from '../program/syntax/declarations.js';
import { withCasts } from '../program/syntax/functions.js';
import { isFunction, lastName, rootName, staticName, unwrap, type Node } from '../program/syntax/nodes.js';
import { findNode, walkOwn } from '../program/syntax/walk.js';
import type { LintedFile } from '../sites/file.js';
import { rootOf } from './bindings.js';
import { removeListItem, stringLiteral, type Fix, type Source } from './layout.js';
import { membersIn } from './members.js';
import { Sight } from './sight.js';
import { ambiguousFailuresOf } from './statuses.js';

/** Suggestions that narrow what is repeated. */

export function dropMethod(file: LintedFile, source: Source, list: Node, method: string): Fix | undefined {
  const methods = unwrap(list);
  const option = withCasts(list).parent;
  if (methods.type !== 'ArrayExpression' || option?.type !== 'Property') return undefined;
  const isMethod = (each: Node | null): boolean =>
    each?.type === 'Literal' && String(each.value).toUpperCase() === method;
  const element = methods.elements.find(isMethod);
  if (!element || !methods.elements.every((each) => each === element || (each?.type === 'Literal' && !isMethod(each))))
    return undefined;
  // Some clients join the lists that they are given, so another one may keep the method in.
  const mayListIt = (node: TSESTree.Property): boolean => {
    if (node === option) return false;
    const other = unwrap(node.value);
    return other.type === 'ArrayExpression'
      ? other.elements.some((each) => each?.type !== 'Literal' || isMethod(each))
      : other.type !== 'ObjectExpression';
  };
  if (new Sight(file).programs.some((program) => membersIn(program).given.get(lastName(option.key))?.some(mayListIt)))
    return undefined;
  return (fixer) => removeListItem(source, fixer, element);
}

/** Sets a hint to `false`, and with it the other one that makes the same promise. */
export function correctHint(hint: Node): Fix | undefined {
  const property = withCasts(hint).parent;
  if (hint.type !== 'Literal' || property?.type !== 'Property') return undefined;
  const promises = property.parent.properties.flatMap((each) =>
    each.type === 'Property' && /^(?:readOnly|idempotent)Hint$/.test(staticName(each.key, each.computed) ?? '')
      ? [unwrap(each.value)]
      : [],
  );
  const kept = promises.filter((each) => each.type === 'Literal' && each.value === true);
  return kept.length > 0 ? (fixer) => kept.map((each) => fixer.replaceText(each, 'false')) : undefined;
}

/** Whether an unknown status that skips this statement goes to the caller, and not into code that is meant for success. */
function handsOnUnknown(source: Source, statement: Node, status: Node): boolean {
  if (!/^(?:DoWhile|While)Statement$/.test(statement.type) && (statement.type !== 'IfStatement' || statement.alternate))
    return false;
  const siblings = statementsOf(statement.parent!);
  const next = siblings[siblings.indexOf(statement) + 1];
  // Where a failure leaves by a `throw` or a `return` of its own, reaching the function's end means success.
  const leaves = ({ type }: Node): boolean => type === 'ThrowStatement' || type === 'ReturnStatement';
  if (!next) return isFunction(statement.parent!.parent) && !findNode(statement, leaves, walkOwn);
  const returned = next.type === 'ReturnStatement' && next.argument ? source.getText(next.argument) : undefined;
  return returned === source.getText(status) || returned === rootName(status);
}

/** `status !== 'succeeded'` gains `&& status !== 'unknown'`, in the word that an ambiguous failure gives and a rejection does not. */
export function stopOnUnknown(
  source: Source,
  test: Node,
  { site, first }: Repeat,
): { fix: Fix; word: string } | undefined {
  if (test.type !== 'BinaryExpression' || test.operator !== '!==' || test.right.type !== 'Literal') return undefined;
  const condition = test.parent.type === 'LogicalExpression' && test.parent.operator === '&&' ? test.parent : test;
  if (!rootOf(test.left) || !handsOnUnknown(source, condition.parent, test.left)) return undefined;
  const statusesAfter = (sample: Sample): (string | undefined)[] => {
    const { events, first: failed } = site.after(first, sample);
    const compared = events.slice(failed?.time).find(({ kind, place }) => kind === 'compare' && place.node === test);
    return compared ? optionsOf(compared.values[0]!).map(stringOf) : [];
  };
  const [word, ...others] = new Set(ambiguousFailuresOf(first).flatMap(statusesAfter));
  if (word === undefined || others.length > 0 || statusesAfter(answered(400)).includes(word)) return undefined;
  const narrowing = ` && ${source.getText(test.left)} !== ${stringLiteral(source, word)}`;
  return { word, fix: (fixer) => fixer.insertTextAfter(test, narrowing) };
}
