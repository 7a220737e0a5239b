import type { TSESTree } from '@typescript-eslint/utils';
import { wordsOf } from '../../catalog/vocabulary.js';
import { enclosing, enclosingFunction, functionName, nodesBetween } from '../../syntax/functions.js';
import {
  boundNames,
  contains,
  isFunction,
  lastName,
  type CallNode,
  type FunctionNode,
  type LoopNode,
  type Node,
} from '../../syntax/nodes.js';
import { findNode, walkOwn } from '../../syntax/walk.js';
import type { LintedFile } from '../file.js';
import { localCalleeName } from '../inventory.js';
import type { Site } from '../site.js';
import { decoratedSites } from './decorators.js';
import { helperCalls } from './helper-calls.js';
import { Reach } from './reach.js';
import { holdsWrite, isAwaited, mayWrite, nameOf } from './signs.js';

/** The code that may run a write again: loops, recursion, a second call, and calls of wrappers. */

const MAX_CYCLE = 3;
const COUNTS_ATTEMPTS = /^_|attempt|retry|tries|delay|wait|backoff|ms$|pause|round|^[in]$/i;

/** In a retry, success leaves the loop, and nothing but a count or a delay is taken from a list. */
function mayBeRetryLoop(file: LintedFile, loop: LoopNode): boolean {
  if (loop.type === 'ForOfStatement') {
    const [item] = loop.left.type === 'VariableDeclaration' ? boundNames(loop.left.declarations[0].id) : [];
    const isCounting =
      loop.right.type === 'ArrayExpression' ||
      COUNTS_ATTEMPTS.test(item ?? '') ||
      COUNTS_ATTEMPTS.test(lastName(loop.right));
    if (
      !isCounting ||
      !findNode(loop.body, ({ type }) => type === 'ReturnStatement' || type === 'BreakStatement', walkOwn)
    )
      return false;
  }
  return /\b(?:await|yield)\b/.test(file.text(loop)) && holdsWrite(file, loop.body);
}

function callsBack(file: LintedFile, from: FunctionNode, start: FunctionNode, depth: number): boolean {
  return file.inventory.callersOf(from).some((call) => {
    const caller = enclosing(
      call,
      (node): node is FunctionNode => isFunction(node) && functionName(node) !== undefined,
    );
    return (
      contains(start, call) || (caller !== undefined && depth < MAX_CYCLE && callsBack(file, caller, start, depth + 1))
    );
  });
}

const HANDLES_FAILURE = /\bcatch\b|\.status|\.ok\b|\berr/;

function isRecursive(file: LintedFile, fn: FunctionNode): boolean {
  const name = functionName(fn);
  if (name === undefined || file.inventory.callsNamed(name).length === 0 || !HANDLES_FAILURE.test(file.text(fn)))
    return false;
  const callsItself = file.inventory.callsNamed(name).some((call) => contains(fn, call));
  return (
    (callsItself || (file.inventory.callersOf(fn).length <= 8 && callsBack(file, fn, fn, 1))) && holdsWrite(file, fn)
  );
}

/** `setTimeout(attempt, delay)` inside `attempt` is a call too. */
function schedulesItself(call: CallNode): FunctionNode | undefined {
  const name =
    call.arguments[0]?.type === 'Identifier' && nameOf(call) === 'setTimeout' ? call.arguments[0].name : undefined;
  return name === undefined
    ? undefined
    : enclosing(call, (node): node is FunctionNode => isFunction(node) && functionName(node) === name);
}

const verbOf = (call: CallNode): string | undefined => wordsOf(lastName(call.callee))[0];

function writesAgain(file: LintedFile, attempt: Node, recovery: Node): boolean {
  const again = file.inventory.callsIn(recovery).filter(mayWrite);
  if (again.length === 0) return false;
  const first = file.inventory.callsIn(attempt).filter((call) => mayWrite(call) && isAwaited(call));
  return again.some((second) => first.some((call) => verbOf(call) === verbOf(second)));
}

/** `let res = await post(); if (res.status >= 500) res = await post();` */
function repeatsOnResult(file: LintedFile, second: CallNode, earlier: readonly CallNode[]): boolean {
  const fn = enclosingFunction(second);
  const tests = nodesBetween(second, fn).flatMap((node) =>
    node.type === 'IfStatement' || node.type === 'ConditionalExpression' ? [node.test] : [],
  );
  return earlier.some((first) => {
    const holder = first.parent.type === 'AwaitExpression' ? first.parent.parent : undefined;
    const names =
      holder?.type === 'VariableDeclarator'
        ? boundNames(holder.id)
        : holder?.type === 'AssignmentExpression'
          ? boundNames(holder.left)
          : [];
    const mentions = (node: Node): boolean => node.type === 'Identifier' && names.includes(node.name);
    const isTested =
      tests.some((test) => findNode(test, mentions)) || (names.length > 0 && file.text(first) === file.text(second));
    return isTested && enclosingFunction(first) === fn;
  });
}

function secondCalls(file: LintedFile): FunctionNode[] {
  const earlier = new Map<string, CallNode[]>();
  const found: FunctionNode[] = [];
  for (const call of file.inventory.calls) {
    if (call.parent.type !== 'AwaitExpression' && call.parent.type !== 'ReturnStatement') continue;
    const same = earlier.get(nameOf(call)) ?? [];
    const fn =
      same.length > 0 && mayWrite(call) && repeatsOnResult(file, call, same) ? enclosingFunction(call) : undefined;
    if (fn) found.push(fn);
    earlier.set(nameOf(call), [...same.slice(-2), call]);
  }
  return found;
}

export function catchCallsIn(file: LintedFile): (TSESTree.CallExpression & { callee: TSESTree.MemberExpression })[] {
  return file.inventory.calls.filter(
    (call): call is TSESTree.CallExpression & { callee: TSESTree.MemberExpression } =>
      call.callee.type === 'MemberExpression' && lastName(call.callee) === 'catch' && call.arguments.length > 0,
  );
}

export function retrySites(file: LintedFile): Site[] {
  const { inventory, sites } = file;
  const hasLocalCalls = inventory.calls.some((call) => inventory.functionsNamed(localCalleeName(call)).length > 0);
  const nodes = [
    ...inventory.loops.filter((loop) => mayBeRetryLoop(file, loop)),
    ...inventory.tries.filter(({ block, handler }) => handler && writesAgain(file, block, handler)),
    ...file.ask(catchCallsIn).filter((call) => writesAgain(file, call.callee, call.arguments[0]!)),
    ...file.ask(helperCalls).flatMap(({ node, reach }) => (reach & Reach.Repeats ? [node] : [])),
  ];
  const functions = [
    ...(hasLocalCalls ? inventory.functions.filter((fn) => isRecursive(file, fn)) : []),
    ...inventory.calls.flatMap((call) => schedulesItself(call) ?? []),
    ...secondCalls(file),
  ];
  return [
    ...new Set([
      ...nodes.map((node) => sites.at(node)),
      ...functions.map((fn) => sites.ofFunction(fn)),
      ...decoratedSites(file),
    ]),
  ];
}
