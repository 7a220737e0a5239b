import { matches } from '../knowledge/patterns.js';
import { enclosingFunction, withCasts } from '../program/syntax/functions.js';
import {
  dottedName,
  isClass,
  isFunction,
  lastName,
  staticName,
  unwrap,
  type CallNode,
  type ClassNode,
  type FunctionNode,
  type Node,
} from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import * as allowed from './allowed.js';
import { bindingOf, callsOf, containerOf, globalName, isField, isSettled, namesVariable, rootOf } from './bindings.js';
import { Flow } from './flow.js';
import { membersIn } from './members.js';
import type { Reading } from './reading.js';
import { ABSENT, type Origin, type Sight } from './sight.js';

/** The calls that a reading accepts: those whose code it can read, and those on its allow-lists. */

const MAX_CHAIN = 10;

const copyOf = (inputs: readonly Flow[]): Flow => new Flow(inputs, { isCopy: true });

/** A method goes by its name only if no class or object in sight has one of that name. */
const isBuiltInMethod = (sight: Sight, name: string): boolean =>
  [allowed.PURE_METHOD, allowed.LIST_METHOD].some((names) => names.test(name)) &&
  !sight.programs.some((each) => membersIn(each).methods.has(name));

/** What a callee stands for: a function or a class where one can be read, and otherwise the last expression on the way. */
function calleeOf({ sight, calledThrough }: Reading, node: Node): Origin {
  const origin = sight.originOf(node, calledThrough);
  if (origin === ABSENT || isFunction(origin) || isClass(origin) || globalName(origin)) return origin;
  const isMethod = origin.type === 'MemberExpression';
  if (isMethod && isBuiltInMethod(sight, lastName(origin))) return origin;
  const value =
    isMethod || origin.type === 'Identifier' || origin.type === 'CallExpression' ? sight.valueOf(origin) : undefined;
  return value?.kind === 'closure' || value?.kind === 'class' ? value.node : origin;
}

const isGiven = ({ given }: Reading, node: Node): boolean =>
  node.type === 'Identifier' && given.has(bindingOf(node).id!);

/** Reads a function that a built-in or a library will call. `runs` is for one that it calls once, there and then. */
function callBack(reading: Reading, node: Node | undefined, argument: Flow, runs?: CallNode): Flow {
  const callee = node ? calleeOf(reading, node) : ABSENT;
  if (callee === ABSENT || callee.type === 'Literal' || isGiven(reading, callee)) return argument;
  if (!isFunction(callee)) {
    const isBuiltIn = [allowed.CONVERTS, allowed.PRINTS].some((names) => names.test(globalName(callee)));
    return isBuiltIn ? copyOf([argument]) : reading.doubt('calls');
  }
  if (!runs) return reading.loose(callee, argument);
  for (const param of callee.params) reading.rebound.add(param);
  const { writes, result } = reading.enter(callee, () => argument);
  if (writes) reading.writesAt(runs);
  return result;
}

function callFunction(reading: Reading, call: CallNode, fn: FunctionNode): Flow {
  const { sight, rebound } = reading;
  const spread = call.arguments.findIndex(({ type }) => type === 'SpreadElement');
  const givenTo = (param: Node): Origin | undefined => {
    const given = sight.arguments.get(param);
    return given && given !== ABSENT ? sight.originOf(given) : given;
  };
  const flows = call.arguments.map((node, index) => {
    const isNamed =
      (spread < 0 || index < spread) && /^(?:Identifier|AssignmentPattern)$/.test(fn.params[index]?.type ?? '');
    const passed = sight.functionOf(node);
    // A function is read where the callee uses it.
    const isFollowed =
      isNamed &&
      (!reading.bodies.has(fn) || givenTo(fn.params[index]!) === passed) &&
      isSettledParameter(fn.params[index]!);
    return passed && isFollowed ? new Flow() : reading.value(node);
  });
  for (const [index, param] of fn.params.entries()) {
    const node = call.arguments[index];
    const origin = node ? sight.originOf(node) : ABSENT;
    if (spread >= 0 && index >= spread) rebound.add(param);
    else if (!reading.bodies.has(fn)) sight.arguments.set(param, node ?? ABSENT);
    else if (givenTo(param) !== origin) rebound.add(param);
  }
  const all = new Flow(flows);
  const isRest = (index: number): boolean =>
    fn.params[index]!.type === 'RestElement' || (spread >= 0 && index >= spread);
  const { writes, isOpen, result } = reading.enter(fn, (index) => (isRest(index) ? all : (flows[index] ?? new Flow())));
  if (writes || (isOpen && reading.body.writes)) reading.writesAt(call);
  return new Flow([result]);
}

