import { May, WRITES_OUTSIDE } from '../models/abilities.js';
import { enclosing } from '../program/syntax/functions.js';
import { contains, isFunction, lastName, type CallNode, type Node } from '../program/syntax/nodes.js';
import { handlerAround, isTested } from '../program/syntax/repetition.js';
import { LintedFile } from './file.js';
import { Site } from './site.js';

/** Functions in which a look-up, whose failure may be swallowed, decides whether a write is made. */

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
    const writes = acts.slice(1).filter((call) => file.summaryOf(call).may & sought);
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
