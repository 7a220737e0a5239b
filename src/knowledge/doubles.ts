import { set, singular, speaksOfWriting, stakeOfWords, withoutQualifier, wordsOf } from './vocabulary.js';

/** Whether asking for a thing twice gives two of it, as far as its name tells. */

/** Each is made under a name, and a server refuses a second of that name. */
const NAMED = set(
  'account team organization category branch repo repository domain bucket namespace plugin coupon field payee user profile',
);

/** Many servers refuse or merge a second of these, by its address or its text, and many do not. */
const OFTEN_UNIQUE = set('customer contact lead subscription invite invitation');

/** Each takes a slot, a lot or a place in a pipeline, which the first request has often left taken. */
const CLAIMS = set('appointment booking reservation purchase opportunity');

/** However it is sent, a second one replaces the first or is refused. */
const SINGLE = set('reaction typing presence tweet');

/** Nothing tells one from the next. Payments, messages and the records that a write is named for are so too. */
const PILING = set(`task todo event entry worklog page card document article story epic thread activity call
  opportunity estimate bill campaign case claim request delivery job run build record row video`);

const FILLER = /^(?:create|add|new|submit|batch|bulk|tool|handler)$/;

const nounsIn = (name: string): string[] =>
  withoutQualifier(wordsOf(name))
    .filter((word) => !FILLER.test(word))
    .map(singular);

export const namesSingleThing = (name: string): boolean => SINGLE.has(nounsIn(name).at(-1) ?? '');

/** Whatever else is sent arrives twice. */
export const namesSending = (name: string): boolean =>
  wordsOf(name).some((word) => /^(?:send|resend|forward|notify)$/.test(word)) && !namesSingleThing(name);

const namesOneOf = (nouns: ReadonlySet<string>, name: string): boolean =>
  nouns.has(nounsIn(name).at(-1) ?? '') && !namesSending(name);

/** Two branches have one open request between them. */
const BRANCH_REQUEST = /(?:pull|merge)[_-]?requests?$|^pulls$/i;

export const namesNamedThing = (name: string): boolean => namesOneOf(NAMED, name) || BRANCH_REQUEST.test(name);

export const namesClaim = (name: string): boolean => namesOneOf(CLAIMS, name);

export const namesUniqueThing = (name: string): boolean =>
  namesNamedThing(name) || namesSingleThing(name) || namesOneOf(OFTEN_UNIQUE, name);

export function namesPilingThing(name: string): boolean {
  const nouns = nounsIn(name);
  const isKnown = PILING.has(nouns.at(-1) ?? '') || stakeOfWords(nouns) !== undefined;
  return namesSending(name) || (isKnown && !namesUniqueThing(name));
}

/** Records that are numbered by the server, and told apart by nothing else. */
const NUMBERED = set('ticket issue task todo note post entry worklog order intent');

/** Of the things that pile up, those that seldom have a name or a code by which a server could refuse the second. */
export function namesNamelessThing(name: string): boolean {
  const nouns = nounsIn(name);
  const isSentOrPaid = ['message', 'money'].includes(stakeOfWords(nouns) ?? '');
  return namesSending(name) || ((isSentOrPaid || NUMBERED.has(nouns.at(-1) ?? '')) && !namesUniqueThing(name));
}

/** What is added anew each time. Anything else that is "added" exists already, and is only filed somewhere. */
const APPENDED = set('comment note message reply entry worklog row payment');

/** `addIssueToSprint`, `moveCard`. */
export function namesFiling(name: string): boolean {
  const words = wordsOf(name);
  const isAppended = words.some((word) => APPENDED.has(singular(word)));
  return words.includes('move') || (words.includes('add') && words.includes('to') && !isAppended);
}

const MAKES = /^(?:create|add|new|send|submit)$/;
const READS_OR_CHANGES = /^(?:get|list|search|find|query|update|edit|modify|set|remove|delete|hide|un(?!it|iq|iv)\w+)$/;

/**
 * Some APIs search and update by a POST to the collection. The first of `names` that speaks of its noun tells:
 * `/tickets` in `updateTicket` makes none, and `/comments` there does.
 */
export function actsOnExisting(subject: string, names: readonly string[]): boolean {
  if (wordsOf(subject).some((word) => MAKES.test(word))) return false;
  const noun = nounsIn(subject).at(-1);
  for (const words of names.map(wordsOf)) {
    if (!words.some((word) => singular(word) === noun)) continue;
    if (words.some((word) => MAKES.test(word))) return false;
    if (words.some((word) => word !== noun && READS_OR_CHANGES.test(word))) return true;
  }
  return false;
}

/** Whether a mutation or a procedure is named for making a thing that piles up. */
export function operationDoubles(name: string): boolean {
  const words = wordsOf(name);
  if (words.includes('add')) return words.some((word) => APPENDED.has(singular(word)));
  const makes = words.some((word, i) => speaksOfWriting(word) && (i === 0 || !stakeOfWords([word])));
  return makes && namesPilingThing(name);
}