function isSettledParameter(param: Node): boolean {
  return isSettled(bindingOf(param.type === 'AssignmentPattern' ? param.left : param));
}

function construct(reading: Reading, call: CallNode, made: ClassNode): Flow {
  const flows = reading.values(call.arguments);
  for (const member of made.body.body) {
    if (member.type === 'MethodDefinition' && member.kind === 'constructor' && isFunction(member.value))
      flows.push(reading.loose(member.value, new Flow(flows)));
    else if (member.type === 'PropertyDefinition' && member.value && !isFunction(member.value) && !member.static)
      flows.push(reading.value(member.value));
  }
  const base = made.superClass ? calleeOf(reading, made.superClass) : ABSENT;
  if (base === ABSENT || allowed.COLLECTS.test(globalName(base))) return new Flow(flows);
  return isClass(base)
    ? new Flow([...flows, reading.deeper(() => construct(reading, { ...call, arguments: [] }, base))])
    : reading.doubt('calls');
}

function callGlobal(reading: Reading, call: CallNode, name: string): Flow | undefined {
  const [first, second, ...rest] = call.arguments;
  const isConstructor = enclosingFunction(call)?.parent.type === 'MethodDefinition' && first?.type === 'ThisExpression';
  if (name === 'Promise' && call.type === 'NewExpression' && first) {
    for (const param of reading.sight.functionOf(first)?.params ?? []) reading.given.add(param);
    return new Flow([callBack(reading, first, new Flow(), call), reading.answer]);
  }
  if (name === 'setTimeout') return callBack(reading, first, new Flow(reading.values([second ?? null, ...rest])));
  if (allowed.SETS_UP_ERROR.test(name) && isConstructor) return new Flow();
  if (allowed.READS_CLOCK.test(name) && !(first && call.type === 'NewExpression')) return reading.varying;
  const isCopy = allowed.CONVERTS.test(name) || allowed.PRINTS.test(name);
  if (!isCopy && !allowed.COLLECTS.test(name)) return undefined;
  reading.body.throws ||= name === 'Promise.reject';
  if (!/^(?:JSON\.|Array\.from)/.test(name)) return new Flow(reading.values(call.arguments), { isCopy });
  const data = new Flow(reading.values([first ?? null, ...rest]));
  return new Flow([data, callBack(reading, second, data)], { isCopy });
}

/** A built-in method is called for its result, which is no promise. */
function isUsedAtOnce(call: Node): boolean {
  const parent = withCasts(call).parent!;
  if (parent.type === 'LogicalExpression' && parent.right === withCasts(call)) return isUsedAtOnce(parent);
  if (parent.type === 'UnaryExpression') return parent.operator !== 'void';
  if (parent.type === 'MemberExpression') return !allowed.PROMISE_METHOD.test(lastName(parent));
  return parent.type !== 'AwaitExpression' && parent.type !== 'ExpressionStatement';
}

function callMethod(reading: Reading, call: CallNode, owner: Node, name: string): Flow | undefined {
  const { arguments: args } = call;
  if (allowed.PROMISE_METHOD.test(name)) {
    const promise = reading.value(owner);
    // An older promise is a queue.
    const runs = /^(?:Call|New)Expression$/.test(owner.type) ? call : undefined;
    const [done, failed] = name === 'then' ? args : [undefined, args[0]];
    const result = callBack(reading, done, promise, runs);
    const recovery =
      failed && reading.guarded(reading.varying, () => callBack(reading, failed, reading.failure, runs), true);
    return recovery ? new Flow([result, recovery, reading.varying]) : result;
  }
  const container = owner.type === 'Identifier' ? containerOf(bindingOf(owner)) : undefined;
  const isBuiltIn = container !== undefined && container.type !== 'ObjectExpression';
  if (isBuiltIn && allowed.CONTAINER_FILLS.test(name)) {
    reading.store(owner, new Flow(reading.values(args)), true);
    return reading.value(owner);
  }
  const reads = allowed.CONTAINER_READS.test(name) && (isBuiltIn || lastName(owner) === 'headers');
  if (reads) return new Flow(reading.values([owner, ...args]));
  if (allowed.BARE_METHOD.test(name) && args.length === 0) return new Flow([reading.value(owner), reading.unproven]);
  if (!isBuiltInMethod(reading.sight, name) || !isUsedAtOnce(call)) return undefined;
  const takesFunction = allowed.LIST_METHOD.test(name) || name === 'toSorted';
  const at = takesFunction ? 0 : name.startsWith('replace') && args[1]?.type !== 'TemplateLiteral' ? 1 : -1;
  const receiver = reading.value(owner);
  reading.computedOn.push(rootOf(owner));
  const data = new Flow([receiver, ...reading.values(args.filter((_, index) => index !== at))]);
  return new Flow([data, callBack(reading, args[at], data)]);
}

