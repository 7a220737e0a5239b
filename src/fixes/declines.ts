import { answered, type Sample } from '../knowledge/failures.js';
import { DECLINE } from '../knowledge/vocabulary.js';
import { textOf, type SourceModule } from '../program/source-module.js';
import type { Node } from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import type { Effect, Trace } from '../interpreter/trace.js';
import type { Repeat } from '../findings/repeats.js';
import type { Site } from '../sites/site.js';

/** Whether a retry is meant for declines, and so needs a new key for each attempt. */

/** A refusal that no code tests for: a retry that repeats it is a catch-all. */
const NAMELESS_REFUSAL = answered(418);
const DECLINES = [
  answered(402, { code: 'card_declined', decline_code: 'insufficient_funds', declined: true }),
  answered(409, { code: 'conflict' }),
];

/** The declines that the code names in words of its own, as errors that carry those words. */
function declinesNamedIn(texts: readonly string[]): Sample[] {
  const words = texts.flatMap((text) => text.match(/(?<=['"`])[\w .-]{1,40}(?=['"`])/g) ?? []);
  return [...new Set(words.filter((word) => DECLINE.test(word)))].map((word) =>
    answered(418, { code: word, name: word, type: word, message: word, reason: word }),
  );
}

/** The code that decides what follows a failure. */
function decidersIn({ events }: Trace, site: Site): { module: SourceModule; node: Node }[] {
  return events.map(({ place: { frame } }) => ({
    module: frame.module,
    node: (frame.caller && frame.fn) ?? site.node,
  }));
}

const comesRound = ({ effects }: Trace, write: Effect): boolean =>
  effects.filter(({ route }) => route === write.route).length > 1;

/** A filter that picks what it repeats, and speaks of declines, may pick one that no sample stands for. */
export function mayPickDeclines({ site, first }: Repeat): boolean {
  const usual = site.after(first, NAMELESS_REFUSAL);
  const speaksOfDecline = ({ module, node }: ReturnType<typeof decidersIn>[number]): boolean =>
    findNode(
      node,
      (each) => /^(?:Identifier|TemplateElement)$/.test(each.type) && DECLINE.test(textOf(module, each)),
    ) !== undefined;
  return !comesRound(usual, first) && decidersIn(usual, site).some(speaksOfDecline);
}

/** A server replays its stored answer for a key that it has seen, so a decline would come back on every attempt. */
export function singlesOutDeclines({ site, first }: Repeat): boolean {
  const usual = site.after(first, NAMELESS_REFUSAL);
  const stepsOf = ({ events, effects }: Trace): string =>
    [
      ...[...events, ...effects].map(({ place }) => place.node.range[0]),
      ...events.map(({ kind, values: [left, right] }) => kind === 'compare' && left?.id === right?.id),
    ].join();
  const isSingledOut = (sample: Sample): boolean => {
    const trace = site.after(first, sample);
    return comesRound(trace, first) && stepsOf(trace) !== stepsOf(usual);
  };
  const texts = [...new Set([first, ...usual.events].map(({ place }) => place.frame.module.text))];
  // An error's class cannot be put into a sample.
  const testsClass = (text: string): boolean =>
    text.match(/(?<=instanceof )[\w.]+/g)?.some((name) => DECLINE.test(name)) ?? false;
  const deciders = decidersIn(usual, site).map(({ module, node }) => textOf(module, node));
  return deciders.some(testsClass) || [...DECLINES, ...declinesNamedIn(texts)].some(isSingledOut);
}
