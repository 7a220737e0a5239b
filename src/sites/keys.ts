import { DATABASE, soundsLikeRead } from '../knowledge/vocabulary.js';
import { isAwaited } from '../program/syntax/awaited.js';
import { enclosing, enclosingFunction, nodesBetween } from '../program/syntax/functions.js';
import { isFunction, isLoop, lastName, staticName, type FunctionNode, type Node } from '../program/syntax/nodes.js';
import { walk } from '../program/syntax/walk.js';
import { ITERATES } from '../interpreter/builtins/lists.js';
import { evaluate } from '../interpreter/language/expressions.js';
import { demand } from '../interpreter/values/demand.js';
import { Origin, type Scope, type Value } from '../interpreter/values/types.js';
import type { LintedFile } from './file.js';
import type { Site } from './site.js';
import { nameOf, soundsLikeWrite } from './signs.js';

/** The code in which one key may serve different actions. */

const MAX_CALLERS = 12;

/** The expression that a node gives as a key, in a property, an assignment or a `set` call. */
function keyGivenBy(file: LintedFile, node: Node): Node | undefined {
  const namesKey = (key: Node, computed: boolean): boolean =>
    file.catalog.isKeyName((staticName(key, computed) ?? lastName(key)).replace(/_?header$/i, ''));
  if (node.type === 'Property' && node.parent.type === 'ObjectExpression')
    return namesKey(node.key, node.computed) ? node.value : undefined;
  if (node.type === 'AssignmentExpression' && node.left.type === 'MemberExpression') {
    return namesKey(node.left.property, node.left.computed) ? node.right : undefined;
  }
  if (node.type !== 'CallExpression') return undefined;
  const [first, second] = node.arguments;
  if (first?.type === 'Literal' && second && namesKey(first, true)) return second;
  return node.arguments.find((each) => each.type === 'Identifier' && file.catalog.isKeyName(each.name));
}

/** A key that is stored, looked up or kept in a set is not sent by that call. */
function staysHere(key: Node): boolean {
  const call = enclosing(key, (node) => node.type === 'CallExpression' || isFunction(node));
  if (call?.type !== 'CallExpression') return false;
  const name = nameOf(call);
  if (DATABASE.test(name)) return true;
  if (isAwaited(call)) return soundsLikeRead(name) && !/fetch|query/i.test(name);
  return call.arguments.length === 1 && key.parent === call && /\.(?:has|add|get|delete|includes)$/.test(name);
}

const isIteration = (node: Node): boolean =>
  isLoop(node) || (node.type === 'CallExpression' && ITERATES.test(lastName(node.callee)));

function withCallers(file: LintedFile, fn: FunctionNode): FunctionNode[] {
  const callers = file.inventory.callersOf(fn).slice(0, MAX_CALLERS);
  return [fn, ...callers.flatMap((call) => enclosingFunction(call) ?? [])];
}

function demanded(value: Value, { run }: Scope): Value {
  demand(run, value);
  return value;
}

function sitesForKey(file: LintedFile, key: Node): Site[] {
  const { inventory, sites } = file;
  // The innermost may be a retry, with the items around it.
  const iterations = nodesBetween(key, undefined).filter(isIteration).slice(0, 2);
  const fn = enclosingFunction(key);
  const origins = file.peek(key, (scope) => demanded(evaluate(key, scope), scope).origins) ?? Origin.Input;
  const mayOutliveCall = !(origins & (Origin.Input | Origin.Lookup | Origin.Answer));
  const loops =
    fn && iterations.length === 0
      ? inventory.loops.filter((loop) => enclosingFunction(loop) === fn && loop.range[0] > key.range[0])
      : [];
  // A helper that is handed its key may be handed the same one for each item.
  const callingLoops = (fn && !mayOutliveCall ? inventory.callersOf(fn).slice(0, MAX_CALLERS) : []).flatMap(
    (call) => enclosing(call, isIteration) ?? [],
  );
  const isDefault = !fn || (fn.parent.type === 'MethodDefinition' && fn.parent.kind === 'constructor');
  const users = isDefault ? inventory.calls.filter(soundsLikeWrite) : [];
  const sameCalls = fn
    ? inventory
        .callsIn(fn)
        .filter((call) => isAwaited(call) && soundsLikeWrite(call))
        .map(nameOf)
    : [];
  const writesTwice = new Set(sameCalls).size < sameCalls.length;
  return [
    ...[...iterations, ...loops, ...callingLoops, ...users].map((node) => sites.at(node)),
    ...(fn && (mayOutliveCall || writesTwice) ? withCallers(file, fn).map((each) => sites.ofFunction(each)) : []),
  ];
}

export function keySites(file: LintedFile): Site[] {
  const sites = new Set<Site>();
  walk(file.module.program!, (node) => {
    if ((isFunction(node) || node.type.endsWith('Statement')) && !file.catalog.mentionsKey(file.text(node)))
      return false;
    const key = keyGivenBy(file, node);
    if (key && !staysHere(key)) for (const site of sitesForKey(file, key)) sites.add(site);
    return true;
  });
  return [...sites];
}
