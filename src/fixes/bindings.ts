import { declarationsIn, type Declaration } from '../program/syntax/declarations.js';
import { enclosing, withCasts } from '../program/syntax/functions.js';
import {
  boundNames,
  isFunction,
  perNode,
  rootName,
  staticName,
  unwrap,
  type CallNode,
  type FunctionNode,
  type Node,
} from '../program/syntax/nodes.js';
import { walk, walkOwn } from '../program/syntax/walk.js';
import { CONTAINER } from './allowed.js';

/** Variables and their uses, in any file. ESLint's own scopes cover only the linted one. */

/** A variable, or a `this.field`. All the fields of one name in a file count as one. */
export interface Binding {
  readonly scope: Node;
  /** Absent for a global and for a field. */
  readonly declaration: Declaration | undefined;
  /** The identifier that declares it. */
  id: Node | undefined;
  readonly uses: Node[];
}

export const programOf = (node: Node): Node => enclosing(node, ({ type }) => type === 'Program') ?? node;

/** Unlike `contains`, this is right for nodes of different files. */
export const isWithin = (node: Node, outer: Node): boolean =>
  node === outer || enclosing(node, (each) => each === outer) !== undefined;

export const isField = (node: Node): boolean =>
  node.type === 'MemberExpression' && unwrap(node.object).type === 'ThisExpression';

export function namesVariable(node: Node): boolean {
  if (node.type !== 'Identifier') return false;
  const { parent } = node;
  if (parent.type === 'MemberExpression') return parent.computed || parent.object === node;
  if ('label' in parent || (parent.type === 'ImportSpecifier' && parent.local !== node)) return false;
  return (
    !('key' in parent) ||
    parent.key !== node ||
    ('computed' in parent && parent.computed) ||
    ('value' in parent && parent.value === node)
  );
}

/** The whole pattern in which a node is a target, or else the node. */
export function patternAround(start: Node): Node {
  const node = withCasts(start);
  const parent = node.parent!;
  if (parent.type === 'Property' && parent.parent.type === 'ObjectPattern' && parent.value === node)
    return patternAround(parent.parent);
  const isPart = /^(?:ArrayPattern|ObjectPattern|RestElement|TSParameterProperty)$/.test(parent.type);
  return isPart || (parent.type === 'AssignmentPattern' && parent.left === node) ? patternAround(parent) : node;
}

function declares(identifier: Node): boolean {
  const pattern = patternAround(identifier);
  const parent = pattern.parent!;
  if (isFunction(parent)) return parent.body !== pattern;
  return (
    ('id' in parent && parent.id === pattern) || parent.type === 'CatchClause' || /^Import.*Specifier/.test(parent.type)
  );
}

export function isAssigned(node: Node): boolean {
  const target = patternAround(node);
  const parent = target.parent!;
  if (parent.type === 'UnaryExpression') return parent.operator === 'delete';
  return (
    parent.type === 'UpdateExpression' ||
    (/^(?:AssignmentExpression|For(?:In|Of))/.test(parent.type) && 'left' in parent && parent.left === target)
  );
}

/** A use with the members that are read off it. */
export function chainFrom(use: Node): Node {
  const node = withCasts(use);
  return node.parent?.type === 'MemberExpression' && node.parent.object === node ? chainFrom(node.parent) : node;
}

const varsIn = perNode((body: Node) => {
  const vars = new Map<string, Declaration>();
  walkOwn(body, (node) => {
    if (node.type !== 'VariableDeclarator' || node.parent.kind !== 'var') return;
    for (const name of boundNames(node.id)) vars.set(name, { kind: 'variable', declarator: node, constant: false });
  });
  return vars;
});

function declarationFor(name: string, scope: Node): Declaration | undefined {
  const own = declarationsIn(scope).get(name);
  if (own && own.kind !== 'type' && !(own.kind === 'variable' && own.declarator.parent.kind === 'var')) return own;
  return isFunction(scope) || scope.type === 'Program' ? varsIn(scope).get(name) : undefined;
}

const nameOf = (node: Node): string => (node.type === 'Identifier' ? node.name : rootName(node));

