import type { TSESTree } from '@typescript-eslint/utils';
import { ITERATES } from '../interpreter/builtins/lists.js';
import { PURE_METHOD } from '../interpreter/builtins/texts.js';
import { PROMISE_METHODS } from '../interpreter/language/promises.js';
import { isLogLine, meaningOfName } from '../knowledge/actions.js';
import { Catalog } from '../knowledge/catalog.js';
import { STEERS_RETRY } from '../knowledge/vocabulary.js';
import { Callees, type Target } from '../program/callees.js';
import { Project } from '../program/project.js';
import type { SourceModule } from '../program/source-module.js';
import { isAwaited, isDiscarded } from '../program/syntax/awaited.js';
import { declarationOf, declared } from '../program/syntax/declarations.js';
import { enclosing, withCasts } from '../program/syntax/functions.js';
import { dottedName, isClass, isFunction, isLoop, lastName, rootName, staticName, unwrap, type FunctionNode, type Node } from '../program/syntax/nodes.js';
import { handlerAround, mayComeRound, namesBoundTo, secondCalls } from '../program/syntax/repetition.js';
import { tagOn } from '../program/syntax/tags.js';
import { findNode, walkOwn } from '../program/syntax/walk.js';
import { May, NOTHING, only, REACHES_OUTSIDE, union, WRITES, type Summary } from './abilities.js';
import { bodyOf, librariesBehind } from './body.js';
import { argumentsOf, calleeOf, carriesRequest, mayResend, methodSpelledIn, pathSpelledIn, summaryAmong, summaryOfName, summaryOfOpaque, summaryOfRequestBy, summaryOfTag, type CallLike } from './opaque-summary.js';

/** A chain of calls this long is taken to do anything. */
const MAX_DEPTH = 200;
/** A longer cycle of functions is a program's structure, and no retry. */
const MAX_CYCLE = 8;
const ANYTHING: Summary = { may: REACHES_OUTSIDE | May.CallOpaque, writes: -1 };
const REPEATS = May.Repeat | May.RepeatGiven;

/** By file and position, so that the trees can go. */
const summariesOfRun = (): Map<string, Summary> => new Map();

interface Visit {
  readonly key: string;
  summary: Summary;
  /** The earliest function under way that it leads back to. */
  reaches: number;
  isInCycle: boolean;
}

/** Whether a call may start work, by where it stands. What only gives a value to go on with is not followed. */
export function mayAct(call: CallLike): boolean {
  if (call.type === 'NewExpression') return false;
  const { parent } = withCasts(call);
  const isHandedOn =
    parent?.type === 'CallExpression' &&
    parent.callee !== call &&
    (isAwaited(parent) || lastName(parent.callee) === 'push');
  return isHandedOn || isAwaited(call) || isDiscarded(call);
}

export const isForgotten = (call: CallLike): boolean => !isAwaited(call) && isDiscarded(call) && !argumentsOf(call).some(isFunction);

/** The arguments of a call, with the values in the option objects and lists among them. */
function handedIn(nodes: readonly (Node | null)[], depth = 0): Node[] {
  return nodes.flatMap((each): Node[] => {
    const node =
      each && unwrap(each.type === 'SpreadElement' ? each.argument : each.type === 'Property' ? each.value : each);
    if (node?.type === 'ObjectExpression') return depth < 3 ? handedIn(node.properties, depth + 1) : [];
    if (node?.type === 'ArrayExpression') return depth < 3 ? handedIn(node.elements, depth + 1) : [];
    return node && node.type !== 'Literal' && node.type !== 'TemplateLiteral' ? [node] : [];
  });
}

/** What functions and calls may do. A function is walked once in a run, when a site first leads to it. */
export class Summaries {
  readonly callees: Callees;
  readonly #ofCalls = new Map<Node, Summary>();
  readonly #visits: Visit[] = [];
  #current: Visit | undefined;
  #depth = 0;

  constructor(
    private readonly project: Project,
    private readonly catalog: Catalog,
  ) {
    this.callees = new Callees(project, (from, source, imported) => catalog.locate(project, from, source, imported));
  }

  /** A function that the program calls by this name. */
  ofCallee(fn: FunctionNode, module: SourceModule, name: string): Summary {
    const tag = tagOn(fn, module);
    if (tag) return summaryOfTag(tag, name);
    const summary = this.ofFunction(fn, module);
    // A body that only leads to unknown code leaves the function's name as the best evidence.
    const isUntold = summary.may & May.CallOpaque && !(summary.may & WRITES) && meaningOfName(name).source === 'name';
    return isUntold ? union(summary, summaryOfName(name)) : summary;
  }

