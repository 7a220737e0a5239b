import { bool, derive, FALSE, mix, UNDEFINED, unknown } from './create.js';
import { Origin, type Unknown, type Value } from './types.js';

const MAX_OPTIONS = 12;

export function optionsOf(value: Value): readonly Value[] {
  return value.kind === 'oneOf' ? value.options : [value];
}

export function originsOf(values: readonly Value[]): number {
  let origins = 0;
  for (const value of values) origins |= value.origins;
  return origins;
}

/** A value that is one of several, as `tests` decide. */
export function oneOf(values: readonly Value[], decidedBy: readonly Value[] = []): Value {
  if (values.length === 1) return values[0]!;
  const options: Value[] = [];
  const tests = new Set(decidedBy);
  for (const value of values) {
    if (value.kind === 'oneOf') for (const test of value.tests) tests.add(test);
    for (const option of optionsOf(value)) if (!options.some(({ id }) => id === option.id)) options.push(option);
  }
  if (options.length < 2) return options[0] ?? UNDEFINED;
  if (options.length > MAX_OPTIONS) options.push(derive('or', options.splice(MAX_OPTIONS - 1)));
  const deciding = tests.size > MAX_OPTIONS ? [derive('and', [...tests])] : [...tests];
  const id = [...options, ...deciding].reduce((sum, each) => mix(sum, each.id), 0);
  return { kind: 'oneOf', id, origins: originsOf(options) | originsOf(deciding), options, tests: deciding };
}

export function mapOptions(value: Value, change: (option: Value) => Value): Value {
  return value.kind === 'oneOf' ? oneOf(value.options.map(change), value.tests) : change(value);
}

export function isNullish(value: Value): boolean {
  return value.kind === 'constant' && (value.value === undefined || value.value === null);
}

export function isCallable(value: Value): boolean {
  return optionsOf(value).some(({ kind }) => kind === 'closure' || kind === 'native');
}

/** Whether a value is truthy, if that can be told from the value alone. */
export function truthOf(value: Value): boolean | undefined {
  if (value.kind === 'constant') return Boolean(value.value);
  if (value.kind === 'unknown') return value.truthy || undefined;
  if (value.kind !== 'oneOf') return true;
  const first = truthOf(value.options[0]!);
  return value.options.every((option) => truthOf(option) === first) ? first : undefined;
}

export function not(value: Value): Value {
  const truth = truthOf(value);
  if (truth !== undefined) return bool(!truth);
  if (value.kind === 'unknown' && value.negates) return value.negates;
  return derive('!', [value], { negates: value });
}

/** What is left of several options once the missing ones are ruled out. */
export function whenPresent(value: Value): Value {
  if (value.kind !== 'oneOf') return value;
  const present = value.options.filter((option) => !isNullish(option));
  return oneOf(present, value.tests);
}

/** What is left of a value on a branch where it was found truthy. */
export function whenTruthy(value: Value): Value {
  if (value.kind === 'unknown')
    return value.truthy ? value : unknown(value.id, value.origins, { ...value, truthy: true });
  if (value.kind !== 'oneOf') return value;
  return oneOf(value.options.filter((option) => truthOf(option) !== false).map(whenTruthy), value.tests);
}

/** And where it was found falsy. Left unknown, it could pass a later test of the same condition. */
export function whenFalsy(value: Value): Value {
  if (value.kind === 'constant') return value;
  // A datum is mostly falsy by being missing, and a comparison by being false.
  return value.kind === 'unknown' && value.access ? UNDEFINED : FALSE;
}

export const isLaterStep = (value: Value): value is Unknown =>
  value.kind === 'unknown' && value.origins === Origin.Later && value.parts.length === 0;

/** The origins of what must be so for a test to come out as `side`. */
export function decidingOrigins(test: Value, side: boolean): number {
  if (isLaterStep(test)) return side ? Origin.Later : 0;
  if (test.kind !== 'oneOf') return test.origins & ~Origin.Later;
  const undecided = test.options.filter((option) => truthOf(option) === undefined);
  const isReachedWithoutThem = test.options.some((option) => truthOf(option) === side);
  return (originsOf(test.tests) | (isReachedWithoutThem ? 0 : originsOf(undecided))) & ~Origin.Later;
}
