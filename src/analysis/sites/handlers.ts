import type { TSESTree } from '@typescript-eslint/utils';
import { LOGGING, stakeOfName, TIDYING, UNDO } from '../../catalog/vocabulary.js';
import { statementsOf } from '../../syntax/declarations.js';
import { enclosingFunction } from '../../syntax/functions.js';
import { boundNames, isFunction, lastName, unwrap, type CallNode, type Node } from '../../syntax/nodes.js';
import { findNode, walkOwn } from '../../syntax/walk.js';
import type { LintedFile } from '../file.js';
import { localCalleeName } from '../inventory.js';
import type { Site } from '../site.js';
import { helperCalls } from './helper-calls.js';
import { Reach } from './reach.js';
import { catchCallsIn } from './retries.js';
import { isLanguageCall, mayWaitForWrite, nameOf, soundsLikeWrite } from './signs.js';

/** The handlers that may turn a write's failure into a plain one. */

interface Guarded {
  /** What is traced. */
  readonly node: Node;
  readonly attempt: Node;
  /** Absent when the handler is in a helper. */
  readonly handler?: Node;
  readonly exit?: Node;
}

const DEADLINE = /timeout|timed.?out|signal|deadline|AbortError|Promise\.race/i;
const MONEY =
  /pay(?!load)|charge|refund|transfer|invoice|order|journal|(?<![.$])transaction|credit|subscription|quote|withdraw|deposit/i;

export function isUndo(name: string): boolean {
  return UNDO.test(name.slice(name.lastIndexOf('.') + 1)) && !TIDYING.test(name);
}

/** The `return` or `throw` after a `try` whose block returns: only the handler leads to it. */
export function exitAfter([block, node]: readonly (Node | undefined)[]): Node | undefined {
  if (block?.type !== 'BlockStatement' || node?.type !== 'TryStatement') return undefined;
  if (node.block.body.at(-1)?.type !== 'ReturnStatement') return undefined;
  const next = block.body[block.body.indexOf(node) + 1];
  return next?.type === 'ReturnStatement' || next?.type === 'ThrowStatement' ? next : undefined;
}

function guardedByTry(node: TSESTree.TryStatement): Guarded[] {
  if (!node.handler) return [];
  const exit = exitAfter([node.parent, node]);
  return [{ node: exit ? node.parent : node, attempt: node.block, handler: node.handler, exit }];
}

/** `write().then(done, failed)` */
function guardedByThen(call: CallNode): Guarded[] {
  const {
    callee,
    arguments: { 1: handler },
  } = call;
  return handler && callee.type === 'MemberExpression' && lastName(callee) === 'then'
    ? [{ node: call, attempt: callee.object, handler: unwrap(handler) }]
    : [];
}

/** A handler that only logs, or throws the error on, tells nobody that the write failed. */
function givesVerdict(file: LintedFile, handler: Node): boolean {
  if (handler.type !== 'CatchClause' && handler.type !== 'IfStatement' && !isFunction(handler)) return true;
  if (isFunction(handler) && handler.body.type !== 'BlockStatement') return true;
  const [caught] = boundNames(handler.type === 'CatchClause' ? handler.param : null);
  const decides = (node: Node): boolean =>
    (node.type === 'ReturnStatement' && node.argument !== null) ||
    (node.type === 'ThrowStatement' && lastName(node.argument) !== caught);
  const acts = (call: CallNode): boolean =>
    call.type === 'CallExpression' &&
    !LOGGING.test(nameOf(call)) &&
    (!isLanguageCall(call) || /^(?:push|reject)$/.test(lastName(call.callee)));
  return (
    findNode(handler, decides, walkOwn) !== undefined ||
    file.inventory.callsIn(handler).some(acts) ||
    /status|state/.test(file.text(handler))
  );
}

/** The text of the attempt, and of the functions of this file that it calls. */
function textBehind(file: LintedFile, calls: readonly CallNode[]): string {
  const helpers = calls.flatMap((call) => file.inventory.functionsNamed(localCalleeName(call)));
  return [...calls, ...helpers].map((node) => file.text(node)).join('\n');
}

/** Whether the linted file shows a ground on which `recommended` could report. */
function showsGround(file: LintedFile, { attempt, handler }: Guarded, writes: readonly CallNode[]): boolean {
  const { inventory } = file;
  if (handler && inventory.callsIn(handler).some((call) => isUndo(nameOf(call)))) return true;
  const isLocal = (call: CallNode): boolean => inventory.functionsNamed(localCalleeName(call)).length > 0;
  const likely = writes.filter(
    (call) => soundsLikeWrite(call) || isLocal(call) || /fetch|request/i.test(lastName(call.callee)),
  );
  if (writes.some((call) => stakeOfName(nameOf(call)) === 'money' || MONEY.test(nameOf(call)))) return true;
  if (likely.length === 0) return false;
  const text = textBehind(file, likely);
  const usesClient = likely.some((call) => /^(?:post|request)$/.test(lastName(call.callee)));
  return (
    usesClient ||
    MONEY.test(text.slice(0, 300)) ||
    DEADLINE.test(text) ||
    DEADLINE.test(file.text(attempt)) ||
    (handler !== undefined && DEADLINE.test(file.text(handler))) ||
    /\btimeout\w*:/i.test(file.module.text)
  );
}

/** `const { error } = await client.send(…); if (error) …` */
function testedErrors(file: LintedFile): Guarded[] {
  return file.inventory.calls.flatMap((call) => {
    const declaration =
      call.parent.type === 'AwaitExpression' && call.parent.parent.type === 'VariableDeclarator'
        ? call.parent.parent.parent
        : undefined;
    const siblings = declaration && soundsLikeWrite(call) ? statementsOf(declaration.parent) : [];
    const next = siblings[siblings.indexOf(declaration!) + 1];
    const fn = next?.type === 'IfStatement' && /err/i.test(file.text(next.test)) ? enclosingFunction(call) : undefined;
    return fn ? [{ node: fn, attempt: call, handler: next }] : [];
  });
}

export function handlerSites(file: LintedFile, needsGround: boolean): Site[] {
  const guarded: Guarded[] = [
    ...file.inventory.tries.flatMap(guardedByTry),
    ...file.inventory.calls.filter((call) => call.arguments.length === 2).flatMap(guardedByThen),
    ...file
      .ask(catchCallsIn)
      .map((node) => ({ node, attempt: node.callee.object, handler: unwrap(node.arguments[0]!) })),
    ...file.ask(helperCalls).flatMap(({ node, reach }) => (reach & Reach.Handles ? [{ node, attempt: node }] : [])),
    ...testedErrors(file),
  ];
  return guarded
    .filter((each) => {
      const writes = file.inventory.callsIn(each.attempt).filter(mayWaitForWrite);
      if (writes.length === 0 || (each.handler && !each.exit && !givesVerdict(file, each.handler))) return false;
      return !needsGround || showsGround(file, each, writes);
    })
    .map(({ node }) => (isFunction(node) ? file.sites.ofFunction(node) : file.sites.at(node)));
}
