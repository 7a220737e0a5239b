import { CLOCK } from '../../knowledge/vocabulary.js';
import { derive } from '../values/create.js';
import { generatedIn, stringOf } from '../values/inspect.js';
import { Origin, type Value } from '../values/types.js';

const MINUTE = 60_000;
/** The length of `2026-01-31T23:59`. */
const UP_TO_THE_MINUTE = 16;

function cutsToPeriod(operation: string, operands: readonly Value[]): boolean {
  const last = operands.at(-1);
  const number = last?.kind === 'constant' ? Number(last.value) : undefined;
  if (operation === '/') return number === undefined || number >= MINUTE;
  if (/^(?:slice|substring)$/.test(operation))
    return /ISO|JSON/.test(lastStep(operands[0]!)) && (number ?? 0) <= UP_TO_THE_MINUTE;
  if (operation === 'split') return stringOf(last) === 'T';
  if (operation === 'format') return /^[^sSxXtT]+$/.test(stringOf(last) ?? '');
  return /^(?:get(?:UTC)?(?:FullYear|Month|Date|Day|Hours)|to\w*DateString|toISODate|startOf\w*)$/.test(operation);
}

function lastStep(value: Value): string {
  return value.kind === 'unknown' ? (value.access?.calls?.name ?? '') : '';
}

/** A clock cut to a day or an hour is a deliberate bucket: all attempts of an action get the same value. */
export function periodOf(operation: string, operands: readonly Value[]): Value | undefined {
  const [time] = operands;
  if (!time || !(time.origins & Origin.Fresh) || !cutsToPeriod(operation, operands)) return undefined;
  if (!generatedIn(time).every(({ generator }) => CLOCK.test(generator!))) return undefined;
  return derive('period', operands.slice(1), { atom: true, truthy: true, origins: Origin.Opaque });
}
