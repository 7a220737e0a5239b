import type { SourceModule } from '../program/source-module.js';
import type { Node } from '../program/syntax/nodes.js';
import { enter } from './language/entry.js';
import { LimitReached, MAX_REOPENINGS } from './limits.js';
import { Run, type Needs, type World } from './run.js';
import type { Scenario, Trace } from './trace.js';
import type { Scope } from './values/types.js';

/** Code to trace: where it is, and how to set it going from the scope around it. */
export interface Entry<T = unknown> {
  readonly module: SourceModule;
  readonly node: Node;
  readonly start: (scope: Scope) => T;
}

function runOnce<T>(run: Run, { module, node, start }: Entry<T>): T | undefined {
  try {
    return start(enter(run, module, node));
  } catch (error) {
    if (!(error instanceof LimitReached)) throw error;
    run.trace.complete = false;
    run.world.project.onLimit(error.message);
    return undefined;
  }
}

/**
 * Runs an entry, and again for as long as it needs calls that it left closed. Those are added to `needs`.
 * There is no result when a limit cuts the run short.
 */
export function trace<T>(
  world: World,
  entry: Entry<T>,
  scenario: Scenario,
  needs: Needs,
): { trace: Trace; result: T | undefined } {
  for (let [reopenings, steps] = [0, 0]; ; reopenings++) {
    const run = new Run(world, scenario, needs);
    const result = runOnce(run, entry);
    steps = run.trace.steps += steps;
    if (run.wanted.opened.size + run.wanted.assumed.size === 0 || !run.trace.complete)
      return { trace: run.trace, result };
    if (reopenings === MAX_REOPENINGS) {
      world.project.onLimit(`a trace needed helpers more than ${MAX_REOPENINGS} deep`);
      return { trace: { ...run.trace, complete: false }, result };
    }
    for (const call of run.wanted.opened) needs.opened.add(call);
    for (const [path, value] of run.wanted.assumed) needs.assumed.set(path, value);
  }
}
