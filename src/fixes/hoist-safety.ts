import type { TSESTree } from '@typescript-eslint/utils';
import type { Hoisting } from '../analysis/questions/hoisting.js';
import { enclosingFunction, nodesBetween, withCasts } from '../syntax/functions.js';
import { contains, dottedName, isFunction, isLoop, lastName, rootName, unwrap, type Node } from '../syntax/nodes.js';
import { findNode, walkOwn } from '../syntax/walk.js';
import { PURE_METHOD } from '../trace/builtins/texts.js';
import type { Source } from './layout.js';
import { variableOf, type Variable } from './names.js';

/** What the syntax must show before a key is moved. */

export interface Move extends Hoisting {
  readonly source: Source;
  readonly key: Node;
  /** The statement, or the arrow function's body, before which the key is put. */
  readonly anchor: Node;
}

function namesVariable(node: Node): node is TSESTree.Identifier {
  if (node.type !== 'Identifier') return false;
  const { parent } = node;
  if (parent.type === 'MemberExpression') return parent.computed || parent.object === node;
  return parent.type !== 'Property' || parent.computed || parent.value === node;
}

/** Whether the key's expression means the same at the new place. Without this it is not even suggested. */
export function isInScopeAtAnchor({ source, key, anchor }: Move): boolean {
  const holder = enclosingFunction(anchor);
  const hasOwnThis = nodesBetween(key, anchor).some(
    ({ type }) => type === 'FunctionExpression' || type === 'FunctionDeclaration',
  );
  const isOutOfReach = (node: Node): boolean => {
    if (node.type === 'ThisExpression' || node.type === 'Super' || lastName(node) === 'arguments') return hasOwnThis;
    if (!namesVariable(node)) return /^(?:Await|Yield|Update|Assignment)Expression$/.test(node.type);
    const { defs = [], references = [] } = variableOf(source, node) ?? {};
    const isTooLate = ({ name, type }: (typeof defs)[number]): boolean =>
      contains(anchor, name) ||
      (type === 'Variable' && name.range[0] > anchor.range[0] && enclosingFunction(name) === holder);
    return defs.some(isTooLate) || references.some((each) => each.isWrite() && contains(anchor, each.identifier));
  };
  return !findNode(key, isOutOfReach);
}

const PURE_FUNCTION = /^(?:String|Number|Math\.(?:floor|round|ceil|trunc))$/;

/** Known generators, literals and variables that never change, joined by what only computes. */
function isPlain(move: Move, start: Node): boolean {
  const node = unwrap(start);
  const all = (nodes: readonly Node[]): boolean => nodes.every((each) => isPlain(move, each));
  switch (node.type) {
    case 'Literal':
    case 'ThisExpression':
      return true;
    case 'Identifier':
      return variableOf(move.source, node)?.references.every((each) => each.init || !each.isWrite()) ?? true;
    case 'TemplateLiteral':
      return all(node.expressions);
    case 'BinaryExpression':
    case 'LogicalExpression':
      return all([node.left, node.right]);
    case 'MemberExpression':
      return all(node.computed ? [node.object, node.property] : [node.object]) && isSteadyMember(move, node);
    case 'CallExpression':
    case 'NewExpression': {
      const callee = unwrap(node.callee);
      if (move.generators.has(node) || PURE_FUNCTION.test(dottedName(callee))) return all(node.arguments);
      if (callee.type !== 'MemberExpression' || !PURE_METHOD.test(lastName(callee))) return false;
      const receiver = unwrap(callee.object);
      return (
        all([receiver, ...node.arguments]) &&
        (/Call|New|Literal|Binary/.test(receiver.type) || isSteadyMember(move, callee))
      );
    }
    default:
      return false;
  }
}

const CHOOSES = /^(?:IfStatement|SwitchStatement|ConditionalExpression|LogicalExpression)$/;

