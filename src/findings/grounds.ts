import { CONNECTION_TEST, LOGGING, SIGNS_TRANSACTION, TOOL_ERROR, UNKNOWN_OUTCOME } from '../knowledge/vocabulary.js';
import { textOf } from '../program/source-module.js';
import { dottedName, type Node } from '../program/syntax/nodes.js';
import { ancestorsOf, findNode } from '../program/syntax/walk.js';
import { testsOn } from '../interpreter/path.js';
import type { Effect, Event, Trace } from '../interpreter/trace.js';
import { originsOf } from '../interpreter/values/choices.js';
import { collect, influencesOn, textsIn } from '../interpreter/values/inspect.js';
import { Origin, type Value } from '../interpreter/values/types.js';
import { functionNamesAround, isBarePost, isDoubtfulWrite } from './doubts.js';
import { isInSite, stackOf } from './places.js';
import type { Site } from '../sites/site.js';
import { isAskedForAgain, isKnownToDouble, isRepeatStopped, mayDouble } from './doubles.js';
import type { Finding, Handling } from './handlings.js';
import { isErrorResponse, isFailureValue } from './outcomes.js';

/** Which collapses matter enough to report. */

function testsForTimeout({ node, caught }: Handling): boolean {
  const { module } = caught.values[1]?.kind === 'closure' ? caught.values[1].scope.frame : caught.place.frame;
  const isTest = (each: Node): boolean =>
    (each.type === 'BinaryExpression' || each.type === 'CallExpression') &&
    each.range[1] - each.range[0] < 80 &&
    /(?<!clear|set)timeout|timed.?out|AbortError|ECONNABORTED/i.test(textOf(module, each));
  return /time.{0,2}out|ECONNABORTED/i.test(module.text) && findNode(node, isTest) !== undefined;
}

/** A service that is named for a record may keep it in the program's own database, or may not. */
const staysInHouse = ({ stake, evidence }: Effect): boolean =>
  stake === 'queue' || (stake === 'database' && evidence !== 'name');

/** An abort signal is a deadline only where something times it. It may as well be a cancel button. */
function isTimed({ deadline, place }: Effect): boolean {
  if (deadline !== 'signal') return deadline === 'time';
  return stackOf(place).some(({ frame }) => /timeout|deadline/i.test(frame.module.text));
}

/** An alert that is logged and answered with a bare `false` or `null` is one whose failure is only counted. */
function isBestEffort(write: Effect, { node }: Handling, result: Value | undefined): boolean {
  const logs = (each: Node): boolean => each.type === 'CallExpression' && LOGGING.test(dottedName(each.callee));
  const isAlert = write.stake === 'message' || isBarePost(write);
  return isAlert && result?.kind === 'constant' && findNode(node, logs) !== undefined;
}

/** Whether a helper's result goes to a call that is a statement of its own. */
function isDiscarded({ spot }: Finding): boolean {
  const { caller } = spot.frame;
  const around = caller ? ancestorsOf(caller.node) : [];
  return around.findLast(({ type }) => type !== 'AwaitExpression')?.type === 'ExpressionStatement';
}

/** A bot's handler guards a whole command, and what it takes back belongs to that and not to a reply on the way. */
const isChat = ({ stake, label }: Effect): boolean =>
  stake === 'message' && /(?:^|\.)(?:reply\w*|send|(?:send|post)\w*Message)$/.test(label) && !/mail|sms/i.test(label);

/** Whether the handler first asks a helper that has not been read, which may well pick out a rejection. */
function hangsOnHelper({ caught }: Handling, { event }: Finding): boolean {
  const asksHelper = (value: Value): boolean => value.kind === 'unknown' && value.closedCall?.awaited === false;
  return collect(testsOn(event.path, caught.path), asksHelper, influencesOn).length > 0;
}

/** An unread client's timeout may have a shape that the handler knows and words rightly, and that no sample has. */
function mayWordTimeout({ first, events }: Trace, { caught }: Handling): boolean {
  if (!first!.isOpen) return false;
  const saysSo = (node: Node): boolean =>
    node.type === 'Literal' && /timed? ?out/i.test(node.raw) && UNKNOWN_OUTCOME.test(node.raw);
  const helpers = new Set(events.slice(events.indexOf(caught)).flatMap(({ place }) => place.frame.fn ?? []));
  return [...helpers].some((fn) => findNode(fn, saysSo) !== undefined);
}

