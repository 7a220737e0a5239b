import { promise } from '../interpreter/language/promises.js';
import { testsOn } from '../interpreter/path.js';
import type { Description, Effect, Repeater, Trace } from '../interpreter/trace.js';
import { accessFrom, hash, laterStep, mix, routeOf, TRUE, UNDEFINED, unknown } from '../interpreter/values/create.js';
import { demand, demandLookups, demandTests, needsDetails } from '../interpreter/values/demand.js';
import { atomsIn, collect, propertyOf, stackOf, textsIn } from '../interpreter/values/inspect.js';
import { Origin, type Access, type Call, type Place, type Value } from '../interpreter/values/types.js';
import { conflictWith } from '../knowledge/failures.js';
import { repeatsClaim } from './claims.js';
import { isFarBookkeeping } from './distances.js';
import { mayFailLater } from './later.js';
import { withPurpose } from './purpose.js';
import { answerOf, failedCall, type Circumstances } from './samples.js';

/** How often a repeated write fails again, so that outer retries and handlers get their turn. */
const MAX_FAILING_REPEATS = 5;

const isProse = (text: string): boolean => /[a-z]{3}/i.test(text);

/** A request to an unreadable address is labelled by its callee, which a replay spells differently. */
function isSameCall(first: Effect, second: Effect): boolean {
  if (first.place.node === second.place.node || first.label === second.label) return true;
  return first.method !== undefined && first.method === second.method && first.payload[0]?.id === second.payload[0]?.id;
}

function isSamePointOfRerun(first: Repeater | undefined, second: Repeater | undefined): boolean {
  if (!first || first.place.node !== second?.place.node) return false;
  if (first.kind === 'job' || (first.kind === 'wrapper' && !first.trusted)) return first.pass < second.pass;
  return first.pass === second.pass && isSamePointOfRerun(first.outer, second.outer);
}

/** A job or a task that is run again has the same input, so at the same point it sends the same, however that was put together. */
function isRerun({ first, effects }: Trace, second: Effect): boolean {
  const { route, repeaters, identity } = first!;
  if (second.route !== route || identity !== undefined || !isSamePointOfRerun(repeaters, second.repeaters))
    return false;
  // The callbacks of a list's methods have no passes to tell their items by.
  return !effects.some((each) => each !== first && each.route === route && each.repeaters === repeaters);
}

/** Whether `second` does again what `first` did: to the same subject, with the same content in some form. */
function isSameAction(first: Effect, second: Effect): boolean {
  if (first.kind !== second.kind || (first.identity !== undefined && first.identity === second.identity)) return false;
  if (!isSameCall(first, second) || first.receiver !== second.receiver) return false;
  const [before, after] = [atomsIn(first.payload), atomsIn(second.payload)];
  // A member of what was sent whole is no new datum.
  for (const [id, { member, parts }] of after)
    if (member !== undefined && !before.has(id) && before.has(parts[0]!.id)) after.delete(id);
  if ([...after.keys()].some((id) => !before.has(id))) return false;
  if (first.route === second.route) return before.size === after.size && first.resource === second.resource;
  // A text that code out of sight has made from none of the data is content of its own.
  const isOwnContent = (value: Value): boolean =>
    value.kind === 'unknown' &&
    (value.origins & (Origin.Opaque | Origin.Fresh)) === Origin.Opaque &&
    atomsIn([value]).size === 0;
  const contents = new Set(collect(first.payload, (value) => isOwnContent(value) && value.id));
  if (collect(second.payload, (value) => isOwnContent(value) && !contents.has(value.id)).length > 0) return false;
  const texts = new Set(textsIn(first.payload));
  // With all the same data, a new word is a format's name, and only a new phrase is other content.
  const isNewContent = (text: string): boolean =>
    !texts.has(text) &&
    isProse(text) &&
    (after.size < before.size || after.size < 2 || /\w\W* \W*\w|\w:? $/.test(text));
  return (after.size > 0 || before.size === 0) && !textsIn(second.payload).some(isNewContent);
}

