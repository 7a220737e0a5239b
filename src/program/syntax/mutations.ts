import { addTo } from '../groups.js';
import { nestedStatements, statementsOf } from './declarations.js';
import { boundNames, lastName, perNode, rootName, unwrap, type CallNode, type Node } from './nodes.js';
import { walk } from './walk.js';

const SETTERS: ReadonlySet<string> = new Set(['set', 'append', 'add', 'push', 'unshift', 'use', 'sign']);

export const isSetterCall = ({ callee }: CallNode): boolean =>
  unwrap(callee).type === 'MemberExpression' && SETTERS.has(lastName(callee));

function assignedNames(target: Node): string[] {
  return target.type === 'ObjectPattern' || target.type === 'ArrayPattern' ? boundNames(target) : [rootName(target)];
}

export interface Setup {
  statement: Node;
  /** It assigns the variable or calls its setter, rather than hand it to another function. */
  direct: boolean;
}

function changesIn(start: Node, add: (name: string, direct: boolean) => void): void {
  const node = unwrap(start);
  if (node.type === 'AssignmentExpression') for (const name of assignedNames(node.left)) add(name, true);
  if (node.type === 'UpdateExpression') add(rootName(node.argument), true);
  if (node.type === 'LogicalExpression') changesIn(node.right, add);
  if (node.type !== 'CallExpression') return;
  if (isSetterCall(node)) add(rootName(node.callee), true);
  const subject = node.arguments[0] && unwrap(node.arguments[0]);
  if (subject?.type === 'Identifier' || subject?.type === 'MemberExpression') add(rootName(subject), false);
}

/**
 * For each variable or `this.field`, the statements of a block that may set it up after its declaration:
 * `headers.key = k`, `client.use(hook)`, `addRetries(client)`.
 */
export const setupsIn: (block: Node) => ReadonlyMap<string, Setup[]> = perNode((block) => {
  const setups = new Map<string, Setup[]>();
  for (const statement of statementsOf(block)) {
    const add = (name: string, direct: boolean): void => {
      const list = setups.get(name) ?? setups.set(name, []).get(name)!;
      const last = list.at(-1);
      if (last?.statement === statement) last.direct ||= direct;
      else list.push({ statement, direct });
    };
    const pending: (Node | null | undefined)[] = [statement];
    while (pending.length > 0) {
      const node = pending.pop();
      if (node?.type === 'ExpressionStatement') changesIn(node.expression, add);
      else if (node) for (const nested of nestedStatements(node)) pending.push(nested);
    }
  }
  return setups;
});

/** Every assignment to a variable or a `this.field` anywhere in a tree, nested functions included. */
export const assignmentsIn: (root: Node) => ReadonlyMap<string, Node[]> = perNode((root) => {
  const assignments = new Map<string, Node[]>();
  walk(root, (node) => {
    if (node.type !== 'AssignmentExpression' && node.type !== 'UpdateExpression') return;
    const target = unwrap(node.type === 'AssignmentExpression' ? node.left : node.argument);
    if (target.type === 'MemberExpression' && target.object.type !== 'ThisExpression') return;
    for (const name of assignedNames(target)) addTo(assignments, name, node);
  });
  return assignments;
});
