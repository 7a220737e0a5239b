import type { TSESTree } from '@typescript-eslint/utils';

export type Node = TSESTree.Node;
export type FunctionNode =
  TSESTree.ArrowFunctionExpression | TSESTree.FunctionDeclaration | TSESTree.FunctionExpression;
export type ClassNode = TSESTree.ClassDeclaration | TSESTree.ClassExpression;
export type CallNode = TSESTree.CallExpression | TSESTree.NewExpression;
export type LoopNode =
  | TSESTree.DoWhileStatement
  | TSESTree.ForInStatement
  | TSESTree.ForOfStatement
  | TSESTree.ForStatement
  | TSESTree.WhileStatement;

export function isFunction(node: Node | null | undefined): node is FunctionNode {
  const type = node?.type;
  // Babel 7 makes a function without a body of an abstract method or an overload.
  if (type === 'FunctionExpression') return Boolean(node!.body);
  return type === 'ArrowFunctionExpression' || type === 'FunctionDeclaration';
}

export function isClass(node: Node): node is ClassNode {
  return node.type === 'ClassDeclaration' || node.type === 'ClassExpression';
}

const LOOPS = new Set(['ForStatement', 'WhileStatement', 'DoWhileStatement', 'ForOfStatement', 'ForInStatement']);

export function isLoop(node: Node): node is LoopNode {
  return LOOPS.has(node.type);
}

const FLOW_CASTS = new Set(['TypeCastExpression', 'AsExpression', 'AsConstExpression']);

/** The expression inside a cast, a `!` or an optional chain, none of which change its value. */
export function wrappedBy(node: Node): Node | undefined {
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
    case 'TSTypeAssertion':
    case 'TSInstantiationExpression':
    case 'ChainExpression':
      return node.expression;
    default:
      return FLOW_CASTS.has(node.type) ? (node as { expression?: Node }).expression : undefined;
  }
}

export function unwrap(node: Node): Node {
  let inner = node;
  for (let next = wrappedBy(inner); next; next = wrappedBy(inner)) inner = next;
  return inner;
}

export function withoutAwait(node: Node): Node {
  return node.type === 'AwaitExpression' ? node.argument : node;
}

export function contains(outer: Node, inner: Node): boolean {
  return outer.range[0] <= inner.range[0] && inner.range[1] <= outer.range[1];
}

/** The name of a property or member, when it is spelled out in the source. */
export function staticName(key: Node, computed: boolean): string | undefined {
  if (key.type === 'Literal') return String(key.value);
  if (computed) return undefined;
  if (key.type === 'PrivateIdentifier') return `#${key.name}`;
  return key.type === 'Identifier' ? key.name : undefined;
}

/** What a member, a call or an `await` goes on from. */
function earlierInChain(node: Node): Node | undefined {
  switch (node.type) {
    case 'MemberExpression':
      return node.object;
    case 'CallExpression':
    case 'NewExpression':
      return node.callee;
    case 'AwaitExpression':
      return node.argument;
    case 'SequenceExpression':
      return node.expressions.at(-1);
    default:
      return wrappedBy(node);
  }
}

function ownName(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'MemberExpression') return staticName(node.property, node.computed);
  return node.type === 'ThisExpression' ? 'this' : undefined;
}

/** `a.b().c` gives `a.b.c`. Parts without a name are left out. */
export function dottedName(start: Node): string {
  let name = '';
  for (let node: Node | undefined = start; node; node = earlierInChain(node)) {
    const part = ownName(node);
    if (part) name = name ? `${part}.${name}` : part;
  }
  return name;
}

/** The last name of `a.b.c`, or the identifier itself. */
export function lastName(start: Node): string {
  const node = unwrap(start);
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'MemberExpression') return staticName(node.property, node.computed) ?? '';
  return node.type === 'SequenceExpression' ? lastName(node.expressions.at(-1)!) : '';
}

/** The variable (or `this.field`, or `exports.name`) that a chain of members and calls starts from. */
export function rootName(start: Node): string {
  let root = '';
  let member = '';
  for (let node: Node | undefined = start; node; node = earlierInChain(node)) {
    const part = ownName(node);
    if (!part) continue;
    member = root;
    root = part;
  }
  return member && (root === 'this' || root === 'exports') ? `${root}.${member}` : root;
}

/** The names that a declaration's or a parameter's pattern binds. */
export function boundNames(pattern: Node | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'RestElement':
      return boundNames(pattern.argument);
    case 'TSParameterProperty':
      return boundNames(pattern.parameter);
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => boundNames(each.type === 'Property' ? each.value : each));
    default:
      return [];
  }
}

/** Remembers a fact about a syntax tree for as long as the tree lives. */
export function perNode<N extends object, T extends object | boolean | string | number>(
  compute: (node: N) => T,
): (node: N) => T {
  const known = new WeakMap<N, T>();
  return (node) => {
    let fact = known.get(node);
    if (fact === undefined) known.set(node, (fact = compute(node)));
    return fact;
  };
}