  /** Functions that call each other share one summary, so it does not matter which of them is asked first. */
  ofFunction(fn: FunctionNode, module: SourceModule): Summary {
    const known = this.project.shared(summariesOfRun);
    const key = `${fn.range[0]} ${module.path}`;
    const done = known.get(key);
    if (done) return done;
    const caller = this.#current;
    const earlier = this.#visits.findLastIndex((visit) => visit.key === key);
    if (earlier >= 0) {
      caller!.reaches = Math.min(caller!.reaches, earlier);
      caller!.isInCycle = true;
      return NOTHING;
    }
    if (this.#depth >= MAX_DEPTH) return ANYTHING;

    const index = this.#visits.length;
    const visit = { key, summary: NOTHING, reaches: index, isInCycle: false };
    this.#visits.push((this.#current = visit));
    this.#depth++;
    visit.summary = this.#ofBody(fn, module);
    this.#depth--;
    this.#current = caller;
    if (visit.reaches < index) {
      caller!.reaches = Math.min(caller!.reaches, visit.reaches);
      caller!.isInCycle = true;
      return NOTHING;
    }
    const cycle = this.#visits.splice(index);
    const repeats = visit.isInCycle && cycle.length <= MAX_CYCLE ? only(REPEATS | May.Recur) : NOTHING;
    const summary = cycle.reduce((sum, each) => union(sum, each.summary), repeats);
    for (const each of cycle) known.set(each.key, summary);
    return summary;
  }

  /** A call with the functions that it is handed. */
  ofCall(call: CallLike, module: SourceModule): Summary {
    const known = this.#ofCalls.get(call);
    if (known) return known;
    const summary = this.#ofCall(call, module);
    // Inside a cycle, what a callee does is not known yet.
    if (!this.#current?.isInCycle) this.#ofCalls.set(call, summary);
    return summary;
  }

  /** What calling the value of an expression may do. */
  ofValue(node: Node, module: SourceModule): Summary {
    let summary = NOTHING;
    for (const target of this.callees.of(node, module)) {
      if (target.kind === 'function')
        summary = union(summary, this.ofCallee(target.node, target.module, dottedName(node)));
      else if (target.kind === 'opaque' && node.type !== 'CallExpression')
        summary = union(summary, target.source === undefined ? only(May.CallGiven) : summaryOfName(dottedName(node)));
      else if (target.kind === 'instance' || target.kind === 'object')
        summary = union(summary, this.#ofMethods(target));
    }
    return summary;
  }

  #ofMethods({ node, module }: Extract<Target, { kind: 'instance' | 'class' | 'object' }>): Summary {
    const members: readonly Node[] =
      node.type === 'ObjectExpression' ? node.properties : isClass(node) ? node.body.body : [];
    return members.reduce(
      (sum, each) =>
        'value' in each && isFunction(each.value as Node)
          ? union(sum, this.ofFunction(each.value as FunctionNode, module))
          : sum,
      NOTHING,
    );
  }

  #ofCall(call: CallLike, module: SourceModule): Summary {
    const name = dottedName(calleeOf(call));
    if (isLogLine(name)) return NOTHING;
    const handed = handedIn(argumentsOf(call));
    const functions = handed.filter((node) => this.#isFunctionAtHand(node, module));
    const isFollowed =
      mayAct(call) ||
      functions.length > 0 ||
      this.#isFunctionAtHand(unwrap(calleeOf(call)), module) ||
      librariesBehind(this.catalog, calleeOf(call)).length > 0;
    const own =
      (isFollowed && !isLanguageCall(call)) || this.catalog.isTaughtName(name)
        ? this.#ofTargets(call, name, module)
        : NOTHING;
    let summary = own;
    let isResent = false;
    for (const node of own.may & May.CallGiven ? handed : functions) {
      summary = union(summary, this.ofValue(node, module));
      isResent ||= this.callees
        .of(node, module)
        .some((each) => each.kind === 'opaque' && this.catalog.librariesFor(each.source).some(mayResend));
    }
    const leavesToCaller =
      isGivenCallee(call) ||
      handed.some((node) => (isFunction(node) ? this.ofFunction(node, module).may & May.CallGiven : isParameter(node)));
    const dropped = May.Recur | May.CallAgain | May.HandToRepeater | (leavesToCaller ? 0 : May.CallGiven);
    summary = {
      may: (summary.may & ~dropped) | (own.may & May.RepeatGiven || (own.may & May.Repeat && (own.may & May.NameKey || maySteerRetry(call))) || isResent ? May.HandToRepeater : 0),
      writes: summary.writes,
    };
    if (own.may & (May.CallOpaque | May.CallGiven) && carriesRequest(call))
      summary = union(summary, summaryOfRequestBy('POST', call));
    return summary;
  }

  /** A function that can be told for one without opening an import: `() => {}`, `send`, `this.send.bind(this)`. */
  #isFunctionAtHand(node: Node, module: SourceModule): boolean {
    if (node.type === 'CallExpression') return lastName(node.callee) === 'bind';
    const isOwnMember = node.type === 'MemberExpression' && node.object.type === 'ThisExpression';
    return isOwnMember
      ? this.callees.of(node, module).some(({ kind }) => kind === 'function')
      : isFunction(declared(node));
  }

  #ofTargets(call: CallLike, name: string, module: SourceModule): Summary {
    const taught = this.catalog.isTaughtName(name) ? summaryAmong(this.catalog.taughtByName, name, call) : undefined;
    if (taught && (taught.isSure || taught.summary !== NOTHING)) return taught.summary;
    const targets = this.callees.of(calleeOf(call), module);
    const isKnown = (target: Target): boolean =>
      target.kind === 'function' || (target.kind === 'opaque' && this.catalog.librariesFor(target.source).length > 0);
    const hasKnown = targets.some(isKnown);
    let summary = NOTHING;
    for (const target of targets.length > 0 ? targets : [{ kind: 'opaque', source: undefined, path: name } as const]) {
      const tag = target.kind === 'signature' ? tagOn(target.node, target.module) : undefined;
      if (tag) return summaryOfTag(tag, name);
      // Nobody sees the failure of what is started and not waited for, but it may lead back here.
      if (target.kind === 'function' && target.node.async && isForgotten(call) && target.module !== module) continue;
      if (target.kind === 'function') summary = union(summary, this.ofCallee(target.node, target.module, name));
      else if (target.kind === 'opaque' && (!hasKnown || isKnown(target)))
        summary = union(summary, this.#ofOpaque(target, name, call, module));
      else if (!hasKnown)
        summary = union(summary, this.#ofOpaque({ source: undefined, path: name }, name, call, module));
    }
    // A helper that serves every method does what this call tells it to.
    const method = summary.may & May.Request ? methodSpelledIn(call) : undefined;
    return method === 'GET' ? { ...summary, may: summary.may & ~May.Request } : summary;
  }

  #ofOpaque(
    { source, path }: { source: string | undefined; path: string },
    name: string,
    call: CallLike,
    module: SourceModule,
  ): Summary {
    const [first] = argumentsOf(call);
    // `client.send(new XCommand(input))` does what its command says.
    const command =
      first && path.endsWith('.send')
        ? this.callees
            .of(first, module)
            .find(
              (each) =>
                each.kind === 'opaque' && this.catalog.librariesFor(each.source).some(({ commands }) => commands),
            )
        : undefined;
    if (command?.kind === 'opaque')
      return summaryOfOpaque(this.catalog, command.source, command.path.slice(0, -2), name, call);
    const summary = summaryOfOpaque(this.catalog, source, path, name, call);
    const namesKey = summary.may & May.CallOpaque && handsKey(this.catalog, call);
    return union(summary, {
      may: (source === undefined && isGivenCallee(call) ? May.CallGiven : 0) | (namesKey ? May.Write : 0),
      writes: namesKey ? 1 : 0,
    });
  }

  /** What a function gains from one of its calls. Once a call says what is sent, the callers above have no say in it. */
  #gainFrom(call: CallLike, { may, writes }: Summary, module: SourceModule): Summary {
    const isReturned = isAwaited(call) && !isDiscarded(call) && namesBoundTo(call).length === 0;
    const handsOn = isDiscarded(call) && argumentsOf(call).some(isParameter);
    const dropped = (isDiscarded(call) ? May.Swallow : 0) | (handsOn ? 0 : May.Change | May.Throw) | (isReturned ? 0 : May.AnswerError);
    let kept = may & ~(May.HandToRepeater | May.ChangeOwn | dropped);
    if (may & (REPEATS | May.HandleGiven)) {
      const isGiven = this.#leavesWorkToCaller(call, module);
      if (!isGiven) kept &= ~(May.RepeatGiven | May.HandleGiven);
      const passesOn =
        argumentsOf(call).length > 0 &&
        argumentsOf(call).every((each) => isParameter(each.type === 'SpreadElement' ? each.argument : each));
      if (!(may & (May.RepeatGiven | May.NameKey)) && !passesOn) kept &= ~May.Repeat;
    }
    return { may: kept, writes };
  }

