import { periodOf } from '../interpreter/builtins/clock.js';
import { describe, isFromLibrary } from '../interpreter/language/annotations.js';
import { callValue } from '../interpreter/language/calls.js';
import { freezeAll } from '../interpreter/language/freeze.js';
import { contextValue, getMember } from '../interpreter/language/members.js';
import { awaitValue, promise, rejection, settle } from '../interpreter/language/promises.js';
import { callOnOpened } from '../interpreter/language/receivers.js';
import type { Effect } from '../interpreter/trace.js';
import { isCallable, mapOptions } from '../interpreter/values/choices.js';
import { array, bool, derive, named, NULL, routeOf, UNDEFINED, unknown } from '../interpreter/values/create.js';
import { demandEnvelope, needsDetails } from '../interpreter/values/demand.js';
import { stringOf, textWithHoles } from '../interpreter/values/inspect.js';
import { Origin, type Access, type Call, type Closure, type Unknown, type Value } from '../interpreter/values/types.js';
import { meaningOfName } from '../knowledge/actions.js';
import { fetchFailures } from '../knowledge/libraries/http-failures.js';
import { matches } from '../knowledge/patterns.js';
import { isPlatformCall } from '../knowledge/platform.js';
import { GENERATOR_NAME, MODEL_PACKAGE } from '../knowledge/vocabulary.js';
import { wordsOf } from '../knowledge/words.js';
import { GLOBALS } from '../program/callees.js';
import type { Located } from '../program/source-module.js';
import { isDiscarded } from '../program/syntax/awaited.js';
import { tagOn, type Tag } from '../program/syntax/tags.js';
import { commandSentBy, describeByName, describeCall, describeTagged } from './by-name.js';
import { callBehind, externalCall, findRow, valuesIn, type ExternalCall } from './external-call.js';
import { methodNamedBy } from './opaque-summary.js';
import { perform } from './perform.js';
import { attachToClient, sendRequest } from './repeaters/clients.js';
import { callStep, isFreshInStep } from './repeaters/handlers.js';
import { callPipeline } from './repeaters/pipelines.js';
import { sendBySdk } from './repeaters/sdks.js';
import { callTurn } from './repeaters/turns.js';
import { callUnreadWrapper, callWrapper } from './repeaters/wrappers.js';
import { findRequest, guessRequest } from './requests.js';
import { describeByRow, failuresOf, matchAmong, matchByShape, type Match } from './rows.js';
import { callOnXhr } from './xhr.js';

/** Decides what a call of unread code does. The best evidence is asked first, and names last. */

function accessAfter(callee: Value, call: ExternalCall, makesClient = false): Access {
  const { root = callee as Unknown, givenTo } = (callee.kind === 'unknown' && callee.access) || {};
  return {
    source: call.source,
    path: `${call.path}()`,
    calls: call.chain,
    root: makesClient ? undefined : root,
    givenTo,
  };
}

/** The result of a call that is taken to compute only: the same arguments give the same value. */
function resultOf(callee: Value, call: ExternalCall, makesClient = false): Value {
  const { run, args, place, awaited } = call;
  const receiver = callee.kind === 'unknown' && callee.member !== undefined ? callee.parts : [];
  const parts = [...receiver, ...args];
  const period = periodOf(call.chain.name, receiver[0] && receiver[0].origins & Origin.Fresh ? parts : args);
  if (period) return period;
  const { id, origins } = derive('call', parts, {
    id: makesClient ? routeOf(place) : callee.id,
    origins: Origin.Opaque,
  });
  const details = {
    parts,
    made: place,
    atom: awaited || args.length === 0,
    truthy: makesClient,
    access: accessAfter(callee, call, makesClient),
  };
  return contextValue(run, id, origins, details);
}

