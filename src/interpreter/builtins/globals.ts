import { callValue } from '../language/calls.js';
import { spreadInto } from '../language/expressions.js';
import { freeze, freezeAll } from '../language/freeze.js';
import { elementsOf, entriesOf, getMember, setMember } from '../language/members.js';
import { binary, concatenate } from '../language/operators.js';
import { PROMISE_FUNCTIONS, settle } from '../language/promises.js';
import { MAX_TEXT_LENGTH } from '../limits.js';
import { isCallable, mapOptions, not, optionsOf, truthOf } from '../values/choices.js';
import {
  array,
  bool,
  cell,
  constant,
  derive,
  hash,
  named,
  object,
  record,
  UNDEFINED,
  unknown,
} from '../values/create.js';
import { stringOf } from '../values/inspect.js';
import { Origin, type Call, type Obj, type Primitive, type Shape, type Value } from '../values/types.js';
import { iterate } from './lists.js';

type Builtin = (call: Call) => Value;

function undecided({ run, name, args, place }: Call): Value {
  return derive(name, freezeAll(run, args), { made: place });
}

/** A function of the language that is safe to run for real on constants. */
function pure(fn: (...args: never[]) => unknown): Builtin {
  return (call) => {
    const [first = UNDEFINED, ...others] = call.args;
    const rest = others.flatMap((each) => (each.kind === 'constant' ? [each.value] : []));
    return mapOptions(first, (option) =>
      option.kind === 'constant' && rest.length === others.length
        ? constant(fn(...([option.value, ...rest] as never[])) as Primitive)
        : undecided({ ...call, args: [option, ...others] }),
    );
  };
}

function error(name: string): Builtin {
  return ({ run, args: [message = constant(''), options] }) => {
    const made = record(run, { name: constant(name), message: concatenate(run, [message]) }, 'error');
    if (options) made.props.set('cause', cell(getMember(run, options, 'cause')));
    return made;
  };
}

/** A collection made empty outside the traced code is filled by code out of sight. */
function withUnseen(made: Obj, { run, args }: Call): Obj {
  if (run.detached && args.length === 0 && made.shape !== 'headers')
    made.hidden.push(named(run, made.shape, Origin.Opaque));
  return made;
}

function table(shape: Shape): Builtin {
  return (call) => {
    const {
      run,
      args: [source],
    } = call;
    const copy = object(run.newId());
    if (source?.kind === 'object' && source.shape === 'array') {
      for (const pair of elementsOf(run, source).values) {
        const [key, value] = elementsOf(run, pair).values;
        if (key?.kind === 'constant' && value) copy.props.set(String(key.value), cell(value));
        else copy.hidden.push(pair);
      }
    } else if (source) spreadInto(copy, source, call);
    const made = object(copy.id, shape);
    for (const [name, property] of copy.props)
      made.props.set(shape === 'headers' ? name.toLowerCase() : name, property);
    made.hidden.push(...copy.hidden);
    return withUnseen(made, call);
  };
}

function list(shape: Shape): Builtin {
  return (call) => {
    const {
      run,
      args: [source],
    } = call;
    const { values, exact } = source ? elementsOf(run, source) : { values: [], exact: true };
    return withUnseen(array(run, values, exact ? [] : [undecided(call)], shape), call);
  };
}

function arrayFrom(call: Call): Value {
  const items = list('array')(call);
  return iterate(items, 'map', { ...call, args: call.args.slice(1) }) ?? items;
}

/** It gives random bytes, and also fills its argument with them. */
function getRandomValues({ run, name, args: [buffer], place }: Call): Value {
  const random = unknown(run.newId(), Origin.Fresh, { generator: name, made: place, truthy: true });
  if (buffer?.kind === 'object') buffer.hidden.push(random);
  return random;
}

function entries(pick: (call: Call, name: string, value: Value) => Value): Builtin {
  return (call) => {
    const {
      run,
      args: [source],
    } = call;
    if (source?.kind !== 'object' || source.instance) return undecided(call);
    return array(
      run,
      entriesOf(run, source).map(([name, value]) => pick(call, name, value)),
      source.hidden,
    );
  };
}

function assign(call: Call): Value {
  const {
    run,
    args: [target = UNDEFINED, ...sources],
    place,
  } = call;
  const merged = object(run.newId());
  for (const source of sources) spreadInto(merged, source, call);
  for (const [name, value, property] of entriesOf(run, merged))
    setMember(run, target, name, value, property.place ?? place);
  if (target.kind === 'object') target.hidden.push(...merged.hidden);
  return target;
}

