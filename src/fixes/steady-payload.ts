import type { TSESTree } from '@typescript-eslint/utils';
import { BESIDE_PAYLOAD, operandsOf } from '../analysis/questions/hoisting.js';
import { LOGGING } from '../catalog/vocabulary.js';
import { statementsOf } from '../syntax/declarations.js';
import { enclosing, enclosingFunction, nodesBetween, withCasts } from '../syntax/functions.js';
import { contains, dottedName, isFunction, isLoop, lastName, staticName, type Node } from '../syntax/nodes.js';
import { findNode, walk } from '../syntax/walk.js';
import type { Move } from './key-parts.js';
import { namesVariable, variableOf, type Variable } from './names.js';

/**
 * Whether a write sends the same on every attempt. A trace shows two attempts and one failure, and would miss a change
 * that comes later or after another failure. So this asks whether anything that the write reads can change at all.
 */

const MUTATOR = /^(?:push|pop|shift|unshift|splice|sort|reverse|fill|set\w*|append|add|delete|clear|next)$/;
const READER = /^(?:JSON\.stringify|structuredClone|Object\.(?:keys|values|entries)|Array\.isArray|\w*Error)$/;

/** A variable or `this` with the members that are read off it: `order.lines[0].sku` has the path `lines`. */
function chainFrom(root: Node): { chain: Node; path: string[] } {
  const names: (string | undefined)[] = [];
  let chain = withCasts(root);
  while (chain.parent?.type === 'MemberExpression' && chain.parent.object === chain) {
    names.push(staticName(chain.parent.property, chain.parent.computed));
    chain = withCasts(chain.parent);
  }
  const isMethod = chain.parent?.type === 'CallExpression' && chain.parent.callee === chain;
  const path = isMethod ? names.slice(0, -1) : names;
  return { chain, path: path.slice(0, [...path, undefined].indexOf(undefined)) as string[] };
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

function parametersOf({ source }: Move, callee: Node): Variable[] | undefined {
  const declared = callee.type === 'Identifier' ? variableOf(source, callee)?.defs[0]?.node : undefined;
  const fn = declared?.type === 'VariableDeclarator' ? declared.init : declared;
  if (!isFunction(fn) || fn.params.some((param) => contains(param, callee))) return undefined;
  return source.getDeclaredVariables(fn).filter(({ defs }) => defs[0]?.type === 'Parameter');
}

/** Whether a use assigns to a value or calls its mutator, itself or through an alias or a function of this file. */
function changes(move: Move, use: Node, seen = new Set<Variable>()): boolean {
  const { chain } = chainFrom(use);
  const parent = chain.parent!;
  const changedThrough = (alias: Variable): boolean =>
    !seen.has(alias) &&
    alias.references.some(({ init, identifier }) => !init && changes(move, identifier, seen.add(alias)));
  const isMember = chain !== withCasts(use);
  switch (parent.type) {
    case 'AssignmentExpression':
      return isMember && parent.left === chain;
    case 'UnaryExpression':
      return parent.operator === 'delete';
    case 'UpdateExpression':
    case 'ArrayPattern':
      return isMember;
    case 'YieldExpression':
      return !isMember;
    case 'Property':
      return isMember && parent.parent.type === 'ObjectPattern' && parent.value === chain;
    case 'VariableDeclarator':
      return parent.init === chain && move.source.getDeclaredVariables(parent).some(changedThrough);
    case 'CallExpression': {
      const name = dottedName(parent.callee);
      if (move.requests.has(parent) || operandsOf(parent) || READER.test(name) || LOGGING.test(name)) return false;
      if (name === 'Object.assign') return parent.arguments[0] === chain;
      if (parent.callee === chain && MUTATOR.test(lastName(chain))) return true;
      const parameters = parametersOf(move, parent.callee);
      if (parameters) return parent.callee !== chain && parameters.some(changedThrough);
      // The trace has judged the calls that every attempt makes.
      const isHandedOver = !isMember || parent.callee === chain;
      return (
        isHandedOver && contains(move.retry, use) && testsAround(use, move.retry).some((test) => !contains(test, use))
      );
    }
    default:
      return false;
  }
}

function usesOfThis({ anchor }: Move): Node[] {
  const uses: Node[] = [];
  walk(anchor, (node) => void (node.type === 'ThisExpression' && uses.push(node)));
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

/** The uses of a variable, or of `this`, that can change what `read` gives while the retry runs. */
function changesTo(move: Move, read: Node, variable: Variable | undefined): Node[] {
  const { anchor } = move;
  const { path } = chainFrom(read);
  const homes: unknown[] = [enclosingFunction(anchor), variable?.scope.variableScope.block, undefined];
  const mayRunMeanwhile = (use: Node): boolean =>
    contains(anchor, use) ||
    !homes.includes(enclosingFunction(use)) ||
    chainFrom(use).chain.parent?.type === 'VariableDeclarator';
  const { references = [] } = variable ?? {};
  const uses = read.type === 'ThisExpression' ? usesOfThis(move) : references.map((each) => each.identifier);
  const isAssigned = (use: Node): boolean =>
    references.some((each) => each.identifier === use && each.isWrite() && !each.init);
  return uses.filter(
    (use) =>
      mayRunMeanwhile(use) &&
      !followsSuccess(move, use) &&
      overlap(path, chainFrom(use).path) &&
      (isAssigned(use) || changes(move, use)),
  );
}

const SHARES = /^(?:Identifier|(?:Member|Object|Array|Function|ArrowFunction)Expression)$/;

/** What a variable from outside the retry shares its contents with: its initialiser, or its callers' arguments. */
function inputsOfOuter({ source, anchor }: Move, { defs: [definition] }: Variable): Node[] {
  const { node, name, type } = definition!;
  if (type === 'FunctionName') return [node];
  if (node.type === 'VariableDeclarator') return node.init && SHARES.test(node.init.type) ? [node.init] : [];
  if (node !== enclosingFunction(anchor)) return [];
  const position = node.params.findIndex((param) => contains(param, name));
  const [own] = source.getDeclaredVariables(node.parent.type === 'VariableDeclarator' ? node.parent : node);
  return own!.references.flatMap(({ identifier, identifier: { parent } }) =>
    parent.type === 'CallExpression' && parent.callee === identifier ? (parent.arguments[position] ?? []) : [],
  );
}

/** What a variable's first value is made of, if every attempt makes it anew. A counter or a parameter has none. */
function inputsOfLocal({ retry }: Move, { defs: [definition] }: Variable): Node[] | undefined {
  const { node } = definition!;
  if (definition!.type === 'FunctionName') return [node];
  if (node.type !== 'VariableDeclarator') return contains(node, retry) || node.parent === retry ? undefined : [];
  return node.parent.parent === retry ? undefined : node.init ? [node.init] : [];
}

export function hasSteadyPayload(move: Move, freshParts: readonly Node[]): boolean {
  const { source, retry, write } = move;
  const { arguments: args } = write as TSESTree.CallExpression;
  const inputs = new Set<Node>(args);

  // A time limit or a tracing header may differ between attempts.
  const isBesidePayload = (node: Node): boolean =>
    node.type === 'Property' &&
    BESIDE_PAYLOAD.test(staticName(node.key, node.computed) ?? '') &&
    !(args[0] && contains(args[0], node));

  const isSteady = (read: Node): boolean => {
    const variable = read.type === 'Identifier' ? variableOf(source, read) : undefined;
    const [definition] = variable?.defs ?? [];
    if (variable && (!definition || definition.type === 'ImportBinding')) return true;
    const isLocal = definition !== undefined && contains(retry, definition.name);
    const made = isLocal ? inputsOfLocal(move, variable!) : variable ? inputsOfOuter(move, variable) : [];
    if (!made || (definition?.type === 'CatchClause' && isLocal)) return false;
    for (const input of made) inputs.add(input);
    return changesTo(move, read, variable).every((use) => {
      const change = chainFrom(use).chain.parent!;
      const setsKey = freshParts.some((part) => contains(change, part));
      const isFilledIn =
        isLocal && !nodesBetween(use, retry).some((node) => isLoop(node) || node.type === 'CatchClause');
      for (const input of [change, ...testsAround(change, retry)]) inputs.add(input);
      return setsKey || isFilledIn;
    });
  };

  const isUnsteady = (input: Node): boolean => {
    const skipping: typeof walk = (root, visit) => walk(root, (node) => !isBesidePayload(node) && visit(node));
    const isRead = (node: Node): boolean => node.type === 'ThisExpression' || namesVariable(node);
    return findNode(input, (node) => isRead(node) && !isSteady(node), skipping) !== undefined;
  };
  // The set grows as it is read.
  for (const input of inputs) if (isUnsteady(input)) return false;
  return true;
}
