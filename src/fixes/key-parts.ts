import { stackOf } from '../interpreter/values/inspect.js';
import type { Place, Unknown } from '../interpreter/values/types.js';
import { enclosingFunction, nodesBetween, withCasts } from '../program/syntax/functions.js';
import { contains, isLoop, lastName, unwrap, type FunctionNode, type Node } from '../program/syntax/nodes.js';
import { findNode, walk } from '../program/syntax/walk.js';
import { CONVERTS, ID_GENERATOR, PURE_METHOD } from './allowed.js';
import {
  bindingOf,
  chainFrom,
  globalName,
  isAssigned,
  isWithin,
  namesVariable,
  variablesIn,
  type Binding,
} from './bindings.js';
import type { Hoisting } from './hoisting.js';
import type { Source } from './layout.js';
import { variableOf } from './names.js';

/** Which expressions move: the calls that make the key new, with as much around them as is safe to read earlier. */

export interface Move extends Hoisting {
  readonly source: Source;
  /** The statement, or the arrow function's body, before which the key is put. */
  readonly anchor: Node;
}

/** What an expression is computed from, if it does nothing but compute and cannot throw. */
function operandsOf(node: Node): readonly Node[] | undefined {
  switch (node.type) {
    case 'Literal':
    case 'Identifier':
      return [];
    case 'TemplateLiteral':
      return node.expressions;
    case 'ArrayExpression':
      return node.elements.filter((each) => each !== null);
    case 'BinaryExpression':
    case 'LogicalExpression':
      return [node.left, node.right];
    case 'CallExpression': {
      const callee = unwrap(node.callee);
      if (CONVERTS.test(globalName(callee)) && !globalName(callee).startsWith('JSON')) return node.arguments;
      // A variable may hold nothing.
      const isSafe = callee.type === 'MemberExpression' && unwrap(callee.object).type !== 'Identifier';
      return isSafe && PURE_METHOD.test(lastName(callee)) ? [callee.object, ...node.arguments] : undefined;
    }
    default:
      return undefined;
  }
}

/** Whether an expression only joins generators, literals and variables. */
function isPlain(start: Node, generators: ReadonlySet<Node>): boolean {
  const pending = [start];
  for (const each of pending) {
    const node = unwrap(each);
    const operands = generators.has(node) && 'arguments' in node ? node.arguments : operandsOf(node);
    if (!operands) return false;
    for (const operand of operands) pending.push(operand);
  }
  return true;
}

/** Whether a helper only dresses generators up. */
function isPlainHelper({ body, async, generator, params }: FunctionNode, generators: ReadonlySet<Node>): boolean {
  const isPlainPart = (node: Node | null): boolean => {
    if (node?.type === 'BlockStatement') return node.body.every(isPlainPart);
    if (node?.type === 'ReturnStatement') return isPlainPart(node.argument);
    if (node?.type === 'AssignmentPattern') return isPlainPart(node.left) && isPlainPart(node.right);
    if (node?.type === 'VariableDeclaration')
      return node.declarations.every(({ id, init }) => isPlainPart(id) && isPlainPart(init));
    return node !== null && isPlain(node, generators);
  };
  return !async && !generator && [body, ...params].every(isPlainPart);
}

/** Whether an expression means the same at the new place. */
export function isInScopeAtAnchor({ source, anchor }: Move, expression: Node): boolean {
  const holder = enclosingFunction(anchor);
  const hasOwnThis = nodesBetween(expression, anchor).some(
    ({ type }) => type === 'FunctionExpression' || type === 'FunctionDeclaration',
  );
  const isOutOfReach = (node: Node): boolean => {
    if (node.type === 'ThisExpression' || node.type === 'Super' || lastName(node) === 'arguments') return hasOwnThis;
    if (node.type !== 'Identifier' || !namesVariable(node))
      return /^(?:Await|Yield|Update|Assignment)Expression$/.test(node.type);
    const isTooLate = ({ name, type }: { name: Node; type: string }): boolean =>
      contains(anchor, name) ||
      (type !== 'FunctionName' && name.range[0] > anchor.range[0] && enclosingFunction(name) === holder);
    const isChanged = bindingOf(node).uses.some((use) => contains(anchor, use) && isAssigned(chainFrom(use)));
    return isChanged || (variableOf(source, node)?.defs ?? []).some(isTooLate);
  };
  return !findNode(expression, isOutOfReach);
}