/** Whether something on the way from the anchor to the key would swallow an error, or keep the key from being made. */
function isGuarded({ key, anchor }: Move): boolean {
  const throwsLater = (from: Node): boolean =>
    findNode(
      enclosingFunction(from) ?? anchor,
      ({ type, range }) => type === 'ThrowStatement' && range[0] > from.range[0],
      walkOwn,
    ) !== undefined;
  return [...nodesBetween(key, anchor), anchor].some(
    (node) =>
      CHOOSES.test(node.type) ||
      (node.type === 'CallExpression' && /^(?:catch|then|allSettled)$/.test(lastName(node.callee))) ||
      (node.type === 'TryStatement' && node.handler !== null && !throwsLater(node.handler)),
  );
}

/** A member can throw or change. It stays as it is if the attempt touches its owner only to read it into the write. */
function isSteadyMember(move: Move, member: Node): boolean {
  const { anchor, key, write } = move;
  const owner = rootName(member).split('.')[0];
  const isOwner = (node: Node): boolean =>
    node.type === 'ThisExpression' ? owner === 'this' : namesVariable(node) && node.name === owner;
  const isEarlierUse = (node: Node): boolean => isOwner(node) && node.range[0] < key.range[0] && !contains(write, node);
  return !isGuarded(move) && !findNode(anchor, isEarlierUse);
}

const PACKS = /^(?:Headers|Request|URLSearchParams|JSON\.stringify)$/;
const SETS = /^(?:set|append)$/;

/** The object on which `owner.name = …` or `owner.set(name, …)` puts a value. */
function ownerSetBy(node: Node): Node | undefined {
  const target =
    node.type === 'AssignmentExpression'
      ? node.left
      : node.type === 'CallExpression' && SETS.test(lastName(node.callee))
        ? node.callee
        : undefined;
  return target?.type === 'MemberExpression' && node.parent?.type === 'ExpressionStatement' ? target.object : undefined;
}

function onlyReadFlowsToWrite(move: Move, variable: Variable | undefined): boolean {
  const reads =
    variable?.references.filter(
      ({ init, identifier }) => !init && ownerSetBy(identifier.parent.parent!) !== identifier,
    ) ?? [];
  return (
    reads.length === 1 &&
    reads[0]!.isReadOnly() &&
    contains(move.retry, reads[0]!.identifier) &&
    flowsOnlyToWrite(move, reads[0]!.identifier)
  );
}

/** Whether a value goes, through objects and variables that have no other use, into the write and nowhere else. */
function flowsOnlyToWrite(move: Move, value: Node): boolean {
  const parent = withCasts(value).parent!;
  if (parent === move.write) return true;
  const holder = parent.type === 'VariableDeclarator' ? parent.id : ownerSetBy(parent);
  if (holder) return holder.type === 'Identifier' && onlyReadFlowsToWrite(move, variableOf(move.source, holder));
  const isPacked =
    'callee' in parent
      ? PACKS.test(dottedName(parent.callee))
      : /^(?:Property|ObjectExpression|SpreadElement)$/.test(parent.type);
  return isPacked && flowsOnlyToWrite(move, parent);
}

/** No loop lies between the retry and the node, and no function but the wrapper's callback. */
function isDirectlyInAttempt({ retry }: Move, node: Node): boolean {
  const between = nodesBetween(node, retry);
  return (
    contains(retry, node) && !between.some(isLoop) && between.filter(isFunction).length === (isLoop(retry) ? 0 : 1)
  );
}

export function isSafeToMove(move: Move): boolean {
  const { key, write, anchor, retry } = move;
  const pauses = findNode(retry, ({ type }) => type === 'YieldExpression') !== undefined;
  const isOncePerAction =
    enclosingFunction(anchor) !== undefined &&
    !pauses &&
    isDirectlyInAttempt(move, key) &&
    isDirectlyInAttempt(move, write);
  return move.isSafe && isOncePerAction && isPlain(move, key) && flowsOnlyToWrite(move, key);
}
