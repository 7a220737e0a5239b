import type { TSESTree } from '@typescript-eslint/utils';
import { enclosing, nodesBetween, withCasts } from '../program/syntax/functions.js';
import {
  isFunction,
  isLoop,
  lastName,
  staticName,
  unwrap,
  type FunctionNode,
  type Node,
} from '../program/syntax/nodes.js';
import { walk } from '../program/syntax/walk.js';
import { LIST_METHOD, PURE_METHOD } from './allowed.js';
import { bindingOf, containerOf, isField, isWithin, namesVariable, type Binding } from './bindings.js';
import { readCall } from './calls.js';
import { Flow } from './flow.js';
import type { Sight } from './sight.js';

/**
 * Reads code, and each function that it calls, once. It notes what flows where, and has a doubt about everything that
 * it does not know to be harmless. A trace would not do: it follows one failure, for two attempts.
 */

/** The conditions of a fix, any of which may be left for a person to check. */
export type Doubt = 'key' | 'once' | 'kept' | 'calls' | 'payload' | 'declines';

/** What the traces know about a retry's nodes. */
export interface Roles {
  readonly write?: Node;
  /** The other keyed writes, and whether each gets its first answer again. */
  readonly otherWrites?: ReadonlyMap<Node, boolean>;
  /** The calls of catalogued wrappers. */
  readonly wrappers?: ReadonlySet<Node>;
  /** The expressions that move. */
  readonly moved?: readonly Node[];
  /** The properties that are no part of the payload. */
  readonly aside?: ReadonlySet<Node>;
  /** An answer's `ok` tells a failure. */
  readonly resolvesWithStatus?: boolean;
}

/** A function that has been read, or the code at the start. */
export interface Body {
  readonly result: Flow;
  isOpen: boolean;
  /** It makes the write, or calls what does. */
  writes: boolean;
  /** And it may go on after that. */
  goesOn: boolean;
  throws: boolean;
}

const MAX_DEPTH = 400;
const newBody = (): Body => ({ result: new Flow(), isOpen: true, writes: false, goesOn: false, throws: false });

export class Reading {
  readonly doubts = new Set<Doubt>();

  /** The sources: what differs between attempts, what may, a failure, the write's answer, and the moved key. */
  readonly varying = new Flow();
  readonly unproven = new Flow();
  readonly failure = new Flow();
  readonly answer = new Flow();
  readonly key = new Flow();

  readonly flows = new Map<Node, Flow>();
  readonly bodies = new Map<Node, Body>();
  readonly tests: { flow: Flow; body: Body }[] = [];
  /** What is put into variables, and into their members, that are older than the code. */
  readonly stores: { binding: Binding; value: Flow; isMember: boolean }[] = [];
  readonly sent: Flow[] = [];
  readonly clients: Flow[] = [];
  readonly otherWrites: { sent: Flow; guard: Flow }[] = [];
  /** What code that goes by its name is handed, and called on. */
  readonly handed: Flow[] = [];
  readonly bystanders: Flow[] = [];
  /** The variables on which a method was taken for a built-in one. */
  readonly computedOn: (Binding | undefined)[] = [];
  /** The objects whose methods have been read, which `this` may be. */
  readonly receivers = new Flow();
  /** The functions that a promise or a catalogued wrapper gives to its callback. */
  readonly given = new Set<Node>();
  /** The parameters that something was called through, and those that are given more than one argument. */
  readonly calledThrough = new Set<Node>();
  readonly rebound = new Set<Node>();

  body = newBody();
  /** The conditions on which the current code runs, within its function. */
  guard = new Flow();
  isInHandler = false;
  readonly #variables = new Map<Binding, Flow>();
  readonly #inputs = new Map<Node, Flow[]>();
  #depth = 0;

  constructor(
    readonly sight: Sight,
    private readonly start: Node,
    readonly roles: Roles = {},
  ) {}

  doubt(doubt: Doubt): Flow {
    this.doubts.add(doubt);
    return this.unproven;
  }

  /** Whether a node is part of what has been read. */
  covers(node: Node): boolean {
    const isRead = (each: Node): boolean => each === this.start || this.bodies.has(each);
    return isRead(node) || enclosing(node, isRead) !== undefined;
  }

  deeper(read: () => Flow): Flow {
    const flow = ++this.#depth > MAX_DEPTH ? this.doubt('calls') : read();
    this.#depth--;
    return flow;
  }

