import { callValue } from '../language/calls.js';
import { freeze, freezeAll } from '../language/freeze.js';
import { elementsOf, itemOf, setMember } from '../language/members.js';
import { binary, concatenate } from '../language/operators.js';
import { isCallable, not, oneOf } from '../values/choices.js';
import { ABSENT, array, constant, derive, FALSE, TRUE, UNDEFINED } from '../values/create.js';
import type { Call, Obj, Value } from '../values/types.js';
import { unmodelled } from './texts.js';

export const ITERATES = /^(?:map|flatMap|forEach|filter|find|findLast|findIndex|some|every|reduce)$/;

/** `found(index)` for the first element that passes, or `otherwise`. */
function search(
  { run }: Call,
  count: number,
  passes: (index: number) => Value,
  found: (index: number) => Value,
  otherwise: Value,
): Value {
  const from = (index: number): Value =>
    index === count
      ? otherwise
      : run.branch(
          passes(index),
          () => found(index),
          () => from(index + 1),
        );
  return from(0);
}

function iterateKnown(values: readonly Value[], name: string, call: Call): Value | undefined {
  const { run, args, place } = call;
  const apply = (index: number): Value => callValue(run, args[0]!, [values[index]!, constant(index)], place);
  switch (name) {
    case 'some':
      return search(call, values.length, apply, () => TRUE, FALSE);
    case 'every':
      return search(
        call,
        values.length,
        (index) => not(apply(index)),
        () => FALSE,
        TRUE,
      );
    case 'find':
      return search(call, values.length, apply, (index) => values[index]!, UNDEFINED);
    case 'findIndex':
      return search(call, values.length, apply, constant, constant(-1));
    case 'filter':
      return array(
        run,
        values.map((value, index) =>
          run.branch(
            apply(index),
            () => value,
            () => ABSENT,
          ),
        ),
      );
    case 'map':
    case 'forEach':
      return array(
        run,
        values.map((_, index) => apply(index)),
      );
    default:
      return undefined;
  }
}

/** Runs a callback for one item, and for a second if the call under test was made for the first. */
function iterateUnknown(list: Value, known: readonly Value[], name: string, { run, args, place }: Call): Value {
  const whole = freeze(run, list);
  const before = run.trace.first;
  const results: Value[] = [];
  for (let pass = 1; pass === 1 || (pass === 2 && run.trace.first !== before); pass++) {
    const item = known[pass - 1] ?? itemOf(run, whole, pass);
    const given = name === 'reduce' ? [args[1] ?? item, item] : [item, constant(pass - 1)];
    results.push(
      run.repeating({ kind: 'loop', place, name: `\`${name}\``, pass }, () => callValue(run, args[0]!, given, place)),
    );
  }
  if (name === 'map' || name === 'flatMap') return array(run, results, [derive(name, [whole])]);
  return derive(name, [whole, ...freezeAll(run, results)], { made: place });
}

export function iterate(list: Value, name: string, call: Call): Value | undefined {
  const [callback] = call.args;
  const isBuiltin = callback?.kind === 'unknown' && /^(?:Boolean|String|Number)$/.test(callback.access?.path ?? '');
  if (!callback || !(isCallable(callback) || isBuiltin)) return undefined;
  const { values, exact } = elementsOf(call.run, list);
  return (exact && iterateKnown(values, name, call)) || iterateUnknown(list, values, name, call);
}

/** The methods of an array or a set that take no callback. */
export function callOnList(list: Obj, name: string, call: Call): Value {
  const { run, args, place } = call;
  if (name === 'push' || name === 'add' || name === 'unshift') {
    for (const value of args) setMember(run, list, String(list.props.size), value, place);
    return list;
  }
  const { values, exact } = elementsOf(run, list);
  const undecided = (): Value => unmodelled(run, derive(name, freezeAll(run, [list, ...args]), { made: place }));
  const [first = UNDEFINED] = args;
  if (name === 'includes' || name === 'has') {
    run.testsText();
    run.note('compare', place, '===', () => [first]);
    if (first.kind === 'unknown' && !values.some(({ id }) => id === first.id))
      return exact && values.length === 0 ? FALSE : undecided();
    return search(
      call,
      values.length,
      (index) => binary(run, '===', values[index]!, first),
      () => TRUE,
      exact ? FALSE : undecided(),
    );
  }
  if (name === 'shift' && exact && values.every(({ kind }) => kind === 'constant')) {
    [...list.props.keys()].forEach((key, index) => setMember(run, list, key, values[index + 1] ?? ABSENT, place));
    return values[0] ?? UNDEFINED;
  }
  if (name === 'shift' || name === 'pop' || name === 'splice') {
    list.hidden.push(derive('taken', [], { id: run.newId() }));
    return derive(name, [freeze(run, list)], { atom: true });
  }
  if (name === 'join' && values.length > 0 && list.hidden.length === 0) {
    const present = values.map((value) =>
      value.kind === 'oneOf'
        ? oneOf(
            value.options.filter((each) => each !== ABSENT),
            value.tests,
          )
        : value,
    );
    return concatenate(
      run,
      present.flatMap((value, i) => (i === 0 ? [value] : [args[0] ?? constant(','), value])),
      place,
    );
  }
  if (name === 'entries' && exact)
    return array(
      run,
      values.map((value, index) => array(run, [constant(index), value])),
    );
  if (name === 'concat' && exact) {
    const added = args.map((each) =>
      each.kind === 'constant' ? { values: [each], exact: true } : elementsOf(run, each),
    );
    if (added.every((each) => each.exact)) return array(run, [...values, ...added.flatMap((each) => each.values)]);
  }
  if (name === 'indexOf' && exact && [first, ...values].every(({ kind }) => kind === 'constant')) {
    return constant(values.findIndex(({ id }) => id === first.id));
  }
  return undecided();
}