  #leavesWorkToCaller(call: CallLike, module: SourceModule): boolean {
    const callbacks = argumentsOf(call).map(unwrap).filter(isFunction);
    if (callbacks.length === 0) return argumentsOf(call).length + Number(isGivenCallee(call)) > 0 && !pathSpelledIn(call);
    return callbacks.some((fn) => this.ofFunction(fn, module).may & (May.CallGiven | May.Request));
  }

  #ofBody(fn: FunctionNode, module: SourceModule): Summary {
    const body = bodyOf(fn, this.catalog);
    const summaries = new Map(body.calls.map((call) => [call, this.ofCall(call, module)]));
    let summary = only(body.may);
    for (const [call, each] of summaries)
      if (each !== NOTHING) summary = union(summary, this.#gainFrom(call, each, module));
    for (const listener of body.listeners) summary = union(summary, this.ofFunction(listener, module));

    const WORK = WRITES | May.CallGiven | May.CallOpaque;
    const work = body.calls.filter((call) => summaries.get(call)!.may & WORK);
    const isGiven = (call: CallLike): boolean =>
      (summaries.get(call)!.may & (May.CallGiven | May.Request | May.CallOpaque)) !== 0 &&
      this.#leavesWorkToCaller(call, module);
    const isRetried = (call: CallLike): boolean =>
      enclosing(call, (node) => node === fn || (isLoop(node) && mayComeRound(node))) !== fn;
    const again = secondCalls(
      work,
      (first, second) => dottedName(calleeOf(first)) === dottedName(calleeOf(second)),
    ).map(({ first }) => first);
    const isCalledByHandler = (call: CallLike): boolean => {
      const handler = handlerAround(call);
      return (
        handler !== undefined &&
        handler.type !== 'CatchClause' &&
        (this.ofValue(handler, module).may & summaries.get(call)!.may & WORK) !== 0
      );
    };
    const repeated = [...work.filter((call) => isRetried(call) || isCalledByHandler(call)), ...again];
    const races = body.calls.some((call) => dottedName(calleeOf(call)) === 'Promise.race');
    const caught = [...summaries].filter(([call]) => handlerAround(call));
    const gained =
      // Only a write is given a key, wherever in its arguments.
      (summary.may & May.NameKey && summary.may & May.CallOpaque ? May.Address : 0) |
      (repeated.length > 0 ? May.Repeat | May.CallAgain : 0) |
      (repeated.some(isGiven) ? May.RepeatGiven : 0) |
      (races || caught.some(([call, { may }]) => may & WORK && (isGiven(call) || summary.may & May.NameKey))
        ? May.HandleGiven
        : 0) |
      (caught.some(([, { may }]) => may & (May.Read | May.CallGiven)) ? May.Swallow : 0);
    return union(summary, { may: gained, writes: gained & May.Address });
  }
}

