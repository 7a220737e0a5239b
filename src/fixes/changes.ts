import { operandsOf, SCALAR } from './hoisting.js';
import { LOGGING } from '../knowledge/vocabulary.js';
import { statementsOf } from '../program/syntax/declarations.js';
import { enclosing, enclosingFunction, nodesBetween, withCasts } from '../program/syntax/functions.js';
import {
  contains,
  dottedName,
  isFunction,
  isLoop,
  lastName,
  staticName,
  unwrap,
  type CallNode,
  type Node,
} from '../program/syntax/nodes.js';
import { findNode, walk } from '../program/syntax/walk.js';
import { isInScopeAtAnchor, type Move } from './key-parts.js';
import { functionNamedBy, namesVariable, variableOf, type Variable } from './names.js';

/** The places that can change a value while a retry runs: under its own name, or under any other that it is given. */

const MUTATOR = /^(?:push|pop|shift|unshift|splice|sort|reverse|fill|set\w*|append|add|delete|clear|next)$/;
const GIVES_ITEMS = /^(?:find|findLast|at|get|filter|slice|values)$/;
const READER = /^(?:JSON\.stringify|structuredClone|Object\.(?:keys|values|entries)|Array\.isArray|\w*Error)$/;

/** A variable or `this` with the members that are read off it: `order.lines[0].sku` has the path `lines`. */
export function chainFrom(root: Node): { chain: Node; path: string[]; length: number } {
  const names: (string | undefined)[] = [];
  let chain = withCasts(root);
  while (chain.parent?.type === 'MemberExpression' && chain.parent.object === chain) {
    names.push(staticName(chain.parent.property, chain.parent.computed));
    chain = withCasts(chain.parent);
  }
  const isMethod = chain.parent?.type === 'CallExpression' && chain.parent.callee === chain;
  const path = isMethod ? names.slice(0, -1) : names;
  return { chain, length: names.length, path: path.slice(0, [...path, undefined].indexOf(undefined)) as string[] };
}

const overlap = (a: readonly string[], b: readonly string[]): boolean => a.every((name, i) => (b[i] ?? name) === name);

/** The conditions, between a node and the retry, on which it runs. */
export function testsAround(node: Node, outer: Node): Node[] {
  return nodesBetween(node, outer).flatMap((each) => {
    if (each.type === 'IfStatement' || each.type === 'ConditionalExpression') return [each.test];
    if (each.type === 'LogicalExpression') return [each.left];
    return each.type === 'SwitchStatement' ? [each.discriminant] : [];
  });
}

function usesOfThis({ anchor }: Move): Node[] {
  const uses: Node[] = [];
  walk(anchor, (node) => {
    if (node.type === 'ThisExpression') uses.push(node);
  });
  return uses;
}

/** Whether a node runs only once the write has succeeded, with nothing after it but leaving the retry. */
function followsSuccess({ write, retry }: Move, node: Node): boolean {
  const statement = enclosing(node, ({ parent }) => parent?.type === 'BlockStatement');
  const siblings = statement ? statementsOf(statement.parent!) : [];
  const own = siblings.find((each) => contains(each, write));
  const rest = siblings.slice(siblings.indexOf(statement!));
  const mayComeRound = ({ type }: Node): boolean => /^(?:Await|Yield|Throw|Continue)/.test(type);
  return (
    own !== undefined &&
    own.range[1] <= node.range[0] &&
    /^(?:VariableDeclaration|ExpressionStatement)$/.test(own.type) &&
    write.parent!.type === 'AwaitExpression' &&
    contains(retry, own) &&
    /^(?:Return|Break)Statement$/.test(rest.at(-1)!.type) &&
    !rest.some((each) => findNode(each, mayComeRound))
  );
}

/** Whether a use of a variable, or of `this`, can run between two attempts. */
function mayOverlap({ retry, anchor }: Move, use: Node, variable: Variable | undefined): boolean {
  const fn = enclosingFunction(use);
  if (contains(anchor, use)) return true;
  if (!fn) return false;
  // Any function but the variable's own may be called at any time, even the one that holds the retry.
  if (fn !== (variable ? variable.scope.variableScope.block : enclosingFunction(anchor))) return true;
  const around = [retry, ...nodesBetween(retry, fn)];
  const waits = (node: Node): boolean =>
    (node === retry ? isLoop(node) : /^(?:AwaitExpression|ReturnStatement)$/.test(node.type)) &&
    enclosingFunction(node) === fn;
  if (!contains(fn, retry) || around.some(waits)) return false;
  // Each pass of a loop has its own copy of what the loop declares.
  const comesRound = (node: Node): boolean =>
    isLoop(node) && contains(node, use) && !(variable && contains(node, variable.scope.block));
  return use.range[0] > anchor.range[0] || around.some(comesRound);
}

/** One search for the changes to one value. */
interface Search {
  readonly move: Move;
  /** The least depth at which each variable has been found to hold the value. */
  readonly holders: Map<Variable, number>;
  mayRunMeanwhile(use: Node): boolean;
}

/** A trace has judged only the calls that every attempt makes alike. */
function variesByAttempt(move: Move, call: CallNode, use: Node): boolean {
  const isSteady = (argument: Node): boolean =>
    contains(argument, use) || isFunction(argument) || isInScopeAtAnchor(move, argument);
  return testsAround(use, move.retry).some((test) => !contains(test, use)) || !call.arguments.every(isSteady);
}