function generate(call: ExternalCall): Value | undefined {
  const { run, args, name, place } = call;
  const found = findRow(
    call,
    (library) => library.generators,
    ({ withoutArguments, when }) =>
      !(withoutArguments && args.length > 0) && (!when || stringOf(valuesIn(call, [when.slot])[0]) === when.is),
  );
  const isUnread = call.libraries.length === 0 && args.length === 0 && GENERATOR_NAME.test(call.chain.name);
  if (!found && !isUnread && !isFreshInStep(call)) return undefined;
  return unknown(run.newId(), Origin.Fresh, {
    generator: name.replace(/^this\./, ''),
    made: place,
    truthy: true,
    isGuessed: isUnread,
  });
}

function askPredicate({ run, libraries, chain, args: [error] }: ExternalCall): Value | undefined {
  const predicate = libraries
    .map(({ predicates = {} }) => Object.hasOwn(predicates, chain.name) && predicates[chain.name])
    .find(Boolean);
  if (!predicate || !error) return undefined;
  run.trace.readFailure = true;
  return mapOptions(error, (each) => {
    if (each.kind === 'unknown') return derive(chain.name, [each]);
    const failure = each.kind === 'object' ? each.failure : undefined;
    return bool(
      failure !== undefined &&
        predicate({
          method: failure.method ?? '',
          failure: failure.sample.kind,
          status: failure.sample.status,
          classes: failure.classes,
        }),
    );
  });
}

function callGetter(call: ExternalCall): Value | undefined {
  const slots = call.libraries.flatMap(({ getters = {} }) =>
    Object.hasOwn(getters, call.chain.name) ? getters[call.chain.name]! : [],
  );
  return valuesIn(call, slots)[0];
}

function performRow(callee: Value, call: ExternalCall, match: Match, client = call): Value {
  const description = describeByRow(call, match);
  if (description?.kind === 'write' && description.action.stake !== 'database' && needsDetails(call))
    demandEnvelope(call.run, call.args);
  const circumstances = { failures: failuresOf(call, match.library), open: !match.library.failures };
  return description
    ? sendBySdk(description, call, client, (each) => perform(each, call, circumstances, accessAfter(callee, call)))
    : resultOf(callee, call);
}

/** `client.send(new XCommand(input))` does what its command says. */
function sendCommand(callee: Value, call: ExternalCall): Value | undefined {
  const command = call.chain.name === 'send' && call.args[0] ? callBehind(call.run, call.args[0]) : undefined;
  if (!command?.libraries.some(({ commands }) => commands)) return undefined;
  const sent = { ...command, place: call.place, name: command.chain.name };
  const match = matchAmong(command.libraries, sent, command.path);
  return match ? performRow(callee, sent, match, call) : resultOf(callee, call);
}

function performTag(tag: Tag, tagged: Located | undefined, call: Call): Value {
  return perform(describeTagged({ ...call, args: freezeAll(call.run, call.args) }, tag, tagged), call, { open: true });
}

function callTaught(callee: Value, call: ExternalCall): Value | undefined {
  const match = matchAmong(call.run.world.catalog.taughtByName, call, call.name);
  return (match && performRow(callee, call, match)) ?? generate(call) ?? callWrapper(call);
}

/** The call of a function of the project that a tag or a setting describes. Its body is then not read. */
function callDeclared(callee: Closure, call: Call): Value | undefined {
  const { module } = callee.scope.frame;
  const tag = tagOn(callee.node, module);
  if (tag) return performTag(tag, { node: callee.node, module }, call);
  return call.run.world.catalog.isTaughtName(call.name) ? callTaught(callee, externalCall(callee, call)) : undefined;
}

