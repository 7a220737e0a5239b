import { RETRY_WRAPPER } from '../knowledge/vocabulary.js';
import { declarationsIn } from '../program/syntax/declarations.js';
import { enclosing, withCasts } from '../program/syntax/functions.js';
import { isFunction, lastName, unwrap, type CallNode, type Node } from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import type { LintedFile } from './file.js';
import { Reach, reachOf } from './reach.js';
import { carriesRequest, holdsWrite, isLanguageCall, MENTIONS_REQUEST, nameOf, takesCallback } from './signs.js';

/** Calls that hand a function or a request to something that may repeat it, or handle its failure. */
export interface HelperCall {
  readonly node: Node;
  readonly reach: number;
}

/** Methods by which a library's policy object runs its work. */
const POLICY_METHOD = /^(?:execute|attempt|pipe|addNode)$/;

const DEFINES_TEST = /^(?:describe|it|test|(?:before|after)(?:Each|All)?)$/;

/** `send`, `this.send` or `this.send.bind(this)`. */
function referredName(node: Node): string | undefined {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'MemberExpression') return node.object.type === 'ThisExpression' ? lastName(node) : undefined;
  const callee = node.type === 'CallExpression' ? node.callee : undefined;
  return callee?.type === 'MemberExpression' && lastName(callee) === 'bind' ? referredName(callee.object) : undefined;
}

function passesWork(file: LintedFile, call: CallNode): boolean {
  const isWorkReference = (argument: Node): boolean =>
    file.inventory.functionsNamed(referredName(argument)).some((fn) => holdsWrite(file, fn));
  if (call.arguments.some(isWorkReference)) return true;
  return takesCallback(call) && call.arguments.some((argument) => holdsWrite(file, argument));
}

/** A call of a variable that a wrapper's result was stored in: `const open = retrying(create); open(ticket)`. */
function callsWrappedFunction(call: CallNode): boolean {
  const callee = unwrap(call.callee);
  if (callee.type !== 'Identifier' || call.arguments.length === 0) return false;
  const holder = enclosing(call, (node) => node.type === 'Program');
  const declaration = declarationsIn(holder!).get(callee.name);
  const init = declaration?.kind === 'variable' ? declaration.declarator.init : undefined;
  return init?.type === 'CallExpression' && RETRY_WRAPPER.test(nameOf(init));
}

/** The whole of `request.post(url).send(body).retry(2)`, which is sent at its end. */
function endOfChain(call: CallNode): Node {
  let end: Node = call;
  for (
    let next = withCasts(end).parent;
    next?.type === 'MemberExpression' && next.parent.type === 'CallExpression';
    next = withCasts(end).parent
  ) {
    if (!/^(?:send|set|retry|timeout|query|type|accept|auth)$/.test(lastName(next))) break;
    end = next.parent;
  }
  return end;
}

/** A hook that retries only when told to, with options that are all written out and do not tell it. */
function leavesRetriesOff(file: LintedFile, call: CallNode): boolean {
  const policies = file.librariesBehind(call.callee).flatMap(({ wrappers = [] }) => wrappers);
  const isOffByDefault = policies.length > 0 && policies.every(({ count }) => count?.once.includes(undefined));
  const isSilent = (argument: Node): boolean =>
    argument.type === 'ObjectExpression' &&
    argument.properties.every((each) => each.type === 'Property' && !RETRY_WRAPPER.test(file.text(each.key)));
  return isOffByDefault && call.arguments.every(isSilent);
}

/** `isRetryable(error)` and `getBackoffDelay(attempt)` serve a retry, and run none. */
const SERVES_RETRY =
  /^(?:is|has|should|can|calculate|compute|parse)[A-Z](?!.*With)|^get(?!.*With).*(?:Retry|Backoff)(?:Delay|After|Count|Ms|Config|Options)/;

function reachOfWrapper(file: LintedFile, call: CallNode): number {
  if (leavesRetriesOff(file, call)) return 0;
  const method = lastName(call.callee);
  const mustHoldWrite = takesCallback(call)
    ? method !== 'pipe'
    : SERVES_RETRY.test(method) && !file.isTaught(call.callee);
  const isOnlyRead = mustHoldWrite && !passesWork(file, call);
  return isOnlyRead || isLanguageCall(call) ? 0 : Reach.Repeats;
}

function isHandedWork(file: LintedFile, call: CallNode, mentionsRequest: boolean): boolean {
  if (mentionsRequest && carriesRequest(call) && !call.arguments.some(isFunction)) return nameOf(call) !== 'fetch';
  if (!passesWork(file, call)) return false;
  const isCurried = call.callee.type === 'CallExpression' && call.callee.callee.type === 'Identifier';
  return (
    isCurried ||
    POLICY_METHOD.test(lastName(call.callee)) ||
    !findNode(call.callee, ({ type }) => type === 'CallExpression')
  );
}

export function helperCalls(file: LintedFile): HelperCall[] {
  const mentionsRetry = RETRY_WRAPPER.test(file.module.text);
  const mentionsRequest = MENTIONS_REQUEST.test(file.module.text);
  const ofLibrary = new Set(file.callsInto(({ wrappers }) => wrappers));
  const isWrapper = (call: CallNode): boolean =>
    ofLibrary.has(call) ||
    file.isTaught(call.callee) ||
    (mentionsRetry && (RETRY_WRAPPER.test(nameOf(call)) || lastName(call.callee) === 'pipe'));
  const mayBeHelper = (call: CallNode): boolean =>
    call.type === 'CallExpression' &&
    !(call.callee.type === 'Identifier' && DEFINES_TEST.test(call.callee.name)) &&
    !isLanguageCall(call) &&
    (isHandedWork(file, call, mentionsRequest) || (mentionsRetry && callsWrappedFunction(call)));

  const found: HelperCall[] = [];
  for (const call of file.inventory.calls) {
    if (call.arguments.length === 0 || call.parent.type === 'Decorator') continue;
    const reach = isWrapper(call)
      ? reachOfWrapper(file, call)
      : mayBeHelper(call) && reachOf(file, file.resolve(call.callee));
    if (reach) found.push({ node: endOfChain(call), reach });
  }
  return found;
}
