import type { Node } from '../../program/syntax/nodes.js';
import type { Run } from '../run.js';
import {
  Origin,
  type Access,
  type Call,
  type Cell,
  type Class,
  type Closure,
  type Constant,
  type Native,
  type Obj,
  type Place,
  type Primitive,
  type Scope,
  type Shape,
  type Unknown,
  type Value,
} from './types.js';

export function mix(a: number, b: number): number {
  const product = Math.imul(a ^ Math.imul(b, 0x85ebca6b), 0x9e3779b1);
  return ((product ^ (product >>> 15)) + b) >> 1;
}

export function hash(text: string): number {
  let sum = text.length;
  for (let i = 0; i < text.length; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 0x01000193);
  return sum >> 1;
}

export function routeOf({ node, frame }: Place): number {
  return mix(mix(frame.route, node.range[0]), node.range[1]);
}

export function constant(value: Primitive): Constant {
  const id = typeof value === 'string' ? hash(value) : mix(1, hash(String(value)));
  return { kind: 'constant', id, origins: 0, value };
}

export const UNDEFINED = constant(undefined);
export const NULL = constant(null);
export const TRUE = constant(true);
export const FALSE = constant(false);
/** The value of a property that an object does not have, or not on every branch. */
export const ABSENT: Constant = { ...UNDEFINED, id: hash('absent') + 1 };

export const bool = (value: boolean): Constant => (value ? TRUE : FALSE);

const NO_PARTS: readonly Value[] = [];

export function unknown(
  id: number,
  origins: number,
  details: Partial<Unknown> = {},
  parts = details.parts ?? NO_PARTS,
): Unknown {
  return {
    kind: 'unknown',
    id,
    origins,
    parts,
    atom: details.atom ?? false,
    made: details.made,
    access: details.access,
    truthy: details.truthy ?? false,
    member: details.member,
    text: details.text,
    negates: details.negates,
    json: details.json,
    type: details.type,
    generator: details.generator,
    isGuessed: details.isGuessed ?? false,
    lookup: details.lookup,
    closedCall: details.closedCall,
  };
}

/** The result of an operation that gives the same value for the same parts. */
export function derive(operation: string, parts: readonly Value[], details: Partial<Unknown> = {}): Unknown {
  let id = mix(hash(operation), details.id ?? 0);
  let origins = details.origins ?? 0;
  for (const part of parts) {
    id = mix(id, part.id);
    origins |= part.origins;
  }
  return unknown(id, origins, details, parts);
}

export function accessFrom(source: string | undefined, path: string, givenTo?: Access['givenTo']): Access {
  return { source, path, calls: undefined, root: undefined, givenTo };
}

/** A value about which nothing is known but its name and origin. */
export function named(run: Run, name: string, origins: number, type?: Unknown['type']): Unknown {
  return unknown(run.newId(), origins, { atom: true, access: accessFrom(undefined, name), type });
}

export function cell(value: Value, place?: Place): Cell {
  return { value, sides: undefined, compute: undefined, assigned: false, place, entries: undefined };
}

export function lazyCell(compute: (cell: Cell) => void, place?: Place): Cell {
  return { value: UNDEFINED, sides: undefined, compute, assigned: false, place, entries: undefined };
}

export function object(id: number, shape: Shape = 'plain', origins = 0, props = new Map<string, Cell>()): Obj {
  return {
    kind: 'object',
    id,
    origins,
    shape,
    props,
    hidden: [],
    instance: undefined,
    failure: undefined,
    original: undefined,
  };
}

export function record(run: Run, fields: Readonly<Record<string, Value>>, shape: Shape = 'plain'): Obj {
  const made = object(run.newId(), shape);
  for (const [name, value] of Object.entries(fields)) made.props.set(name, cell(value));
  return made;
}

export function array(run: Run, values: readonly Value[], hidden: readonly Value[] = [], shape: Shape = 'array'): Obj {
  const made = object(run.newId(), shape);
  values.forEach((value, index) => made.props.set(String(index), cell(value)));
  made.hidden.push(...hidden);
  return made;
}

export function closure(node: Closure['node'], scope: Scope, home?: Class): Closure {
  return { kind: 'closure', id: routeOf({ node, frame: scope.frame }), origins: 0, node, scope, home };
}

export function native(run: Run, call: (call: Call) => Value): Native {
  return { kind: 'native', id: run.newId(), origins: 0, call };
}

export function placeOf(node: Node, scope: Scope): Place {
  return { node, frame: scope.frame };
}

/** The condition that a step after the write fails. */
export function laterStep(run: Run, made: Place, text: string): Unknown {
  return unknown(run.newId(), Origin.Later, { made, text });
}