/** The result of a call that reaches outside. Asking again gives the same datum, whatever fresh values were sent. */
function resultOf({ kind, label, payload }: Description, call: Call, access: Access | undefined): Value {
  const { run, place } = call;
  const steady = payload.flatMap((part) => (part.origins & Origin.Fresh ? [...atomsIn([part]).values()] : [part]));
  const id = steady.reduce((sum, part) => mix(sum, part.id), hash(label));
  const given = steady.reduce((bits, part) => bits | part.origins, 0) & (Origin.Input | Origin.Instance);
  // What an update answers tells whether it was the first, as a look-up does.
  const own = kind === 'write' ? Origin.Answer : Origin.Lookup | (run.watching ? Origin.Check : 0);
  const lookup = kind !== 'write' ? routeOf(place) : undefined;
  return unknown(id, given | own, {
    atom: true,
    made: place,
    lookup,
    access: access ?? accessFrom(undefined, 'result'),
  });
}

/** The depth of the innermost call of a function that leads to both places. */
function partingDepth(first: Place, second: Place): number {
  const frames = new Set(stackOf(first).map(({ frame }) => frame));
  return stackOf(second).find(({ frame }) => frames.has(frame))?.frame.depth ?? 0;
}

const asksForDryRun = (part: Value): boolean =>
  (propertyOf(part, 'dryRun') ?? propertyOf(part, 'dry_run'))?.id === TRUE.id;

/** Records a write or a look-up, and gives its result: a failure, if the scenario says so. */
export function perform(description: Description, call: Call, circumstances: Circumstances, access?: Access): Value {
  const { run, place } = call;
  const { trace, scenario } = run;
  const succeed = (): Value => {
    const result = resultOf(description, call, access);
    return description.kind !== 'lookup' && circumstances.failures?.success
      ? promise(run, answerOf(run, result, circumstances))
      : result;
  };
  const fail = (): Value => failedCall(run, scenario.sample!, circumstances);
  const cannotTimeOut = description.kind === 'write' && circumstances.failures?.inProcess;
  const conclude = scenario.sample && scenario.variant !== 'later failure' && !cannotTimeOut ? fail : succeed;
  if (run.detached || !run.state || description.payload.some(asksForDryRun)) return succeed();

  if (description.key && needsDetails(call)) demand(run, description.key.value);
  const { path } = run.state;
  const effect = {
    ...description,
    isClaim: description.isClaim ?? description.kind === 'update',
    action: description.kind === 'write' ? withPurpose(description.action, call) : description.action,
    transaction: description.action.stake === 'database' ? run.transaction : undefined,
    receiver: call.self && call.self.origins & Origin.Item ? call.self.id : undefined,
    place,
    route: routeOf(place),
    path,
    repeaters: run.repeaters,
    time: trace.events.length,
    failures: circumstances.failures,
    isOpen: circumstances.open === true,
    resolvesWithStatus: 'resolves' in (circumstances.failures?.status?.(500) ?? {}),
  };
  trace.effects.push(effect);
  if (!trace.first) {
    if (effect.route !== scenario.target) return succeed();
    trace.first = effect;
    if (scenario.variant === 'history') demandLookups(run, testsOn(path));
    run.state = { ...run.state, committed: true };
    return conclude();
  }
  if (trace.first.kind === 'lookup' && effect.kind === 'write' && !effect.key && !isFarBookkeeping(effect))
    demandTests(run, testsOn(path, trace.first.path), partingDepth(trace.first.place, place));
  if (effect.kind === 'lookup' && scenario.variant === 'checks fail') return conclude();
  if (
    (effect.kind !== 'write' && !effect.exemption) ||
    !(isSameAction(trace.first, effect) || isRerun(trace, effect))
  ) {
    if (repeatsClaim(trace, effect)) return failedCall(run, conflictWith(), circumstances);
    // A transaction that fails takes back the write too.
    const isRolledBack = trace.first.transaction !== undefined && trace.first.transaction === run.transaction;
    const isLaterStep = effect.action.stake !== 'usage' && !isRolledBack && mayFailLater(run);
    return isLaterStep ? run.branch(laterStep(run, place, effect.label), fail, succeed) : succeed();
  }

  trace.repeats.push(effect);
  if (path.sometimes & Origin.Closed) demandLookups(run, testsOn(path, trace.first.path));
  const keepsKey = effect.key !== undefined && effect.key.value.id === trace.first.key?.value.id;
  if ((keepsKey || scenario.variant === 'once') && conclude === fail && run.failedRepeats < MAX_FAILING_REPEATS) {
    run.failedRepeats++;
    return fail();
  }
  run.state = undefined;
  return UNDEFINED;
}
