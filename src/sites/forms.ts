import { lineageOf } from '../interpreter/language/classes.js';
import { evaluate } from '../interpreter/language/expressions.js';
import { selfScope } from '../interpreter/language/scopes.js';
import { placeOf } from '../interpreter/values/create.js';
import type { Scope, Value } from '../interpreter/values/types.js';
import { expand, matches } from '../knowledge/patterns.js';
import type { HandlerForm, Library, Slot, SubclassForm } from '../knowledge/types.js';
import type { Handler } from '../models/repeaters/handlers.js';
import type { SourceModule } from '../program/source-module.js';
import { declared } from '../program/syntax/declarations.js';
import { functionName } from '../program/syntax/functions.js';
import {
  dottedName,
  isFunction,
  staticName,
  type CallNode,
  type FunctionNode,
  type Node,
} from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import { type LintedFile, resolveIn } from './file.js';

/** Finds the functions that the catalog's forms hand to a framework. Schemas and other options are not evaluated. */

export function childrenOf(node: Node, depth = 0): [string, Node][] {
  if (node.type === 'ArrayExpression')
    return node.elements.flatMap((each, index): [string, Node][] => (each ? [[String(index), each]] : []));
  if (node.type === 'ClassBody')
    return node.body.flatMap((each): [string, Node][] =>
      'value' in each && each.value ? [[staticName(each.key, each.computed) ?? '', each.value]] : [],
    );
  if (node.type !== 'ObjectExpression' || depth > 3) return [];
  return node.properties.flatMap((each): [string, Node][] =>
    each.type === 'Property'
      ? [[staticName(each.key, each.computed) ?? '', each.value]]
      : childrenOf(declared(each.argument), depth + 1),
  );
}

export function nodesInSlot(call: CallNode, slot: Slot): Node[] {
  const pick = (children: [string, Node][], segment: string): Node[] =>
    (segment === '-1'
      ? children.slice(-1)
      : children.filter(([name]) => segment === '*' || expand(segment).includes(name))
    ).map(([, node]) => declared(node));
  const [first, ...rest] = slot.split('.');
  const args = call.arguments.map((node, index): [string, Node] => [String(index), node]);
  return rest.reduce((nodes, segment) => nodes.flatMap((node) => pick(childrenOf(node), segment)), pick(args, first!));
}

export function mayBeFunction(node: Node): boolean {
  return isFunction(node) || /^(?:Identifier|MemberExpression|CallExpression)$/.test(node.type);
}

function pathOf(value: Value | undefined): string {
  return (value?.kind === 'unknown' && value.access?.path) || '';
}

export function librariesOf(file: LintedFile, value: Value | undefined): readonly Library[] {
  return file.catalog.librariesFor(value?.kind === 'unknown' ? value.access?.source : undefined);
}

function hasFirstArgument(file: LintedFile, { arguments: [first] }: CallNode, { firstArgument }: HandlerForm): boolean {
  if (!firstArgument || !first) return !firstArgument;
  return firstArgument.includes(first.type === 'Literal' ? String(first.value) : pathOf(file.resolve(first)));
}

export interface Definition {
  readonly call: CallNode;
  readonly library: Library;
  readonly form: HandlerForm;
  readonly body: Node;
}

/** `methodNames` are the last names of the forms, by which calls on a server or a client are picked. */
export function definitionsIn(
  file: LintedFile,
  formsOf: (library: Library) => readonly HandlerForm[] | undefined,
  methodNames: ReadonlySet<string>,
): Definition[] {
  const { catalog, inventory } = file;
  const taught = catalog.taughtByName.length > 0 ? inventory.calls.filter(({ callee }) => file.isTaught(callee)) : [];
  const candidates = new Set([...file.callsInto(formsOf), ...taught]);
  for (const name of methodNames) for (const call of inventory.callsEndingIn(name)) candidates.add(call);
  return [...candidates].flatMap((call) => definitionsBy(file, call, formsOf));
}

/** The libraries that a callee may come from, each with the callee's path in it. */
export function libraryPathsOf(
  file: LintedFile,
  callee: Node,
  module: SourceModule,
): { library: Library; path: string }[] {
  const { catalog } = file;
  return [
    ...(file.isTaught(callee) ? catalog.taughtByName.map((library) => ({ library, path: dottedName(callee) })) : []),
    ...file.summaries.callees
      .of(callee, module)
      .flatMap((target) =>
        target.kind === 'opaque'
          ? catalog.librariesFor(target.source).map((library) => ({ library, path: target.path }))
          : [],
      ),
  ];
}

export function definitionsBy(
  file: LintedFile,
  call: CallNode,
  formsOf: (library: Library) => readonly HandlerForm[] | undefined,
  module = file.module,
): Definition[] {
  if (call.arguments.every(({ type }) => type.endsWith('Literal'))) return [];
  return libraryPathsOf(file, call.callee, module).flatMap(({ library, path }) =>
    (formsOf(library) ?? [])
      .filter((form) => matches(form.match, path) && hasFirstArgument(file, call, form))
      .flatMap((form) =>
        form.body
          .flatMap((slot) => nodesInSlot(call, slot))
          .filter(mayBeFunction)
          .map((body) => ({ call, library, form, body })),
      ),
  );
}

/** The library, if any, whose base class calls this method. */
export function libraryCallingMethod(
  file: LintedFile,
  fn: FunctionNode,
  formOf: (library: Library) => SubclassForm | undefined,
): Library | undefined {
  const owner = fn.parent.type === 'MethodDefinition' ? fn.parent.parent.parent : undefined;
  const { superClass } = owner ?? {};
  if (!superClass || !file.catalog.subclassMethods.has(functionName(fn) ?? '')) return undefined;
  const base = file.peek(superClass, (scope) => [...lineageOf(evaluate(superClass, scope))].at(-1));
  return librariesOf(file, base).find((library) => {
    const form = formOf(library);
    return form !== undefined && form.method === functionName(fn) && matches(form.match, pathOf(base));
  });
}

export function handlerOf(body: Node, scope: Scope, name: string): Handler | undefined {
  const value = resolveIn(body, scope);
  if (value.kind !== 'closure') return undefined;
  const method = body.parent?.type === 'MethodDefinition' ? selfScope(scope) : undefined;
  const literal =
    isFunction(body) && body.parent.type === 'Property' && findNode(body, ({ type }) => type === 'ThisExpression')
      ? body.parent.parent
      : undefined;
  const self = method?.self!() ?? (literal && evaluate(literal, scope));
  return { body: { ...value, home: method?.home ?? value.home }, self, place: placeOf(body, scope), name };
}
