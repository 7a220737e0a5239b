import { isAbsolute } from 'node:path';
import { DATABASE, soundsInert, soundsLikeRead, stakeOfName, WIRING } from '../../knowledge/vocabulary.js';
import { declarationsIn } from '../../program/syntax/declarations.js';
import { perNode, unwrap, withoutAwait, type FunctionNode, type Node } from '../../program/syntax/nodes.js';
import { hasTags } from '../../program/syntax/tags.js';
import { returnedIn } from '../../program/syntax/walk.js';
import { callExternal } from '../../models/dispatch.js';
import { MAX_DISTANCE } from '../limits.js';
import type { Run } from '../run.js';
import { isCallable } from '../values/choices.js';
import { unknown } from '../values/create.js';
import {
  Origin,
  type Call,
  type Closure,
  type Frame,
  type Place,
  type Scope,
  type Unknown,
  type Value,
} from '../values/types.js';
import { external } from './imports.js';
import { awaitValue } from './promises.js';

/**
 * Most of the project's functions that a site calls decide nothing: they format, validate and load. Such a call
 * stays closed, and goes by its name and arguments, until a verdict needs its result (see `demand`).
 */

/** The source of the project's own import that `name(…)` or `name.a.b(…)` starts from. Nothing is read to tell. */
export function importBehind(callee: Node, start: Scope): string | undefined {
  let root = callee;
  while (root.type === 'MemberExpression' && !root.computed) root = unwrap(root.object);
  if (root.type !== 'Identifier') return undefined;
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    const declaration = declarationsIn(scope.node).get(root.name);
    if (!declaration) continue;
    const source = declaration.kind === 'import' ? declaration.source : undefined;
    return start.run.world.catalog.librariesFor(source).length === 0 ? source : undefined;
  }
  return undefined;
}

function distanceFrom({ distance }: Frame, leavesFile: boolean): number {
  return distance + (leavesFile ? 2 : 1);
}

/** How far a function is from the site when it is called from `place`. A callback is where it was written. */
export function distanceOf({ node, scope: { run, frame } }: Closure, place: Place): number {
  if (node === run.focus?.node && place.frame.depth === 0) return 0;
  return frame.fn ? frame.distance + 1 : distanceFrom(place.frame, frame.module !== place.frame.module);
}

const isFailure = (value: Value): boolean =>
  (value.origins & Origin.Failure) !== 0 || (value.kind === 'object' && value.shape === 'error');

const JUDGES = /(?:^|\.)(?:is|should|can)\w*(?:Retr|Transient|Error)\w*$|(?:Retry|Backoff)\w*$/;

function judgesFailure({ run, name, args }: Call): boolean {
  const status = run.trace.first && run.scenario.sample?.status;
  if (status && args.some((each) => each.kind === 'constant' && each.value === status)) return true;
  return run.watching && (args.some(isFailure) || JUDGES.test(name));
}

/** A function, a request's method or a key, as an argument or in an options object. */
function carriesWork({ run, args }: Call): boolean {
  const isWork = (value: Value): boolean => isCallable(value) || (value.kind === 'constant' && value.value === 'POST');
  const holdsWork = (value: Value): boolean =>
    value.kind === 'object' &&
    !value.instance &&
    [...value.props].some(([name, { value: each }]) => isWork(each) || run.world.catalog.isKeyName(name));
  return args.some((value) => isWork(value) || holdsWork(value));
}

/** A survey of some of a site's calls has no use for the others. */
export function isOutsideSurvey({ run, place }: Call): boolean {
  const { via, among } = run.scenario;
  return !via && among !== undefined && place.frame.depth === 0 && !among.has(place.node);
}

/** On the way to the call under test, what lies beside the way stays closed. It stays so later, to give the same value. */
function isBeside(call: Call): boolean {
  const { run, place } = call;
  const { via, sample, among } = run.scenario;
  if (!via) return isOutsideSurvey(call);
  if (among?.has(place.node)) return false;
  // The write that a look-up guards is reached in the same way whether the look-up fails or not.
  if (!run.watching || (!sample && run.trace.first!.kind === 'write')) return true;
  if (among && place.frame.depth === 0 && run.trace.first!.kind === 'lookup') return true;
  const isAwaitedStatement = run.statement?.type === 'AwaitExpression' && run.statement.argument === place.node;
  return run.awaitedCalls.has(place.node) && !isAwaitedStatement;
}

const returnedBy = perNode(
  (fn: FunctionNode): ReadonlySet<Node> => new Set([withoutAwait(fn.body), ...returnedIn(fn)]),
);

