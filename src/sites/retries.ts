import type { TSESTree } from '@typescript-eslint/utils';
import { wordsOf } from '../knowledge/vocabulary.js';
import { declarationsIn } from '../program/syntax/declarations.js';
import { enclosing, enclosingFunction, functionName, nodesBetween } from '../program/syntax/functions.js';
import { assignmentsIn } from '../program/syntax/mutations.js';
import {
  boundNames,
  contains,
  dottedName,
  isFunction,
  lastName,
  rootName,
  type CallNode,
  type FunctionNode,
  type LoopNode,
  type Node,
} from '../program/syntax/nodes.js';
import { findNode, mayLeave } from '../program/syntax/walk.js';
import type { LintedFile } from './file.js';
import { localCalleeName } from './inventory.js';
import type { Site } from './site.js';
import { decoratedSites } from './decorators.js';
import { helperCalls } from './helper-calls.js';
import { Reach } from './reach.js';
import { holdsWrite, mayWaitForWrite, mayWrite, nameOf, soundsLikeWrite } from './signs.js';

/** The code that may run a write again: loops, recursion, a second call, and calls of wrappers. */

const MAX_CYCLE = 3;
const COUNTS_ATTEMPTS =
  /^_|[aA]ttempt|[rR]etr(?:y|ies)|^tries|Tries|[dD]elay|^wait|[bB]ackoff|^ms$|Ms$|^pause|^round|^[in]$|ATTEMPT|RETR|DELAY|BACKOFF/;

const WAITS = /^(?:sleep|wait|delay|pause|setTimeout)$/;
const TURNS_PAGES =
  /cursor|page(?:Token|\+\+| \+=)|nextPage|nextLink|offset|hasMore|has_more|(?<!(?:delay|wait|backoff)s?)\.shift\(\)/i;

function countsAttempts(file: LintedFile, { left, right, body }: TSESTree.ForOfStatement): boolean {
  const items = left.type === 'VariableDeclaration' ? boundNames(left.declarations[0].id) : [];
  const list = dottedName(right);
  if (right.type === 'ArrayExpression' || /^(?:Array|range)\b/.test(list)) return true;
  if ([...items, ...list.split('.')].some((name) => COUNTS_ATTEMPTS.test(name))) return true;
  // Whatever its name, an item that is only waited for is a delay.
  const isItem = (node: Node): boolean => node.type === 'Identifier' && items.includes(node.name);
  return file.inventory.callsIn(body).some((call) => WAITS.test(lastName(call.callee)) && call.arguments.some(isItem));
}

/** `for (let i = 0; i < list.length; i++)`, whose body leaves `i` and the list alone. */
function walksList(file: LintedFile, loop: LoopNode): boolean {
  if (loop.type !== 'ForStatement' || !loop.update || loop.test?.type !== 'BinaryExpression') return false;
  const { left, right } = loop.test;
  const grows = (call: CallNode): boolean =>
    `${rootName(call.callee)}.length` === dottedName(right) && /\.(?:push|splice)$/.test(nameOf(call));
  return (
    lastName(right) === 'length' &&
    !assignmentsIn(loop.body).has(lastName(left)) &&
    !file.inventory.callsIn(loop.body).some(grows)
  );
}

/** In a retry, success leaves the loop, and nothing but a count or a delay is taken from a list. */
function mayBeRetryLoop(file: LintedFile, loop: LoopNode): boolean {
  if (loop.type === 'ForOfStatement' && !countsAttempts(file, loop)) return false;
  if ((loop.type === 'ForOfStatement' || walksList(file, loop)) && !mayLeave(loop)) return false;
  const text = file.text(loop);
  if (TURNS_PAGES.test(text) && !/attempt|retr[yi]|tries/i.test(text)) return false;
  return /\b(?:await|yield)\b/.test(text) && holdsWrite(file, loop.body);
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

const HANDLES_FAILURE = /\bcatch\b|\.reject\b|\.status|\.ok\b|\berr/;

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
  const name = call.arguments[0]?.type === 'Identifier' ? call.arguments[0].name : undefined;
  return name === undefined
    ? undefined
    : enclosing(call, (node): node is FunctionNode => isFunction(node) && functionName(node) === name);
}

const verbOf = (call: CallNode): string | undefined => wordsOf(lastName(call.callee))[0];

