import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import { exportsOf } from '../program/exports.js';
import type { SourceModule } from '../program/source-module.js';
import { isAwaited } from '../program/syntax/awaited.js';
import { declarationsIn, isComponent } from '../program/syntax/declarations.js';
import { enclosing, functionName, withCasts } from '../program/syntax/functions.js';
import {
  contains,
  isClass,
  lastName,
  unwrap,
  type CallNode,
  type FunctionNode,
  type LoopNode,
  type Node,
} from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';

const NONE: readonly never[] = [];

function addTo<T>(groups: Map<string, T[]>, name: string | undefined, item: T): void {
  if (name) (groups.get(name) ?? groups.set(name, []).get(name)!).push(item);
}

/** `this`, an alias of it, or the class around a static call. */
function isOwnReceiver(node: Node): boolean {
  if (node.type !== 'Identifier') return node.type === 'ThisExpression';
  return (
    /^(?:self|that|_this)$/.test(node.name) ||
    (/^[A-Z][a-z]/.test(node.name) && enclosing(node, isClass)?.id?.name === node.name)
  );
}

/** `name(…)` or `this.name(…)`: a call that may go to a function of this file. */
export function localCalleeName({ callee }: CallNode): string | undefined {
  const target = unwrap(callee);
  if (target.type === 'Identifier') return target.name;
  return target.type === 'MemberExpression' && isOwnReceiver(target.object) ? lastName(target) : undefined;
}

/** The syntax of the linted file that sites are picked from, gathered during ESLint's own walk. */
export class Inventory {
  readonly calls: CallNode[] = [];
  readonly loops: LoopNode[] = [];
  readonly tries: TSESTree.TryStatement[] = [];
  readonly functions: FunctionNode[] = [];
  readonly methods: FunctionNode[] = [];
  /** The calls whose results are awaited, returned or chained on. */
  readonly awaitedCalls: CallNode[] = [];
  /** The objects and classes that have enough members to be a tool. */
  readonly records: Node[] = [];
  readonly #functionsByName = new Map<string, FunctionNode[]>();
  readonly #callsByLastName = new Map<string, CallNode[]>();

  constructor(readonly module: SourceModule) {}

  listeners(): TSESLint.RuleListener {
    const call = (node: CallNode): void => {
      this.calls.push(node);
      addTo(this.#callsByLastName, lastName(node.callee), node);
      if (isAwaited(node)) this.awaitedCalls.push(node);
    };
    const loop = (node: LoopNode): void => void this.loops.push(node);
    const fn = (node: FunctionNode): void => {
      this.functions.push(node);
      addTo(this.#functionsByName, functionName(node), node);
      if (node.parent.type === 'MethodDefinition') this.methods.push(node);
    };
    return {
      CallExpression: call,
      NewExpression: call,
      ForStatement: loop,
      ForOfStatement: loop,
      WhileStatement: loop,
      DoWhileStatement: loop,
      TryStatement: (node) => void this.tries.push(node),
      ObjectExpression: (node) => {
        if (node.properties.length > 1) this.records.push(node);
      },
      ClassBody: (node) => void this.records.push(node),
      ArrowFunctionExpression: fn,
      FunctionDeclaration: fn,
      FunctionExpression: fn,
    };
  }

  functionsNamed(name: string | undefined): readonly FunctionNode[] {
    return this.#functionsByName.get(name ?? '') ?? NONE;
  }

  /** The calls of a function or a method of this name, whatever it belongs to. */
  callsEndingIn(name: string): readonly CallNode[] {
    return this.#callsByLastName.get(name) ?? NONE;
  }

  /** The calls that may go to this file's function of that name. */
  callsNamed(name: string | undefined): readonly CallNode[] {
    return this.callsEndingIn(name ?? '').filter((call) => localCalleeName(call) === name);
  }

  /** The calls of a function from outside itself. */
  callersOf(fn: FunctionNode): CallNode[] {
    return this.callsNamed(functionName(fn)).filter((call) => !contains(fn, call));
  }

  /** The calls inside a node that end before `end`. They were gathered in source order. */
  callsIn(node: Node, end = node.range[1]): CallNode[] {
    let [low, high] = [0, this.calls.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.calls[middle]!.range[0] < node.range[0]) low = middle + 1;
      else high = middle;
    }
    const inside: CallNode[] = [];
    for (let i = low; (this.calls[i]?.range[0] ?? Infinity) < end; i++) {
      if (this.calls[i]!.range[1] <= end) inside.push(this.calls[i]!);
    }
    return inside;
  }

  isExported(name: string): boolean {
    const mentions = (node: Node): boolean => node.type === 'Identifier' && node.name === name;
    return [...exportsOf(this.module.program!).named.values()].some((entry) =>
      entry.kind === 'local' ? entry.name === name : entry.kind === 'expression' && findNode(entry.node, mentions),
    );
  }

  /** Whether only this file can call a function. */
  isPrivate(fn: FunctionNode): boolean {
    const { parent } = withCasts(fn);
    if (parent?.type === 'MethodDefinition' || parent?.type === 'PropertyDefinition') {
      return parent.accessibility === 'private' || parent.key.type === 'PrivateIdentifier';
    }
    const isDeclared = fn.type === 'FunctionDeclaration' || parent?.type === 'VariableDeclarator';
    const name = functionName(fn);
    return isDeclared && name !== undefined && !this.isExported(name) && !isComponent(this.module.program!);
  }

  /** The source that a top-level name is imported or required from. */
  importSourceOf(name: string): string | undefined {
    const declaration = declarationsIn(this.module.program!).get(name);
    if (declaration?.kind === 'import') return declaration.source;
    let node: Node | null | undefined = declaration?.kind === 'variable' ? declaration.declarator.init : undefined;
    while (node && (node = unwrap(node))) {
      const source: Node | undefined = node.type === 'CallExpression' ? node.arguments[0] : undefined;
      if (node.type === 'CallExpression' && lastName(node.callee) === 'require')
        return source?.type === 'Literal' ? String(source.value) : undefined;
      node =
        node.type === 'MemberExpression'
          ? node.object
          : node.type === 'CallExpression' && lastName(node.callee).startsWith('_')
            ? source
            : undefined;
    }
    return undefined;
  }
}