/** A tool may drop what its helper says of the failure, and answer as usual. */
function reachesModel({ events }: Trace): boolean {
  const answer = events.find(({ kind }) => kind === 'result')?.values[0];
  if (!answer || answer.origins & (Origin.Failure | Origin.Opaque)) return true;
  return isFailureValue(answer, true);
}

function hasDeadline(site: Site, { first, raced }: Trace, handling: Handling): boolean {
  const write = first!;
  // A deadline is just as common on a helper that posts anything anywhere.
  const isGuess = write.evidence === 'name' || isBarePost(write);
  const isAnyWrite = write.isAnonymous
    ? write.payload[0]!.origins & Origin.Input
    : write.isVague || (isGuess && !isInSite(site, handling.caught.place));
  return !isAnyWrite && (raced || isTimed(write) || testsForTimeout(handling));
}

/** An answer that is then signed is only the draft of a transaction. */
function onlyDrafts(site: Site, write: Effect): boolean {
  const signsAnswer = ({ kind, name, values }: Event): boolean =>
    kind === 'call' && SIGNS_TRANSACTION.test(name) && (originsOf(values) & Origin.Answer) !== 0;
  return write.evidence === 'request' && site.after(write, undefined, 'once').events.some(signsAnswer);
}

function showsHarm(site: Site, trace: Trace, handling: Handling, finding: Finding): boolean {
  const { form, event, spot } = finding;
  const write = trace.first!;
  const result = form === 'return' ? event.values[0]! : undefined;
  const answersModel = result && TOOL_ERROR.test(textOf(spot.frame.module, spot.node));
  if (site.kind === 'tool' || answersModel) return isKnownToDouble(site, write) && reachesModel(trace);
  if (write.stake === 'database' || (result && isDiscarded(finding))) return false;
  if (trace.repeats.length > 0) return true;
  // Screens and records are put back after all manner of requests.
  if (form === 'undo') return !write.isVague && !isChat(write) && !hangsOnHelper(handling, finding);
  if ((result && isErrorResponse(result)) || isAskedForAgain(write)) return false;
  // A path that speaks of money is as often a voucher's or a draft's. It needs a deadline too.
  const movesMoney = write.stake === 'money';
  if (movesMoney && write.evidence !== 'request') return true;
  const saysTimedOut = form === 'throw' && textsIn(event.values).some((text) => /timed out|timeout/i.test(text));
  return (movesMoney || !saysTimedOut) && !isBestEffort(write, handling, result) && hasDeadline(site, trace, handling);
}

/** Whether `recommended` reports a collapse: the write is sure, and a false "failed" can reach someone. */
export function hasGround(site: Site, trace: Trace, handling: Handling, finding: Finding): boolean {
  const write = trace.first!;
  const isSure = !staysInHouse(write) && !isDoubtfulWrite(write) && !write.keyIsAddress && mayDouble(write);
  const isCertain = !(finding.event.path.always & Origin.Failure);
  const isHarmful = isSure && isCertain && showsHarm(site, trace, handling, finding);
  return isHarmful && !mayWordTimeout(trace, handling) && !onlyDrafts(site, write) && !isRepeatStopped(site, write);
}

/** Whether a write, as a survey lists it, is already known to have no ground whatever its handlers do. */
export function lacksGround(site: Site, write: Effect): boolean {
  if (staysInHouse(write)) return true;
  if (site.kind === 'tool') return isDoubtfulWrite(write) || !isKnownToDouble(site, write);
  return !(originsOf(write.payload) & Origin.Closed) && isDoubtfulWrite(write);
}

export function isConnectionTest(write: Effect): boolean {
  return (
    functionNamesAround(write.place).some((name) => CONNECTION_TEST.test(name)) ||
    textsIn(write.payload).some((text) => /^test(?: \w+)?[.!]?$|is a test/i.test(text))
  );
}
