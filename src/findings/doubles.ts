import {
  namesClaim,
  namesNamelessThing,
  namesPilingThing,
  namesSending,
  namesUniqueThing,
} from '../knowledge/doubles.js';
import { HOLE, pathOf } from '../knowledge/protocols.js';
import { ASKED_FOR_AGAIN, speaksOfWriting, WIRING, wordsOf } from '../knowledge/vocabulary.js';
import { fieldNamesIn } from '../models/keys.js';
import type { Effect } from '../interpreter/trace.js';
import { isNullish } from '../interpreter/values/choices.js';
import { componentsOf } from '../interpreter/values/inspect.js';
import { functionNamesAround, toolNameOf } from './doubts.js';
import { isInSite } from './places.js';
import { checksBefore, findRepeat, looksFor } from './repeats.js';
import type { Site } from '../sites/site.js';

/** Whether someone who is told "failed", and asks again, gets two. */

export const isAskedForAgain = ({ stake, label, payload }: Effect): boolean =>
  stake !== 'money' && ASKED_FOR_AGAIN.test(label) && !fieldNamesIn(payload).includes('confirm');

/** With nothing to send, a POST to `/orders/1/refund` acts on the whole item, which can be done once. */
function actsOnWholeItem({ method, payload: [, body], resource, subject = '' }: Effect): boolean {
  const isEmpty =
    body !== undefined && (isNullish(body) || (body.kind === 'object' && componentsOf(body).length === 0));
  return method === 'POST' && isEmpty && pathOf(resource).slice(1).includes(HOLE) && !namesSending(subject);
}

/** A hook's address, like one that cannot be read, does not say what is sent to it. */
const isUnnamed = ({ isAnonymous, method, resource }: Effect): boolean =>
  isAnonymous === true || (method !== undefined && /hooks?[./]/.test(resource));

/** Whether what a write says of itself, if it says anything, leaves room for a second thing. */
export function mayDouble(write: Effect): boolean {
  const { operation, subject, evidence, deadline, isVague } = write;
  if (operation !== undefined || subject === undefined) return true;
  if (namesUniqueThing(subject) || actsOnWholeItem(write)) return false;
  if (evidence === 'request' && namesClaim(subject)) return false;
  // No list holds every noun. A time limit on the call itself shows that its author expects it to do real work.
  const isTimedAddition = deadline === 'time' && !isVague;
  return evidence === 'name' || namesPilingThing(subject) || isUnnamed(write) || isTimedAddition;
}

/** Where one address serves every request, a tool reads first and writes last. */
function isFollowedByItsLike(site: Site, write: Effect): boolean {
  const writes = site.effects('write');
  return writes
    .slice(writes.findIndex(({ route }) => route === write.route) + 1)
    .some((later) => later.place.node === write.place.node && toolNameOf(later) === toolNameOf(write));
}

/** Tools post to whole APIs. The address, or where it says nothing the tool's name, must name a thing that doubles. */
export function isKnownToDouble(site: Site, write: Effect): boolean {
  if (isAskedForAgain(write) || !mayDouble(write)) return false;
  if (write.operation !== undefined || write.evidence !== 'request') return true;
  if (!isUnnamed(write))
    return namesNamelessThing(write.subject ?? '') || (write.deadline !== undefined && isInSite(site, write.place));
  if (isFollowedByItsLike(site, write)) return false;
  const toolName = toolNameOf(write);
  const names = toolName === undefined ? functionNamesAround(write.place) : [toolName];
  return names.some((name) => wordsOf(name).some(speaksOfWriting) && namesNamelessThing(name) && !WIRING.test(name));
}

/** Whether a tool's own look-up stops its repeat. */
export function isRepeatStopped(site: Site, write: Effect): boolean {
  const isChecked = site.kind === 'tool' && site.effects('lookup').some((lookup) => looksFor(lookup, write));
  const repeat = isChecked ? findRepeat(site, write) : undefined;
  return repeat !== undefined && checksBefore(repeat).some((lookup) => looksFor(lookup, repeat.first));
}
