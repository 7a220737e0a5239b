import { isBuiltin } from 'node:module';
import { GLOBALS } from '../program/callees.js';

/** Whether a call is one of Node's or of the language's own, whose name therefore says nothing. */
export function isPlatformCall(source: string | undefined, path: string): boolean {
  if (source === undefined) return false;
  return source === GLOBALS ? /^[^.(]*/.exec(path)![0] in globalThis : isBuiltin(source);
}
