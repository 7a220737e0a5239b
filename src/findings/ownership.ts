import type { Node } from '../program/syntax/nodes.js';
import type { Effect } from '../interpreter/trace.js';
import type { Frame } from '../interpreter/values/types.js';
import { isOnlyDoubtful } from './doubts.js';
import type { LintedFile } from '../sites/file.js';
import type { Site } from '../sites/site.js';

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

  /** The fault as the callers of a function show it, if they are all in sight. */
  const asCallersShow = (fault: F, { kind, owner }: Site): F[] => {
    const callers = kind === 'code' && owner && file.inventory.isPrivate(owner) ? file.inventory.callersOf(owner) : [];
    if (callers.length === 0 || callers.length > MAX_CALLERS) return [fault];
    let weakened: F[] = [];
    for (const caller of callers.map((call) => file.sites.at(call))) {
      if (!caller.survey().complete) return [fault];
      const shown = ask(caller).filter((each) => isSameFault(each, fault));
      if (shown.some(({ write }) => !isOnlyDoubtful(write))) return [fault];
      if (shown.length > 0) weakened = [{ ...fault, weak: true }];
    }
    return weakened;
  };
  const owned = (site: Site, fault: F): F[] => {
    const isHelpers = helperShows(fault);
    const kept = isHelpers ? [] : asCallersShow(fault, site);
    const reason = isHelpers ? 'a helper shows it alone' : 'no caller shows it';
    if (kept.length === 0) file.explain(fault.node, () => `\`${fault.write.label}\` is not reported here: ${reason}`);
    return kept;
  };
  return onePerPlace(sites.flatMap((site) => ask(site).flatMap((fault) => owned(site, fault))));
}
