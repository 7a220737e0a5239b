import type { Effect, Key, Trace } from '../interpreter/trace.js';
import { optionsOf } from '../interpreter/values/choices.js';
import { stackOf } from '../interpreter/values/inspect.js';
import { Origin, type Frame, type Place } from '../interpreter/values/types.js';
import { labelOf } from '../models/rows.js';
import { enclosing, withCasts } from '../program/syntax/functions.js';
import { contains, dottedName, isFunction, type Node } from '../program/syntax/nodes.js';
import type { LintedFile } from '../sites/file.js';
import type { Site } from '../sites/site.js';

/** Where in the linted file a report lands. */

export function isInSite({ entry, extent }: Site, { node, frame }: Place): boolean {
  return frame.module === entry.module && contains(extent, node);
}

/** The last call on the way to a place that is written in the site's own function. */
export function landing(site: Site, place: Place): Node {
  return stackOf(place).find((each) => isInSite(site, each))?.node ?? site.node;
}

export function calleeLabel(node: Node): string {
  return labelOf(dottedName(node));
}

/** The helpers that were running from before one place until after the other, innermost first. */
export function sharedFrames(first: Place, second: Place): Frame[] {
  const later = new Set(stackOf(second).map(({ frame }) => frame));
  return stackOf(first).flatMap(({ frame }) => (frame.caller && later.has(frame) ? [frame] : []));
}

/** `given ?? make()` as a whole, for its part `make()`. */
function withFallbacks(start: Node): Node {
  let node = start;
  for (let outer = withCasts(node).parent; outer; outer = withCasts(node).parent) {
    const isChoice =
      outer.type === 'LogicalExpression' || (outer.type === 'ConditionalExpression' && outer.test !== node);
    if (!isChoice && outer.type !== 'AwaitExpression') break;
    node = outer;
  }
  return node;
}

/** The expression that makes a key, in the function that goes on to send it. */
export function keyPlace({ value, place }: Key, write: Effect): Place {
  const options = optionsOf(value);
  const made = options.find(({ origins }) => origins & Origin.Fresh) ?? options.at(-1);
  const senders = new Set([...stackOf(write.place).map(({ frame }) => frame), place?.frame]);
  const stack = made?.kind === 'unknown' && made.made ? stackOf(made.made) : [];
  return stack.find(({ frame }) => senders.has(frame) || !frame.caller) ?? place ?? write.place;
}

/** A parameter or a destructured name only receives a key. */
function isBinding(node: Node): boolean {
  const { parent } = node;
  return isFunction(parent) ? parent.body !== node : parent?.parent?.type === 'ObjectPattern';
}

export function keyLanding(file: LintedFile, site: Site, key: Key, write: Effect): Node {
  const made = keyPlace(key, write);
  const place = isBinding(made.node) ? (key.place ?? made) : made;
  return place.frame.module === file.module ? withFallbacks(place.node) : landing(site, place);
}

/** The handler that swallows a look-up's failure, or the condition that takes its error status for an answer. */
export function swallowingPlace(file: LintedFile, site: Site, { events }: Trace, lookup: Effect): Node {
  const after = events.slice(lookup.time);
  const event =
    after.find(({ kind }) => kind === 'caught') ??
    after.find(({ kind, values }) => kind === 'return' && !(values[0]!.origins & Origin.Failure));
  if (event?.place.frame.module !== file.module) return landing(site, lookup.place);
  const { node } = event.place;
  if (event.kind === 'caught')
    return node.type === 'CallExpression' ? node.arguments.at(-1)! : node.type === 'IfStatement' ? node.test : node;
  const condition = enclosing(node, (each) => each.type === 'IfStatement' || isFunction(each));
  return condition?.type === 'IfStatement' ? condition.test : landing(site, lookup.place);
}
