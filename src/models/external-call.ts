import { callValue } from '../interpreter/language/calls.js';
import { freeze, freezeAll } from '../interpreter/language/freeze.js';
import { awaitValue } from '../interpreter/language/promises.js';
import type { Run } from '../interpreter/run.js';
import { isCallable, isNullish, optionsOf } from '../interpreter/values/choices.js';
import { array, named } from '../interpreter/values/create.js';
import { decoded } from '../interpreter/values/inspect.js';
import type { Call, ChainCall, Place, Value } from '../interpreter/values/types.js';
import { appliesToMajor } from '../knowledge/catalog.js';
import { expand, matches } from '../knowledge/patterns.js';
import type { Library, Pattern, Slot, Versioned } from '../knowledge/types.js';

/** A call of code that is not read, as the catalog sees it. Its arguments are frozen. */
export interface ExternalCall extends Call {
  /** The import that the callee comes from, and the path from there. */
  readonly source: string | undefined;
  readonly path: string;
  /** This call, and those that led to its receiver. */
  readonly chain: ChainCall;
  readonly libraries: readonly Library[];
}

export function externalCall(callee: Value, call: Call): ExternalCall {
  const access = callee.kind === 'unknown' ? callee.access : undefined;
  const path = access?.path ?? call.name;
  const libraries = call.run.world.catalog.librariesFor(access?.source);
  // What a module hands to a package that nothing is known of, such as a schema, is left unread.
  const isUnread = call.run.detached && !call.place.frame.fn && libraries.length === 0 && access?.source !== undefined;
  const args = isUnread ? call.args : freezeAll(call.run, call.args);
  const chain = {
    name: path.slice(path.lastIndexOf('.') + 1),
    args,
    place: call.place,
    previous: access?.calls,
    serial: call.run.newId(),
  };
  return {
    // Spelled out, since spreading is slow on this hot path.
    run: call.run,
    place: call.place,
    name: call.name,
    self: call.self,
    awaited: call.awaited,
    args,
    source: access?.source,
    path,
    chain,
    libraries,
  };
}

/** The call that gave a library's value, such as the `retry(…)` that made a policy. */
export function callBehind(run: Run, value: Value): ExternalCall | undefined {
  const { source, path = '', calls } = (value.kind === 'unknown' && value.access) || {};
  if (!calls || !path.endsWith('()')) return undefined;
  const [libraries, callee] = [run.world.catalog.librariesFor(source), path.slice(0, -2)];
  return {
    run,
    place: calls.place,
    name: callee,
    self: undefined,
    args: calls.args,
    awaited: true,
    source,
    path: callee,
    chain: calls,
    libraries,
  };
}

export function isInstalled(call: ExternalCall, row: Versioned): boolean {
  return appliesToMajor(row, () => call.run.world.project.installedMajor(call.place.frame.module, call.source!));
}

/** The first row that matches a call: the team's entries by the name at the call, libraries by their path. */
export function findRow<Row extends { match: Pattern }>(
  call: ExternalCall,
  rowsOf: (library: Library) => readonly Row[] | undefined,
  applies: (row: Row) => boolean = () => true,
): { library: Library; row: Row } | undefined {
  const among = (libraries: readonly Library[], path: string): { library: Library; row: Row } | undefined => {
    for (const library of libraries) {
      const row = rowsOf(library)?.find((each) => matches(each.match, path) && applies(each));
      if (row) return { library, row };
    }
    return undefined;
  };
  return among(call.run.world.catalog.taughtByName, call.name) ?? among(call.libraries, call.path);
}

export interface Found {
  readonly value: Value;
  readonly place: Place | undefined;
  /** The slot lies inside `value`, which cannot be read. */
  readonly hidden?: true;
}

const MAX_CHAIN_DEPTH = 3;

/** The calls that led to a value, and those that made their arguments, latest first. */
export function callsIn(chain: ChainCall | undefined, depth = 0): ChainCall[] {
  const calls: ChainCall[] = [];
  for (let each = chain; each && calls.length < 100; each = each.previous) {
    calls.push(each);
    for (const arg of depth < MAX_CHAIN_DEPTH ? each.args : []) {
      if (arg.kind === 'unknown') calls.push(...callsIn(arg.access?.calls, depth + 1));
    }
  }
  return calls;
}

function argumentsOf(run: Run, { args, place }: ChainCall): Found {
  const list = array(run, args);
  const written = 'arguments' in place.node ? place.node.arguments : [];
  for (const [index, each] of list.props)
    each.place = { node: written[Number(index)] ?? place.node, frame: place.frame };
  return { value: list, place };
}

function step(run: Run, from: Found, segment: string): Found[] {
  const { value, place } = from;
  if (from.hidden) return [from];
  if (segment === '@result' && isCallable(value) && place)
    return [
      {
        value: run.detach(() => freeze(run, awaitValue(run, callValue(run, value, [named(run, 'given', 0)], place)))),
        place,
      },
    ];
  const maker = segment.endsWith('()') ? callBehind(run, value)?.chain : undefined;
  if (maker) return matches(segment, `${maker.name}()`) ? [argumentsOf(run, maker)] : [];
  const names = expand(segment);
  const wanted = (name: string): boolean =>
    segment === '*' || names.includes(name) || (names.includes('@key') && run.world.catalog.isKeyName(name));
  return decoded(from.value).flatMap((owner): Found[] => {
    if (owner.kind === 'unknown') return [{ value: owner, place: from.place, hidden: true }];
    if (owner.kind !== 'object' || owner.instance) return [];
    const properties =
      segment === '-1' ? [...owner.props].slice(-1) : [...owner.props].filter(([name]) => wanted(name));
    const found = properties.map(([, { value, place = from.place }]) => ({ value, place }));
    return found.length > 0 || (owner.shape === 'array' && owner.props.size > 0)
      ? found
      : owner.hidden.map((value) => ({ value, place: from.place, hidden: true }));
  });
}

/** Follows dotted property names into a frozen value. */
export function readPath(run: Run, start: Found, path: string): Found[] {
  const segments = path === '' ? [] : path.split('.');
  const found = segments.reduce((each, segment) => each.flatMap((from) => step(run, from, segment)), [start]);
  return found.filter(({ value }) => !optionsOf(value).every(isNullish));
}

/** The last `new` on the way to a call's receiver, or else the first call. */
function clientMaker({ previous }: ChainCall): ChainCall | undefined {
  const calls = callsIn(previous);
  return calls.find(({ place }) => place.node.type !== 'CallExpression') ?? calls.find((each) => !each.previous);
}

function callNamed(chain: ChainCall, names: string): ChainCall | undefined {
  return names === '@client' ? clientMaker(chain) : callsIn(chain).find(({ name }) => expand(names).includes(name));
}

export function readSlot({ run, chain }: ExternalCall, slot: Slot): Found[] {
  const [path, callNames] = slot.split(':').reverse() as [string, string?];
  const call = callNames === undefined ? chain : callNamed(chain, callNames);
  return call ? readPath(run, argumentsOf(run, call), path) : [];
}

/** The values that can be seen in any of several slots. */
export function valuesIn(call: ExternalCall, slots: readonly Slot[]): Value[] {
  return slots.flatMap((slot) => readSlot(call, slot).flatMap(({ value, hidden }) => (hidden ? [] : [value])));
}
