import { MOSTLY_REFUSED, TIMEOUT, type Sample } from '../knowledge/failures.js';
import { samplesFor } from '../models/samples.js';
import { ALREADY_EXISTS, nounsOf, PREPARATION, QUALIFIES, SPEAKS_OF_EXISTENCE } from '../knowledge/vocabulary.js';
import { textOf } from '../program/source-module.js';
import { contains, lastName, type Node } from '../program/syntax/nodes.js';
import { ancestorsOf, findNode } from '../program/syntax/walk.js';
import { assumptionsOn, testsOn, type Path } from '../interpreter/path.js';
import type { Effect, Repeater, Trace } from '../interpreter/trace.js';
import { atomsIn, collect, influencesOn, stringOf } from '../interpreter/values/inspect.js';
import { Origin, type Place, type Value } from '../interpreter/values/types.js';
import { isOnlyDoubtful } from './doubts.js';
import { stackOf } from './places.js';
import type { Site } from '../sites/site.js';

/** Reads off traces whether an ambiguous failure brings a write round again, and what stands in its way. */

export interface Repeat {
  readonly site: Site;
  readonly sample: Sample;
  readonly trace: Trace;
  readonly first: Effect;
  readonly second: Effect;
  /** Undefined for recursion and for a second call. */
  readonly repeater: Repeater | undefined;
  /** It rests on a condition or a wrapper that cannot be read, or on a status that is mostly a refusal. */
  readonly doubtful: boolean;
}

function repeaterOf(first: Effect, second: Effect): Repeater | undefined {
  const before: Repeater[] = [];
  for (let each = first.repeaters; each; each = each.outer) before.push(each);
  const cameRound = (now: Repeater): boolean =>
    now.kind === 'client' || before.some(({ place, pass }) => place.node === now.place.node && pass < now.pass);
  let found: Repeater | undefined;
  for (let each = second.repeaters; each; each = each.outer) if (cameRound(each)) found = each;
  return found;
}

const SAYS_IF_REPEATABLE = /idempoten|safe|retr(?:y|i)able|repeatable|(?:can|should|allow|no|skip|disable)Retry/i;

/**
 * Whether the repeat hangs on a parameter that also chose the write, such as the method, or that says whether to
 * repeat. Then only a caller can tell.
 */
function hangsOnCaller(first: Effect, second: Effect): boolean {
  const comparesText = (test: Value): boolean =>
    test.kind === 'unknown' && test.parts.some((part) => stringOf(part) !== undefined);
  const choosers = atomsIn(testsOn(first.path).filter(comparesText));
  const later = collect(
    testsOn(second.path, first.path),
    (value) => value.kind === 'unknown' && value.atom && value,
    influencesOn,
  );
  return later.some(
    (atom) =>
      atom.origins & Origin.Input &&
      (choosers.has(atom.id) || SAYS_IF_REPEATABLE.test(atom.member ?? atom.access?.path ?? '')),
  );
}

/** Whether the repeat hangs on a question, put after the failure to code that cannot be read. It may be a look-up. */
function mayBeChecked(first: Effect, second: Effect, { events }: Trace): boolean {
  const isQuestion = (value: Value): boolean => {
    const call =
      value.kind === 'unknown' && value.atom && !(value.origins & Origin.Failure) ? value.access?.calls : undefined;
    if (!call || call.args.length === 0 || PREPARATION.test(call.name)) return false;
    return events.some(({ kind, place }) => kind === 'escape' && place.node === call.place.node);
  };
  return collect(testsOn(second.path, first.path), isQuestion, influencesOn).length > 0;
}

export function keyChanges({ first, second }: Pick<Repeat, 'first' | 'second'>): boolean {
  return first.key !== undefined && second.key !== undefined && first.key.value.id !== second.key.value.id;
}

function repeatIn(site: Site, trace: Trace, sample: Sample): Repeat | undefined {
  const { first, repeats } = trace;
  if (!first || repeats.length === 0) return undefined;
  const isCertain = ({ path }: Effect): boolean => !(path.always & Origin.Failure);
  const harmful = repeats.filter((second) => !first.key || keyChanges({ first, second }));
  const second = harmful.find(isCertain) ?? harmful[0] ?? repeats[0]!;
  const repeater = repeaterOf(first, second);
  const doubtful =
    !isCertain(second) ||
    sample === MOSTLY_REFUSED ||
    hangsOnCaller(first, second) ||
    mayBeChecked(first, second, trace);
  return { site, sample, trace, first, second, repeater, doubtful };
}

/** The most telling way in which a write comes round again: certain before doubtful, harmful before keyed. */
export function findRepeat(site: Site, write: Effect, wantsWeak = true): Repeat | undefined {
  let best: { repeat: Repeat; rank: number } | undefined;
  for (const sample of site.kind === 'tool' ? [TIMEOUT] : samplesFor(write)) {
    if (sample === MOSTLY_REFUSED && !wantsWeak) continue;
    const trace = site.after(write, sample);
    const repeat = repeatIn(site, trace, sample);
    const isHarmless = repeat && (repeat.first.key ? !keyChanges(repeat) : checksBefore(repeat).length > 0);
    const rank = !repeat ? 0 : isHarmless ? 1 : repeat.doubtful ? 2 : 3;
    if (repeat && rank > (best?.rank ?? 0)) best = { repeat, rank };
    if (rank === 3 || (!wantsWeak && trace.first && isOnlyDoubtful(trace.first))) break;
  }
  // An SDK's own attempts are over before the code around it sees a failure, so they hide no fault of that code.
  const inSdk = (best?.rank ?? 0) < 2 && site.kind !== 'tool' ? write.resentAfter : undefined;
  return (inSdk && repeatIn(site, site.after(write, inSdk), inSdk)) ?? best?.repeat;
}