const indexOf = perNode((program: Node) => {
  // A parser may give one node for both names of `import { name }`.
  const mentions = new Map<string, Set<Node>>();
  walk(program, (node) => {
    if (!namesVariable(node) && !isField(node)) return;
    (mentions.get(nameOf(node)) ?? mentions.set(nameOf(node), new Set()).get(nameOf(node))!).add(node);
  });
  return { mentions, bindings: new Map<Node, Binding>() };
});

/** What an identifier that names a variable, or a `this.field`, stands for. */
export function bindingOf(node: Node): Binding {
  const [program, name] = [programOf(node), nameOf(node)];
  const { mentions, bindings } = indexOf(program);
  const byScope = new Map<Node, Binding>();
  for (const mention of bindings.has(node) ? [] : (mentions.get(name) ?? [])) {
    const { parent } = mention;
    const start = parent!.type === 'FunctionDeclaration' && parent!.id === mention ? parent! : mention;
    const scope = enclosing(start, (each) => declarationFor(name, each) !== undefined) ?? program;
    const binding = byScope.get(scope) ?? { scope, declaration: declarationFor(name, scope), id: undefined, uses: [] };
    // A second declaration, of a `var` or a function, assigns.
    if (mention.type === 'Identifier' && declares(mention) && !binding.id) binding.id = mention;
    else binding.uses.push(mention);
    byScope.set(scope, binding);
    bindings.set(mention, binding);
  }
  return bindings.get(node) ?? { scope: program, declaration: undefined, id: undefined, uses: [] };
}

const keepsValue = perNode(({ uses }: Binding): boolean => uses.every((use) => !isAssigned(use) && !declares(use)));

/** Whether a variable keeps its first value, and nothing assigns to a member of it. */
export const isSettled = perNode(
  (binding: Binding): boolean => keepsValue(binding) && !binding.uses.some((use) => isAssigned(chainFrom(use))),
);

/** The variable or field that a chain of members starts from. */
export function rootOf(start: Node): Binding | undefined {
  const node = unwrap(start);
  if (node.type === 'Identifier' || isField(node)) return bindingOf(node);
  return node.type === 'MemberExpression' ? rootOf(node.object) : undefined;
}

/** `JSON.stringify` for that global, under `globalThis` or not. Empty for anything else. */
export function globalName(start: Node): string {
  const node = unwrap(start);
  if (node.type === 'Identifier') return bindingOf(node).declaration ? '' : node.name;
  const owner = node.type === 'MemberExpression' ? globalName(node.object) : '';
  if (node.type !== 'MemberExpression' || !owner) return '';
  const member = staticName(node.property, node.computed) ?? '?';
  return /^(?:globalThis|window|self|global)$/.test(owner) ? member : `${owner}.${member}`;
}

/** The variable of a name at the top of a file. */
export function bindingIn(program: Node, name: string): Binding | undefined {
  const mentions = indexOf(program).mentions.get(name) ?? [];
  return [...mentions].map(bindingOf).find(({ scope }) => scope === program);
}

/** The list, object or built-in container that a variable is made as, and stays. */
export function containerOf(binding: Binding): Node | undefined {
  const { declaration, id } = binding;
  if (declaration?.kind !== 'variable' || declaration.declarator.id !== id || !keepsValue(binding)) return undefined;
  const made = declaration.declarator.init && unwrap(declaration.declarator.init);
  const isBuiltIn = made?.type === 'NewExpression' && CONTAINER.test(globalName(made.callee));
  const isData =
    made?.type === 'ObjectExpression' && made.properties.every((each) => !('kind' in each) || each.kind === 'init');
  return isBuiltIn || isData || made?.type === 'ArrayExpression' ? made : undefined;
}

export function variablesIn(root: Node): Binding[] {
  const found: Binding[] = [];
  walk(root, (node) => {
    if (namesVariable(node) || isField(node)) found.push(bindingOf(node));
  });
  return found;
}

/** The calls of a function by its name, in its own file. */
export function callsOf(fn: FunctionNode): CallNode[] {
  const name = fn.parent.type === 'VariableDeclarator' ? fn.parent.id : fn.id;
  return (name?.type === 'Identifier' ? bindingOf(name).uses : []).flatMap((use) =>
    use.parent!.type === 'CallExpression' && use.parent!.callee === use ? [use.parent] : [],
  );
}
