import { VERDICT, VERDICT_UNKNOWN } from '../knowledge/vocabulary.js';
import { fieldNamesIn } from '../models/keys.js';
import { bypasses } from '../interpreter/path.js';
import type { Effect, Event } from '../interpreter/trace.js';
import { optionsOf, originsOf } from '../interpreter/values/choices.js';
import { collect, propertyOf, stringOf } from '../interpreter/values/inspect.js';
import { Origin } from '../interpreter/values/types.js';
import { isDoubtfulWrite } from './doubts.js';
import type { LintedFile } from '../sites/file.js';
import { ownFaults, type Fault } from './ownership.js';
import { isInSite, keyLanding, keyPlace, landing, sharedFrames, stackOf, swallowingPlace } from './places.js';
import {
  asksForOtherThing,
  checksBefore,
  findRepeat,
  handlesAlreadyExists,
  keyChanges,
  looksFor,
  successLeaves,
  type Repeat,
} from './repeats.js';
import type { Site } from '../sites/site.js';
import { clientSites } from '../sites/clients.js';
import { jobSites } from '../sites/jobs.js';
import { retrySites } from '../sites/retries.js';
import { toolsIn } from '../sites/tools.js';
import { repeaterInSite } from './messages.js';
import { mayDouble } from './doubles.js';

/** Sorts each write that comes round again into the one rule whose business it is, or clears it. */

export interface RepeatFault extends Fault {
  readonly kind:
    'fresh key' | 'fresh key in tool' | 'unchecked' | 'unguarded tool' | 'client' | 'unknown verdict' | 'failed check';
  readonly repeat: Repeat;
  readonly lookup?: Effect;
}

type Verdict = Pick<RepeatFault, 'kind' | 'node' | 'weak' | 'lookup'> | string;

function judgeKeyed(file: LintedFile, repeat: Repeat): Verdict {
  const { site, first, second, repeater, doubtful } = repeat;
  if (!keyChanges(repeat)) return 'its key stays the same';
  const key = second.key!;
  if (key.value.origins & (Origin.Check | Origin.Answer) && !(key.value.origins & Origin.Fresh))
    return 'its next key comes from the server';
  if (isSavedBeforeUse(repeat)) return 'its key is saved before it is sent';
  if (checksBefore(repeat).some((lookup) => looksFor(lookup, first))) return 'a look-up can stop the repeat';
  if (repeater?.kind === 'client' && keyPlace(key, second).frame.module !== file.module)
    return 'the client that renews its key is in another file';
  // Between two calls in the source, the second key is the one that is too many.
  const blamed =
    repeater?.kind === 'client' || first.place.node !== second.place.node || !(first.key!.value.origins & Origin.Fresh)
      ? second
      : first;
  const node = keyLanding(file, site, blamed.key!, blamed);
  const isOnlyAnId =
    first.keyIsAddress === true && (repeater?.kind === 'tool' || repeater?.kind === 'job') && !first.keyIsNamed;
  // A client that puts a key on every request says nothing about this one.
  const isKeyedInPassing = first.mayBeHarmless === true && !isInSite(site, keyPlace(first.key!, first));
  const weak = doubtful || isOnlyAnId || isKeyedInPassing;
  return { kind: repeater?.kind === 'tool' ? 'fresh key in tool' : 'fresh key', node, weak };
}

const SAVES = /(?:^|\.)(?:set|save|update|put|upsert|persist|store|remember)\w*$/i;

/** `stored ?? make()`, where what was made is handed to a store before the write. */
function isSavedBeforeUse({ second, trace }: Repeat): boolean {
  const options = optionsOf(second.key!.value);
  const made = options.flatMap(({ id, origins }) => (origins & Origin.Fresh ? [id] : []));
  if (made.length === options.length) return false;
  return trace.events
    .slice(0, second.time)
    .some(
      ({ kind, name, values, place }) =>
        kind === 'call' &&
        place.node !== second.place.node &&
        SAVES.test(name) &&
        !/headers/i.test(name) &&
        collect(values, ({ id }) => made.includes(id)).length > 0,
    );
}

/** The last test, before the repeat, of a status that says the outcome is unknown. */
function testOfUnknown({ trace, second }: Repeat): Event | undefined {
  const isUnknown = ({ kind, values }: Event): boolean =>
    kind === 'compare' &&
    optionsOf(values[0]!).some((value) => VERDICT_UNKNOWN.test(stringOf(value) ?? '')) &&
    [VERDICT, VERDICT_UNKNOWN].some((words) => words.test(stringOf(values[1]) ?? 'failed'));
  // A result may also say so in a field that nothing looks at.
  const returnsUnknown = ({ kind, values: [result] }: Event): boolean =>
    kind === 'return' &&
    ['status', 'state', 'outcome'].some((name) => VERDICT_UNKNOWN.test(stringOf(propertyOf(result, name)) ?? ''));
  const events = trace.events.slice(0, second.time);
  return events.findLast(isUnknown) ?? events.findLast(returnsUnknown);
}

function judgeChecked(file: LintedFile, repeat: Repeat, checks: readonly Effect[], weak: boolean): Verdict {
  const { site, first, sample } = repeat;
  const trace = site.after(first, sample, 'checks fail');
  const failed = trace.effects
    .slice(trace.effects.indexOf(trace.first!) + 1)
    .find(({ route }) => checks.some((check) => check.route === route));
  const isBlind = ({ path }: Effect): boolean =>
    !(path.always & Origin.Failure) && !(path.sometimes & Origin.Check) && !bypasses(path, failed!.path);
  if (!failed || !trace.repeats.some(isBlind)) return `the look-up \`${checks[0]!.label}\` can stop the repeat`;
  const node = swallowingPlace(file, site, trace, failed);
  return { kind: 'failed check', node, weak: weak || asksForOtherThing(failed, first), lookup: failed };
}

