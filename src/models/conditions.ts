import { truthOf } from '../interpreter/values/choices.js';
import { componentsOf, propertyOf, stringOf, textWithHoles } from '../interpreter/values/inspect.js';
import type { Value } from '../interpreter/values/types.js';
import { effectOfSql, HOLE } from '../knowledge/protocols.js';
import type { CallRow, Condition, Slot } from '../knowledge/types.js';
import { wordsOf } from '../knowledge/words.js';
import { valuesIn, type ExternalCall } from './external-call.js';

/** The conditions under which a row of the catalog applies to a call. */

function textOrMaker(value: Value): string {
  const maker = value.kind === 'unknown' ? value.access?.calls?.name : undefined;
  return textWithHoles(value) + (maker ?? '');
}

export function holds({ needs, saying }: Condition, call: ExternalCall): boolean {
  if (needs === undefined) return saying?.test(call.chain.name) ?? true;
  const slots = [needs].flat().map((slot) => valuesIn(call, [slot]));
  if (!saying) return slots.every((values) => values.some((value) => truthOf(value) !== false));
  const texts = slots
    .map((values) => values.map(textOrMaker))
    .reduce((before, next) => before.flatMap((text) => next.map((each) => `${text} ${each}`)));
  return texts.some((text) => saying.test(text));
}

/** SQL from a template, with the columns that it refers to written out: `balance + 1`. */
function sqlOf(value: Value): string {
  if (value.kind !== 'unknown' || value.text === undefined) return stringOf(value)?.replaceAll("'", '') ?? '?';
  const holes = value.parts.filter(({ kind }) => kind !== 'constant');
  const names = holes.map((part) => (part.kind === 'unknown' && part.member) || '?');
  return value.text.replaceAll(HOLE, () => names.shift() ?? '?');
}

export function accumulates(call: ExternalCall, slot: Slot): boolean {
  const columns = valuesIn(call, [slot]).flatMap((each) => (each.kind === 'object' ? [...each.props] : []));
  const assignments = columns.map(([name, { value }]) => `${name} = ${sqlOf(value)}`).join(', ');
  // A column is `viewCount` in the code and `view_count` in SQL.
  return effectOfSql(`update rows set ${assignments.replace(/\w+/g, (name) => wordsOf(name).join(''))}`) === 'write';
}

/** What an entry of an ABI, as a signature or as JSON, says of a method. Undefined when it is about another. */
function changesState(entry: Value, method: string): boolean | undefined {
  const signature = stringOf(entry);
  if (signature !== undefined)
    return signature.startsWith(`function ${method}(`) ? !/\b(?:view|pure|constant)\b/.test(signature) : undefined;
  const mutability = stringOf(propertyOf(entry, 'stateMutability'));
  return stringOf(propertyOf(entry, 'name')) === method ? mutability?.endsWith('payable') : undefined;
}

export function isDeclared(call: ExternalCall, abi: NonNullable<CallRow['abi']>): boolean {
  const entries = valuesIn(call, [abi.at]).flatMap(componentsOf);
  return entries.some((entry) => changesState(entry, call.chain.name) === abi.changesState);
}
