import { answered } from '../../catalog/failures.js';
import { DECLINE } from '../../catalog/vocabulary.js';
import { textOf } from '../../modules/source-module.js';
import { contains, isLoop, type Node } from '../../syntax/nodes.js';
import type { Effect } from '../../trace/trace.js';
import { atomsIn, collect, componentsOf, generatedIn } from '../../trace/values/inspect.js';
import { Origin, type Value } from '../../trace/values/types.js';
import type { LintedFile } from '../file.js';
import { landing, stackOf } from '../places.js';
import type { Repeat } from '../repeats.js';
import { jobSites } from '../sites/jobs.js';
import { toolsIn } from '../sites/tools.js';

/** What the traces say about moving a fresh key to just before its retry. The syntax has its say in `fixes/`. */
export interface Hoisting {
  /** The loop, or the call of the wrapper. */
  readonly retry: Node;
  readonly write: Node;
  /** The calls that are known to do nothing but give a new value. */
  readonly generators: ReadonlySet<Node>;
  /** Whether an expression is what makes the key, rather than a call that makes one and also sends it. */
  makesKey(node: Node): boolean;
  /** Nothing in the traces speaks against doing it unasked. */
  readonly isSafe: boolean;
}

const DECLINED = answered(402, { code: 'card_declined', decline_code: 'insufficient_funds', declined: true });
const CONFLICT = answered(409, { code: 'conflict' });
const BAD_REQUEST = answered(400);

/** A server replays its stored answer for a key that it has seen, so a retry that is meant for declines needs new keys. */
function singlesOutDeclines({ site, first, trace, second }: Repeat): boolean {
  const repeatsAfter = (sample: typeof DECLINED): boolean => site.after(first, sample).repeats.length > 0;
  if (repeatsAfter(BAD_REQUEST)) return false;
  const tests = site.after(first, BAD_REQUEST).events.filter(({ kind }) => kind === 'compare');
  const namesOtherDecline = [
    ...tests,
    ...trace.events.slice(0, second.time).filter(({ kind }) => kind === 'compare'),
  ].some(({ place }) => {
    const text = textOf(place.frame.module, place.node);
    return DECLINE.test(text) && !/\b40[29]\b|card_declined|StripeCardError/.test(text);
  });
  return namesOtherDecline || repeatsAfter(DECLINED) || repeatsAfter(CONFLICT);
}

function ownersOf(value: Value): number[] {
  const ids: number[] = [];
  for (
    let each: Value | undefined = value;
    each;
    each = each.kind === 'unknown' && each.member !== undefined ? each.parts[0] : undefined
  )
    ids.push(each.id);
  return ids;
}

/** Whether code that cannot be read gets hold of the payload, or computes it, between the attempts. */
function payloadMayChange({ first, second, trace, site }: Repeat): boolean {
  const isUnread = (value: Value): boolean =>
    value.kind === 'unknown' &&
    value.made !== undefined &&
    (value.origins & (Origin.Opaque | Origin.Lookup | Origin.Answer)) !== 0 &&
    value.member === undefined &&
    stackOf(value.made).some(({ node, frame }) => frame.module === site.entry.module && contains(site.node, node));
  if (collect(first.payload, isUnread).length > 0) return true;
  const atoms = [...atomsIn(first.payload).values()];
  const objects = collect(first.payload, (value) => value.kind === 'object' && (value.original ?? value.id));
  const held = new Set([...atoms.flatMap(ownersOf), ...objects]);
  const touches = (value: Value): boolean =>
    held.has(value.id) || ownersOf(value).some((id) => atoms.some((atom) => atom.id === id));
  const escaped = trace.events.slice(0, second.time).flatMap(({ kind, values }) => (kind === 'escape' ? values : []));
  return collect(escaped, touches, (value) => (value.kind === 'object' ? componentsOf(value) : [])).length > 0;
}

const hasSamePayload = (a: Effect, b: Effect): boolean =>
  a.payload.length === b.payload.length && a.payload.every(({ id }, i) => id === b.payload[i]!.id);

/** Undefined where moving the key would be wrong, so that it is not even suggested. */
export function hoistingFor(file: LintedFile, repeat: Repeat): Hoisting | undefined {
  const { site, first, second, repeater, doubtful } = repeat;
  const isCall = site.node.type === 'CallExpression';
  if (site.kind !== 'code' || repeater?.kind === 'client' || first.place.node !== second.place.node) return undefined;
  if (
    isCall
      ? repeater && landing(site, repeater.place) !== site.node
      : !isLoop(site.node) || repeater?.place.node !== site.node
  )
    return undefined;

  // A tool or a job runs again from its top, so no place inside it is made once.
  const handlers = [...file.ask(toolsIn).map((tool) => tool.site), ...file.ask(jobSites)];
  if (handlers.some(({ node }) => contains(node, site.node))) return undefined;

  const success = site.after(first);
  const again = success.effects
    .filter(({ kind, place }) => kind === 'write' && place.node === first.place.node)
    .slice(1);
  const servesSeveralActions = again.some(({ path }) => !(path.always & Origin.Answer));
  if (
    site.survey().returnedFunction ||
    servesSeveralActions ||
    !hasSamePayload(first, second) ||
    singlesOutDeclines(repeat)
  )
    return undefined;

  const sources = generatedIn(first.key!.value);
  const generators = new Set(sources.flatMap(({ made, isGuessed }) => (made && !isGuessed ? [made.node] : [])));
  const isSafe = !doubtful && !first.keyIsAddress && again.length === 0 && !payloadMayChange(repeat);
  const makesKey = (node: Node): boolean => !stackOf(first.place).some((place) => place.node === node);
  return { retry: site.node, write: first.place.node, generators, makesKey, isSafe };
}
