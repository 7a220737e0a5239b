import { isFunction, lastName, staticName, wrappedBy, type FunctionNode, type Node } from './nodes.js';

export function enclosing<T extends Node>(node: Node, wanted: (each: Node) => each is T): T | undefined;
export function enclosing(node: Node, wanted: (each: Node) => boolean): Node | undefined;
export function enclosing(node: Node, wanted: (each: Node) => boolean): Node | undefined {
  let ancestor: Node | undefined = node.parent;
  while (ancestor && !wanted(ancestor)) ancestor = ancestor.parent;
  return ancestor ?? undefined;
}

export function enclosingFunction(node: Node): FunctionNode | undefined {
  return enclosing(node, isFunction);
}

/** The nodes between `inner` and `outer`, innermost first, without either. */
export function nodesBetween(inner: Node, outer: Node | undefined): Node[] {
  const between: Node[] = [];
  for (let node: Node | undefined = inner.parent; node && node !== outer; node = node.parent) between.push(node);
  return between;
}

/** A node with the casts around it. */
export function withCasts(node: Node): Node {
  let outer = node;
  while (outer.parent && wrappedBy(outer.parent) === outer) outer = outer.parent;
  return outer;
}

/** The name that a function is declared with, or assigned to. */
export function functionName(fn: FunctionNode): string | undefined {
  if (fn.id) return fn.id.name;
  const holder = withCasts(fn).parent;
  const parent =
    holder?.type === 'CallExpression' && lastName(holder.callee) === 'useCallback' ? holder.parent : holder;
  switch (parent?.type) {
    case 'VariableDeclarator':
      return lastName(parent.id);
    case 'AssignmentExpression':
      return lastName(parent.left);
    case 'Property':
    case 'MethodDefinition':
    case 'PropertyDefinition':
      return staticName(parent.key, parent.computed);
    default:
      return undefined;
  }
}