/** Whether two calls may be the same write: by name, by a local function around it, or as two ways to send. */
function mayBeSameWrite(file: LintedFile, first: CallNode, second: CallNode): boolean {
  const reaches = (outer: CallNode, inner: CallNode): boolean =>
    file.inventory
      .functionsNamed(localCalleeName(outer))
      .some((fn) => file.inventory.callsIn(fn).some((each) => nameOf(each) === nameOf(inner)));
  const isOtherText = (node: Node): boolean =>
    node.type === 'Literal' && /\w \w/.test(node.raw) && !file.text(first).includes(node.raw);
  if (second.arguments.some(isOtherText)) return false;
  if (nameOf(first) === nameOf(second) || reaches(first, second) || reaches(second, first)) return true;
  return verbOf(first) === verbOf(second) && soundsLikeWrite(first) && soundsLikeWrite(second);
}

/** The site of a handler that may make a call of its attempt again. */
function callsAgain(file: LintedFile, node: Node, attempt: Node, recovery: Node | null | undefined): Site[] {
  const again = recovery ? file.inventory.callsIn(recovery).filter(mayWaitForWrite) : [];
  // `send().catch(send)`
  const named = recovery?.type === 'Identifier' ? recovery.name : undefined;
  const isRepeated = (call: CallNode): boolean =>
    mayWaitForWrite(call) && (nameOf(call) === named || again.some((second) => mayBeSameWrite(file, call, second)));
  const repeated = again.length > 0 || named ? file.inventory.callsIn(attempt).filter(isRepeated) : [];
  return repeated.length > 0 ? [file.sites.narrowed(node, repeated)] : [];
}

/** The same text, which does not merely go to another variable of the same name. */
function isSameCall(file: LintedFile, first: CallNode, second: CallNode): boolean {
  const scopeOf = (call: CallNode): Node | undefined =>
    enclosing(call, (node) => declarationsIn(node).has(rootName(call.callee)));
  return file.text(first) === file.text(second) && (soundsLikeWrite(first) || scopeOf(first) === scopeOf(second));
}

/** `let res = await post(); if (res.status >= 500) res = await post();`, or the same call after a `try`. */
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
    const isCaught = (node: Node): boolean =>
      node.type === 'TryStatement' && contains(node.block, first) && !contains(node, second);
    const isCondition = /^(?:If|Logical|Unary)/.test(holder?.type ?? '');
    const mayBeSeen = names.length > 0 || isCondition || nodesBetween(first, fn).some(isCaught);
    const mayBeSkipped = /\b(?:if|catch|case)\b|\?\s|\|\||&&/.test(
      file.module.text.slice(first.range[1], second.range[0]),
    );
    const isTested =
      tests.some((test) => findNode(test, mentions)) ||
      (mayBeSeen && (mayBeSkipped || isCondition) && isSameCall(file, first, second));
    return isTested && enclosingFunction(first) === fn;
  });
}

const WAITS_FOR_RESULT = /\b(?:await|yield)\b|\.(?:then|catch)\b/;

function secondCalls(file: LintedFile): Site[] {
  const earlier = new Map<string, CallNode[]>();
  const found: Site[] = [];
  for (const call of file.inventory.awaitedCalls) {
    if (call.parent.type !== 'AwaitExpression' && call.parent.type !== 'ReturnStatement') continue;
    const name = nameOf(call);
    const same = earlier.get(name) ?? [];
    const fn =
      same.length > 0 && mayWrite(call) && repeatsOnResult(file, call, same) ? enclosingFunction(call) : undefined;
    if (fn && WAITS_FOR_RESULT.test(file.text(fn))) found.push(file.sites.narrowed(fn, same));
    earlier.set(name, [...same.slice(-2), call]);
  }
  return found;
}

export function catchCallsIn(file: LintedFile): (TSESTree.CallExpression & { callee: TSESTree.MemberExpression })[] {
  return file.inventory
    .callsEndingIn('catch')
    .filter(
      (call): call is TSESTree.CallExpression & { callee: TSESTree.MemberExpression } =>
        call.callee.type === 'MemberExpression' && call.arguments.length > 0,
    );
}

export function retrySites(file: LintedFile): Site[] {
  const { inventory, sites } = file;
  const nodes = [
    ...inventory.loops.filter((loop) => mayBeRetryLoop(file, loop)),
    ...file.ask(helperCalls).flatMap(({ node, reach }) => (reach & Reach.Repeats ? [node] : [])),
  ];
  const functions = [
    ...inventory.functions.filter((fn) => isRecursive(file, fn)),
    ...inventory
      .callsEndingIn('setTimeout')
      .map(schedulesItself)
      .filter((fn) => fn !== undefined),
  ];
  return [
    ...new Set([
      ...nodes.map((node) => sites.at(node)),
      ...functions.map((fn) => sites.ofFunction(fn)),
      ...inventory.tries.flatMap((node) => callsAgain(file, node, node.block, node.handler)),
      ...file.ask(catchCallsIn).flatMap((call) => callsAgain(file, call, call.callee, call.arguments[0])),
      ...secondCalls(file),
      ...decoratedSites(file),
    ]),
  ];
}
