import type { TSESTree } from '@typescript-eslint/utils';
import { LOGGING, stakeOfName } from '../../knowledge/vocabulary.js';
import {
  dottedName,
  isFunction,
  lastName,
  perNode,
  unwrap,
  type CallNode,
  type Node,
} from '../../program/syntax/nodes.js';
import { findNode } from '../../program/syntax/walk.js';
import { callBuiltinMethod } from '../builtins/methods.js';
import { callDeclared, callExternal, constructExternal, callByName } from '../../models/dispatch.js';
import { isFromLibrary } from '../../models/external-call.js';
import { MAX_CALL_DEPTH } from '../limits.js';
import type { Run } from '../run.js';
import { isCallable, isNullish, oneOf } from '../values/choices.js';
import { array, derive, named, placeOf, routeOf, UNDEFINED } from '../values/create.js';
import { stringOf } from '../values/inspect.js';
import { Origin, type Call, type Closure, type OneOf, type Place, type Scope, type Value } from '../values/types.js';
import { instantiate, withKeyFields } from './classes.js';
import {
  callClosed,
  closureStaysClosed,
  distanceOf,
  importBehind,
  importStaysClosed,
  isReadWhole,
} from './closed-calls.js';
import { evaluate, propertyKey, readMember, SKIPPED } from './expressions.js';
import { freezeAll } from './freeze.js';
import { exportedValue, importValue } from './imports.js';
import { elementsOf, getMember } from './members.js';
import { bindParameters } from './patterns.js';
import { settle } from './promises.js';
import { childScope, define } from './scopes.js';
import { execute, here, leaveWith } from './statements.js';

/** Methods whose result is awaited in place of their receiver. */
const CONTINUES = /^(?:then|catch|finally|json|text|promise|unwrap)$/;
/** Functions that await their arguments. */
const AWAITS_ARGUMENTS = /^Promise\.|timeout|deadline|tryCatch|^to$/i;
/** What compilers wrap around `require`. */
const INTEROP = /^_+(?:importDefault|importStar|toESM|interopRequire\w+)$/;

const CHANGES_SOMETHING = /^(?:Await|Update|Assignment)Expression$/;

/** The first argument of `await safely(api.createOrder(order))` is a promise. */
function isWriteByName(node: Node | undefined): boolean {
  return (
    node?.type === 'CallExpression' &&
    node.callee.type === 'MemberExpression' &&
    stakeOfName(dottedName(node)) !== undefined
  );
}

const syntaxOf = perNode((node: CallNode) => {
  const name = dottedName(node.callee);
  const matters = (each: Node): boolean => isFunction(each) || CHANGES_SOMETHING.test(each.type);
  return {
    name,
    callee: unwrap(node.callee),
    awaitsArguments: AWAITS_ARGUMENTS.test(name) || (!name.includes('.') && isWriteByName(node.arguments[0])),
    onlyLogs: LOGGING.test(name) && name !== 'Math.log' && !node.arguments.some((each) => findNode(each, matters)),
  };
});

export function evaluateArguments(nodes: readonly Node[], scope: Scope, awaited = false): Value[] {
  const args: Value[] = [];
  for (const node of nodes) {
    if (node.type !== 'SpreadElement') {
      args.push(evaluate(node, scope, awaited));
      continue;
    }
    const list = evaluate(node.argument, scope);
    const { values, exact } = elementsOf(scope.run, list);
    args.push(...(exact ? values : ['0', '1', '2'].map((index) => getMember(scope.run, list, index))));
  }
  return args;
}

function isRecursingTooDeeply(callee: Closure, place: Place): boolean {
  let [sameCall, sameFunction] = [0, 0];
  for (let frame = place.frame; frame.caller; frame = frame.caller.frame) {
    if (frame.fn !== callee.node) continue;
    sameFunction++;
    if (frame.caller.node === place.node) sameCall++;
  }
  return sameCall >= (callee.scope.run.watching ? 2 : 1) || sameFunction >= 4;
}

export function unreadResult({ run, name, args, self, place }: Call): Value {
  const parts = freezeAll(run, self ? [self, ...args] : args);
  return derive(name, parts, { made: place, origins: Origin.Opaque });
}