/** A method of a promise, a list or a text. It only runs the function that it is handed. */
function isLanguageCall(call: CallLike): boolean {
  const callee = unwrap(calleeOf(call));
  if (callee.type !== 'MemberExpression' || callee.object.type === 'ThisExpression') return false;
  const method = lastName(callee);
  const [first] = argumentsOf(call);
  if (ITERATES.test(method)) return first !== undefined && isFunction(declared(first));
  return (
    Object.hasOwn(PROMISE_METHODS, method) ||
    (PURE_METHOD.test(method) && method !== 'search') ||
    method === 'json' ||
    method === 'text'
  );
}

/** A helper that says itself what it repeats answers for that, unless its caller gives it a count, a flag or a filter. */
function maySteerRetry(call: CallLike): boolean {
  const steers = (node: Node): boolean =>
    node.type === 'Property'
      ? STEERS_RETRY.test(staticName(node.key, node.computed) ?? '')
      : node.parent === call && (isFunction(node) || (node.type === 'Literal' && typeof node.value !== 'string'));
  return argumentsOf(call).some((argument) => findNode(argument, steers, walkOwn));
}

function isParameter(node: Node): boolean {
  const name = rootName(node);
  return name !== '' && declarationOf(name, node)?.declaration.kind === 'parameter';
}

/** `work()` or `options.work()`, but not a method of the data that a function is given. */
function isGivenCallee(call: CallLike): boolean {
  const callee = unwrap(calleeOf(call));
  const root = callee.type === 'Identifier' ? declared(callee) : callee;
  const isHeld =
    callee.type === 'Identifier' &&
    !isFunction(root) &&
    declarationOf(callee.name, callee)?.scope.type === 'BlockStatement';
  return isHeld || (isParameter(root) && (callee.type === 'Identifier' || isAwaited(call)));
}

function handsKey(catalog: Catalog, call: CallLike): boolean {
  const isKey = (node: Node): boolean =>
    catalog.isKeyName(lastName(node)) ||
    (node.parent?.type === 'Property' && catalog.isKeyName(staticName(node.parent.key, node.parent.computed) ?? ''));
  const holdsKey = (argument: Node): boolean =>
    findNode(declared(argument), (node: TSESTree.Node) => isKey(node), walkOwn) !== undefined;
  return argumentsOf(call).some((argument) => isKey(argument) || (!isFunction(argument) && holdsKey(argument)));
}
