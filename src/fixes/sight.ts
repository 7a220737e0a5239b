import { evaluate } from '../interpreter/language/expressions.js';
import type { Value } from '../interpreter/values/types.js';
import type { SourceModule } from '../program/source-module.js';
import { declarationsIn } from '../program/syntax/declarations.js';
import { returnedIn } from '../program/syntax/walk.js';
import {
  isClass,
  isFunction,
  staticName,
  unwrap,
  type ClassNode,
  type FunctionNode,
  type Node,
} from '../program/syntax/nodes.js';
import type { LintedFile } from '../sites/file.js';
import {
  bindingIn,
  bindingOf,
  globalName,
  isField,
  isSettled,
  patternAround,
  programOf,
  rootOf,
  type Binding,
} from './bindings.js';

/** An argument that is not given, or a property that a literal lacks. */
export const ABSENT = Symbol('absent');
export type Origin = Node | typeof ABSENT;

const MAX_STEPS = 50;

function soleResultOf(fn: Node): Node | undefined {
  if (!isFunction(fn) || fn.async || fn.generator) return undefined;
  const [result, ...others] = fn.body.type === 'BlockStatement' ? returnedIn(fn) : [fn.body];
  return others.length === 0 ? result : undefined;
}

function methodOf({ body }: ClassNode, name: string): Node | undefined {
  const found = body.body.findLast(
    (each) => 'key' in each && !each.static && staticName(each.key, each.computed) === name,
  );
  return found?.type === 'MethodDefinition' && found.kind === 'method' ? found.value : undefined;
}

/** The files that a proof can see, and where in them a value is written down. */
export class Sight {
  readonly #modules = new Map<Node, SourceModule>();
  /** What the parameters of the functions that have been entered are given. */
  readonly arguments: Map<Node, Origin> = new Map();

  constructor(readonly file: LintedFile) {
    this.#see(file.module);
    for (const each of declarationsIn(file.module.program!).values())
      if (each.kind === 'import') this.#see(file.project.import(file.module, each.source));
  }

  /** The linted file, those that it imports, and those that have been followed since. */
  get programs(): Node[] {
    return [...this.#modules.keys()];
  }

  #see(module: SourceModule | undefined): void {
    if (module?.program) this.#modules.set(module.program, module);
  }

  /** What the interpreter makes of an expression. A parameter may be anything, whatever its default or its type. */
  valueOf(node: Node): Value | undefined {
    if (rootOf(node)?.declaration?.kind === 'parameter') return undefined;
    const value = this.file.peek(node, (scope) => evaluate(node, scope), this.#modules.get(programOf(node)));
    if (value?.kind === 'closure' || value?.kind === 'class') this.#see(value.scope.frame.module);
    return value;
  }

  /**
   * Follows constants, imports, arguments and the properties of literals, as far as that is certain.
   * The parameters on the way are added to `passed`.
   */
  originOf(start: Node, passed?: Set<Node>): Origin {
    let steps = MAX_STEPS;
    const follow = (from: Origin): Origin => {
      if (from === ABSENT) return from;
      const node = unwrap(from);
      return (steps-- > 0 ? step(node) : undefined) ?? node;
    };
    const member = (owner: Origin | undefined, name: string | undefined): Origin | undefined => {
      if (owner === ABSENT) return owner;
      if (!owner || name === undefined) return undefined;
      if (owner.type === 'CallExpression' || owner.type === 'NewExpression') {
        const maker = follow(owner.callee);
        const result = maker !== ABSENT && soleResultOf(maker);
        if (result) return member(follow(result), name);
        return maker !== ABSENT && isClass(maker) ? methodOf(maker, name) : undefined;
      }
      if (owner.type !== 'ObjectExpression') return undefined;
      const nameOf = (each: Node): string | undefined =>
        each.type === 'Property' ? staticName(each.key, each.computed) : undefined;
      const last = owner.properties.findLast((each) => (nameOf(each) ?? name) === name);
      if (!last) return name in Object.prototype ? undefined : ABSENT;
      return last.type === 'Property' && last.kind === 'init' && nameOf(last) ? follow(last.value) : undefined;
    };
    /** The part of a whole pattern's value that a target in it gets. */
    const part = (target: Node, whole: Origin): Origin | undefined => {
      const parent = target.parent!;
      if (patternAround(target) === target) return whole;
      if (parent.type === 'Property')
        return member(part(parent.parent, whole), staticName(parent.key, parent.computed));
      if (parent.type !== 'AssignmentPattern') return undefined;
      const given = part(parent, whole);
      return given === ABSENT ? follow(parent.right) : given;
    };
    const step = (node: Node): Origin | undefined => {
      if (node.type === 'MemberExpression' && !isField(node))
        return member(follow(node.object), staticName(node.property, node.computed));
      if (node.type !== 'Identifier') return undefined;
      if (globalName(node) === 'undefined') return ABSENT;
      const binding = bindingOf(node);
      const { declaration, id } = binding;
      if (!declaration || !id || !isSettled(binding)) return undefined;
      if (declaration.kind === 'definition') return declaration.node;
      if (declaration.kind === 'variable')
        return declaration.declarator.init ? part(id, follow(declaration.declarator.init)) : undefined;
      if (declaration.kind === 'parameter') {
        const given = this.arguments.get(declaration.pattern);
        passed?.add(declaration.pattern);
        return given && part(id, follow(given));
      }
      const exported = declaration.kind === 'import' && this.exported(node, declaration.source, declaration.imported);
      return exported ? follow(exported) : undefined;
    };
    return follow(start);
  }

  /** The expression, or the declared name, that an import of a file stands for. */
  exported(at: Node, source: string, imported: string): Node | undefined {
    const { project, catalog } = this.file;
    let module = this.#modules.get(programOf(at));
    for (let steps = 0; module && steps < MAX_STEPS && !catalog.describes(source, imported); steps++) {
      const next = project.import(module, source);
      const found = next && project.findExport(next, imported);
      if (!found) break;
      const { entry } = found;
      this.#see((module = found.module));
      if (entry.kind === 'expression') return entry.node;
      if (entry.kind === 'local') return bindingIn(module.program!, entry.name)?.id;
      ({ source, imported } = entry);
    }
    return undefined;
  }

  isLiteral({ id }: Binding): boolean {
    const origin = id && this.originOf(id);
    return origin !== ABSENT && /^(?:Template)?Literal$/.test(origin?.type ?? '');
  }

  functionOf(node: Node, passed?: Set<Node>): FunctionNode | undefined {
    const origin = this.originOf(node, passed);
    return origin !== ABSENT && isFunction(origin) ? origin : undefined;
  }
}
