import type { Effect } from '../interpreter/trace.js';
import type { LintedFile } from '../sites/file.js';
import type { Site } from '../sites/site.js';
import { allOwnFindings, callersInSight } from './ownership.js';
import { sharedFrames } from './places.js';
import {
  findingsAt,
  isWorthTracing,
  repeatSites,
  verdictOn,
  writesAt,
  type Protection,
  type RepeatFinding,
} from './repeated-writes.js';
import { successLeaves, type Repeat } from './repeats.js';

/** Every write that comes round again, where the rules ask only for the worst fault at each place. */

export interface ProtectedWrite {
  readonly repeat: Repeat;
  readonly protection: Protection;
  readonly reason: string;
}

const isAskedAbout =
  (file: LintedFile, site: Site) =>
  (write: Effect): boolean =>
    site.kind === 'tool' || isWorthTracing(file, site, write);

export function faultyWrites(file: LintedFile): RepeatFinding[] {
  return allOwnFindings(file, file.ask(repeatSites), (_, site) => findingsAt(file, site, isAskedAbout(file, site)));
}

export function protectedWrites(file: LintedFile): ProtectedWrite[] {
  const answers = new Map<Site, ReturnType<typeof verdictOn>[]>();
  const verdictsAt = (site: Site): ReturnType<typeof verdictOn>[] => {
    if (!answers.has(site))
      answers.set(
        site,
        writesAt(file, site)
          .filter(isAskedAbout(file, site))
          .map((write) => verdictOn(file, site, write)),
      );
    return answers.get(site)!;
  };
  const protectedAt = (site: Site): ProtectedWrite[] =>
    verdictsAt(site).flatMap((verdict) => {
      const { repeat, protection, reason } = 'reason' in verdict ? verdict : {};
      return repeat && protection && successLeaves(repeat) ? { repeat, protection, reason: reason! } : [];
    });

  // As with a fault, a protection belongs to the innermost function that shows it.
  const helperShows = ({ repeat: { site, first, second }, protection }: ProtectedWrite): boolean =>
    sharedFrames(first.place, second.place).some(
      ({ fn, module }) =>
        fn &&
        site.kind === 'code' &&
        protectedAt(file.sites.ofFunction(fn, module)).some(
          (each) => each.repeat.first.place.node === first.place.node && each.protection.kind === protection.kind,
        ),
    );

  const sites = file.ask(repeatSites);
  // What a function lacks, its callers may give it.
  const callers = sites.flatMap((site) =>
    verdictsAt(site).some((each) => 'kind' in each) ? callersInSight(file, site) : [],
  );
  return [...new Set([...sites, ...callers])].flatMap(protectedAt).filter((each) => !helperShows(each));
}
