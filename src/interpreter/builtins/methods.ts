import { callValue, invoke } from '../language/calls.js';
import { freeze, freezeAll } from '../language/freeze.js';
import { elementsOf, getComputed, getMember, nameOfKey, OVERLAYS, setMember } from '../language/members.js';
import { concatenate, isMissing } from '../language/operators.js';
import { PROMISE_METHODS } from '../language/promises.js';
import { isNullish, mapOptions, not, oneOf } from '../values/choices.js';
import { ABSENT, accessFrom, derive, native, UNDEFINED } from '../values/create.js';
import { stringOf } from '../values/inspect.js';
import type { Call, Obj, Unknown, Value } from '../values/types.js';
import { periodOf } from './clock.js';
import { callOnList, iterate, ITERATES } from './lists.js';
import { callOnConstant, callOnRegex, PURE_METHOD, unmodelled } from './texts.js';

function computed(self: Value, name: string, { run, args, place }: Call): Value {
  // What a callback gives goes into the result, as in `text.replace(/x/g, randomDigit)`.
  const operands = args.map((arg) =>
    arg.kind === 'closure' ? callValue(run, arg, [derive('match', [self])], place) : arg,
  );
  const parts = freezeAll(run, [self, ...operands]);
  const keepsText =
    self.kind === 'unknown' && (name === 'toString' || name.startsWith('trim') || name.startsWith('replace'));
  const access = { ...accessFrom(undefined, `${name}()`), calls: { name, args: [], place, previous: undefined } };
  // An encoded form still has its fields.
  const json = self.kind === 'object' && name === 'toString' ? parts[0] : undefined;
  const truthy = self.kind === 'unknown' && self.truthy && /^(?:to|sl|sub)/.test(name);
  return (
    periodOf(name, parts) ??
    derive(name, parts, { made: place, access, truthy, json, text: keepsText ? self.text : undefined })
  );
}

function callOnFunction(self: Value, name: string, call: Call): Value | undefined {
  const { run, args } = call;
  const callee = call.name.slice(0, -name.length - 1);
  if (name === 'call') return invoke(self, { ...call, name: callee, self: args[0], args: args.slice(1) });
  if (name === 'apply')
    return invoke(self, { ...call, name: callee, self: args[0], args: elementsOf(run, args[1] ?? UNDEFINED).values });
  if (name !== 'bind') return undefined;
  return native(run, (later) => {
    run.descend();
    const result = invoke(self, { ...later, name: callee, self: args[0], args: [...args.slice(1), ...later.args] });
    run.ascend();
    return result;
  });
}

/** `Map`, `Headers`, `URLSearchParams` and `FormData`. */
function callOnTable(table: Obj | Unknown, name: string, { run, args, place }: Call): Value | undefined {
  const [key = UNDEFINED, value = UNDEFINED] = args;
  const property = nameOfKey(run, freeze(run, key));
  const read = (): Value =>
    key.kind === 'constant' ? getMember(run, table, property) : getComputed(run, table, freeze(run, key));
  switch (name) {
    case 'get':
      return read();
    case 'has':
      return not(isMissing(read()));
    case 'set':
    case 'append':
    case 'delete':
      setMember(run, table, property, name === 'delete' ? ABSENT : value, place);
      return table;
    default:
      return undefined;
  }
}

function callOnObject(self: Obj, name: string, call: Call): Value | undefined {
  if (self.instance || self.props.has(name)) return undefined;
  if (self.shape === 'array' || self.shape === 'set')
    return (ITERATES.test(name) && iterate(self, name, call)) || callOnList(self, name, call);
  if (self.shape === 'map' || self.shape === 'headers')
    return callOnTable(self, name, call) ?? computed(self, name, call);
  if (self.shape === 'error' && name === 'toString') return concatenate(call.run, [self]);
  return name === 'clone' && self.hidden.length === 0 ? self : undefined;
}

const FED = 'fed';

/** A hash's digest is made of all that it was fed, whether or not the calls were chained. */
function callOnHash(hash: Unknown, name: string, { run, args, place }: Call): Value | undefined {
  if (name !== 'update' && name !== 'digest') return undefined;
  const before = getMember(run, hash, FED);
  const fed = derive(
    name,
    [before === ABSENT || !run.table(OVERLAYS).has(hash.id) ? hash : before, ...freezeAll(run, args)],
    { made: place, truthy: true },
  );
  // Hashes of one kind have one id, so the next must start empty.
  setMember(run, hash, FED, name === 'update' ? fed : ABSENT);
  return name === 'update' ? hash : fed;
}

