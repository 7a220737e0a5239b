import type { TSESTree } from '@typescript-eslint/utils';
import { BESIDE_PAYLOAD } from './hoisting.js';
import { enclosingFunction, nodesBetween } from '../program/syntax/functions.js';
import { contains, isLoop, staticName, type Node } from '../program/syntax/nodes.js';
import { findNode, walk } from '../program/syntax/walk.js';
import { chainFrom, changesTo, testsAround } from './changes.js';
import type { Move } from './key-parts.js';
import { namesVariable, variableOf, type Variable } from './names.js';

/**
 * Whether a write sends the same on every attempt. A trace shows two attempts and one failure, and would miss a change
 * that comes later or after another failure. So this asks whether anything that the write reads can change at all.
 */

const SHARES = /^(?:Identifier|(?:Member|Object|Array|Function|ArrowFunction)Expression)$/;

/** What a variable from outside the retry shares its contents with: its initialiser, or its callers' arguments. */
function inputsOfOuter({ source, anchor }: Move, { defs: [definition] }: Variable): Node[] {
  const { node, name, type } = definition!;
  if (type === 'FunctionName') return [node];
  if (node.parent?.parent?.type === 'ForOfStatement' && node.parent.parent.left === node.parent)
    return [node.parent.parent.right];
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
