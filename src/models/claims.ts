import type { Effect, Trace } from '../interpreter/trace.js';
import { stackOf } from '../interpreter/values/inspect.js';
import { Origin } from '../interpreter/values/types.js';

/** A row that is inserted under a stable id before a write is a claim on it: the database refuses a second one. */

export function isKeyedInsert({ kind, action, key }: Effect): boolean {
  return kind === 'write' && action.stake === 'database' && key !== undefined && !(key.value.origins & Origin.Fresh);
}

/** A claim is rolled back with its transaction, and an outside write made in that is not. */
export function outlasts({ transaction }: Effect, write: Effect): boolean {
  return write.transaction !== undefined || !stackOf(write.place).some(({ node }) => node === transaction?.node);
}

/** Whether an insert was already made, under the same id, before the write under test. */
export function repeatsClaim({ effects, first }: Trace, insert: Effect): boolean {
  if (!isKeyedInsert(insert)) return false;
  const isSame = ({ route, key }: Effect): boolean => route === insert.route && key?.value.id === insert.key!.value.id;
  return effects.slice(0, effects.indexOf(first!)).some((each) => isSame(each) && outlasts(each, first!));
}