function callChanges(search: Search, call: CallNode, use: Node, depth: number): boolean {
  const { move } = search;
  const { chain, length } = chainFrom(use);
  const name = dottedName(call.callee);
  if (move.requests.has(call) || operandsOf(call) || READER.test(name) || LOGGING.test(name)) return false;
  if (name === 'Object.assign') return call.arguments[0] === chain && length >= depth;
  if (call.callee === chain && MUTATOR.test(lastName(chain))) return length > depth;
  const fn = functionNamedBy(move.source, call.callee);
  if (fn) {
    const parameters = move.source.getDeclaredVariables(fn).filter(({ defs }) => defs[0]?.type === 'Parameter');
    const inside = { ...search, mayRunMeanwhile: () => true };
    return call.callee !== chain && changesThrough(inside, parameters, 0).length > 0;
  }
  if (!contains(move.retry, use) || (length > 0 && call.callee !== chain && SCALAR.test(lastName(chain)))) return false;
  const isRecovery = nodesBetween(use, move.retry).some(({ type }) => type === 'CatchClause');
  return isRecovery || ((length === 0 || call.callee === chain) && variesByAttempt(move, call, use));
}

/** Whether a use assigns to the value, or hands it to something that does. */
function changesAt(search: Search, use: Node, depth: number): boolean {
  const { chain, length } = chainFrom(use);
  const parent = chain.parent!;
  if (parent.type === 'CallExpression') return callChanges(search, parent, use, depth);
  if (parent.type === 'YieldExpression') return length === 0;
  const isTarget =
    /^(?:UpdateExpression|ArrayPattern|RestElement)$/.test(parent.type) ||
    (parent.type === 'UnaryExpression' && parent.operator === 'delete') ||
    (parent.type === 'Property' && parent.parent.type === 'ObjectPattern' && parent.value === chain) ||
    (/^(?:Assignment|For)/.test(parent.type) && 'left' in parent && parent.left === chain);
  return isTarget && length > depth;
}

/** The changes through the variables that a declaration, or the left of an assignment, puts a value in. */
function changesThroughTarget(search: Search, target: Node, depth: number): Node[] {
  const { source } = search.move;
  if (target.type === 'VariableDeclaration') return changesThroughTarget(search, target.declarations[0].id, depth);
  if (target.type === 'MemberExpression') return changesThroughTarget(search, unwrap(target.object), depth + 1);
  const variables: Variable[] = [];
  walk(target, (node) => {
    const variable = namesVariable(node) && variableOf(source, node);
    if (variable) variables.push(variable);
  });
  return changesThrough(search, variables, target.type === 'Identifier' ? depth : 0);
}

function changesThrough(search: Search, variables: readonly Variable[], depth: number): Node[] {
  return variables.flatMap((variable) => {
    if (depth >= (search.holders.get(variable) ?? Infinity)) return [];
    search.holders.set(variable, depth);
    return variable.references.flatMap((each) => (each.isRead() ? changesFrom(search, each.identifier, depth) : []));
  });
}

/** Follows a value from one use. `depth` is how many objects lie around it there: changing those does not change it. */
function changesFrom(search: Search, use: Node, depth: number): Node[] {
  if (search.mayRunMeanwhile(use) && changesAt(search, use, depth)) return [use];
  const { chain, length } = chainFrom(use);
  const parent = chain.parent!;
  const left = Math.max(0, depth - length);
  switch (parent.type) {
    case 'VariableDeclarator':
      return changesThroughTarget(search, parent.id, left);
    case 'AssignmentExpression':
      return parent.right === chain ? changesThroughTarget(search, parent.left, left) : [];
    case 'ForOfStatement':
      return parent.right === chain ? changesThroughTarget(search, parent.left, Math.max(0, left - 1)) : [];
    case 'ConditionalExpression':
      return parent.test === chain ? [] : changesFrom(search, parent, left);
    case 'LogicalExpression':
    case 'AwaitExpression':
      return changesFrom(search, parent, left);
    case 'ArrayExpression':
    case 'NewExpression':
      return changesFrom(search, parent, left + 1);
    case 'CallExpression':
      return parent.callee === chain && (length === 0 || GIVES_ITEMS.test(lastName(chain)))
        ? changesFrom(search, parent, left)
        : [];
    case 'ArrowFunctionExpression':
      return parent.body === chain ? changesFrom(search, parent, left) : [];
    case 'Property':
    case 'SpreadElement': {
      const isCopy = parent.type === 'SpreadElement';
      const isLiteral = /^(?:Object|Array)Expression$/.test(parent.parent.type);
      return isLiteral ? changesFrom(search, parent.parent, isCopy ? Math.max(1, left) : left + 1) : [];
    }
    default:
      return [];
  }
}

/** The uses, of a variable or `this` or of their aliases, that can change what `read` gives while the retry runs. */
export function changesTo(move: Move, read: Node, variable: Variable | undefined): Node[] {
  const { path } = chainFrom(read);
  const mayRunMeanwhile = (use: Node): boolean => mayOverlap(move, use, variable) && !followsSuccess(move, use);
  const search = { move, holders: new Map(variable ? [[variable, 0]] : []), mayRunMeanwhile };
  const { references = [] } = variable ?? {};
  const assignments = references.filter((each) => each.isWrite() && !each.init).map((each) => each.identifier);
  const uses = variable
    ? references.filter((each) => each.isReadOnly()).map((each) => each.identifier)
    : read.type === 'ThisExpression'
      ? usesOfThis(move)
      : [];
  return [
    ...assignments.filter(mayRunMeanwhile),
    ...uses.flatMap((use) => (overlap(path, chainFrom(use).path) ? changesFrom(search, use, 0) : [])),
  ];
}
