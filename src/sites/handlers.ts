import type { TSESTree } from '@typescript-eslint/utils';
import { LOGGING, stakeOfName, TIDYING, TOOL_ERROR, UNDO } from '../knowledge/vocabulary.js';
import { statementsOf } from '../program/syntax/declarations.js';
import { enclosingFunction } from '../program/syntax/functions.js';
import { boundNames, isFunction, lastName, unwrap, type CallNode, type Node } from '../program/syntax/nodes.js';
import { findNode, walkOwn } from '../program/syntax/walk.js';
import type { LintedFile } from './file.js';
import { localCalleeName } from './inventory.js';
import type { Site } from './site.js';
import { helperCalls } from './helper-calls.js';
import { Reach } from './reach.js';
import { catchCallsIn } from './retries.js';
import { isLanguageCall, mayWaitForWrite, nameOf, soundsLikeWrite } from './signs.js';
import { toolBodies } from './tools.js';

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
  return handler && callee.type === 'MemberExpression'
    ? [{ node: call, attempt: callee.object, handler: unwrap(handler) }]
    : [];
}

function mayUndo(file: LintedFile, handler: Node): boolean {
  const { inventory } = file;
  const helpers = inventory.callsIn(handler).flatMap((call) => inventory.functionsNamed(localCalleeName(call)));
  return (
    /At: null/.test(file.text(handler)) ||
    [handler, ...helpers].some((node) => inventory.callsIn(node).some((call) => isUndo(nameOf(call))))
  );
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

/** The writes for which the linted file shows a ground on which `recommended` could report. */
function withGround(file: LintedFile, { attempt, handler }: Guarded, writes: readonly CallNode[]): readonly CallNode[] {
  const { inventory } = file;
  const handling = handler ? file.text(handler) : '';
  if (TOOL_ERROR.test(handling) || (handler && mayUndo(file, handler))) return writes;
  const isTimed = DEADLINE.test(handling) || DEADLINE.test(file.text(attempt));
  return writes.filter((call) => {
    if (stakeOfName(nameOf(call)) === 'money' || MONEY.test(nameOf(call))) return true;
    const helpers = inventory.functionsNamed(localCalleeName(call));
    const method = lastName(call.callee);
    const sends = soundsLikeWrite(call) || /fetch|request/i.test(method);
    if (!sends && helpers.length === 0) return false;
    const text = [call, ...helpers].map((node) => file.text(node)).join('\n');
    const mayHaveTimedClient = /^(?:post|request)$/.test(method) || (sends && file.ask(setsTimeout));
    return isTimed || mayHaveTimedClient || MONEY.test(text.slice(0, 300)) || DEADLINE.test(text);
  });
}

const setsTimeout = ({ module }: LintedFile): boolean => /\btimeout\w*:/i.test(module.text);

/** `const { error } = await client.send(…); if (error) …` */
function testedErrors(file: LintedFile): Guarded[] {
  const found: Guarded[] = [];
  for (const call of file.inventory.awaitedCalls) {
    if (call.parent.type !== 'AwaitExpression' || call.parent.parent.type !== 'VariableDeclarator') continue;
    const declaration = call.parent.parent.parent;
    const siblings = statementsOf(declaration.parent);
    const next = siblings[siblings.indexOf(declaration) + 1];
    const isTested = next?.type === 'IfStatement' && /err/i.test(file.text(next.test));
    const fn = isTested && soundsLikeWrite(call) && enclosingFunction(call);
    if (fn) found.push({ node: fn, attempt: call, handler: next });
  }
  return found;
}

export function handlerSites(file: LintedFile, needsGround: boolean): Site[] {
  const guarded: Guarded[] = [
    ...file.inventory.tries.flatMap(guardedByTry),
    ...file.inventory.callsEndingIn('then').flatMap(guardedByThen),
    ...file
      .ask(catchCallsIn)
      .map((node) => ({ node, attempt: node.callee.object, handler: unwrap(node.arguments[0]!) })),
    ...file.ask(helperCalls).flatMap(({ node, reach }) => (reach & Reach.Handles ? [{ node, attempt: node }] : [])),
    ...testedErrors(file),
  ];
  return guarded.flatMap((each) => {
    const { node, attempt, handler, exit } = each;
    // A tool's own handlers are traced with the tool.
    if (file.ask(toolBodies).has(isFunction(node) ? node : enclosingFunction(node)!)) return [];
    const writes = file.inventory.callsIn(attempt).filter(mayWaitForWrite);
    const wanted = needsGround && writes.length > 0 ? withGround(file, each, writes) : writes;
    if (wanted.length === 0 || (handler && !exit && !givesVerdict(file, handler))) return [];
    if (handler && wanted.length < writes.length) return [file.sites.narrowed(node, wanted)];
    return [isFunction(node) ? file.sites.ofFunction(node) : file.sites.at(node)];
  });
}
