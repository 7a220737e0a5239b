import type { TSESTree } from '@typescript-eslint/utils';
import { isAwaited, isDiscarded } from './awaited.js';
import { declarationOf } from './declarations.js';
import { withCasts } from './functions.js';
import { isFunction, lastName, rootName, unwrap, type CallNode, type Node } from './nodes.js';

export type CallLike = CallNode | TSESTree.TaggedTemplateExpression;

export const calleeOf = (call: CallLike): Node => ('tag' in call ? call.tag : call.callee);
export const argumentsOf = (call: CallLike): readonly Node[] => ('tag' in call ? [call.quasi] : call.arguments);

/** Whether a call may start work, by where it stands. What only gives a value to go on with is not followed. */
export function mayAct(call: CallLike): boolean {
  if (call.type === 'NewExpression') return false;
  const { parent } = withCasts(call);
  const isHandedOn =
    parent?.type === 'CallExpression' &&
    parent.callee !== call &&
    (isAwaited(parent) || lastName(parent.callee) === 'push');
  const isPiped = parent?.type === 'MemberExpression' && lastName(parent) === 'pipe';
  return isHandedOn || isPiped || isAwaited(call) || isDiscarded(call);
}

/** The last call of a chain such as `rows.delete().eq('id', id)`. */
export function endOfChain(call: CallLike): CallLike {
  const { parent } = withCasts(call);
  const next = parent?.type === 'MemberExpression' ? parent.parent : undefined;
  return next?.type === 'CallExpression' && next.callee === parent ? endOfChain(next) : call;
}

/** Started and not waited for, with no callback to hear how it ends. */
export const isForgotten = (call: CallLike): boolean =>
  !isAwaited(call) && isDiscarded(call) && !argumentsOf(call).some(isFunction);

/** The arguments of a call, with the values in the option objects and lists among them. */
export function handedIn(nodes: readonly (Node | null)[], depth = 0): Node[] {
  return nodes.flatMap((each): Node[] => {
    const node =
      each && unwrap(each.type === 'SpreadElement' ? each.argument : each.type === 'Property' ? each.value : each);
    if (node?.type === 'ObjectExpression') return depth < 3 ? handedIn(node.properties, depth + 1) : [];
    if (node?.type === 'ArrayExpression') return depth < 3 ? handedIn(node.elements, depth + 1) : [];
    return node && node.type !== 'Literal' && node.type !== 'TemplateLiteral' ? [node] : [];
  });
}

/** Whether a node starts from what a function's caller gives it. A callback's parameters come from its callee instead. */
export function isGiven(node: Node): boolean {
  const name = rootName(node);
  const { declaration, scope } = (name && declarationOf(name, node)) || {};
  if (declaration?.kind === 'variable') {
    const { init } = declaration.declarator;
    return (
      init !== null &&
      (init.type === 'Identifier' || init.type === 'MemberExpression') &&
      init.range[1] <= node.range[0] &&
      isGiven(init)
    );
  }
  const holder = declaration?.kind === 'parameter' && isFunction(scope) ? withCasts(scope).parent : undefined;
  return (
    holder !== undefined &&
    holder.type !== 'NewExpression' &&
    (holder.type !== 'CallExpression' || holder.parent.type === 'VariableDeclarator')
  );
}