/** Each call gives the next of something. */
const TAKES_NEXT = /^(?:shift|pop|splice|dequeue|question|prompt)$/;

function callOnUnknown(self: Unknown, name: string, call: Call): Value | undefined {
  const { run, args, place } = call;
  if (ITERATES.test(name)) return iterate(self, name, call);
  // A text is searched with a pattern. Any other `search` is a client's look-up.
  if (PURE_METHOD.test(name) && (name !== 'search' || args[0]?.kind === 'regex')) return computed(self, name, call);
  const isRebound =
    (name === 'call' || name === 'apply') &&
    args.length > 1 &&
    (isNullish(args[0]!) ||
      args[0]!.id === self.parts[0]?.id ||
      (args[0]!.kind === 'object' && args[0].instance !== undefined));
  if (name === 'bind' || isRebound) return callOnFunction(self, name, call);
  if (name === 'abort' && run.inTimer) run.trace.abortsOnTimer = true;
  if (/create(?:Hash|Hmac)\(\)$/.test(self.access?.path ?? '')) return callOnHash(self, name, call);
  if (TAKES_NEXT.test(name)) {
    run.note('escape', place, name, () => [self]);
    return derive(name, [self], { id: run.newId(), atom: true });
  }
  const header = stringOf(args[0]);
  const isHeaders =
    header !== undefined && (/headers$/i.test(self.access?.path ?? '') || self.member === 'searchParams');
  return isHeaders ||
    run
      .table(OVERLAYS)
      .get(self.id)
      ?.has(header ?? '')
    ? callOnTable(self, name, call)
    : undefined;
}

/** Calls a method that the language defines. Gives nothing when the method is the program's or a library's. */
/** `workflow.then(step)`: a builder that is given what its own package made is no promise. */
function isGivenOwnPart(self: Value, part: Value | undefined): boolean {
  const made = part?.kind === 'unknown' && part.member === undefined ? part.access : undefined;
  return (
    made?.source !== undefined &&
    made.calls !== undefined &&
    self.kind === 'unknown' &&
    self.access?.source === made.source
  );
}

export function callBuiltinMethod(self: Value, name: string, call: Call): Value | undefined {
  const { run, args, place } = call;
  const ownsMethod = self.kind === 'object' && (self.instance !== undefined || self.props.has(name));
  if (Object.hasOwn(PROMISE_METHODS, name) && !ownsMethod && !isGivenOwnPart(self, args[0]))
    return PROMISE_METHODS[name]!(self, call);
  switch (self.kind) {
    case 'unknown':
      return callOnUnknown(self, name, call);
    case 'object':
      return callOnObject(self, name, call);
    case 'constant':
      if (self.value === undefined || self.value === null) return undefined;
      return (
        (PURE_METHOD.test(name) && callOnConstant(run, self.value, name, args)) ||
        unmodelled(run, computed(self, name, call))
      );
    case 'regex':
      run.note('compare', place, name, () => [args[0] ?? UNDEFINED, self]);
      return mapOptions(args[0] ?? UNDEFINED, (subject) => {
        const text = subject.kind === 'object' ? concatenate(run, [subject], place) : subject;
        return callOnRegex(run, self, name, text) ?? unmodelled(run, derive(name, [self, text]));
      });
    case 'closure':
    case 'native':
      return callOnFunction(self, name, call);
    case 'promise':
      // As in `client.post(url).json()`: the request's failure is the chain's.
      return self;
    case 'oneOf': {
      const present = self.options.filter((option) => !isNullish(option));
      if (ITERATES.test(name)) return iterate(self, name, call);
      if ((name === 'call' || name === 'apply') && args.length > 1 && isNullish(args[0]!))
        return callOnFunction(self, name, call);
      if (!PURE_METHOD.test(name) && !present.every((each) => each.kind === 'object' && each.shape !== 'plain'))
        return undefined;
      const each = (option: Value): Value =>
        callBuiltinMethod(option, name, call) ?? callValue(run, getMember(run, option, name), args, place, option);
      return mapOptions(oneOf(present, self.tests), each);
    }
    default:
      return undefined;
  }
}