function runBody(callee: Closure, { run, args, self, place }: Call): Value {
  const { node } = callee;
  const frame = {
    module: callee.scope.frame.module,
    fn: node,
    caller: place,
    depth: place.frame.depth + 1,
    distance: distanceOf(callee, place),
    route: routeOf(place),
  };
  const scope = childScope(callee.scope, node, frame);
  if (node.type !== 'ArrowFunctionExpression') {
    const receiver = self ?? named(run, 'this', Origin.Instance);
    [scope.self, scope.home] = [() => receiver, callee.home];
    if (node.params.length === 0) define(scope, 'arguments', array(run, args));
  }
  const mark = run.exits.length;
  bindParameters(node, args, scope);
  if (node.body.type === 'BlockStatement') execute(node.body, scope);
  else leaveWith('return', node.body, node.body, scope);
  return run.join([here(scope), ...run.take(mark, ({ kind }) => kind === 'return')]);
}

function callClosure(callee: Closure, call: Call): Value {
  const { run, place } = call;
  if (isRecursingTooDeeply(callee, place)) return unreadResult(call);
  if (place.frame.depth >= MAX_CALL_DEPTH) {
    run.world.project.onLimit(`calls nest more than ${MAX_CALL_DEPTH} deep`);
    return unreadResult(call);
  }
  const { async, generator } = callee.node;
  return async || generator ? settle(run, () => runBody(callee, call)) : runBody(callee, call);
}

/** Calls each function that a value may be. Where some can be read, those that cannot are left out. */
function invokeEach({ options, tests }: OneOf, call: Call): Value {
  const { run } = call;
  const present = options.filter((option) => !isNullish(option));
  const isKnown = (option: Value): boolean => option.kind !== 'unknown' || isFromLibrary(run, option);
  const [first = UNDEFINED, ...others] = present.some(isKnown) ? present.filter(isKnown) : present.slice(0, 1);
  if (others.length === 0 || first.kind === 'unknown') return invoke(first, call);
  const isFirst = derive('is', [first, ...tests]);
  return run.branch(
    isFirst,
    () => invoke(first, call),
    () => invoke(oneOf(others, tests), call),
  );
}

export function invoke(callee: Value, call: Call): Value {
  const { run } = call;
  if (!run.state) return UNDEFINED;
  switch (callee.kind) {
    case 'closure': {
      const declared = callDeclared(callee, call);
      if (declared) return declared;
      const before = { effects: run.trace.effects.length, unread: run.unreadCalls };
      const result = callClosure(callee, call);
      const foundNothing = run.trace.effects.length === before.effects && run.unreadCalls > before.unread;
      return (foundNothing && callByName(call)) || result;
    }
    case 'unknown':
      return callExternal(callee, call);
    case 'native':
      return callee.call(call);
    case 'oneOf':
      return invokeEach(callee, call);
    case 'namespace': {
      const main = exportedValue(run, callee.module, 'default');
      return main.kind === 'namespace' ? unreadResult(call) : invoke(main, call);
    }
    default:
      return unreadResult(call);
  }
}

/** Calls a function on behalf of a library or of the language. */
export function callValue(run: Run, callee: Value, args: readonly Value[], place: Place, self?: Value): Value {
  const name = callee.kind === 'unknown' ? (callee.access?.path ?? '') : '';
  run.descend();
  const result = invoke(callee, { run, place, name, self, args, awaited: true });
  run.ascend();
  return result;
}

function evaluateCompilerHelper(node: TSESTree.CallExpression, name: string, scope: Scope): Value | undefined {
  const [first, second, , fourth] = node.arguments;
  if (!first) return undefined;
  if (name === 'require') {
    const source = stringOf(evaluate(first, scope));
    return source === undefined ? undefined : importValue(scope.run, scope.frame.module, source, '*');
  }
  if (INTEROP.test(name)) return evaluate(first, scope);
  const body = name === '__awaiter' && fourth ? evaluate(fourth, scope) : undefined;
  if (!body || !isCallable(body)) return undefined;
  const { values } = elementsOf(scope.run, evaluate(second!, scope));
  return callValue(scope.run, body, values, placeOf(node, scope), evaluate(first, scope));
}

