import { May, WRITES_OUTSIDE } from '../models/abilities.js';
import { isAwaited, isDiscarded } from '../program/syntax/awaited.js';
import { enclosing } from '../program/syntax/functions.js';
import { contains, isFunction, lastName, type CallNode, type Node } from '../program/syntax/nodes.js';
import { handlerAround, isTested } from '../program/syntax/repetition.js';
import { findNode } from '../program/syntax/walk.js';
import type { LintedFile } from './file.js';
import type { Site } from './site.js';

/** Functions in which a look-up, whose failure may be swallowed, decides whether a write is made. */

/** A look-up that guards a write ends the function, or skips the write, when it finds something. */
function mayStopWith(lookup: CallNode, last: CallNode): boolean {
  const holder = enclosing(lookup, (node) => isFunction(node) || node.type === 'ReturnStatement');
  return holder?.type === 'ReturnStatement' || isTested(lookup, last, (test) => !onlyDemands(test));
}

/** `if (!user) throw …`: with nothing found, the code goes no further. */
function onlyDemands(test: Node): boolean {
  const { parent } = test;
  if (parent?.type !== 'IfStatement' || test.type !== 'UnaryExpression' || parent.alternate) return false;
  const body = parent.consequent.type === 'BlockStatement' ? parent.consequent.body : [parent.consequent];
  const leaves = body.at(-1)?.type === 'ThrowStatement' || body.at(-1)?.type === 'ReturnStatement';
  return leaves && !findNode(parent.consequent, ({ type }) => type === 'AwaitExpression');
}

function maySwallow(file: LintedFile, lookup: CallNode, write: CallNode): boolean {
  const { may } = file.summaryOf(lookup);
  if (!(may & May.Read) || may & May.Write) return false;
  const handler = handlerAround(lookup);
  const guarded = handler?.type === 'CatchClause' ? handler.parent.block : handler;
  const isSettled = (node: Node): boolean => node.type === 'CallExpression' && lastName(node.callee) === 'allSettled';
  return (
    (may & May.Swallow) !== 0 ||
    (guarded !== undefined && !contains(guarded, write)) ||
    enclosing(lookup, isSettled) !== undefined
  );
}

export function lookupSites(file: LintedFile): Site[] {
  // No write to the program's own database is reported for this under `recommended`.
  const sought = file.level === 'recommended' ? WRITES_OUTSIDE : WRITES_OUTSIDE | May.Store;
  return [...file.inventory.actsByFunction].flatMap(([fn, acts]) => {
    const end = acts.at(-1)!;
    const mayFind = (call: CallNode): boolean => isAwaited(call) && !isDiscarded(call) && mayStopWith(call, end);
    const first = acts.findIndex((call) => call !== end && mayFind(call));
    if (first < 0 || !acts.some((call) => call !== end && mayFind(call) && maySwallow(file, call, end))) return [];
    const writes = acts.slice(first + 1).filter((call) => file.summaryOf(call).may & sought);
    const last = writes.at(-1);
    if (!last || !isFunction(fn)) return [];
    // One that leaves the function when it succeeds is tested too.
    const decides = (call: CallNode): boolean =>
      enclosing(call, (node) => node === fn || node.type === 'ReturnStatement') !== fn || isTested(call, last);
    const lookups = acts.filter(
      (call) => call.range[1] <= last.range[0] && maySwallow(file, call, last) && decides(call),
    );
    const guarded = writes.filter((write) => lookups[0] && write.range[0] >= lookups[0].range[1]);
    if (lookups.length === 0) return [];
    // A handler runs only after a failure, which a survey of the whole function does not show.
    const handler = enclosing(
      last,
      (node) => node === fn || (node.type === 'CatchClause' && contains(node, lookups.at(-1)!)),
    );
    return [file.sites.narrowed(handler?.type === 'CatchClause' ? handler.body : fn, [...lookups, ...guarded])];
  });
}
