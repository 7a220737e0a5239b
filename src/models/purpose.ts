import type { Path } from '../interpreter/path.js';
import type { Run } from '../interpreter/run.js';
import { stackOf, stringOf } from '../interpreter/values/inspect.js';
import type { Call, Place, Value } from '../interpreter/values/types.js';
import { phraseOf, type Action } from '../knowledge/actions.js';
import { enclosing, functionName } from '../program/syntax/functions.js';
import { isFunction, lastName, type FunctionNode } from '../program/syntax/nodes.js';

/** What the names around a write say that it is for. They grade a message or a nameless request, and nothing else. */

/** The tool that a handler for several was asked for, on the way to a point. */
function askedFor(path: Path | undefined): string | undefined {
  const isName = (part: Value): boolean =>
    part.kind === 'unknown' && /^(?:tool_?)?name$/i.test(part.member ?? part.access?.path ?? '');
  let name: string | undefined;
  for (let step = path; step; step = step.parent) {
    const test = step.side ? step.fork?.test : undefined;
    if (test?.kind === 'unknown' && test.parts.some(isName)) name = test.parts.map(stringOf).find(Boolean) ?? name;
  }
  return name;
}

export function toolNameAt(run: Run): string | undefined {
  let tool = run.repeaters;
  while (tool && tool.kind !== 'tool') tool = tool.outer;
  return tool && (tool.toolName ?? askedFor(run.state?.path));
}

/** Also for a function that is wrapped before it is stored: `const save = withAuth(() => …)`. */
function nameOfHolder(fn: FunctionNode): string | undefined {
  const holder = fn.parent.type === 'CallExpression' ? fn.parent.parent : undefined;
  return functionName(fn) ?? (holder?.type === 'VariableDeclarator' ? lastName(holder.id) : undefined);
}

/** The names of the functions on the way to a place, innermost first. */
export function functionNamesAround(place: Place): string[] {
  return stackOf(place).flatMap(({ node }) => {
    const holder = enclosing(
      node,
      (each): each is FunctionNode => isFunction(each) && nameOfHolder(each) !== undefined,
    );
    return holder ? [nameOfHolder(holder)!] : [];
  });
}

/** Sign-in mail is asked for again, and a message that reports usage is only counted. */
export function withPurpose(action: Action, { run, place }: Call): Action {
  if (action.stake !== 'message' || action.source === 'declared') return action;
  const names = [...functionNamesAround(place), toolNameAt(run) ?? ''];
  return names.some((name) => phraseOf(name).noun === 'remedy') ? { ...action, second: 'harmless' } : action;
}
