import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import { contains, perNode, type Node } from '../program/syntax/nodes.js';
import type { Source } from './layout.js';

type Scope = TSESLint.Scope.Scope;
export type Variable = TSESLint.Scope.Variable;

export function variableAt(source: Source, node: Node, name: string): Variable | undefined {
  let scope: Scope | null = source.getScope(node);
  while (scope && !scope.set.has(name)) scope = scope.upper;
  return scope?.set.get(name);
}

export function variableOf(source: Source, identifier: TSESTree.Identifier): Variable | undefined {
  return variableAt(source, identifier, identifier.name);
}

/** The fixes of one pass are applied together, so each must know the names that the others bring in. */
const claimsIn = perNode((_: Node) => new Map<string, Node[]>());

/** Whether a name means anything but `own` in, around or within the scope of a node. */
function isTaken(source: Source, holder: Node, name: string, own: Variable | undefined): boolean {
  const start = source.getScope(holder);
  const declares = ({ set }: Scope): boolean => set.has(name) && set.get(name) !== own;
  const declaresWithin = (scope: Scope): boolean => declares(scope) || scope.childScopes.some(declaresWithin);
  const declaresAround = (scope: Scope | null): boolean =>
    scope !== null && (declares(scope) || declaresAround(scope.upper));
  const isGlobal = start.through.some(({ identifier, resolved }) => identifier.name === name && !resolved);
  const isClaimed = (claimsIn(source.ast).get(name) ?? []).some(
    (block) => contains(block, start.block) || contains(start.block, block),
  );
  return isClaimed || isGlobal || declaresWithin(start) || declaresAround(start.upper);
}

/** `wanted`, numbered if need be, so that declaring it in `holder` neither shadows nor is shadowed. */
export function freeName(
  source: Source,
  holder: Node,
  wanted: string,
  own?: Variable,
  chosen: readonly string[] = [],
): string {
  let name = wanted;
  for (let number = 2; chosen.includes(name) || isTaken(source, holder, name, own); number++)
    name = `${wanted}${number}`;
  return name;
}

export function claimName(source: Source, holder: Node, name: string): void {
  const claims = claimsIn(source.ast);
  claims.set(name, [...(claims.get(name) ?? []), source.getScope(holder).block]);
}