function stringify({ run, args: [value = UNDEFINED], place }: Call): Value {
  const json = freeze(run, value);
  if (json.kind === 'constant' && String(json.value).length <= MAX_TEXT_LENGTH)
    return json.value === undefined ? json : constant(JSON.stringify(json.value));
  return derive('json', [json], { json, made: place, truthy: true });
}

/** A timer's callback is run at once, and what it throws goes nowhere. */
function timer({ run, args: [callback], place }: Call): Value {
  const { inTimer } = run;
  run.inTimer = true;
  if (callback && isCallable(callback)) settle(run, () => callValue(run, callback, [], place));
  run.inTimer = inTimer;
  return derive('timer', [], { truthy: true });
}

function regex(call: Call): Value {
  const source = stringOf(call.args[0]);
  if (source === undefined) return undecided(call);
  return { kind: 'regex', id: hash(source), origins: 0, source, flags: stringOf(call.args[1]) ?? '' };
}

const first: Builtin = ({ args }) => args[0] ?? UNDEFINED;

const BUILTINS: Readonly<Record<string, Builtin>> = {
  ...PROMISE_FUNCTIONS,
  String: ({ run, args, place }) => mapOptions(args[0] ?? constant(''), (value) => concatenate(run, [value], place)),
  Boolean: ({ args: [value = UNDEFINED] }) => (truthOf(value) === undefined ? value : not(not(value))),
  Number: pure(Number),
  parseInt: pure(parseInt),
  parseFloat: pure(parseFloat),
  isNaN: pure(isNaN),
  'Number.parseInt': pure(parseInt),
  'Number.parseFloat': pure(parseFloat),
  'Number.isNaN': pure(Number.isNaN),
  'Number.isFinite': pure(Number.isFinite),
  'Number.isInteger': pure(Number.isInteger),
  'Math.min': pure(Math.min),
  'Math.max': pure(Math.max),
  'Math.pow': pure(Math.pow),
  'Math.abs': pure(Math.abs),
  'Math.ceil': pure(Math.ceil),
  'Math.floor': pure(Math.floor),
  'Math.round': pure(Math.round),
  'Math.trunc': pure(Math.trunc),
  encodeURIComponent: first,
  structuredClone: ({ run, args: [value = UNDEFINED] }) => freeze(run, value),
  'JSON.stringify': stringify,
  'JSON.parse': (call) => (call.args[0]?.kind === 'unknown' && call.args[0].json) || undecided(call),
  Object: first,
  // Its traps mostly log and pass the call on. Over a plain object they are all that it does, and are not read.
  Proxy: (call) => (call.args[0]?.kind === 'object' && !call.args[0].instance ? undecided(call) : first(call)),
  'Object.freeze': first,
  'Object.assign': assign,
  'Object.keys': entries((_, name) => constant(name)),
  'Object.values': entries((_, _name, value) => value),
  'Object.entries': entries(({ run }, name, value) => array(run, [constant(name), value])),
  'Object.fromEntries': table('plain'),
  'Object.hasOwn': ({ run, args: [owner = UNDEFINED, name = UNDEFINED] }) => binary(run, 'in', name, owner),
  'Array.isArray': (call) =>
    optionsOf(first(call)).some(({ kind }) => kind === 'unknown')
      ? undecided(call)
      : mapOptions(first(call), (value) => bool(value.kind === 'object' && value.shape === 'array')),
  'Array.from': arrayFrom,
  Uint8Array: list('array'),
  Uint32Array: list('array'),
  'crypto.getRandomValues': getRandomValues,
  Set: list('set'),
  Map: table('map'),
  WeakMap: table('map'),
  Headers: table('headers'),
  URLSearchParams: table('map'),
  FormData: table('map'),
  URL: ({ run, args: [path = UNDEFINED, base], place }) =>
    concatenate(run, base ? [base, constant('/'), path] : [path, derive('url', [])], place),
  Request: (call) => {
    const request = record(call.run, { url: first(call) });
    spreadInto(request, call.args[1] ?? UNDEFINED, call);
    return request;
  },
  RegExp: regex,
  Error: error('Error'),
  TypeError: error('TypeError'),
  RangeError: error('RangeError'),
  DOMException: (call) => error(stringOf(call.args[1]) ?? 'Error')({ ...call, args: call.args.slice(0, 1) }),
  setTimeout: timer,
  setImmediate: timer,
  queueMicrotask: timer,
  'process.nextTick': timer,
  'process.exit': ({ run }) => ((run.state = undefined), UNDEFINED),
};

export function callGlobal(path: string, call: Call): Value | undefined {
  return Object.hasOwn(BUILTINS, path) ? BUILTINS[path]!(call) : undefined;
}
