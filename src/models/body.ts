import { Catalog } from '../knowledge/catalog.js';
import type { Library } from '../knowledge/types.js';
import { plainSpecifier } from '../program/specifiers.js';
import { declarationOf, importSourceOf } from '../program/syntax/declarations.js';
import { isSetterCall } from '../program/syntax/mutations.js';
import { contains, dottedName, isFunction, rootName, type FunctionNode, type Node } from '../program/syntax/nodes.js';
import { walkOwn } from '../program/syntax/walk.js';
import { May } from './abilities.js';
import type { CallLike } from './opaque-summary.js';

/** What a function's own statements show, apart from the functions nested in it. */
export interface Body {
  readonly calls: CallLike[];
  /** The functions that it stores on an object, such as `request.onload`. */
  readonly listeners: FunctionNode[];
  /** What it does with no call, as bits of `May`. */
  may: number;
}

export function bodyOf(fn: FunctionNode, catalog: Catalog): Body {
  const body: Body = { calls: [], listeners: [], may: 0 };
  const change = (target: Node): void => {
    const { declaration, scope } = declarationOf(rootName(target), target) ?? {};
    if (declaration?.kind === 'parameter') body.may |= target.type === 'Identifier' ? 0 : May.Change;
    else if (!scope || !contains(fn, scope)) body.may |= May.ChangeOwn;
  };
  walkOwn(fn, (node) => {
    switch (node.type) {
      case 'CallExpression':
        if (isSetterCall(node)) change(node.callee);
        if (dottedName(node.callee) === 'Object.assign' && node.arguments[0]) body.may |= May.Change;
        body.calls.push(node);
        break;
      case 'NewExpression':
      case 'TaggedTemplateExpression':
        body.calls.push(node);
        break;
      case 'ThrowStatement':
        body.may |= May.Throw;
        break;
      case 'AssignmentExpression':
        change(node.left);
        if (node.left.type === 'MemberExpression' && isFunction(node.right)) body.listeners.push(node.right);
        break;
      case 'Identifier':
        if (catalog.isKeyName(node.name)) body.may |= May.NameKey;
        break;
      case 'Literal':
        if (typeof node.value === 'string' && catalog.isKeyName(node.value)) body.may |= May.NameKey;
    }
  });
  return body;
}

/** The libraries that a callee or a decorator is imported from, where its own file shows that. */
export function librariesBehind(catalog: Catalog, node: Node): readonly Library[] {
  const source = importSourceOf(rootName(node), node);
  return catalog.librariesFor(source && plainSpecifier(source));
}