/** The options of a catalogued wrapper must all be in sight: any of them may be a hook. */
function readOptions(reading: Reading, node: Node): void {
  const options = reading.sight.originOf(node, reading.calledThrough);
  if (options === ABSENT || options.type === 'Literal') return;
  if (options.type !== 'ObjectExpression') return void reading.doubt('calls');
  for (const each of options.properties) {
    if (each.type === 'SpreadElement') {
      reading.deeper(() => (readOptions(reading, each.argument), reading.guard));
      continue;
    }
    const name = staticName(each.key, each.computed) ?? '';
    if (allowed.FAILURE_HOOK.test(name)) {
      const flow = reading.guarded(reading.varying, () => callBack(reading, each.value, reading.failure), true);
      if (!name.startsWith('on')) reading.tests.push({ flow, body: reading.body });
    } else if (allowed.WRAPPER_FIGURE.test(name) || each.value.type === 'Literal') reading.value(each.value);
    else reading.doubt('once');
  }
}

function callWrapper(reading: Reading, call: CallNode): Flow {
  const callee = unwrap(call.callee);
  // A policy that is built in the code is accepted only without functions of its own.
  const policy = reading.sight.originOf(callee.type === 'MemberExpression' ? callee.object : callee);
  const isOwnFunction = (node: Node): boolean =>
    (namesVariable(node) || isFunction(node)) && !!reading.sight.functionOf(node);
  if (policy !== ABSENT && policy.type === 'CallExpression' && findNode(policy, isOwnFunction)) reading.doubt('once');
  const results = call.arguments.flatMap((node) => {
    const task = reading.sight.functionOf(node, reading.calledThrough);
    if (!task) readOptions(reading, node);
    for (const param of task?.params ?? []) reading.given.add(param);
    return task ? [callBack(reading, node, reading.varying, call)] : [];
  });
  return new Flow(results);
}

function callWrite(reading: Reading, call: CallNode): Flow {
  const { write, otherWrites } = reading.roles;
  const callee = unwrap(call.callee);
  const client = callee.type === 'MemberExpression' ? reading.value(callee.object) : new Flow();
  const sent = new Flow(reading.values(call.arguments));
  reading.clients.push(client);
  if (call === write) {
    // `client.orders(id).create()`
    reading.sent.push(sent, ...(findNode(callee, ({ type }) => type === 'CallExpression') ? [client] : []));
    reading.writesAt(call);
    return reading.answer;
  }
  // A keyed write that follows a failure may be an undo.
  if (reading.isInHandler || enclosingFunction(call) !== enclosingFunction(write!)) reading.doubt('calls');
  reading.otherWrites.push({ sent, guard: reading.guard });
  return otherWrites!.get(call) ? sent : reading.unproven;
}

