import { RETRY_WRAPPER } from '../knowledge/vocabulary.js';
import type { SourceModule } from '../program/source-module.js';
import {
  boundNames,
  dottedName,
  isLoop,
  lastName,
  perNode,
  rootName,
  type CallNode,
  type FunctionNode,
  type LoopNode,
  type Node,
} from '../program/syntax/nodes.js';
import { findNode, mayLeave, returnedIn, walk, walkOwn } from '../program/syntax/walk.js';
import type { Value } from '../interpreter/values/types.js';
import { resolveIn, type LintedFile } from './file.js';

/** What a helper may do with what it is handed, judged from its syntax and that of the helpers it hands it on to. */
export const Reach = { Repeats: 1, Handles: 2 } as const;

const MAX_DEPTH = 4;
const MAX_FORWARDS = 6;
const SENDS = /fetch|request|send|call|http|post|exec|run|dispatch|transport|attempt|again|client|api/i;
const READS_STREAM = /[rR]eader\.(?:read|cancel)\b/;

interface Summary {
  reach: number;
  /** The calls that it hands a parameter on to. */
  forwards: CallNode[];
}

const isHandler = (node: Node): boolean =>
  node.type === 'CatchClause' || (node.type === 'CallExpression' && lastName(node.callee) === 'catch');

/** A loop that waits, and that something other than the end of a list can stop. */
function mayRetry(loop: LoopNode): boolean {
  const waits = (node: Node): boolean =>
    node.type === 'YieldExpression' || (node.type === 'AwaitExpression' && !READS_STREAM.test(dottedName(node)));
  const walksList =
    !('test' in loop) || (loop.test?.type === 'BinaryExpression' && lastName(loop.test.right) === 'length');
  return findNode(loop.body, waits, walkOwn) !== undefined && (!walksList || mayLeave(loop));
}

const summaryOf = perNode((fn: FunctionNode): Summary => {
  const given = new Set(fn.params.flatMap(boundNames));
  const mentionsGiven = (node: Node): boolean => node.type === 'Identifier' && given.has(node.name);
  const summary: Summary = { reach: 0, forwards: [] };
  const called = new Set<string>();
  // No second call can follow what is returned with no `try` around it.
  const lastActs = new Set(returnedIn(fn, ({ type }) => type !== 'TryStatement'));
  let [handles, callsGiven] = [false, false];
  walk(fn.body, (node) => {
    if (isLoop(node) && mayRetry(node)) summary.reach |= Reach.Repeats;
    if (node.type === 'VariableDeclarator' && node.init && findNode(node.init, mentionsGiven))
      for (const name of boundNames(node.id)) given.add(name);
    handles ||= isHandler(node);
    if (node.type !== 'CallExpression') return;
    const name = dottedName(node.callee);
    const isGiven = given.has(rootName(node.callee));
    const isHandedOn = node.arguments.some((argument) => findNode(argument, mentionsGiven));
    if (RETRY_WRAPPER.test(name) || ((isGiven || isHandedOn) && SENDS.test(lastName(node.callee)) && called.has(name)))
      summary.reach |= Reach.Repeats;
    if (isGiven && !name.includes('.') && called.has(name)) summary.reach |= Reach.Repeats;
    if (!lastActs.has(node) && !/error$|^(?:now|log)$/i.test(name)) called.add(name);
    callsGiven ||= isGiven;
    if (isHandedOn && !isGiven && name.split('.').length <= 3) summary.forwards.push(node);
  });
  if (handles && callsGiven) summary.reach |= Reach.Handles;
  return summary;
});

/** The forwards that are worth following: a function passed on, or a call that may send. */
function isWorthFollowing(call: CallNode, fn: FunctionNode): boolean {
  const name = dottedName(call.callee);
  const passesFunction = (argument: Node): boolean =>
    /Function/.test(argument.type) ||
    (argument.type === 'Identifier' && fn.params.some((each) => boundNames(each).includes(argument.name)));
  return (
    !/^(?:JSON|Object|Array|Math|Promise|String|console)\b|log/i.test(name) &&
    (SENDS.test(lastName(call.callee)) ||
      name.startsWith('this.') ||
      (!name.includes('.') && call.arguments.some(passesFunction)))
  );
}

const knownReach = (): Map<FunctionNode, number> => new Map();

function reachOfFunction(
  file: LintedFile,
  fn: FunctionNode,
  module: SourceModule,
  callers: readonly FunctionNode[],
): number {
  if (callers.includes(fn)) return Reach.Repeats;
  const known = file.ask(knownReach);
  if (known.has(fn) || callers.length >= MAX_DEPTH) return known.get(fn) ?? 0;
  const summary = summaryOf(fn);
  let { reach } = summary;
  for (const call of summary.forwards.filter((each) => isWorthFollowing(each, fn)).slice(0, MAX_FORWARDS)) {
    if (reach & Reach.Repeats) break;
    reach |= reachOf(
      file,
      file.peek(call, (scope) => resolveIn(call.callee, scope), module),
      [...callers, fn],
    );
  }
  known.set(fn, reach);
  return reach;
}

export function reachOf(file: LintedFile, callee: Value | undefined, callers: readonly FunctionNode[] = []): number {
  if (callee?.kind === 'closure') return reachOfFunction(file, callee.node, callee.scope.frame.module, callers);
  if (callee?.kind === 'native') return Reach.Repeats;
  const libraries = file.catalog.librariesFor(callee?.kind === 'unknown' ? callee.access?.source : undefined);
  return libraries.some(({ wrappers, clientRetries, http }) => wrappers ?? clientRetries ?? http?.interceptors)
    ? Reach.Repeats
    : 0;
}