  #variable(binding: Binding): Flow {
    const known = this.#variables.get(binding);
    if (known) return known;
    const flow = new Flow([], { binding });
    this.#variables.set(binding, flow);
    const { declaration, scope, id, uses } = binding;
    if (uses[0] && isField(uses[0])) flow.add(this.receivers);
    if (!id || (this.covers(scope) && declaration?.kind !== 'definition')) return flow;
    if (declaration?.kind === 'import') {
      const exported = this.sight.exported(id, declaration.source, declaration.imported);
      if (exported) this.#madeOf(flow, exported);
    } else if (declaration?.kind === 'definition') {
      if (declaration.node.type === 'TSEnumDeclaration') this.#madeOf(flow, declaration.node);
    } else if (declaration?.kind === 'variable') {
      const made = declaration.declarator.init ?? (scope.type === 'ForOfStatement' ? scope.right : undefined);
      if (made) this.#madeOf(flow, made);
      for (const use of uses)
        if (use.parent!.type === 'AssignmentExpression' && use.parent!.left === use && !this.covers(use))
          this.#madeOf(flow, use.parent.right);
    }
    return flow;
  }

  /** An older variable was computed once, but shares its contents with what it was made of. */
  #madeOf(flow: Flow, made: Node): void {
    walk(made, (node) => {
      if (namesVariable(node) || isField(node)) flow.add(this.deeper(() => this.#variable(bindingOf(node))));
      else if (node.type === 'Literal' || node.type === 'Identifier') flow.add(this.#word(node, []));
      if (node.type !== 'CallExpression') return !isFunction(node) && !isField(node) && node.type !== 'AwaitExpression';
      const isPure = PURE_METHOD.test(lastName(node.callee)) || LIST_METHOD.test(lastName(node.callee));
      if (!isPure) for (const each of node.arguments) this.#madeOf(flow, each);
      return isPure;
    });
  }

  #word(node: Node, inputs: Flow[], computed = false): Flow {
    const word =
      node.type === 'Literal' && 'regex' in node && node.regex ? node.regex.pattern : staticName(node, computed);
    return new Flow(inputs, { word, node });
  }

  /** Gives a pattern's targets their value. */
  bind(
    pattern: Node,
    value: Flow,
    put = (target: Node, part: Flow): void => this.#variable(bindingOf(target)).add(part),
  ): void {
    switch (pattern.type) {
      case 'AssignmentPattern':
        return this.bind(pattern.left, new Flow([value, this.#default(pattern.right)]), put);
      case 'RestElement':
        return this.bind(pattern.argument, value, put);
      case 'TSParameterProperty':
        return this.bind(pattern.parameter, value, put);
      case 'ArrayPattern':
        for (const each of pattern.elements) if (each) this.bind(each, value, put);
        return;
      case 'ObjectPattern':
        for (const each of pattern.properties)
          if (each.type === 'RestElement') this.bind(each, value, put);
          else this.bind(each.value, this.#member(value, each.key, each.computed), put);
        return;
      default:
        put(unwrap(pattern), value);
    }
  }

  /** A function is read where it is used. */
  #default(node: Node): Flow {
    return this.sight.functionOf(node) ? new Flow() : this.value(node);
  }

  #member(owner: Flow, name: Node, computed: boolean): Flow {
    if (this.roles.resolvesWithStatus && staticName(name, computed) === 'ok') return new Flow([this.failure]);
    return this.#word(name, computed ? [owner, new Flow([this.value(name)], { isCopy: true })] : [owner], computed);
  }

  /** Puts a value into a variable, or into one of its members. */
  store(at: Node, value: Flow, isMember: boolean, setsKey = false): void {
    const binding = bindingOf(at);
    const isOlder = !this.covers(binding.scope);
    const comesRound = isOlder || nodesBetween(at, binding.scope).some((each) => isLoop(each) || isFunction(each));
    // Set to the key before anything else touches it, a variable is the same on each attempt once the key is.
    const isSetAlike = setsKey && !this.#variables.has(binding);
    const flow = this.#variable(binding);
    flow.add(new Flow([value, new Flow([this.guard], { isCopy: true })]));
    if ((comesRound || isLoop(binding.scope)) && !isSetAlike) flow.add(this.varying);
    if (isOlder) this.stores.push({ binding, value, isMember: isMember && !isSetAlike });
  }

  #assign(change: Node, left: Node, value: Flow, counts: boolean): Flow {
    const setsKey = this.roles.moved?.some((part) => isWithin(part, change)) === true && !counts;
    const put = (target: Node, part: Flow): void => {
      const maker = enclosing(target, isFunction)?.parent;
      if (
        isField(target) &&
        maker?.type === 'MethodDefinition' &&
        maker.kind === 'constructor' &&
        this.bodies.has(maker.value)
      )
        return this.body.result.add(part);
      if (target.type === 'Identifier' || isField(target)) return this.store(target, part, false, setsKey);
      const owner = target.type === 'MemberExpression' ? unwrap(target.object) : undefined;
      if (target.type !== 'MemberExpression' || owner?.type !== 'Identifier') return void this.doubt('payload');
      const binding = bindingOf(owner);
      const isCounter = counts && binding.declaration?.kind === 'parameter' && !this.covers(binding.scope);
      if (!isCounter && !containerOf(binding)) this.doubt('payload');
      this.store(owner, target.computed ? new Flow([part, this.value(target.property)]) : part, true, setsKey);
    };
    this.bind(left, value, put);
    return new Flow([value, /Pattern$/.test(left.type) ? value : this.value(left)]);
  }

  test(node: Node): Flow {
    const test = unwrap(node);
    if (test.type === 'UnaryExpression' && test.operator === '!') return this.deeper(() => this.test(test.argument));
    const flow = this.#default(test);
    // Each side of `&&` is a test of its own.
    if (test.type !== 'LogicalExpression') this.tests.push({ flow, body: this.body });
    return flow;
  }

  guarded(test: Flow, read: () => Flow, isHandler = false): Flow {
    const { guard, isInHandler } = this;
    this.guard = new Flow([guard, test]);
    this.isInHandler ||= isHandler;
    const flow = read();
    [this.guard, this.isInHandler] = [guard, isInHandler];
    return flow;
  }

  /** Reads a function, unless that has been done, and gives its parameters these values. */
  enter(fn: FunctionNode, argumentAt: (index: number) => Flow): Body {
    const known = this.bodies.get(fn);
    const entered = known ?? newBody();
    if (known) {
      const comesRound = known.isOpen || known.writes;
      for (const [index, input] of this.#inputs.get(fn)!.entries())
        input.add(comesRound ? new Flow([argumentAt(index), this.varying]) : argumentAt(index));
      return known;
    }
    if (fn.generator) this.doubt('calls');
    const { body, guard } = this;
    const inputs = fn.params.map((_, index) => new Flow([argumentAt(index)]));
    this.bodies.set(fn, entered);
    this.#inputs.set(fn, inputs);
    [this.body, this.guard] = [entered, new Flow()];
    for (const [index, param] of fn.params.entries()) this.bind(param, inputs[index]!);
    if (fn.body.type === 'BlockStatement') this.statement(fn.body);
    else entered.result.add(this.value(fn.body));
    entered.isOpen = false;
    [this.body, this.guard] = [body, guard];
    return entered;
  }

  /** Notes a call that makes the write. Outside a handler, only one of them may run. */
  writesAt(call: Node): void {
    const { body } = this;
    if (body.goesOn && !this.isInHandler) this.doubt('once');
    const outer = withCasts(call).parent!;
    body.goesOn ||= (outer.type === 'AwaitExpression' ? withCasts(outer).parent! : outer).type !== 'ReturnStatement';
    body.writes = true;
  }

  /** A function that is used as a value may be called at any time, with anything. */
  loose(fn: FunctionNode, argument = new Flow([this.unproven, this.failure])): Flow {
    for (const param of fn.params) this.rebound.add(param);
    const { writes, result } = this.enter(fn, () => argument);
    if (writes) this.doubt('kept');
    return result;
  }

  value(node: Node): Flow {
    const flow = this.roles.moved?.includes(node) ? this.key : this.deeper(() => this.#compute(node));
    this.flows.set(node, flow);
    return flow;
  }

  values(nodes: readonly (Node | null)[]): Flow[] {
    return nodes.flatMap((node) => (node ? [this.value(node)] : []));
  }

  #property(node: TSESTree.ObjectLiteralElement): Flow[] {
    if (node.type === 'SpreadElement') return [this.value(node.argument)];
    const value = this.value(node.value);
    if (this.roles.aside?.has(node)) return [];
    return node.computed ? [value, this.value(node.key)] : [value, this.#word(node.key, [])];
  }

  #compute(node: Node): Flow {
    if (unwrap(node) !== node) return this.value((node as TSESTree.ChainExpression).expression);
    const fn = this.sight.functionOf(node);
    if (fn) return this.loose(fn);
    switch (node.type) {
      case 'Literal':
        return this.#word(node, []);
      case 'Identifier':
        if (node.name === 'arguments') return this.doubt('kept');
        return new Flow([this.#variable(bindingOf(node))], { node });
      case 'MemberExpression':
        if (isField(node) && !node.computed) return this.#word(node.property, [this.#variable(bindingOf(node))]);
        return this.#member(this.value(node.object), node.property, node.computed);
      case 'ThisExpression':
      case 'MetaProperty':
        return this.unproven;
      case 'TemplateLiteral': {
        const texts = node.quasis.map((each) => new Flow([], { word: each.value.cooked ?? '', node: each }));
        const isProse = node.quasis.some(({ value }) => value.raw.includes(' '));
        return new Flow([...texts, ...this.values(node.expressions)], { isCopy: true, isProse });
      }
      case 'ArrayExpression':
        return new Flow(this.values(node.elements));
      case 'ObjectExpression':
        return new Flow(node.properties.flatMap((each) => this.#property(each)));
      case 'SpreadElement':
      case 'AwaitExpression':
        return this.value(node.argument);
      case 'SequenceExpression':
        return new Flow(this.values(node.expressions));
      case 'UnaryExpression':
        if (node.operator === 'delete') return this.#assign(node, node.argument, new Flow(), false);
        return new Flow([this.#default(node.argument)], { isCopy: true });
      case 'BinaryExpression': {
        const isClass = node.operator === 'instanceof';
        const right = isClass ? new Flow([], { word: lastName(node.right) || '?', node }) : this.value(node.right);
        return new Flow([this.value(node.left), right], { isCopy: true });
      }
      case 'LogicalExpression': {
        const left = this.test(node.left);
        const isTest = /^(?:If|While|DoWhile|For)Statement$/.test(
          enclosing(node, (each) => !/Logical|Unary/.test(each.type))!.type,
        );
        const right = this.guarded(left, () => (isTest ? this.test(node.right) : this.value(node.right)));
        if (this.sight.functionOf(node.left)) this.value(node.left);
        return new Flow([left, right]);
      }
      case 'ConditionalExpression': {
        const test = new Flow([this.test(node.test)], { isCopy: true });
        return this.guarded(test, () => new Flow([test, ...this.values([node.consequent, node.alternate])]));
      }
      case 'UpdateExpression':
        return this.#assign(node, node.argument, new Flow(), true);
      case 'AssignmentExpression':
        return this.#assign(node, node.left, this.value(node.right), /^[+-]=$/.test(node.operator));
      case 'CallExpression':
      case 'NewExpression':
        return readCall(this, node);
      default:
        return this.doubt('calls');
    }
  }

  /** Reads a statement, or an expression for its effects. */
  statement(node: Node | null): Flow {
    return node ? this.deeper(() => (this.#execute(node), this.guard)) : this.guard;
  }

  #execute(node: Node): unknown {
    // A loop's test decides how often the attempt runs, and not what it does.
    const repeat = (test: Flow, ...parts: (Node | null)[]): Flow =>
      this.guarded(node === this.start ? new Flow() : test, () => new Flow(parts.map((each) => this.statement(each))));
    switch (node.type) {
      case 'BlockStatement':
        return node.body.map((each) => this.statement(each));
      case 'ExpressionStatement':
        return this.value(node.expression);
      case 'VariableDeclaration':
        if (node.kind.includes('using')) this.doubt('calls');
        for (const { id, init } of node.declarations) {
          if (!init) continue;
          const value = this.#default(init);
          const isRedeclared = (target: Node): boolean => bindingOf(target).id !== target;
          if (node.kind !== 'var') this.bind(id, value);
          else
            this.bind(id, value, (target, part) =>
              this.store(target, part, false, !isRedeclared(target) && value === this.key),
            );
        }
        return;
      case 'IfStatement':
        return this.guarded(
          this.test(node.test),
          () => (this.statement(node.consequent), this.statement(node.alternate)),
        );
      case 'SwitchStatement': {
        const flow = new Flow(this.values([node.discriminant, ...node.cases.map(({ test }) => test)]));
        this.tests.push({ flow, body: this.body });
        return this.guarded(
          flow,
          () => new Flow(node.cases.flatMap((each) => each.consequent).map((each) => this.statement(each))),
        );
      }
      case 'ForStatement':
        this.statement(node.init);
        return repeat(node.test ? this.test(node.test) : new Flow(), node.body, node.update);
      case 'WhileStatement':
      case 'DoWhileStatement':
        return repeat(this.test(node.test), node.body);
      case 'ForInStatement':
      case 'ForOfStatement': {
        const item = new Flow([this.value(node.right), this.varying]);
        if (node.left.type === 'VariableDeclaration') this.bind(node.left.declarations[0].id, item);
        else this.#assign(node.left, node.left, item, false);
        return repeat(item, node.body);
      }
      case 'TryStatement':
        this.statement(node.block);
        if (node.handler?.param) this.bind(node.handler.param, this.failure);
        return this.guarded(
          this.varying,
          () => (this.statement(node.handler?.body ?? null), this.statement(node.finalizer)),
          true,
        );
      case 'LabeledStatement':
        return this.statement(node.body);
      case 'ReturnStatement':
        return this.body.result.add(
          new Flow([...this.values([node.argument]), new Flow([this.guard], { isCopy: true })]),
        );
      case 'ThrowStatement':
        this.body.throws = true;
        return this.value(node.argument);
      case 'BreakStatement':
      case 'ContinueStatement':
      case 'EmptyStatement':
      case 'FunctionDeclaration':
      case 'TSTypeAliasDeclaration':
      case 'TSInterfaceDeclaration':
        return;
      default:
        return this.value(node);
    }
  }
}
