import { withCasts } from './functions.js';
import { dottedName, lastName, type Node } from './nodes.js';

/** Whether a call's result is awaited, returned or chained on. */
export function isAwaited(call: Node): boolean {
  const node = withCasts(call);
  const parent = node.parent!;
  switch (parent.type) {
    case 'AwaitExpression':
    case 'ReturnStatement':
    case 'YieldExpression':
    case 'ArrowFunctionExpression':
      return true;
    case 'ConditionalExpression':
    case 'LogicalExpression':
    case 'ArrayExpression':
      return isAwaited(parent);
    case 'MemberExpression':
      return /^(?:then|catch|finally|json|text)$/.test(lastName(parent));
    case 'CallExpression':
      return parent.callee !== node && isAwaited(parent) && /^Promise|timeout/i.test(dottedName(parent.callee));
    default:
      return false;
  }
}
