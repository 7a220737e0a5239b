import type { Value } from './values/types.js';

/** The undecided conditions that a run has assumed on its way to some point. */
export interface Path {
  readonly parent: Path | undefined;
  readonly depth: number;
  /** Shared by the two sides of one condition. */
  readonly fork: { readonly test: Value } | undefined;
  readonly side: boolean;
  /** The origins of what this step assumes. */
  readonly origins: number;
  /** Where ways that do not cancel each other out have met. */
  readonly ways: readonly Path[];
  /** The origins of the conditions assumed on every way here, and on some way here. */
  readonly always: number;
  readonly sometimes: number;
}

const NO_WAYS: readonly Path[] = [];

export const START: Path = {
  parent: undefined,
  depth: 0,
  fork: undefined,
  side: true,
  origins: 0,
  ways: NO_WAYS,
  always: 0,
  sometimes: 0,
};

/** `deciding` are the origins that must have had a say in the condition, and `possible` those that may have. */
export function assume(parent: Path, fork: Path['fork'], side: boolean, deciding: number, possible: number): Path {
  const origins = deciding | possible;
  const [always, sometimes] = [parent.always | deciding, parent.sometimes | origins];
  return { parent, depth: parent.depth + 1, fork, side, origins, ways: NO_WAYS, always, sometimes };
}

export function assumedTruth(path: Path | undefined, test: Value): boolean | undefined {
  for (let step = path; step; step = step.parent) {
    // A look-up that is made again has the same id, but may now answer otherwise.
    if (step.fork?.test.id === test.id && step.fork.test.origins === test.origins) return step.side;
  }
  return undefined;
}

/** Whether `later` has taken the other side of a condition on the way to `earlier`. */
export function bypasses(later: Path, earlier: Path): boolean {
  for (let step: Path | undefined = earlier; step; step = step.parent) {
    if (step.fork && assumedTruth(later, step.fork.test) === !step.side) return true;
  }
  return false;
}

function commonAncestor(first: Path, second: Path): Path {
  let [a, b] = [first, second];
  while (a !== b) {
    if (a.depth >= b.depth) a = a.parent!;
    else b = b.parent!;
  }
  return a;
}

/** The assumptions on the ways to `paths`, latest first, back to `since`. */
export function assumptionsOn(paths: readonly Path[], since: Path = START): Path[] {
  const steps = new Set(paths);
  const assumptions: Path[] = [];
  for (const step of steps) {
    if (step.depth <= since.depth) continue;
    if (step.fork) assumptions.push(step);
    for (const way of step.ways) steps.add(way);
    steps.add(step.parent!);
  }
  return assumptions;
}

/** The conditions assumed on the way to a path, back to `since`. */
export function testsOn(path: Path, since?: Path): Value[] {
  return assumptionsOn([path], since).map(({ fork }) => fork!.test);
}

/** The conditions that tell several paths apart. */
export function testsBetween(paths: readonly Path[]): Value[] {
  return [...new Set(assumptionsOn(paths, paths.reduce(commonAncestor)).map((step) => step.fork!.test))];
}

/** The condition that two paths parted at, and the side that the first took. */
export function partingOf(first: Path, second: Path): { test: Value; side: boolean } | undefined {
  const start = commonAncestor(first, second);
  const [a, b] = [first, second].map((path) => {
    let step = path;
    while (step.depth > start.depth + 1) step = step.parent!;
    return step;
  });
  return a!.fork && a!.fork === b!.fork && a!.side !== b!.side ? { test: a!.fork.test, side: a!.side } : undefined;
}

/** Joins paths. Where both sides of a condition arrive, it no longer counts as assumed. */
export function meet(paths: readonly Path[]): Path {
  const byFork = new Map<object, Path>();
  const pending = [...paths];
  for (let path = pending.pop(); path; path = pending.pop()) {
    const other = byFork.get(path.fork ?? path);
    if (path.ways.length > 0) pending.push(...path.ways);
    else if (!other || other === path) byFork.set(path.fork ?? path, path);
    else if (byFork.delete(path.fork!)) pending.push(path.parent!);
  }
  const ways = [...byFork.values()];
  const parent = ways.reduce(commonAncestor);
  if (ways.includes(parent)) return parent;
  const always = ways.reduce((bits, way) => bits & way.always, -1);
  const sometimes = ways.reduce((bits, way) => bits | way.sometimes, 0);
  return { parent, depth: parent.depth + 1, fork: undefined, side: true, origins: 0, ways, always, sometimes };
}
