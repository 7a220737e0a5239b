import type { Effect } from '../interpreter/trace.js';
import { generatedIn, stackOf } from '../interpreter/values/inspect.js';
import type { Place, Unknown } from '../interpreter/values/types.js';
import { describeSample } from '../knowledge/failures.js';
import { describeSlot } from '../knowledge/patterns.js';
import type { Stake } from '../knowledge/types.js';
import { lineOf, textOf } from '../program/source-module.js';
import { contains, type Node } from '../program/syntax/nodes.js';
import type { LintedFile } from '../sites/file.js';
import type { Site } from '../sites/site.js';
import type { Collapse } from './collapses.js';
import { calleeLabel, isInSite, keyPlace, landing } from './places.js';
import type { Repeat } from './repeats.js';
import type { StandingRetry } from './standing-retries.js';

/** The parts that messages are made of. */

const MAX_QUOTE = 60;

const HARM: Readonly<Record<Stake, string>> = {
  money: 'move money twice',
  message: 'send twice',
  record: 'write twice',
  queue: 'enqueue twice',
  database: 'write twice',
  usage: 'count twice',
};

/** Source text on one line, and short. */
export function quote(text: string): string {
  const line = text.replace(/[\s\0]+/g, ' ').trim();
  const bare = line.replace(/^`(.*)`$/, '$1');
  return `\`${bare.length > MAX_QUOTE ? `${bare.slice(0, MAX_QUOTE)}…` : bare}\``;
}

function elsewhere(file: LintedFile, site: Site, place: Place): string {
  return isInSite(site, place) || site.kind === 'client' ? '' : ` (${file.locate(place.frame.module, place.node)})`;
}

export type WriteWords = {
  write: string;
  harm: string;
  /** Says so when "this is a write" rests on a name alone. */
  caveat: string;
};

export function describeWrite(file: LintedFile, site: Site, write: Effect): WriteWords {
  return {
    write:
      site.kind === 'client' ? 'A POST through this client' : quote(write.label) + elsewhere(file, site, write.place),
    harm: site.kind === 'client' ? 'take effect twice' : HARM[write.action.stake],
    caveat:
      write.action.source === 'name' || write.action.source === 'verb'
        ? ` (${quote(write.label)} is taken for a write by its name alone.)`
        : '',
  };
}

/** The repeater's name as the site calls it, and the node of that call. */
export function repeaterInSite({ site, repeater, first, second }: Repeat): { name: string; node: Node; place: Place } {
  const turn = stackOf(second.place).findLast(({ node }) => !stackOf(first.place).some((each) => each.node === node));
  const place = repeater?.place ?? turn ?? second.place;
  const node = landing(site, place);
  if (repeater && (node === place.node || (repeater.kind !== 'loop' && repeater.kind !== 'wrapper')))
    return { name: repeater.name, node, place };
  const isSecondCall = node === second.place.node || (!repeater && node === place.node);
  return {
    name: isSecondCall
      ? `the call on line ${lineOf(site.entry.module, node)}`
      : quote(calleeLabel(node) || 'its wrapper'),
    node,
    place,
  };
}

export function describeRepeat(file: LintedFile, repeat: Repeat): WriteWords & { repeater: string; failure: string } {
  const { site, first, sample, repeater, laterStep } = repeat;
  const { name, place } = repeaterInSite(repeat);
  // The report is on a client's option when that is in this file.
  const isInSight =
    repeater?.kind === 'tool' ||
    repeater?.kind === 'job' ||
    (repeater?.kind === 'client' && place.frame.module === file.module);
  const location = isInSight ? '' : elsewhere(file, site, place);
  return {
    ...describeWrite(file, site, first),
    repeater: name + location,
    failure: laterStep ? describeLaterStep(file, site, laterStep) : describeSample(sample),
  };
}

function describeLaterStep(file: LintedFile, site: Site, { text, made }: Unknown): string {
  const where = elsewhere(file, site, made!) || ` on line ${lineOf(made!.frame.module, made!.node)}`;
  return text === 'throw' ? `the \`throw\`${where}` : `a failure of ${quote(text!)}${where}`;
}

/** What makes the key differ: a generator, or the helper that holds it, or else the key's own expression. */
export function describeKeySource(file: LintedFile, { site, first, second }: Repeat): string {
  const kept = generatedIn(first.key!.value).map(({ id }) => id);
  const source = generatedIn(second.key!.value).find(({ id }) => !kept.includes(id));
  const { node, frame } = keyPlace(second.key!, second);
  if (!source?.made) return quote(source?.generator ?? textOf(frame.module, node));
  const viaHelper = stackOf(source.made).find((place) => place.frame === frame && place !== source.made);
  return quote(viaHelper ? calleeLabel(viaHelper.node) : source.generator!) + elsewhere(file, site, source.made);
}

/** Never advises a key for an API that has none. */
export function keyOr(write: Effect, otherwise: string, which = 'that is the same for every attempt'): string {
  if (write.takesKey === false) return otherwise[0]!.toUpperCase() + otherwise.slice(1);
  return write.keySlot
    ? `Set ${describeSlot(write.keySlot)} to a key ${which}, or ${otherwise}`
    : `If the API takes an idempotency key, send one ${which}; otherwise ${otherwise}`;
}

export function keyCure(repeat: Repeat): string {
  const { repeater, site } = repeat;
  if (repeater?.engine) return repeater.engine.cure;
  if (repeater?.kind === 'client') return 'Set the key only when the request has none yet.';
  if (site.survey().returnedFunction) return 'Make the key once for each action, and pass it to the retried function.';
  const { name, node } = repeaterInSite(repeat);
  const write = landing(site, repeat.first.place);
  return node !== write && contains(node, write)
    ? `Make the key once, before ${name}.`
    : 'Make the key once, and pass it to every attempt.';
}

/** What stops a repeat where there is no key. */
function keylessCure({ repeater, laterStep }: Repeat): string {
  const engine = repeater?.engine;
  if (engine?.resends) return "first store the event's id under a unique key, and stop if it is already there";
  if (!laterStep) return 'look for its result before trying again';
  if (engine?.steps) return 'give this write a step of its own';
  return engine
    ? 'first store a claim under a unique key, and stop if it is already there'
    : 'move this write out of the retry, and retry the later step alone';
}

export function uncheckedCure(repeat: Repeat): string {
  const { first, repeater } = repeat;
  const cure = `${keyOr(first, keylessCure(repeat))}.`;
  return repeater?.engine && first.takesKey !== false ? `${cure} ${repeater.engine.cure}` : cure;
}

export function describeCollapse(
  file: LintedFile,
  { site, write, sample, place }: Collapse,
): WriteWords & { handler: string; failure: string } {
  const location = elsewhere(file, site, place);
  return {
    ...describeWrite(file, site, write),
    handler: location ? `its handler${location}` : 'this handler',
    failure: describeSample(sample),
  };
}

export function describeStandingRetry({
  retry,
  sample,
}: StandingRetry): Record<'repeater' | 'failure' | 'cure', string> {
  return { repeater: retry.name, failure: describeSample(sample), cure: retry.cure };
}
