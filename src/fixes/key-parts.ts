import { operandsOf, type Hoisting } from './hoisting.js';
import { enclosingFunction, nodesBetween } from '../program/syntax/functions.js';
import { contains, lastName, unwrap, type Node } from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import type { Source } from './layout.js';
import { namesVariable, variableOf } from './names.js';

/** Which expressions move: the whole key where it can, and otherwise only the parts that make it new. */

export interface Move extends Hoisting {
  readonly source: Source;
  /** The statement, or the arrow function's body, before which the key is put. */
  readonly anchor: Node;
}

/** Whether an expression means the same at the new place. Without this it is not even suggested. */
export function isInScopeAtAnchor({ source, anchor }: Move, expression: Node): boolean {
  const holder = enclosingFunction(anchor);
  const hasOwnThis = nodesBetween(expression, anchor).some(
    ({ type }) => type === 'FunctionExpression' || type === 'FunctionDeclaration',
  );
  const isOutOfReach = (node: Node): boolean => {
    if (node.type === 'ThisExpression' || node.type === 'Super' || lastName(node) === 'arguments') return hasOwnThis;
    if (!namesVariable(node)) return /^(?:Await|Yield|Update|Assignment)Expression$/.test(node.type);
    const { defs = [], references = [] } = variableOf(source, node) ?? {};
    const isTooLate = ({ name, type }: (typeof defs)[number]): boolean =>
      contains(anchor, name) ||
      (type !== 'FunctionName' && name.range[0] > anchor.range[0] && enclosingFunction(name) === holder);
    return defs.some(isTooLate) || references.some((each) => each.isWrite() && contains(anchor, each.identifier));
  };
  return !findNode(expression, isOutOfReach);
}

/** What a constant that is declared in the attempt is made of. */
function initialiserOf({ source, retry }: Move, node: Node): Node | undefined {
  const declarator = node.type === 'Identifier' ? variableOf(source, node)?.defs[0]?.node : undefined;
  const isInAttempt = declarator?.type === 'VariableDeclarator' && contains(retry, declarator);
  return isInAttempt && declarator.range[1] <= node.range[0] ? (declarator.init ?? undefined) : undefined;
}

/**
 * The largest expressions that hold the key's generators and cannot throw. Reading `order.id` can, and the attempt may
 * be what guards it, so that stays where it is. Undefined if anything else goes into the key.
 */
export function freshPartsOf(move: Move, expression: Node): Node[] | undefined {
  if (move.isPlain(expression) && isInScopeAtAnchor(move, expression))
    return findNode(expression, (each) => move.generators.has(each)) ? [expression] : [];
  const node = unwrap(expression);
  const initialiser = initialiserOf(move, node);
  const operands = initialiser ? [initialiser] : operandsOf(node);
  const parts = operands?.map((operand) => freshPartsOf(move, operand));
  return parts?.every((each) => each !== undefined) ? [...new Set(parts.flat())] : undefined;
}