export function enterFunction(callee: Closure, call: Call, runBody: () => Value): Value {
  const { run, name, awaited, args } = call;
  const before = { effects: run.trace.effects.length, opaqueCalls: run.opaqueCalls };
  const declared = callDeclared(callee, call);
  const result = declared ?? runBody();
  // A client in which the way to the request is lost goes by the form of its call.
  const isSent = ({ kind, method, action }: Effect): boolean =>
    method !== undefined || (kind === 'write' && action.stake !== 'database');
  if (
    run.state &&
    !run.detached &&
    methodNamedBy(call.place.node) &&
    !run.trace.effects.slice(before.effects).some(isSent) &&
    !declared
  )
    return callOpaque(named(run, name, Origin.Opaque), call);
  // A body that only leads to unknown code leaves the function's name as the best evidence.
  const isUntold = run.trace.effects.length === before.effects && run.opaqueCalls > before.opaqueCalls;
  const meaning = isUntold && awaited && args.length > 0 ? meaningOfName(name) : undefined;
  if (meaning?.kind !== 'write' || meaning.source !== 'name' || !run.state) return result;
  return perform(describeCall({ ...call, args: freezeAll(run, args) }, 'write', meaning), call, { open: true });
}

function performByCatalog(callee: Unknown, call: ExternalCall): Value | undefined {
  const { run, path, libraries } = call;
  const request = findRequest(call);
  if (request)
    return request === 'unreadable'
      ? resultOf(callee, call)
      : sendRequest(request, callee, call, request.library.failures);
  const goesByShape = call.awaited && !isFromLibrary(run, callee);
  const match =
    (callee.access?.givenTo ? undefined : matchAmong(libraries, call, path)) ??
    (goesByShape ? matchByShape(call, path) : undefined) ??
    (goesByShape && path !== call.name ? matchByShape(call, call.name) : undefined);
  return match && performRow(callee, call, match);
}

function performByGuess(callee: Unknown, call: ExternalCall): Value | undefined {
  if (isPlatformCall(call.source, call.path)) return undefined;
  const command = commandSentBy(call.place.node);
  const names = command ? [command] : [call.name, call.path.replaceAll('()', '')];
  const request = guessRequest(call);
  if (request) return sendRequest(request, callee, call, /fetch/i.test(call.chain.name) ? fetchFailures : undefined);
  const description = MODEL_PACKAGE.test(call.source ?? '')
    ? undefined
    : describeByName(call, names, call.awaited || nodeCallbackOf(call) !== undefined);
  if (description?.kind === 'write' && needsDetails(call)) demandEnvelope(call.run, call.args);
  return description && perform(description, call, { open: true }, accessAfter(callee, call));
}

/** Unread code that is awaited calls the function it is given, once: a transaction, a lock, a span. */
function callThrough({ run, args, self, place, awaited, chain, libraries, path }: ExternalCall): Value | undefined {
  const callback = awaited ? args.findLast(isCallable) : undefined;
  if (!callback) return undefined;
  const outer = run.transaction;
  const opensTransaction =
    wordsOf(chain.name).at(-1) === 'transaction' ||
    libraries.some(({ transactions }) => transactions && matches(transactions, path));
  const isClient = opensTransaction && self?.kind === 'unknown' && isFromLibrary(run, self);
  if (opensTransaction) run.transaction ??= place;
  const result = callValue(
    run,
    callback,
    [isClient ? self : named(run, 'tx', Origin.Opaque), named(run, 'given', Origin.Opaque)],
    place,
  );
  run.transaction = outer;
  return result;
}

/** The last argument of a call that nobody waits for, if it is a function that takes an error first. */
function nodeCallbackOf({ args, awaited }: Call): Value | undefined {
  const last = args.at(-1);
  const takesError = last?.kind === 'native' || (last?.kind === 'closure' && last.node.params.length > 0);
  return !awaited && args.length > 1 && takesError ? last : undefined;
}

/** Hands the outcome of a write or a look-up to its callback. */
function callBack(call: Call, outcome: Value | undefined): Value | undefined {
  const { run, place } = call;
  const callback = outcome && nodeCallbackOf(call);
  if (!callback) return outcome;
  const answer = run.attempt(
    () => array(run, [NULL, awaitValue(run, outcome)]),
    (error) => array(run, [error]),
  );
  if (getMember(run, answer, '0').origins & Origin.Failure)
    run.note('caught', place, 'callback', () => [getMember(run, answer, '0'), callback]);
  settle(run, () =>
    callValue(
      run,
      callback,
      ['0', '1'].map((index) => getMember(run, answer, index)),
      place,
    ),
  );
  return UNDEFINED;
}

