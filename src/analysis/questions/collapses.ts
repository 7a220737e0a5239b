import { answered, type Sample } from '../../catalog/failures.js';
import { CONNECTION_TEST } from '../../catalog/vocabulary.js';
import { textOf } from '../../modules/source-module.js';
import { functionName } from '../../syntax/functions.js';
import { contains, isFunction, type Node } from '../../syntax/nodes.js';
import { ancestorsOf, findNode } from '../../syntax/walk.js';
import type { Effect, Event, Trace } from '../../trace/trace.js';
import { propertyOf, textsIn } from '../../trace/values/inspect.js';
import { Origin, type Place } from '../../trace/values/types.js';
import type { LintedFile } from '../file.js';
import { ownFaults, type Fault } from '../ownership.js';
import { isInSite, landing, sharedFrames, stackOf } from '../places.js';
import { isDoubtfulWrite, samplesFor } from '../repeats.js';
import type { Site } from '../site.js';
import { exitAfter, handlerSites, isUndo } from '../sites/handlers.js';
import { toolsIn } from '../sites/tools.js';
import {
  carriesFailure,
  givesBack,
  isErrorResponse,
  isFailureValue,
  namesTimeout,
  saysUnknown,
  storesFailure,
} from './outcomes.js';
import { repeatFaults } from './repeated-writes.js';

/** A handler presents a write's ambiguous failure as a plain one. */
export interface Collapse extends Fault {
  readonly kind: 'collapse';
  readonly site: Site;
  readonly form: 'throw' | 'return' | 'undo' | 'store';
  readonly sample: Sample;
  /** The catch clause or callback, when it is in the site itself. */
  readonly handler: Node | undefined;
  /** Where the handler is, when it is not. */
  readonly place: Place;
}

/** One handler's part of a trace. */
interface Handling {
  readonly caught: Event;
  readonly node: Node;
  /** The place in the handler's own code from which an event came, if it did. */
  spot(place: Place): Place | undefined;
}

function handlingOf(caught: Event): Handling {
  const callback = caught.values[1]?.kind === 'closure' ? caught.values[1] : undefined;
  const node = callback?.node ?? caught.place.node;
  const { module } = caught.place.frame;
  const after = node.type === 'CatchClause' ? exitAfter(ancestorsOf(module.program!, node).slice(-2)) : undefined;
  const isOwn = ({ frame, node: inner }: Place): boolean =>
    callback ? frame.fn === node : frame === caught.place.frame && (contains(node, inner) || inner === after);
  return { caught, node, spot: (place) => stackOf(place).find(isOwn) };
}

type Finding = Pick<Collapse, 'form'> & { event: Event; spot: Place };

/** `reject(error)` is a promise's way of throwing. */
const rejects = ({ kind, name, values }: Event): boolean =>
  kind === 'call' && /^(?:Promise\.)?reject$/.test(name) && values.length > 0;

function exitOf({ caught, spot }: Handling, events: readonly Event[], readByModel: boolean): Finding | undefined {
  for (const [index, event] of events.entries()) {
    const from = event.kind === 'throw' || event.kind === 'return' || rejects(event) ? spot(event.place) : undefined;
    if (!from) continue;
    const value = event.values[0]!;
    const isKept = carriesFailure(value, caught.values.slice(0, 1));
    if (event.kind === 'return') {
      if (from === event.place && (readByModel || !isKept) && isFailureValue(value, readByModel))
        return { form: 'return', event, spot: from };
      continue;
    }
    const next = events[index + 1];
    const isCaughtWithin = next?.kind === 'caught' && spot(next.place) !== undefined;
    const isRethrown =
      isKept &&
      value.kind === 'object' &&
      (value.failure !== undefined || [value.id, value.original].includes(caught.values[0]?.id));
    if (!isCaughtWithin && !isRethrown && (readByModel || !(isKept || namesTimeout(value))))
      return { form: 'throw', event, spot: from };
  }
  return undefined;
}

function findingIn(
  handling: Handling,
  events: readonly Event[],
  trace: Trace,
  readByModel: boolean,
): Finding | 'looked up' | undefined {
  const own = events.filter((event) => handling.spot(event.place) === event.place);
  const undo = own.find((event) => event.kind === 'call' && (isUndo(event.name) || givesBack(event)));
  const store = own.find(storesFailure);
  const isCheck = ({ kind, place }: Effect): boolean => {
    const from = kind === 'lookup' ? handling.spot(place) : undefined;
    return from !== undefined && from.node !== undo?.place.node && from.node !== store?.place.node;
  };
  if (trace.effects.some(isCheck)) return 'looked up';
  if (undo) return { form: 'undo', event: undo, spot: undo.place };
  return exitOf(handling, events, readByModel) ?? (store && { form: 'store', event: store, spot: store.place });
}

function testsForTimeout({ node, caught }: Handling): boolean {
  const { module } = caught.values[1]?.kind === 'closure' ? caught.values[1].scope.frame : caught.place.frame;
  const isTest = (each: Node): boolean =>
    (each.type === 'BinaryExpression' || each.type === 'CallExpression') &&
    each.range[1] - each.range[0] < 80 &&
    /(?<!clear|set)timeout|timed.?out|AbortError|ECONNABORTED/i.test(textOf(module, each));
  return /time.{0,2}out|ECONNABORTED/i.test(module.text) && findNode(node, isTest) !== undefined;
}

const staysInHouse = ({ stake }: Effect): boolean => stake === 'database' || stake === 'queue';
const isKeyed = ({ key, keyIsAddress }: Effect): boolean => key !== undefined && !keyIsAddress;

