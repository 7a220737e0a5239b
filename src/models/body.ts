import { Catalog } from '../knowledge/catalog.js';
import type { Library } from '../knowledge/types.js';
import { plainSpecifier } from '../program/specifiers.js';
import { declarationOf, importSourceOf } from '../program/syntax/declarations.js';
import { isSetterCall } from '../program/syntax/mutations.js';
import { contains, isFunction, rootName, type FunctionNode, type Node } from '../program/syntax/nodes.js';
import { walkOwn } from '../program/syntax/walk.js';
import type { CallLike } from './opaque-summary.js';

/** What a function's own statements show, apart from the functions nested in it. */
export interface Body {
  readonly calls: CallLike[];
  /** The functions that it stores on an object, such as `request.onload`. */
  readonly listeners: FunctionNode[];
  throws: boolean;
  /** It assigns to something that outlives it. */
  changes: boolean;
  namesKey: boolean;
}

export function bodyOf(fn: FunctionNode, catalog: Catalog): Body {
  const body: Body = { calls: [], listeners: [], throws: false, changes: false, namesKey: false };
  const outlives = (target: Node): boolean => {
    const { declaration, scope } = declarationOf(rootName(target), target) ?? {};
    return declaration?.kind !== 'variable' || !contains(fn, scope!);
  };
  walkOwn(fn, (node) => {
    switch (node.type) {
      case 'CallExpression':
        body.changes ||= isSetterCall(node) && outlives(node.callee);
        body.calls.push(node);
        break;
      case 'NewExpression':
      case 'TaggedTemplateExpression':
        body.calls.push(node);
        break;
      case 'ThrowStatement':
        body.throws = true;
        break;
      case 'AssignmentExpression':
        body.changes ||= outlives(node.left);
        if (node.left.type === 'MemberExpression' && isFunction(node.right)) body.listeners.push(node.right);
        break;
      case 'Identifier':
        body.namesKey ||= catalog.isKeyName(node.name);
        break;
      case 'Literal':
        body.namesKey ||= typeof node.value === 'string' && catalog.isKeyName(node.value);
    }
  });
  return body;
}

/** The libraries that a callee or a decorator is imported from, where its own file shows that. */
export function librariesBehind(catalog: Catalog, node: Node): readonly Library[] {
  const source = importSourceOf(rootName(node), node);
  return catalog.librariesFor(source && plainSpecifier(source));
}
