import type { Run } from '../interpreter/run.js';
import { Origin } from '../interpreter/values/types.js';

/** The second scenario: the write has succeeded, and a later step of its attempt fails. */

/** While this many failures are on their way out, one more would go the same way. */
const MAX_PENDING_FAILURES = 2;

export function mayFailLater(run: Run): boolean {
  if (run.scenario.variant !== 'later failure' || !run.watching || run.state!.path.always & Origin.Later) return false;
  const pending = run.exits.filter(({ kind, state }) => kind !== 'return' && state!.path.always & Origin.Later);
  return pending.length < MAX_PENDING_FAILURES;
}