/** An abort signal is a deadline only where something times it. It may as well be a cancel button. */
function isTimed({ hasDeadline, place }: Effect): boolean {
  return hasDeadline === true && stackOf(place).some(({ frame }) => /timeout|deadline/i.test(frame.module.text));
}

function hasGround(
  site: Site,
  { first, raced, repeats }: Trace,
  handling: Handling,
  { form, event }: Finding,
): boolean {
  const write = first!;
  if (staysInHouse(write) || isDoubtfulWrite(write) || write.keyIsAddress || event.path.always & Origin.Failure)
    return false;
  if (site.kind === 'tool' || form === 'undo' || repeats.length > 0) return true;
  if (form === 'return' && isErrorResponse(event.values[0]!)) return false;
  if (write.stake === 'money') return true;
  // A deadline alone is as common on a helper that posts anything anywhere.
  const postsAnywhere = write.isAnonymous === true && (write.payload[0]!.origins & Origin.Input) !== 0;
  const isOneOfMany =
    write.evidence === 'request' && !write.isAnonymous && !write.namesRecord && !isInSite(site, handling.caught.place);
  return !postsAnywhere && !isOneOfMany && (raced || isTimed(write) || testsForTimeout(handling));
}

function isConnectionTest(write: Effect): boolean {
  const names = stackOf(write.place).flatMap(({ frame: { fn } }) =>
    fn?.parent ? (functionName(fn) ?? []) : (fn?.id?.name ?? []),
  );
  return (
    names.some((name) => CONNECTION_TEST.test(name)) ||
    textsIn(write.payload).some((text) => /^test(?: \w+)?[.!]?$|is a test/i.test(text))
  );
}

function collapseAfter(site: Site, write: Effect, sample: Sample): Collapse | undefined {
  const trace = site.after(write, sample);
  const { first, repeats, complete } = trace;
  if (!first || !complete || isKeyed(first)) return undefined;
  const end = site.kind === 'tool' ? trace.events.findIndex(({ kind }) => kind === 'result') + 1 : repeats[0]?.time;
  const events = trace.events.slice(0, end);
  if (events.some(saysUnknown) && repeats.every(({ repeaters }) => repeaters?.kind === 'tool' || site.kind !== 'tool'))
    return undefined;
  const retried = repeats.filter(({ time }) => time <= events.length && (site.kind !== 'tool' || end === 0));
  if (site.kind === 'tool' && end === 0) return undefined;

  for (const [index, caught] of events.entries()) {
    if (caught.kind !== 'caught') continue;
    const handling = handlingOf(caught);
    const finding = findingIn(handling, events.slice(index + 1), trace, site.kind === 'tool');
    if (finding === 'looked up') return undefined;
    // What a retry does between its attempts is the retry's business, unless a helper's result drives it.
    if (
      !finding ||
      (retried.length > 0 &&
        (finding.form !== 'return' || sharedFrames(finding.spot, retried[0]!.place).includes(finding.spot.frame)))
    )
      continue;
    const isHere = isInSite(site, finding.spot);
    // Suggestions are written for a `throw`, and inside the handler.

    const isInHandler = isHere && !rejects(finding.event) && contains(handling.node, finding.spot.node);
    return {
      kind: 'collapse',
      site,
      write: first,
      sample,
      form: finding.form,
      node: isHere ? finding.spot.node : landing(site, first.place),
      handler:
        isInHandler && (handling.node.type === 'CatchClause' || isFunction(handling.node)) ? handling.node : undefined,
      place: finding.spot,
      weak: !hasGround(site, { ...trace, repeats: retried }, handling, finding),
      helpers: sharedFrames(first.place, caught.place),
    };
  }
  return undefined;
}

function faultsAt(file: LintedFile, site: Site): Collapse[] {
  return site.effects('write').flatMap((write) => {
    if (staysInHouse(write) && !file.wantsWeak) return [];
    const reason = isKeyed(write) ? 'it has a key' : isConnectionTest(write) && 'it is a connection test';
    let found: Collapse | undefined;
    for (const sample of reason ? [] : samplesFor(write).slice(0, 3)) {
      const collapse = collapseAfter(site, write, sample);
      if (collapse && !collapse.weak) return [collapse];
      found ??= collapse;
    }
    file.explain(site.entry.module === file.module ? landing(site, write.place) : undefined, () => {
      const outcome = found
        ? 'collapse (strict only)'
        : `cleared: ${reason || 'no handler makes a plain failure of it'}`;
      return `write \`${write.label}\` under a handler: ${outcome}`;
    });
    return found ? [found] : [];
  });
}

function collapses(file: LintedFile, needsGround: boolean): Collapse[] {
  const retries = file
    .ask(repeatFaults)
    .flatMap(({ kind, repeat: { site } }) => (kind === 'unchecked' && site.kind === 'code' ? [site] : []));
  const sites = [...file.ask(toolsIn).map(({ site }) => site), ...handlerSites(file, needsGround), ...retries];
  return ownFaults(file, [...new Set(sites)], faultsAt);
}

export const groundedCollapses = (file: LintedFile): Collapse[] => collapses(file, true);
export const allCollapses = (file: LintedFile): Collapse[] => collapses(file, false);

const STATUS_PATHS = [['status'], ['statusCode'], ['response', 'status'], ['response', 'statusCode']];

/** The field in which the handler finds the status of a rejection. */
export function statusFieldOf({ site, write }: Collapse): string {
  // Asking for failed checks gives this sample a trace of its own, even where the handler never reads its error.
  const error = site.after(write, answered(400), true).events.find(({ kind }) => kind === 'caught')?.values[0];
  return STATUS_PATHS.find((path) => path.reduce(propertyOf, error))?.join('?.') ?? 'status';
}
