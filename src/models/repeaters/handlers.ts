import { callValue } from '../../interpreter/language/calls.js';
import { freeze } from '../../interpreter/language/freeze.js';
import { contextValue, getMember, setMember } from '../../interpreter/language/members.js';
import { parametersOf } from '../../interpreter/language/patterns.js';
import { awaitValue, settle } from '../../interpreter/language/promises.js';
import { here } from '../../interpreter/language/statements.js';
import { Run, Topic } from '../../interpreter/run.js';
import { isCallable, optionsOf } from '../../interpreter/values/choices.js';
import {
  ABSENT,
  accessFrom,
  cell,
  hash,
  mix,
  named,
  placeOf,
  routeOf,
  UNDEFINED,
  unknown,
} from '../../interpreter/values/create.js';
import { Origin, type Cell, type Closure, type Place, type Value } from '../../interpreter/values/types.js';
import { CALL_ID } from '../../knowledge/key-names.js';
import { matches } from '../../knowledge/patterns.js';
import type { JobEngine, Library } from '../../knowledge/types.js';
import type { ExternalCall } from '../external-call.js';
import { isStopError } from './wrappers.js';

/** Tools and jobs: functions that something outside the program calls, and calls again. */

export interface Handler {
  readonly body: Closure;
  readonly self: Value | undefined;
  readonly place: Place;
  readonly name: string;
}

/** A key that the schema names is there when the input is passed on whole. */
function inputWith(run: Run, keyField: string | undefined): Value {
  const input = named(run, 'input', Origin.Input);
  if (keyField !== undefined) setMember(run, input, keyField, getMember(run, input, keyField));
  return input;
}

function toolArguments({ body }: Handler, run: Run, inputs: Map<number, Value>, keyField: string | undefined): Value[] {
  let hasInput = false;
  return parametersOf(body.node).map((parameter, index) => {
    const name = parameter.type === 'Identifier' ? parameter.name : 'context';
    const isContext =
      hasInput ||
      CALL_ID.test(name) ||
      /^_?(?:extra|ctx)$/.test(name) ||
      (/^_?id$/.test(name) && index < body.node.params.length - 1);
    hasInput ||= !isContext;
    if (!isContext) return inputs.get(index) ?? inputs.set(index, inputWith(run, keyField)).get(index)!;
    const path = /^_?id$/.test(name) ? 'toolCallId' : name;
    const details = { atom: true, made: placeOf(parameter, body.scope), access: accessFrom(undefined, path, 'tool') };
    return contextValue(run, mix(body.id, index), Origin.Input, details);
  });
}

/** A model calls the tool. Whatever comes of the call under test, it calls again with the same input. */
export function runTool(run: Run, handler: Handler, toolName: string | undefined, keyField?: string): void {
  const { body, self, place, name } = handler;
  const inputs = new Map<number, Value>();
  for (let pass = 1; pass === 1 || (pass === 2 && run.watching && run.scenario.variant !== 'once'); pass++) {
    run.repeating({ kind: 'tool', place, name, pass, toolName }, () => {
      const result = run.attempt(
        () => awaitValue(run, callValue(run, body, toolArguments(handler, run, inputs, keyField), place, self)),
        (error) => error,
      );
      run.note('result', place, name, () => [freeze(run, result)]);
    });
  }
}

/** An engine runs the job, and runs it again from the top if it, or one of its steps, fails. */
export function runJob(run: Run, { body, self, place }: Handler, library: Library): void {
  const engine = library.jobs!;
  const access = accessFrom(library.packages[0], 'handler', 'job');
  const args = parametersOf(body.node).map(() => unknown(run.newId(), Origin.Input, { atom: true, access }));
  for (let pass = 1; pass === 1 || (pass === 2 && run.watching); pass++) {
    const mark = run.exits.length;
    run.repeating({ kind: 'job', place, name: library.name, pass, engine }, () =>
      awaitValue(run, callValue(run, body, args, place, self)),
    );
    const isRetried = (error: Value): boolean =>
      optionsOf(error).some((each) => !isStopError(each, engine.stopClasses));
    run.join(run.take(mark, ({ kind, value }) => kind === 'replay' || (kind === 'throw' && isRetried(value))));
  }
}

const STEP_RESULTS = new Topic<number, Cell>();
const STEP_DEPTH = new Topic<'depth', number>();

function runningEngine(run: Run): JobEngine | undefined {
  let repeater = run.repeaters;
  while (repeater && !repeater.engine) repeater = repeater.outer;
  return repeater?.engine;
}

function runStep({ run, args, place }: ExternalCall, work: Value, engine: JobEngine): Value {
  const memo = args.reduce(
    (id, arg) => (arg.kind === 'closure' ? id : mix(id, arg.id)),
    mix(routeOf(place), hash('step')),
  );
  const stored = run.remember(STEP_RESULTS, memo, () => cell(ABSENT));
  if (!optionsOf(run.read(stored)).includes(ABSENT)) return run.read(stored);
  const depth = run.table(STEP_DEPTH).get('depth') ?? 0;
  run.table(STEP_DEPTH).set('depth', depth + 1);
  const context = unknown(memo, Origin.Input, { atom: true, access: accessFrom(undefined, 'handler', 'job') });
  const result = run.attempt(
    () => awaitValue(run, callValue(run, work, [context], place)),
    (error) => run.leave(isStopError(error, engine.stopClasses) ? 'throw' : 'replay', error),
  );
  run.table(STEP_DEPTH).set('depth', depth);
  run.write(stored, result);
  return result;
}

/** A durable step, or a request to deliver the message again. */
export function callStep(call: ExternalCall): Value | undefined {
  const { run, path, args, libraries } = call;
  const engine = libraries.some(({ jobs }) => jobs) ? runningEngine(run) : undefined;
  if (engine?.redelivers && matches(engine.redelivers, path)) {
    const { state } = here({ run });
    run.leave('replay', UNDEFINED);
    run.state = state;
    return UNDEFINED;
  }
  const work = engine?.steps && matches(engine.steps, path) ? args.find(isCallable) : undefined;
  return work && settle(run, () => runStep(call, work, engine!));
}

export function isFreshInStep({ run, path, libraries }: ExternalCall): boolean {
  const isInStep = (run.table(STEP_DEPTH).get('depth') ?? 0) > 0;
  return isInStep && libraries.some(({ jobs }) => jobs?.freshInStep && matches(jobs.freshInStep, path));
}
