import type { FunctionNode, Node } from '../syntax/nodes.js';
import type { Effect } from '../trace/trace.js';
import type { Frame } from '../trace/values/types.js';
import type { LintedFile } from './file.js';
import type { Site } from './site.js';

export interface Fault {
  readonly kind: string;
  readonly write: Effect;
  /** Where it is reported, if the site is in the linted file. */
  readonly node: Node;
  /** Only `strict` reports it. */
  readonly weak: boolean;
  /** The helpers that hold the whole fault, innermost first. */
  readonly helpers: readonly Frame[];
}

export type Question<F extends Fault> = (file: LintedFile, site: Site) => F[];

const MAX_CALLERS = 8;

const isSameFault = (a: Fault, b: Fault): boolean => a.kind === b.kind && a.write.place.node === b.write.place.node;

/** Keeps one fault for each place, the stronger where there are two. */
export function onePerPlace<F extends Pick<Fault, 'kind' | 'node' | 'weak'>>(faults: readonly F[]): F[] {
  const byNode = new Map<Node, F[]>();
  for (const fault of faults.toSorted((a, b) => Number(a.weak) - Number(b.weak))) {
    const here = byNode.get(fault.node) ?? [];
    if (!here.some(({ kind }) => kind === fault.kind)) byNode.set(fault.node, [...here, fault]);
  }
  return [...byNode.values()].flat();
}

/**
 * Asks a question of sites, and keeps the faults that are theirs to report. A fault belongs to the innermost
 * function that shows it with its parameters unknown.
 */
export function ownFaults<F extends Fault>(file: LintedFile, sites: readonly Site[], question: Question<F>): F[] {
  const answers = new Map<Site, F[]>();
  const ask = (site: Site): F[] => answers.get(site) ?? answers.set(site, question(file, site)).get(site)!;

  const helperShows = (fault: F): boolean =>
    fault.helpers.some(({ fn, module }) => {
      const alone = fn ? ask(file.sites.ofFunction(fn, module)) : [];
      return alone.some((each) => isSameFault(each, fault) && (fault.weak || !each.weak));
    });

  /** A function that only this file calls has the fault only if one of those calls has it. */
  const callersSpare = (fault: F, owner: FunctionNode | undefined): boolean => {
    const callers = owner && file.inventory.isPrivate(owner) ? file.inventory.callersOf(owner) : [];
    if (callers.length === 0 || callers.length > MAX_CALLERS) return false;
    return callers
      .map((call) => file.sites.at(call))
      .every((caller) => caller.survey().complete && !ask(caller).some((each) => isSameFault(each, fault)));
  };

  const isOwn = (site: Site, fault: F): boolean => {
    const reason = helperShows(fault)
      ? 'a helper shows it alone'
      : site.kind === 'code' && callersSpare(fault, site.owner) && 'no caller shows it';
    if (reason) file.explain(fault.node, () => `\`${fault.write.label}\` is not reported here: ${reason}`);
    return !reason;
  };
  return onePerPlace(sites.flatMap((site) => ask(site).filter((fault) => isOwn(site, fault))));
}