/** A function that was opened for its result often returns another's, which would be wanted next. */
function isResultOfOpened(run: Run, { node, frame: { fn, caller } }: Place): boolean {
  if (!fn || !caller || run.opened.size === 0) return false;
  return (run.opened.has(caller.node) || isResultOfOpened(run, caller)) && returnedBy(fn).has(node);
}

/** What these give would be wanted by the request that it goes into. */
const MAKES_ENVELOPE = /Headers$|(?:Api|Base)Url$|ApiBase$/;

function isNeeded(call: Call, leavesFile: boolean): boolean {
  const { run, name, args, place, awaited } = call;
  if (
    run.isEager ||
    run.opened.has(place.node) ||
    run.scenario.via?.has(place.node) ||
    run.world.catalog.isTaughtName(name)
  )
    return true;
  if (judgesFailure(call) || isResultOfOpened(run, place)) return true;
  if (run.statement === place.node) {
    // Its result is not used, so it is called for what it does to its arguments, or to the world.
    const mayChangeArgument = args.some(({ kind }) => kind === 'object' || kind === 'closure');
    return run.detached || mayChangeArgument || WIRING.test(name) || stakeOfName(name) !== undefined;
  }
  if (!awaited) return MAKES_ENVELOPE.test(name) && !run.detached;
  if (run.detached || isBeside(call)) return false;
  if (carriesWork(call) || (WIRING.test(name) && !soundsLikeRead(name)) || (/fetch/i.test(name) && args.length > 1))
    return true;
  return !soundsInert(name) && distanceFrom(place.frame, leavesFile) <= MAX_DISTANCE;
}

/** A helper that only computes, and whose result is needed, is read whole: that saves a new run for each helper of its own. */
export function isReadWhole({ node }: Closure, call: Call): boolean {
  const { run, place, awaited } = call;
  return !node.async && !awaited && (run.opened.has(place.node) || judgesFailure(call));
}

/** The catalog knows this client's calls by their form, so how it was set up need not be read. */
const KNOWN_BY_SHAPE = /^prisma\./;

export function importStaysClosed(source: string, call: Call): boolean {
  if (KNOWN_BY_SHAPE.test(call.name)) return true;
  if (isNeeded(call, true)) return false;
  const module = call.awaited ? call.run.world.project.import(call.place.frame.module, source) : undefined;
  return !module || !hasTags(module);
}

export function closureStaysClosed({ scope: { frame } }: Closure, call: Call): boolean {
  const { run, place } = call;
  const isOfNoInterest =
    call.awaited && (run.detached || (run.scenario.among !== undefined && !run.watching && isBeside(call)));
  const isCalledBySite = place.frame.depth === 0 && place.frame.fn !== undefined && !isOfNoInterest;
  const isAtHand = frame.fn !== undefined || (frame.module === run.world.project.linted && isCalledBySite);
  return !isAtHand && !hasTags(frame.module) && !isNeeded(call, frame.module !== place.frame.module);
}

/** The call has been made by now, so its effects are past, and its arguments are as they were then. */
function resultOfClosed(call: Call, { access }: Unknown, follow: (call: Call) => Value): Value | undefined {
  const { run, awaited } = call;
  return run.detach(() => {
    const result = follow({ ...call, args: access?.calls?.args ?? call.args });
    const value = awaited ? awaitValue(run, result) : result;
    return run.state && value.kind !== 'constant' ? value : undefined;
  });
}

/** `source` is an import of the calling file, or the path of a file that has been read. */
export function callClosed(source: string, call: Call, follow: (call: Call) => Value): Value {
  const { run, place, name, awaited } = call;
  const result = callExternal(external(source, call.name), call);
  if (result.kind !== 'unknown' || DATABASE.test(name)) return result;
  // Asked again after the failure, it may answer otherwise.
  const origins = Origin.Closed | (awaited && run.watching ? Origin.Check : 0);
  const closed = unknown(result.id, result.origins | origins, result);
  if (awaited) run.awaitedCalls.add(place.node);
  const isReadable = (): boolean =>
    isAbsolute(source) ||
    source === run.world.project.linted.path ||
    run.world.project.import(place.frame.module, source) !== undefined;
  let known: { value: Value | undefined } | undefined;
  const open = (): Value | undefined =>
    (known ??= { value: isReadable() ? resultOfClosed(call, result, follow) : undefined }).value;
  closed.closedCall = { node: place.node, name, awaited, isReadable, open };
  return closed;
}
