import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import { nodesBetween } from '../syntax/functions.js';
import { isFunction, perNode, type Node } from '../syntax/nodes.js';
import type { Source } from './layout.js';

type Scope = TSESLint.Scope.Scope;
export type Variable = TSESLint.Scope.Variable;

export function variableOf(source: Source, identifier: TSESTree.Identifier): Variable | undefined {
  let scope: Scope | null = source.getScope(identifier);
  while (scope && !scope.set.has(identifier.name)) scope = scope.upper;
  return scope?.set.get(identifier.name);
}

const outermostFunction = (source: Source, node: Node): Node =>
  nodesBetween(node, undefined).findLast(isFunction) ?? source.ast;

/** The fixes of one pass are applied together, so each must know the names that the others bring in. */
const claimedIn = perNode((_: Node) => new Set<string>());

/** Whether a name means anything but `own` in the outermost function around a node. */
function isTaken(source: Source, node: Node, name: string, own: Variable | undefined): boolean {
  const holder = outermostFunction(source, node);
  const start = source.getScope(holder);
  const declares = ({ set }: Scope): boolean => set.has(name) && set.get(name) !== own;
  const declaresWithin = (scope: Scope): boolean => declares(scope) || scope.childScopes.some(declaresWithin);
  const declaresAround = (scope: Scope | null): boolean =>
    scope !== null && (declares(scope) || declaresAround(scope.upper));
  const isGlobal = start.through.some(({ identifier }) => identifier.name === name);
  return claimedIn(holder).has(name) || isGlobal || declaresWithin(start) || declaresAround(start.upper);
}

/** `wanted`, numbered if need be, so that declaring it near `node` neither shadows nor is shadowed. */
export function freeName(source: Source, node: Node, wanted: string, own?: Variable): string {
  let name = wanted;
  for (let number = 2; isTaken(source, node, name, own); number++) name = `${wanted}${number}`;
  return name;
}

export function claimName(source: Source, node: Node, name: string): void {
  claimedIn(outermostFunction(source, node)).add(name);
}