function testOf(node: Node): Node | null {
  if (node.type === 'LogicalExpression') return node.left;
  return node.type === 'SwitchStatement' ? node.discriminant : 'test' in node ? node.test : null;
}

/** The older variables that are tested between the new place and a node: the tests may be what makes them safe to read. */
function testedBefore({ anchor, sight }: Move, part: Node): Set<Binding> {
  const tested = new Set<Binding>();
  const seen = new Set<Node>();
  walk(anchor, (node) => {
    const test = testOf(node);
    if (test && test.range[1] <= part.range[0]) {
      seen.add(test);
      for (const each of variablesIn(test)) tested.add(each);
    }
    return node.range[0] < part.range[0] && !seen.has(node);
  });
  for (const binding of tested) {
    // A flag of the attempt's own stands for what it was made of.
    if (
      binding.declaration?.kind === 'variable' &&
      isWithin(binding.scope, anchor) &&
      binding.declaration.declarator.init
    )
      for (const each of variablesIn(binding.declaration.declarator.init)) tested.add(each);
  }
  const isOlder = (binding: Binding): boolean => !isWithin(binding.scope, anchor) && !sight.isLiteral(binding);
  return new Set([...tested].filter(isOlder));
}

function isIdGenerator({ sight }: Move, { made, isGuessed }: Unknown): boolean {
  const value =
    made && !isGuessed && 'callee' in made.node ? sight.file.resolve(made.node.callee, made.frame.module) : undefined;
  return value?.kind === 'unknown' && ID_GENERATOR.test(`${value.access?.source} ${value.access?.path}`);
}

/** The calls from the attempt to a generator, innermost first. */
function wayTo({ repeat, retry }: Move, { made }: Unknown): Place[] {
  const senders = new Set(stackOf(repeat.first.place).map(({ node }) => node));
  const stack = made ? stackOf(made) : [];
  const end = stack.findLastIndex(({ node }) => isWithin(node, retry) && !senders.has(node));
  return stack.slice(0, end + 1);
}

/** A template keeps the type that its place asks for only while it stands there, or in its own declaration. */
function keepsType(node: Node): boolean {
  return withCasts(node).parent!.type === 'VariableDeclarator' || /^(?:Call|Binary)Expression$/.test(node.type);
}

/** Undefined if a generator cannot move. `isProven` says that they all make ids, and that making those earlier does nothing else. */
export function freshPartsOf(move: Move): { parts: Node[]; isProven: boolean } | undefined {
  const ways = move.generated.map((each) => wayTo(move, each));
  if (ways.length === 0 || ways.some((way) => way.length === 0 || !('callee' in way.at(-1)!.node))) return undefined;
  const generators = new Set(ways.flat().map(({ node }) => node));
  let isProven = move.generated.every((each) => isIdGenerator(move, each));

  const parts = new Set<Node>();
  for (const way of ways) {
    const call = way.at(-1)!.node;
    const tested = testedBefore(move, call);
    const canMove = (node: Node): boolean =>
      isInScopeAtAnchor(move, node) && !variablesIn(node).some((each) => tested.has(each));
    const isExact = isPlain(call, generators);
    if (!canMove(call) || (!isExact && tested.size > 0)) return undefined;
    // Behind a test of anything but the action's own data, a global generator may be missing.
    const isSetting = (each: Binding): boolean => tested.has(each) && each.declaration?.kind !== 'parameter';
    const testsSetting = (node: Node): boolean => !isLoop(node) && variablesIn(testOf(node) ?? call).some(isSetting);
    const mayBeMissing =
      'callee' in call && globalName(call.callee) !== '' && nodesBetween(call, move.anchor).some(testsSetting);
    isProven &&=
      isExact &&
      !mayBeMissing &&
      way.slice(0, -1).every(({ frame }) => frame.fn && isPlainHelper(frame.fn, generators));

    let part = call;
    for (const outer of nodesBetween(call, move.retry)) {
      if (outer.type === 'MemberExpression' || unwrap(outer) !== outer) continue;
      if (!isPlain(outer, generators) || !canMove(outer)) break;
      if (keepsType(outer)) part = outer;
    }
    parts.add(part);
  }
  const outermost = [...parts].filter((part) => ![...parts].some((other) => other !== part && contains(other, part)));
  return { parts: outermost.toSorted((a, b) => a.range[0] - b.range[0]), isProven };
}
