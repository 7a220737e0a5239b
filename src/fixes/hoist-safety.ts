import { operandsOf } from './hoisting.js';
import { isUndo } from '../sites/handlers.js';
import { enclosingFunction, nodesBetween, withCasts } from '../program/syntax/functions.js';
import { contains, dottedName, isFunction, isLoop, lastName, type Node } from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import { testsAround } from './changes.js';
import type { Move } from './key-parts.js';
import { functionNamedBy, variableOf, type Variable } from './names.js';
import { hasSteadyPayload } from './steady-payload.js';

/** What the syntax must show before a key is moved unasked. */

const PACKS = /^(?:Headers|Request|URLSearchParams|JSON\.stringify)$/;
const SETS = /^(?:set|append)$/;

/** The variable into which `name = …`, `name.field = …` or `name.set(field, …)` puts a value. */
function holderSetBy(node: Node): Node | undefined {
  if (node.parent?.type !== 'ExpressionStatement') return undefined;
  const isSetter = node.type === 'CallExpression' && SETS.test(lastName(node.callee));
  let holder: Node | undefined = node.type === 'AssignmentExpression' ? node.left : isSetter ? node.callee : undefined;
  while (holder?.type === 'MemberExpression') holder = holder.object;
  return holder;
}

function onlyReadFlowsToWrite(move: Move, variable: Variable | undefined, setter: Node): boolean {
  const isSet = (use: Node): boolean => nodesBetween(use, undefined).some((node) => holderSetBy(node) === use);
  const [read, ...others] = variable?.references.filter(({ init, identifier }) => !init && !isSet(identifier)) ?? [];
  return (
    read !== undefined &&
    others.length === 0 &&
    read.isReadOnly() &&
    read.identifier.range[0] >= setter.range[1] &&
    isDirectlyInAttempt(move, read.identifier) &&
    flowsOnlyToWrite(move, read.identifier)
  );
}

/** Whether a value goes, through texts, objects and variables that have no other use, into the write and nowhere else. */
function flowsOnlyToWrite(move: Move, value: Node): boolean {
  const parent = withCasts(value).parent!;
  if (parent === move.write) return true;
  const holder = parent.type === 'VariableDeclarator' ? parent.id : holderSetBy(parent);
  if (holder)
    return holder.type === 'Identifier' && onlyReadFlowsToWrite(move, variableOf(move.source, holder), parent);
  const isPacked =
    'callee' in parent
      ? PACKS.test(dottedName(parent.callee))
      : /^(?:Property|ObjectExpression|ArrayExpression|SpreadElement)$/.test(parent.type);
  return (isPacked || operandsOf(parent) !== undefined) && flowsOnlyToWrite(move, parent);
}

/** No loop lies between the retry and the node, and no function but the wrapper's callback. */
function isDirectlyInAttempt({ retry }: Move, node: Node): boolean {
  const between = nodesBetween(node, retry);
  return (
    contains(retry, node) && !between.some(isLoop) && between.filter(isFunction).length === (isLoop(retry) ? 0 : 1)
  );
}

/** A callback inside an option or a stream may be kept and run later, for any number of actions. */
function runsAtOnce({ retry, write }: Move): boolean {
  return (
    isLoop(retry) ||
    withCasts(enclosingFunction(write)!).parent === retry ||
    withCasts(retry).parent?.type === 'AwaitExpression'
  );
}

/** `if (hasCrypto)`: outside its test, the generator may not exist. */
function isFeatureTested({ source, anchor }: Move, part: Node): boolean {
  return testsAround(part, anchor).some(
    (test) => !contains(test, part) && /\btypeof\b|crypto|uuid/i.test(source.getText(test)),
  );
}

/** After an undo, a reused key gets the stored answer for a record that is gone. */
function mayUndoWrite({ source, retry, write }: Move): boolean {
  const code = new Set([retry]);
  const undoes = (node: Node): boolean => {
    const helper = functionNamedBy(source, node);
    if (helper) code.add(helper);
    if (node.type === 'Literal') return /^delete$/i.test(String(node.value));
    return node.type === 'CallExpression' && node !== write && isUndo(dottedName(node.callee));
  };
  // The set grows as it is read.
  for (const each of code) if (findNode(each, undoes)) return true;
  return false;
}

export function isSafeToMove(move: Move, parts: readonly Node[]): boolean {
  const { write, anchor } = move;
  const isOncePerAction = enclosingFunction(anchor) && isDirectlyInAttempt(move, write) && runsAtOnce(move);
  const servesOnlyAsKey = (part: Node): boolean => isDirectlyInAttempt(move, part) && flowsOnlyToWrite(move, part);
  return (
    move.isSafe &&
    isOncePerAction === true &&
    parts.every((part) => servesOnlyAsKey(part) && !isFeatureTested(move, part)) &&
    !mayUndoWrite(move) &&
    hasSteadyPayload(move, parts)
  );
}
