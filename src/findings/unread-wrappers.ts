import { isPlatformCall } from '../knowledge/platform.js';
import { May, WRITES_OUTSIDE } from '../models/abilities.js';
import { soundsLikeRetryWrapper } from '../models/repeaters/wrappers.js';
import { GLOBALS, type Target } from '../program/callees.js';
import { isAwaited } from '../program/syntax/awaited.js';
import { declared, importSourceOf } from '../program/syntax/declarations.js';
import { dottedName, isFunction, rootName } from '../program/syntax/nodes.js';
import type { LintedFile } from '../sites/file.js';
import { toolBodies } from '../sites/tools.js';
import { quote } from './messages.js';
import { calleeLabel } from './places.js';

/** Notes each function that is handed a write, and that neither its source nor the catalog describes. */
export function noteUnreadWrappers(file: LintedFile): void {
  const { catalog, inventory, module, summaries } = file;
  for (const call of inventory.calls) {
    const work = call.arguments.map(declared).find(isFunction);
    if (!work || !isAwaited(call) || file.isTaught(call.callee) || file.ask(toolBodies).has(work)) continue;
    const isAssumed = soundsLikeRetryWrapper(dottedName(call.callee));
    if (!isAssumed && importSourceOf(rootName(call.callee), call) === undefined) continue;
    // A method of what a call has returned is mostly a list's or a promise's.
    const isUnread = (each: Target): boolean =>
      each.kind === 'opaque' &&
      (each.source === GLOBALS || catalog.librariesFor(each.source).length === 0) &&
      !isPlatformCall(each.source, each.path) &&
      (isAssumed || (each.source !== undefined && !each.path.includes('(')));
    const targets = summaries.callees.of(call.callee, module);
    if (!(targets.length === 0 ? isAssumed : targets.every(isUnread))) continue;
    if (!(summaries.ofFunction(work, module).may & (WRITES_OUTSIDE | May.Store))) continue;
    const assumption = isAssumed ? 'for a retry by its name' : 'not to retry the write that it is given';
    file.noteLimit(`${quote(calleeLabel(call.callee))} cannot be read, and is taken ${assumption}`, call);
  }
}
