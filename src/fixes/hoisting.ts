import { WALL_CLOCK } from '../knowledge/vocabulary.js';
import { isAwaited } from '../program/syntax/awaited.js';
import {
  contains,
  dottedName,
  isLoop,
  lastName,
  unwrap,
  type FunctionNode,
  type Node,
} from '../program/syntax/nodes.js';
import { findNode, walkOwn } from '../program/syntax/walk.js';
import { PURE_METHOD } from '../interpreter/builtins/texts.js';
import { assumptionsOn } from '../interpreter/path.js';
import type { Effect } from '../interpreter/trace.js';
import { atomsIn, collect, componentsOf, generatedIn, textsIn } from '../interpreter/values/inspect.js';
import { Origin, type Place, type Value } from '../interpreter/values/types.js';
import type { LintedFile } from '../sites/file.js';
import { landing, stackOf } from '../findings/places.js';
import { findRepeat, type Repeat } from '../findings/repeats.js';
import { isUndo } from '../sites/handlers.js';
import { jobSites } from '../sites/jobs.js';
import { toolsIn } from '../sites/tools.js';
import { repeaterInSite } from '../findings/messages.js';
import { mayPickDeclines, singlesOutDeclines } from './declines.js';

/** What the traces say about moving a fresh key to just before its retry. The syntax has its say in `fixes/`. */
export interface Hoisting {
  /** The loop, or the call of the wrapper. */
  readonly retry: Node;
  readonly write: Node;
  /** The calls that send or look something up, and leave their arguments as they are. */
  readonly requests: ReadonlySet<Node>;
  /** The calls that are known to do nothing but give a new value. */
  readonly generators: ReadonlySet<Node>;
  /** Whether an expression only joins generators, literals and variables, so that it has no effect and cannot throw. */
  isPlain(node: Node): boolean;
  /** Whether an expression is what makes the key, rather than a call that makes one and also sends it. */
  makesKey(node: Node): boolean;
  /** Whether the key reads the clock, and reading it before this statement could give another action's key. */
  mayCollideBefore(statement: Node): boolean;
  /** Nothing in the traces speaks against doing it unasked. */
  readonly isSafe: boolean;
}

const PURE_FUNCTION = /^(?:String|Number|Math\.(?:floor|round|ceil|trunc))$/;

/** What an expression is computed from, if it does nothing but compute. */
export function operandsOf(node: Node): readonly Node[] | undefined {
  switch (node.type) {
    case 'Literal':
    case 'Identifier':
    case 'ThisExpression':
      return [];
    case 'TemplateLiteral':
      return node.expressions;
    case 'ArrayExpression':
      return node.elements.filter((each) => each !== null);
    case 'BinaryExpression':
    case 'LogicalExpression':
      return [node.left, node.right];
    case 'ConditionalExpression':
      return [node.test, node.consequent, node.alternate];
    case 'MemberExpression':
      return node.computed ? [node.object, node.property] : [node.object];
    case 'CallExpression': {
      const callee = unwrap(node.callee);
      if (PURE_FUNCTION.test(dottedName(callee))) return node.arguments;
      const isPure = callee.type === 'MemberExpression' && PURE_METHOD.test(lastName(callee));
      return isPure ? [callee.object, ...node.arguments] : undefined;
    }
    default:
      return undefined;
  }
}

function isPlain(start: Node, generators: ReadonlySet<Node>): boolean {
  const node = unwrap(start);
  const allPlain = (nodes: readonly Node[] | undefined): boolean =>
    nodes?.every((each) => isPlain(each, generators)) ?? false;
  if (generators.has(node) && 'arguments' in node) return allPlain(node.arguments);
  const callee = node.type === 'CallExpression' && !PURE_FUNCTION.test(dottedName(node)) ? unwrap(node.callee) : node;
  const readsVariable = callee.type === 'MemberExpression' && /^(?:Identifier|This)/.test(unwrap(callee.object).type);
  return !readsVariable && allPlain(operandsOf(node));
}

function soleResultOf({ body, async, generator }: FunctionNode): Node | undefined {
  if (async || generator) return undefined;
  if (body.type !== 'BlockStatement') return body;
  const [statement] = body.body;
  return statement?.type === 'ReturnStatement' ? (statement.argument ?? undefined) : undefined;
}

