import { visitorKeys } from 'oxc-parser';
import { isFunction, withoutAwait, type FunctionNode, type LoopNode, type Node } from './nodes.js';

type Child = Node | null | undefined;

function childrenAt(node: Node, key: string): Child | Child[] {
  return (node as unknown as Record<string, Child | Child[]>)[key];
}

/** Where the children are, in a node that only another parser makes: Flow's, Vue's or Svelte's. */
function foreignKeysOf(node: Node): string[] {
  return Object.keys(node).filter(
    (key) => key !== 'parent' && typeof [childrenAt(node, key)].flat()[0]?.type === 'string',
  );
}

/** Visits a tree in source order, without recursion. Returning `false` skips a node's children. */
export function walk(root: Node, visit: (node: Node) => boolean | void): void {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (visit(node) === false) continue;
    const keys = visitorKeys[node.type] ?? foreignKeysOf(node);
    for (let k = keys.length - 1; k >= 0; k--) {
      const child = childrenAt(node, keys[k]!);
      if (!Array.isArray(child)) {
        // Babel 7 has a text where others have a node, as the name of a type's parameter.
        if (child?.type) pending.push(child);
        continue;
      }
      for (let i = child.length - 1; i >= 0; i--) if (child[i]) pending.push(child[i]!);
    }
  }
}

/** Like `walk`, but stays out of the functions nested in `root`. */
export function walkOwn(root: Node, visit: (node: Node) => boolean | void): void {
  walk(root, (node) => (node !== root && isFunction(node) ? false : visit(node)));
}

export function findNode(root: Node, wanted: (node: Node) => boolean, traverse = walk): Node | undefined {
  let found: Node | undefined;
  traverse(root, (node) => {
    if (!found && wanted(node)) found = node;
    return !found;
  });
  return found;
}

/** What a function's own `return` statements give, in the statements that `enters` lets through. */
export function returnedIn(fn: FunctionNode, enters: (node: Node) => boolean = () => true): Node[] {
  const returned: Node[] = [];
  walkOwn(fn, (node) => {
    if (node.type === 'ReturnStatement' && node.argument) returned.push(withoutAwait(node.argument));
    return node === fn || (!node.type.endsWith('Expression') && enters(node));
  });
  return returned;
}

/** Whether a loop's body holds a `return` or a `break`. */
export function mayLeave({ body }: LoopNode): boolean {
  return findNode(body, ({ type }) => type === 'ReturnStatement' || type === 'BreakStatement', walkOwn) !== undefined;
}

/** Gives each node of a freshly parsed tree the `parent` that ESLint would. */
export function linkParents(root: Node): void {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    for (const key of visitorKeys[node.type] ?? []) {
      const children = childrenAt(node, key);
      if (Array.isArray(children)) {
        for (const child of children) {
          if (!child) continue;
          child.parent = node;
          pending.push(child);
        }
      } else if (children) {
        children.parent = node;
        pending.push(children);
      }
    }
  }
}

/** The nodes around `target`, outermost first. */
export function ancestorsOf(target: Node): Node[] {
  const ancestors: Node[] = [];
  for (let node: Child = target.parent; node; node = node.parent) ancestors.push(node);
  return ancestors.reverse();
}