/** In a retry, success does not come round again, unless the answer says so. */
export function successLeaves({ site, first, repeater }: Repeat): boolean {
  if (repeater?.kind === 'tool') return true;
  const { repeats, effects, complete } = site.after(first);
  const isWithinRetry = (again: Effect): boolean => repeaterOf(first, again)?.place.node === repeater?.place.node;
  const again = [...repeats, ...effects.filter(({ route }) => route === first.route).slice(1)];
  return complete && again.every((each) => !isWithinRetry(each) || each.path.always & Origin.Answer);
}

/** The look-ups of a trace on whose results it hangs whether `effect` is reached. */
export function lookupsGuarding(effect: Effect, trace: Trace, origin: number, since?: Path): Effect[] {
  if (!(effect.path.sometimes & origin)) return [];
  const tests = assumptionsOn([effect.path], since).flatMap((step) => (step.origins & origin ? [step.fork!.test] : []));
  const routes = collect(
    tests,
    (value) => value.kind === 'unknown' && (value.origins & origin) !== 0 && value.lookup,
    influencesOn,
  );
  return trace.effects.filter(({ kind, route }) => kind === 'lookup' && routes.includes(route));
}

/** The look-ups between one attempt and the next whose result can stop the repeat. */
export function checksBefore({ first, second, trace }: Pick<Repeat, 'first' | 'second' | 'trace'>): Effect[] {
  return lookupsGuarding(second, trace, Origin.Check, first.path);
}

/** A path that can be read says more than the name of a helper around it. */
export function asksForOtherThing(lookup: Effect, write: Effect): boolean {
  const [sought, made] = [nounsOf(lookup.resource), nounsOf(write.resource).at(-1)];
  const arePaths = lookup.method !== undefined && write.method !== undefined && !lookup.isClaim;
  return arePaths && sought.length > 0 && made !== undefined && !sought.includes(made);
}

/** Whether a look-up asks for the very thing that the write makes. */
export function looksFor(lookup: Effect, write: Effect): boolean {
  const helpers = stackOf(lookup.place).map(({ node }) => ('callee' in node ? lastName(node.callee) : ''));
  if (lookup.isClaim || helpers.some((name) => SPEAKS_OF_EXISTENCE.test(name))) return true;
  const [sought, made] = [nounsOf(lookup.resource), nounsOf(write.resource).at(-1)];
  if (made === undefined) return lookup.payload[0]?.id === write.payload[0]?.id;
  return sought.includes(made) && !sought.some((noun) => QUALIFIES.test(noun));
}

function handlersAround({ node, frame }: Place): Node[] {
  return ancestorsOf(node).flatMap((ancestor): Node[] => {
    if (ancestor.type === 'TryStatement' && ancestor.handler && contains(ancestor.block, node))
      return [ancestor.handler];
    if (ancestor.type === 'CallExpression' && lastName(ancestor.callee) === 'catch')
      return ancestor.arguments.slice(0, 1);
    const isJustAfter = (each: Node): boolean => each.type === 'IfStatement' && each.range[0] > node.range[1];
    return ancestor.type === 'BlockStatement' && ancestor === frame.fn?.body
      ? []
      : ancestor.type === 'BlockStatement'
        ? ancestor.body.filter(isJustAfter)
        : [];
  });
}

const rejects = (node: Node): boolean => node.type === 'CallExpression' && lastName(node.callee) === 'reject';

/** Whether an already-exists answer is told apart and taken as success, which shows that the server refuses a double. */
export function handlesAlreadyExists({ first }: Repeat): boolean {
  return stackOf(first.place).some((place) => {
    const isHandled = (node: Node): boolean => {
      const isChoice =
        node.type === 'IfStatement' || node.type === 'ConditionalExpression' || node.type === 'SwitchCase';
      if (!isChoice || !node.test || !ALREADY_EXISTS.test(textOf(place.frame.module, node.test))) return false;
      const taken = node.type === 'SwitchCase' ? node.consequent.at(-1) : node.consequent;
      if (!taken || (node.type === 'ConditionalExpression' && !findNode(node, rejects))) return false;
      const [test, branch] = [node.test, taken].map((each) =>
        textOf(place.frame.module, each).replace('Promise.reject', 'throw'),
      );
      if (/\b5\d\d\b|timeout|retry/i.test(test!)) return false;
      return /^!|!==?/.test(test!)
        ? /\bthrow\b/.test(branch!)
        : /\b(?:return|break)\b/.test(branch!) || !/\b(?:throw|continue)\b/.test(branch!);
    };
    return handlersAround(place).some((handler) => findNode(handler, isHandled));
  });
}
