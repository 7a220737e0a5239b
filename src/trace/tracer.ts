import type { SourceModule } from '../modules/source-module.js';
import type { Node } from '../syntax/nodes.js';
import { enter } from './language/entry.js';
import { LimitReached } from './limits.js';
import { Run, type World } from './run.js';
import type { Scenario, Trace } from './trace.js';
import type { Scope } from './values/types.js';

/** Code to trace: where it is, and how to set it going from the scope around it. */
export interface Entry {
  readonly module: SourceModule;
  readonly node: Node;
  start(scope: Scope): unknown;
}

/** Runs `work` in the scope around a node. Gives nothing when a limit cuts it short. */
export function within<T>(run: Run, module: SourceModule, node: Node, work: (scope: Scope) => T): T | undefined {
  try {
    return work(enter(run, module, node));
  } catch (error) {
    if (!(error instanceof LimitReached)) throw error;
    run.trace.complete = false;
    run.world.project.onLimit(error.message);
    return undefined;
  }
}

export function trace(world: World, entry: Entry, scenario: Scenario): Trace {
  const run = new Run(world, scenario);
  within(run, entry.module, entry.node, (scope) => entry.start(scope));
  return run.trace;
}
