import { answered, TIMEOUT } from '../knowledge/failures.js';
import { subjectOfUrl } from '../knowledge/protocols.js';
import { lastName } from '../program/syntax/nodes.js';
import type { Effect, Trace } from '../interpreter/trace.js';
import { Origin, type Place } from '../interpreter/values/types.js';
import { isBarePost, isDoubtfulCall } from './doubts.js';
import type { LintedFile } from '../sites/file.js';
import { onePerPlace, ownFaults, type Fault } from './ownership.js';
import { sharedFrames, stackOf, swallowingPlace } from './places.js';
import { asksForOtherThing, looksFor, lookupsGuarding } from './repeats.js';
import type { Site } from '../sites/site.js';
import { lookupSites } from '../sites/lookups.js';
import { mayDouble } from './doubles.js';
import { repeatFaults } from './repeated-writes.js';
import { handlingOf } from './handlings.js';

/** A look-up guards a write, and its own failure is read as "not found". */
export interface SwallowedCheck extends Fault {
  readonly kind: 'failed check';
  readonly site: Site;
  readonly lookup: Effect;
}

/** Whether, after a look-up that succeeds, the write is reached only as its result decides. */
function isGuardedBy(site: Site, write: Effect, lookup: Effect): boolean {
  const trace = site.after(lookup);
  const reached = trace.effects.slice(trace.effects.indexOf(trace.first!)).filter(({ route }) => route === write.route);
  const guards = (each: Effect): boolean =>
    lookupsGuarding(each, trace, Origin.Lookup).some(({ route }) => route === lookup.route);
  return trace.complete && reached.every(guards);
}

/** The unkeyed write of what the look-up looks for, if a failure of the look-up lets it go ahead. */
function writeAfter(site: Site, lookup: Effect, trace: Trace): Effect | undefined {
  const later = trace.first ? trace.effects.slice(trace.effects.indexOf(trace.first)) : [];
  // A retry may make the look-up again, and go by that answer.
  const isCheckedAgain = (write: Effect): boolean =>
    lookupsGuarding(write, trace, Origin.Check).some(({ place }) => place.node === lookup.place.node);
  return later.find(
    (each) =>
      each.kind === 'write' &&
      !each.key &&
      looksFor(lookup, each) &&
      !isCheckedAgain(each) &&
      isGuardedBy(site, each, lookup),
  );
}

/** A message is mostly fetched in order to answer, forward or edit it, and not to see whether it was sent. */
function readsOriginal({ place }: Effect, { stake }: Effect): boolean {
  const fetchesOne = /^(?:get|fetch|load|read|retrieve)(?:Message|E?[mM]ail)(?:ById)?$/;
  const fetches = ({ node }: Place): boolean => 'callee' in node && fetchesOne.test(lastName(node.callee));
  return stake === 'message' && stackOf(place).some(fetches);
}

/** A thing of an unknown kind that is looked up first mostly has a name, and a server refuses a second of it. */
function asksForItsLike(lookup: Effect, write: Effect): boolean {
  return write.isAnonymous
    ? lookup.payload[0]?.id === write.payload[0]?.id
    : mayDouble(write) && subjectOfUrl(lookup.resource) === write.subject;
}

/** A message that the handler itself sends is a notice of the failure. */
function isNotice({ events }: Trace, write: Effect): boolean {
  const caught =
    write.stake === 'message' ? events.slice(0, write.time).findLast(({ kind }) => kind === 'caught') : undefined;
  return caught !== undefined && handlingOf(caught).spot(write.place) !== undefined;
}

function faultsAt(file: LintedFile, site: Site): SwallowedCheck[] {
  return site.effects('lookup').flatMap((lookup): SwallowedCheck[] => {
    // A write that only the look-up's failure leads to is not among those that are reached when nothing fails.
    const reached = site.effects('write');
    if (reached.length > 0 && !reached.some((write) => looksFor(lookup, write) && write.path.sometimes & Origin.Lookup))
      return [];
    for (const sample of lookup.failures?.answersOverHttp !== false ? [TIMEOUT, answered(500)] : [TIMEOUT]) {
      const trace = site.after(lookup, sample);
      const write = writeAfter(site, lookup, trace);
      if (!write) continue;
      const weak =
        (write.path.always & Origin.Failure) !== 0 ||
        isDoubtfulCall(write) ||
        (isBarePost(write) && !asksForItsLike(lookup, write)) ||
        asksForOtherThing(lookup, write) ||
        write.stake === 'database' ||
        readsOriginal(lookup, write) ||
        isNotice(trace, write);
      const helpers = sharedFrames(trace.first!.place, write.place);
      return [
        {
          kind: 'failed check',
          site,
          lookup,
          write,
          node: swallowingPlace(file, site, trace, trace.first!),
          weak,
          helpers,
        },
      ];
    }
    return [];
  });
}

/** Those between two attempts, and those with no repeater in sight. */
export function failedChecks(file: LintedFile): SwallowedCheck[] {
  const inRetries = file
    .ask(repeatFaults)
    .flatMap(({ kind, lookup, repeat, ...fault }) =>
      kind === 'failed check' ? [{ ...fault, kind, lookup: lookup!, site: repeat.site }] : [],
    );
  return onePerPlace([...inRetries, ...ownFaults(file, lookupSites(file), faultsAt)]);
}