export function evaluateCall(node: TSESTree.CallExpression, scope: Scope, awaited: boolean): Value {
  const { run } = scope;
  const { name, callee: target, onlyLogs, awaitsArguments } = syntaxOf(node);
  if (onlyLogs || target.type === 'Super') return derive('log', []);
  const helper = lastName(target);
  const compiled =
    helper === 'require' || helper.startsWith('_') ? evaluateCompilerHelper(node, helper, scope) : undefined;
  if (compiled) return compiled;

  const { statement } = run;
  const callWith = (self: Value | undefined): Call => {
    const args = evaluateArguments(node.arguments, scope, awaited && awaitsArguments);
    const place = placeOf(node, scope);
    run.statement = statement;
    run.note('call', place, name, () => freezeAll(run, args));
    return { run, place, name, self, args, awaited };
  };
  const source = importBehind(target, scope);
  const early = source === undefined ? undefined : callWith(undefined);
  if (early && importStaysClosed(source!, early))
    return callClosed(source!, early, (call) => callImported(target, scope, call));

  const member = target.type === 'MemberExpression' ? target : undefined;
  const self = member && evaluate(member.object, scope, awaited && CONTINUES.test(helper));
  const key = member && propertyKey(member.property, member.computed, scope);
  if (self && (self === SKIPPED || (member.optional && isNullish(self)))) return SKIPPED;
  const plainCallee = member ? undefined : evaluate(target, scope);
  if (plainCallee && node.optional && isNullish(plainCallee)) return SKIPPED;

  const call = early ? { run, place: early.place, name, self, args: early.args, awaited } : callWith(self);
  const builtin = self && typeof key === 'string' ? callBuiltinMethod(self, key, call) : undefined;
  if (builtin) return builtin;
  const callee = plainCallee ?? readMember(self!, member!, key!, scope);
  if (node.optional && isNullish(callee)) return SKIPPED;
  return early ? callOpen(callee, call) : callKnown(callee, call);
}

function callImported(target: Node, scope: Scope, call: Call): Value {
  if (target.type !== 'MemberExpression') return invoke(evaluate(target, scope), call);
  const self = evaluate(target.object, scope);
  return invoke(readMember(self, target, lastName(target), scope), { ...call, self });
}

function callOpen(callee: Value, call: Call): Value {
  const { run } = call;
  const { isEager } = run;
  run.isEager ||= callee.kind === 'closure' && isReadWhole(callee, call);
  const result = invoke(callee, call);
  run.isEager = isEager;
  return result;
}

/** Like `invoke`, for a call in the source, which may stay closed. */
export function callKnown(callee: Value, call: Call): Value {
  return callee.kind === 'closure' && closureStaysClosed(callee, call)
    ? callClosed(callee.scope.frame.module.path, call, (later) => invoke(callee, later))
    : callOpen(callee, call);
}

export function construct(run: Run, callee: Value, args: readonly Value[], place: Place, name = ''): Value {
  const main = callee.kind === 'namespace' ? exportedValue(run, callee.module, 'default') : callee;
  if (main.kind === 'class') return withKeyFields(run, instantiate(run, main, args, place));
  const call = { run, place, name, self: undefined, args, awaited: false };
  if (callee.kind === 'oneOf')
    return construct(
      run,
      callee.options.find((each) => !isNullish(each))!,
      args,
      place,
      name,
    );
  return callee.kind === 'unknown' ? constructExternal(callee, call) : unreadResult(call);
}

export function evaluateNew(node: TSESTree.NewExpression, scope: Scope): Value {
  const { run } = scope;
  const { name } = syntaxOf(node);
  const source = run.watching ? undefined : importBehind(node.callee, scope);
  if (source !== undefined && name.endsWith('Error')) return derive(name, [], { truthy: true });
  const callee = evaluate(node.callee, scope);
  return construct(
    scope.run,
    callee,
    evaluateArguments(node.arguments, scope),
    placeOf(node, scope),
    syntaxOf(node).name,
  );
}

/** A tag such as `sql` or `gql` passes its text on; when awaited, it is a call with that text. */
export function evaluateTagged(
  node: TSESTree.TaggedTemplateExpression,
  text: Value,
  scope: Scope,
  awaited: boolean,
): Value {
  const tag = awaited ? evaluate(node.tag, scope) : undefined;
  if (tag?.kind !== 'unknown') return text;
  const call = {
    run: scope.run,
    place: placeOf(node, scope),
    name: dottedName(node.tag),
    self: undefined,
    args: [text],
    awaited,
  };
  return invoke(tag, call);
}