/** A call of a package's code: a generator, a timer, a test of an error, or a catalogued class such as a command or an error. */
function callPackage(reading: Reading, call: CallNode, callee: Node): Flow | undefined {
  const { sight } = reading;
  const isPromisified = callee.type === 'CallExpression' && lastName(callee.callee) === 'promisify';
  if (isPromisified)
    return globalName(callee.arguments[0] ?? callee) === 'setTimeout'
      ? new Flow(reading.values(call.arguments))
      : undefined;
  const value = sight.valueOf(callee);
  const { source = '', path = '' } = (value?.kind === 'unknown' && value.access) || {};
  if (allowed.TIMER_MODULE.test(source) && !/interval/i.test(path)) return new Flow(reading.values(call.arguments));
  const libraries = sight.file.catalog.librariesFor(source);
  if (libraries.some(({ generators }) => generators?.some(({ match }) => matches(match, path))))
    return new Flow([reading.varying, ...reading.values(call.arguments)]);
  const isPredicate = libraries.some(({ predicates = {} }) => Object.hasOwn(predicates, path.split('.').at(-1)!));
  if (isPredicate) return copyOf(reading.values(call.arguments));
  const isCatalogued = call.type === 'NewExpression' && libraries.length > 0 && !globalName(callee);
  return isCatalogued ? new Flow(reading.values(call.arguments)) : undefined;
}

/** A name counts only for what the project's files do not define: an argument, a field, or what a package gives. */
function isOutOfSight(reading: Reading, node: Node, steps = MAX_CHAIN): boolean {
  const origin = reading.sight.originOf(node);
  if (origin === ABSENT || steps === 0) return false;
  if (isField(origin)) return true;
  if ('callee' in origin) return isOutOfSight(reading, origin.callee, steps - 1);
  if (origin.type === 'MemberExpression') return isOutOfSight(reading, origin.object, steps - 1);
  if (origin.type !== 'Identifier') return false;
  const { declaration, id, scope } = bindingOf(origin);
  if (declaration?.kind === 'definition' || (id?.parent!.type === 'Property' && !id.parent.shorthand)) return false;
  if (declaration?.kind === 'variable') {
    // `const { logger } = context`
    const { id: pattern, init } = declaration.declarator;
    return pattern.type === 'ObjectPattern' && init !== null && isOutOfSight(reading, init, steps - 1);
  }
  if (declaration?.kind !== 'parameter' || !isFunction(scope) || reading.bodies.has(scope)) return true;
  // What the file itself gives for the parameter is read.
  const position = scope.params.findIndex((each) => each === declaration.pattern);
  const fallback = id!.parent!.type === 'AssignmentPattern' ? [id!.parent!.right] : [];
  return [...fallback, ...callsOf(scope).flatMap(({ arguments: args }) => args[position] ?? [])].every((given) => {
    const made = reading.sight.originOf(given);
    if (made === ABSENT || globalName(made) === 'console') return true;
    if (!isFunction(made) && made.type !== 'ObjectExpression')
      return lastName(given) === origin.name && isOutOfSight(reading, given, steps - 1);
    if (!reading.flows.has(made)) reading.value(made);
    return true;
  });
}

export function readCall(reading: Reading, call: CallNode): Flow {
  const { write, otherWrites, wrappers } = reading.roles;
  if (call === write || otherWrites?.has(call)) return callWrite(reading, call);
  if (wrappers?.has(call)) return callWrapper(reading, call);
  const written = unwrap(call.callee);
  if (written.type === 'Super') return new Flow(reading.values(call.arguments));
  const owner = written.type === 'MemberExpression' && !isField(written) ? unwrap(written.object) : undefined;
  const callee = calleeOf(reading, written);
  if (callee === ABSENT) return new Flow();
  if (isClass(callee)) return construct(reading, call, callee);
  if (isFunction(callee)) {
    if (owner) reading.receivers.add(reading.value(owner));
    else if (/Call|Conditional|Logical/.test(written.type)) reading.value(written);
    return callFunction(reading, call, callee);
  }
  if (isGiven(reading, callee)) {
    reading.body.throws = true;
    return new Flow(reading.values(call.arguments));
  }
  const known =
    callGlobal(reading, call, globalName(callee)) ??
    (owner && callMethod(reading, call, owner, lastName(written))) ??
    callPackage(reading, call, callee);
  if (known) return known;

  const args = reading.values(call.arguments);
  const receiver = owner ? reading.value(owner) : new Flow();
  // An alias does not lend its name to what it stands for.
  const isBystander = [written, callee].every((each) => allowed.BYSTANDER.test(dottedName(each)));
  if (!isBystander || !isOutOfSight(reading, owner ?? written)) return reading.doubt('calls');
  reading.handed.push(...args);
  reading.bystanders.push(receiver);
  return reading.unproven;
}