function judgeClient(file: LintedFile, { site, first, second, repeater }: Repeat, weak: boolean): Verdict {
  const { place, client } = repeater!;
  const replay = client!.retry ? place : second.place;
  const isHere = replay.frame.module === file.module;
  const isDefault = (site.kind === 'client' || client!.retry?.builtIn === true) && !client!.optedIn;
  if (isDefault && first.stake === 'queue') return 'the readers of a queue expect repeats';
  // One option may serve a whole API, so of its users in other files only those that make a second thing count.
  const counts = isHere || mayDouble(first);
  return {
    kind: 'client',
    node: isHere ? replay.node : landing(site, first.place),
    weak: weak || isDefault || !counts,
  };
}

const DATA = Origin.Input | Origin.Instance | Origin.Lookup | Origin.Answer | Origin.Fresh;

const fieldsOf = ({ payload }: Effect): string => fieldNamesIn(payload, 3).join();

/** A handler that gives the same fixed reply as the code before it, or counts in the same row, is no retry. */
function isSameNotice({ repeater, first, second }: Repeat): boolean {
  const isFixedReply = first.stake === 'message' && !(originsOf(first.payload) & DATA);
  const countsOtherwise = first.stake === 'database' && fieldsOf(first) !== fieldsOf(second);
  if (repeater || !(isFixedReply || countsOtherwise)) return false;
  const [before, after] = [stackOf(first.place), stackOf(second.place)];
  const isRecursion = after.length > before.length;
  return !isRecursion && before.at(-1)!.node !== after.at(-1)!.node;
}

function judgeUnkeyed(file: LintedFile, repeat: Repeat): Verdict {
  const { site, first, repeater, doubtful } = repeat;
  if (handlesAlreadyExists(repeat)) return 'an already-exists answer is handled';
  const weak = doubtful || isDoubtfulWrite(first) || isSameNotice(repeat);
  if (repeater?.kind === 'client') return judgeClient(file, repeat, weak);
  const checks = checksBefore(repeat);
  const node = landing(site, first.place);
  if (repeater?.kind === 'tool') {
    const check = checks.find((lookup) => looksFor(lookup, first));
    return check
      ? `the look-up \`${check.label}\` can stop the repeat`
      : first.mayHaveKey
        ? 'it may have a key'
        : { kind: 'unguarded tool', node, weak: false };
  }
  const isLoose = repeater?.kind === 'job' || repeater?.trusted === true;
  if (checks.length > 0) return judgeChecked(file, repeat, checks, weak || isLoose);
  const test = testOfUnknown(repeat);
  if (test)
    return {
      kind: 'unknown verdict',
      node: isInSite(site, test.place) ? test.place.node : landing(site, test.place),
      weak,
    };
  return { kind: 'unchecked', node, weak: weak || isLoose };
}

function judge(file: LintedFile, site: Site, repeat: Repeat | undefined): Verdict {
  if (!repeat) return 'no ambiguous failure brings it round again';
  const { repeater, first } = repeat;
  // A tool or a job is traced for its own repeats. A retry inside it is a site of its own.
  if ((site.kind === 'tool' || site.kind === 'job') && repeater?.kind !== site.kind)
    return 'a retry inside repeats it first';
  const verdict = first.key ? judgeKeyed(file, repeat) : judgeUnkeyed(file, repeat);
  return typeof verdict === 'string' || successLeaves(repeat)
    ? verdict
    : 'it comes round after success too, so this is no retry';
}

function faultsAt(file: LintedFile, site: Site, isWanted: (write: Effect) => boolean): RepeatFault[] {
  const writes = site.effects('write');
  if (writes.length === 0) file.explain(site.node, () => 'a possible repeater, with no write in it');
  return writes.filter(isWanted).flatMap((write) => {
    const repeat = findRepeat(site, write, file.wantsWeak);
    const verdict = judge(file, site, repeat);
    file.explain(site.entry.module === file.module ? landing(site, write.place) : undefined, () => {
      const by = repeat ? `, repeated by ${repeaterInSite(repeat).name}` : '';
      const outcome =
        typeof verdict === 'string' ? `cleared: ${verdict}` : `${verdict.kind}${verdict.weak ? ' (strict only)' : ''}`;
      return `write \`${write.label}\` (evidence: ${write.evidence})${by}: ${outcome}`;
    });
    if (typeof verdict === 'string' || !repeat) return [];
    return [
      { ...verdict, repeat, write: repeat.first, helpers: sharedFrames(repeat.first.place, repeat.second.place) },
    ];
  });
}

export function repeatFaults(file: LintedFile): RepeatFault[] {
  const sites = [
    ...file.ask(retrySites),
    ...file.ask(clientSites),
    ...file.ask(jobSites),
    ...file.ask(toolsIn).map(({ site }) => site),
  ];
  const isWanted = ({ kind }: Site, { key, keyIsAddress, keyIsNamed }: Effect): boolean => {
    if (kind !== 'tool' && kind !== 'job') return true;
    return key ? file.wantsWeak || !keyIsAddress || keyIsNamed === true : kind === 'job' && file.wantsWeak;
  };
  return ownFaults(file, sites, (_, site) => faultsAt(file, site, (write) => isWanted(site, write)));
}

/** The writes of tools that have no key, which only one rule asks about. */
export function unkeyedToolFaults(file: LintedFile): RepeatFault[] {
  const sites = file.ask(toolsIn).map(({ site }) => site);
  return ownFaults(file, sites, (_, site) => faultsAt(file, site, ({ key }) => !key));
}