/** The calls of known generators in a key, and of the helpers that only dress them up. */
function generatorsIn(key: Value): Set<Node> {
  const places = generatedIn(key).flatMap(({ made, isGuessed }) => (made && !isGuessed ? [made] : []));
  const generators = new Set(places.map(({ node }) => node));
  for (const { node, frame } of places.flatMap(stackOf)) {
    const result = frame.fn && soleResultOf(frame.fn);
    if (frame.caller && result && contains(result, node) && isPlain(result, generators))
      generators.add(frame.caller.node);
  }
  return generators;
}

/** What a key holds besides the time, if only the clock makes it new. */
function besideClock({ key }: Effect): { texts: string; data: string } | undefined {
  const sources = key ? generatedIn(key.value) : [];
  if (sources.length === 0 || !sources.every(({ generator }) => WALL_CLOCK.test(generator!))) return undefined;
  return { texts: textsIn([key!.value]).join(''), data: [...atomsIn([key!.value]).keys()].join() };
}

/** Keys that are read off the clock differ only by the time that passes between them, and moving one takes that away. */
function mayCollide({ site, first }: Repeat, statement: Node): boolean {
  const own = besideClock(first);
  if (!own) return false;
  const waitsBefore = (node: Node, within: Node): boolean =>
    findNode(within, ({ type, range }) => type === 'AwaitExpression' && range[1] <= node.range[0], walkOwn) !==
    undefined;
  const writes = site.effects('write');
  const earlier = writes.slice(
    0,
    writes.findIndex(({ route }) => route === first.route),
  );
  return (
    waitsBefore(site.node, statement) ||
    earlier.map(besideClock).some((other) => other?.texts === own.texts && other.data === own.data) ||
    (own.data === '' &&
      earlier.length === 0 &&
      stackOf(first.place).some(({ node, frame }) => waitsBefore(node, frame.caller ? frame.fn! : statement)))
  );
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

/** Fields that hold a text or a number, which no callee can change. */
export const SCALAR = /^(?:id|ref|reference|name|key|url|amount)$|(?:Id|_id|Name|Key|Url)$/;

/** Whether code that cannot be read gets hold of the payload, or computes it, between the attempts. */
function payloadMayChange({ first, second, trace, site }: Repeat): boolean {
  // A write that keeps its key is given its first answer again.
  const isReplayed = ({ node }: Place): boolean => {
    const keys = trace.effects.filter(({ place }) => place.node === node).map(({ key }) => key?.value.id);
    return keys[0] !== undefined && keys.every((id) => id === keys[0]);
  };
  const isUnread = (value: Value): boolean =>
    value.kind === 'unknown' &&
    value.made !== undefined &&
    !operandsOf(value.made.node) &&
    (value.origins & (Origin.Opaque | Origin.Lookup | Origin.Answer)) !== 0 &&
    value.member === undefined &&
    !isReplayed(value.made) &&
    stackOf(value.made).some(({ node, frame }) => frame.module === site.entry.module && contains(site.node, node));
  if (collect(first.payload, isUnread).length > 0) return true;
  const atoms = [...atomsIn(first.payload).values()];
  const objects = collect(first.payload, (value) => value.kind === 'object' && (value.original ?? value.id));
  const held = new Set([...atoms.flatMap(ownersOf), ...objects]);
  const touches = (value: Value): boolean =>
    !(value.kind === 'unknown' && SCALAR.test(value.member ?? '')) &&
    (held.has(value.id) || ownersOf(value).some((id) => atoms.some((atom) => atom.id === id)));
  const escaped = trace.events.slice(0, second.time).flatMap(({ kind, values }) => (kind === 'escape' ? values : []));
  return collect(escaped, touches, (value) => (value.kind === 'object' ? componentsOf(value) : [])).length > 0;
}

function undoesBetweenAttempts({ trace, second }: Repeat): boolean {
  return trace.events
    .slice(0, second.time)
    .some(({ kind, name, place }) => kind === 'call' && place.node !== second.place.node && isUndo(name));
}

/** Options that a server does not compare when a key comes again. */
export const BESIDE_PAYLOAD =
  /^(?:signal|abortSignal|timeout\w*|(?:x-)?(?:(?:attempt|retry)(?:-?(?:count|number|id))?|(?:request|trace|correlation)-?id))$/i;

/** What a write sends. Its first argument is all payload, and a later one may hold options. */
function sentBy({ payload }: Effect): string {
  const idsOf = (part: Value, index: number): number[] =>
    index > 0 && part.kind === 'object' && !part.instance
      ? [
          ...[...part.props].flatMap(([name, { value }]) => (BESIDE_PAYLOAD.test(name) ? [] : value)),
          ...part.hidden,
        ].map(({ id }) => id)
      : [part.id];
  return payload.map(idsOf).join(';');
}

const TELLS_SUCCESS = /^(?:ok|success|id|data|error)$/;

/** Whether an answer brings the write round again only by being no success, as `null` or `{ ok: false }` is. */
function asksOnlyForSuccess(first: Effect, again: Effect): boolean {
  const tests = assumptionsOn([again.path], first.path).flatMap(({ origins, fork }) =>
    origins & Origin.Answer ? [fork!.test] : [],
  );
  const asksMore = (value: Value): boolean =>
    value.kind === 'unknown' && (value.origins & Origin.Answer) !== 0 && !TELLS_SUCCESS.test(value.member ?? 'ok');
  return textsIn(tests).length === 0 && collect(tests, asksMore).length === 0;
}

/** A repeat that was found from further out, as the retry itself shows it. */
function seenFromRetry(file: LintedFile, repeat: Repeat): Repeat | undefined {
  const { node } = repeaterInSite(repeat);
  if (node === repeat.site.node || repeat.site.kind !== 'code' || !contains(node, repeat.first.place.node))
    return repeat;
  const site = file.sites.at(node);
  const write = site.effects('write').find(({ place }) => place.node === repeat.first.place.node);
  return write?.key && findRepeat(site, write);
}

/** Undefined where moving the key would be wrong, so that it is not even suggested. */
export function hoistingFor(file: LintedFile, found: Repeat): Hoisting | undefined {
  const repeat = seenFromRetry(file, found);
  if (!repeat) return undefined;
  const { site, first, second, repeater, doubtful } = repeat;
  const retry = site.node;
  const isOwnRetry =
    retry.type === 'CallExpression'
      ? !repeater || landing(site, repeater.place) === retry
      : isLoop(retry) && repeater?.place.node === retry;
  if (site.kind !== 'code' || repeater?.kind === 'client' || first.place.node !== second.place.node || !isOwnRetry)
    return undefined;

  // A tool or a job runs again from its top, so no place inside it is made once.
  const handlers = [...file.ask(toolsIn).map((tool) => tool.site), ...file.ask(jobSites)];
  if (handlers.some(({ node }) => contains(node, retry))) return undefined;

  const [succeeded, ...again] = site.after(first).effects.filter(({ place }) => place.node === first.place.node);
  const servesSeveralActions = again.some(({ path }) => !(path.always & Origin.Answer));
  // A wrapper that cannot be read, and is not awaited, may give a function for later.
  const mayRunLater =
    site.survey().returnedFunction || (repeater?.trusted && retry.type === 'CallExpression' && !isAwaited(retry));
  if (mayRunLater || servesSeveralActions || sentBy(first) !== sentBy(second) || singlesOutDeclines(repeat))
    return undefined;

  const generators = generatorsIn(first.key!.value);
  return {
    retry,
    write: first.place.node,
    requests: new Set(site.survey().effects.map(({ place }) => place.node)),
    generators,
    isPlain: (node) => isPlain(node, generators),
    makesKey: (node) => !stackOf(first.place).some((place) => place.node === node),
    mayCollideBefore: (statement) => mayCollide(repeat, statement),
    isSafe:
      !doubtful &&
      !first.keyIsAddress &&
      again.every((each) => asksOnlyForSuccess(succeeded!, each)) &&
      !mayPickDeclines(repeat) &&
      !undoesBetweenAttempts(repeat) &&
      !payloadMayChange(repeat),
  };
}
