import { RETRY_WRAPPER } from '../../catalog/vocabulary.js';
import { declarationsIn } from '../../syntax/declarations.js';
import { enclosing, withCasts } from '../../syntax/functions.js';
import { isFunction, lastName, rootName, unwrap, type CallNode, type Node } from '../../syntax/nodes.js';
import { findNode } from '../../syntax/walk.js';
import type { LintedFile } from '../file.js';
import { Reach, reachOf } from './reach.js';
import { carriesRequest, holdsWrite, isLanguageCall, nameOf, takesCallback } from './signs.js';

/** Calls that hand a function or a request to something that may repeat it, or handle its failure. */
export interface HelperCall {
  readonly node: Node;
  readonly reach: number;
}

/** Methods by which a library's policy object runs its work. */
const POLICY_METHOD = /^(?:execute|attempt|pipe|addNode)$/;

function isWrapperOfCatalog(file: LintedFile, call: CallNode): boolean {
  const { catalog, inventory } = file;
  if (catalog.isTaughtName(nameOf(call))) return true;
  return catalog.librariesFor(inventory.importSourceOf(rootName(call.callee))).some(({ wrappers }) => wrappers);
}

function passesWork(file: LintedFile, call: CallNode): boolean {
  const isWorkReference = (argument: Node): boolean =>
    file.inventory.functionsNamed(lastName(argument)).some((fn) => holdsWrite(file, fn));
  if (call.arguments.some((argument) => argument.type === 'Identifier' && isWorkReference(argument))) return true;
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

function reachOfCall(file: LintedFile, call: CallNode): number {
  const name = nameOf(call);
  if (call.arguments.length === 0 || isLanguageCall(call) || call.parent.type === 'Decorator') return 0;
  const isNamedSo = RETRY_WRAPPER.test(name) || isWrapperOfCatalog(file, call);
  const method = lastName(call.callee);
  if (isNamedSo || (method === 'pipe' && RETRY_WRAPPER.test(file.module.text))) {
    const isOnlyRead = takesCallback(call) && !passesWork(file, call) && method !== 'pipe';
    return isOnlyRead ? 0 : Reach.Repeats;
  }
  if (call.type === 'NewExpression' || name === 'fetch') return 0;
  const isRequest = carriesRequest(call) && !call.arguments.some(isFunction);
  const isChained = findNode(call.callee, (node) => node.type === 'CallExpression') !== undefined;
  const isCandidate =
    isRequest || ((!isChained || POLICY_METHOD.test(method)) && passesWork(file, call)) || callsWrappedFunction(call);
  return isCandidate ? reachOf(file, file.resolve(call.callee)) : 0;
}

export function helperCalls(file: LintedFile): HelperCall[] {
  return file.inventory.calls.flatMap((call) => {
    const reach = reachOfCall(file, call);
    return reach === 0 ? [] : [{ node: endOfChain(call), reach }];
  });
}
