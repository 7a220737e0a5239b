import type { Effect } from '../interpreter/trace.js';
import { Origin, type Place } from '../interpreter/values/types.js';
import { answered, conflictWith, TIMEOUT } from '../knowledge/failures.js';
import type { Site } from '../sites/site.js';
import { wordsTestedIn } from './checks.js';
import { repeatIn, successLeaves, type Repeat } from './repeats.js';

const REJECTIONS = [answered(429), answered(401), answered(400)];
const MAX_CODES = 6;

/** For a write that no ambiguous failure brings round again: the retry after a rejection, and the test that picks it. */
export function filterOn(site: Site, write: Effect): { repeat: Repeat; place: Place } | undefined {
  if (site.kind === 'tool') return undefined;
  const codes = site
    .after(write, TIMEOUT)
    .events.flatMap(({ kind, values }) => (kind === 'compare' || kind === 'call' ? values.flatMap(wordsTestedIn) : []));
  // A rejection is tried under each name that the code holds a failure against.
  for (const sample of [...REJECTIONS, ...[...new Set(codes)].slice(0, MAX_CODES).map(conflictWith)]) {
    const repeat = repeatIn(site, site.after(write, sample), sample, false);
    if (!repeat || !successLeaves(repeat)) continue;
    const { trace, second, repeater } = repeat;
    const test = trace.events
      .slice(0, second.time)
      .find(
        ({ kind, values }) =>
          kind === 'compare' &&
          values.some(
            (value) =>
              [sample.status, sample.fields?.code].includes(wordsTestedIn(value)[0] ?? '') ||
              value.origins & Origin.Failure,
          ),
      );
    return { repeat, place: test?.place ?? repeater?.place ?? second.place };
  }
  return undefined;
}