/** Unread code that is named for a deadline, and is given a promise, ends as that promise does. */
function awaitWithDeadline({ run, name, args: [pending] }: Call): Value | undefined {
  // Where nothing fails, a write's result is a plain value.
  const isPending = pending && (pending.kind === 'promise' || pending.origins & Origin.Answer);
  if (!isPending || !/timeout|deadline/i.test(name)) return undefined;
  run.trace.raced = true;
  return pending;
}

/** A method of what a closed call gave needs that call opened, if it is called for what it does. */
function needsReceiver(callee: Unknown, { awaited, place, args }: Call): boolean {
  return (callee.origins & Origin.Closed) !== 0 && (awaited || isDiscarded(place.node) || args.some(isCallable));
}

/** Most calls are of this kind: nothing knows them, nobody waits for them, and they are given no work or document. */
function onlyComputes({ run, libraries, awaited, place, args, chain }: ExternalCall): boolean {
  const mayAct = awaited || isDiscarded(place.node) || /^(?:pipe|retry)$/.test(chain.name);
  if (mayAct || libraries.length > 0 || run.world.catalog.taughtByName.length > 0) return false;
  return args.length > 0 && !args.some(isCallable) && !textWithHoles(args[0]!).includes('mutation');
}

function performUnread(callee: Unknown, call: ExternalCall, live: Call): Value | undefined {
  const { run, libraries, chain, path } = call;
  if (chain.name === 'useCallback' && live.args[0]) return live.args[0];
  const onOpened = needsReceiver(callee, call) ? callOnOpened(callee, live) : undefined;
  if (onOpened) return onOpened;
  const isHttp =
    libraries.some(({ http, clientRetries }) => http ?? clientRetries) && (call.source !== GLOBALS || path === 'fetch');
  // Settings that cannot be seen hide the method, or a client's retry policy.
  if (isHttp && (!call.awaited || findRequest(call) === 'unreadable')) demandEnvelope(run, call.args);
  const makesClient = libraries.some(({ http }) => http?.factories?.includes(chain.name));
  if (makesClient) return resultOf(callee, call, true);
  if (libraries.some(({ rejections }) => rejections && matches(rejections, path)))
    return promise(run, rejection(resultOf(callee, call)));
  return (
    callTaught(callee, call) ??
    askPredicate(call) ??
    callGetter(call) ??
    callStep(call) ??
    callTurn(call, () => resultOf(callee, call)) ??
    callPipeline(call, () => resultOf(callee, call)) ??
    attachToClient(callee, call, live) ??
    sendCommand(callee, call) ??
    callOnXhr(callee, call) ??
    callBack(call, performByCatalog(callee, call)) ??
    callUnreadWrapper(call) ??
    callThrough(call) ??
    awaitWithDeadline(call) ??
    callBack(call, performByGuess(callee, call))
  );
}

function callUnread(callee: Unknown, call: ExternalCall, live: Call): Value {
  const { run } = call;
  const result = onlyComputes(call) ? undefined : performUnread(callee, call, live);
  if (result) return result;
  const isUntold = !isFromLibrary(run, callee) && call.source !== GLOBALS && !isPlatformCall(call.source, call.path);
  if (call.awaited && isUntold && meaningOfName(call.name).verb !== 'computes') run.opaqueCalls++;
  run.note('escape', call.place, call.name, () => [...callee.parts, ...live.args]);
  return resultOf(callee, call);
}

export function callOpaque(callee: Unknown, call: Call): Value {
  const { tag, tagged } = isFromLibrary(call.run, callee) ? {} : describe(callee, call.run);
  return tag ? performTag(tag, tagged, call) : callUnread(callee, externalCall(callee, call), call);
}

export function constructOpaque(callee: Unknown, live: Call): Value {
  const call = externalCall(callee, live);
  return generate(call) ?? callWrapper(call) ?? resultOf(callee, call, true);
}
