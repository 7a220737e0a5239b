import { actsOnExisting, namesFiling, namesSingleThing, operationDoubles } from '../knowledge/doubles.js';
import { awaitsPayer } from '../knowledge/protocols.js';
import { DELIVERS_WEBHOOK, speaksOfSending, speaksOfSetting, TRACKS_USAGE } from '../knowledge/vocabulary.js';
import { enclosing, functionName } from '../program/syntax/functions.js';
import { isFunction, lastName, type FunctionNode } from '../program/syntax/nodes.js';
import { fieldNamesIn } from '../models/keys.js';
import type { Path } from '../interpreter/path.js';
import type { Effect } from '../interpreter/trace.js';
import { stringOf } from '../interpreter/values/inspect.js';
import { Origin, type Place, type Value } from '../interpreter/values/types.js';
import { stackOf } from './places.js';

/** The writes without a key that real code often repeats safely. Only `strict` reports them. */

export function functionNamesAround(place: Place): string[] {
  // The trees of other files have no parent links.
  return stackOf(place).flatMap(({ frame: { fn } }) => (fn?.parent ? functionName(fn) : fn?.id?.name) ?? []);
}

/** The tool that a handler for several was asked for, on the way to a point. */
function askedFor(path: Path): string | undefined {
  const isName = (part: Value): boolean =>
    part.kind === 'unknown' && /^(?:tool_?)?name$/i.test(part.member ?? part.access?.path ?? '');
  let name: string | undefined;
  for (let step: Path | undefined = path; step; step = step.parent) {
    const test = step.side ? step.fork?.test : undefined;
    if (test?.kind === 'unknown' && test.parts.some(isName)) name = test.parts.map(stringOf).find(Boolean) ?? name;
  }
  return name;
}

export function toolNameOf({ repeaters, path }: Effect): string | undefined {
  let tool = repeaters;
  while (tool && tool.kind !== 'tool') tool = tool.outer;
  return tool?.toolName ?? askedFor(path);
}

/** The name of the nearest function around the traced code that has one. */
function purposeOf(place: Place): string | undefined {
  const { node } = stackOf(place).at(-1)!;
  const holder = node.parent
    ? enclosing(node, (each): each is FunctionNode => isFunction(each) && nameOfHolder(each) !== undefined)
    : undefined;
  return holder ? nameOfHolder(holder) : functionNamesAround(place).at(-1);
}

/** Also for a function that is wrapped before it is stored: `const save = withAuth(() => …)`. */
function nameOfHolder(fn: FunctionNode): string | undefined {
  const holder = fn.parent.type === 'CallExpression' ? fn.parent.parent : undefined;
  const isStored = holder?.type === 'VariableDeclarator' && holder.id.type === 'Identifier';
  return functionName(fn) ?? (isStored ? lastName(holder.id) : undefined);
}

/** A write by its method alone. */
export const isBarePost = ({ evidence, namesRecord }: Effect): boolean => evidence === 'request' && !namesRecord;

/** By the call itself. */
export function isDoubtfulCall({ mayHaveKey, mayBeHarmless, stake, payload, operation }: Effect): boolean {
  if (operation !== undefined && !operationDoubles(operation)) return true;
  if (stake === 'money' && awaitsPayer(fieldNamesIn(payload))) return true;
  return mayHaveKey === true || mayBeHarmless === true || stake === 'queue';
}

/** A client's own `post(path)` serves its searches too. Its callers say what is posted, and are judged instead. */
function isClientMethod({ isAnonymous, payload, place }: Effect): boolean {
  const { fn } = stackOf(place).at(-1)!.frame;
  const name = fn?.parent?.type === 'MethodDefinition' ? functionName(fn) : undefined;
  return isAnonymous === true && (payload[0]!.origins & Origin.Input) !== 0 && /^_?post|request/i.test(name ?? '');
}

/** By the call, or by the name of the code that makes it. */
export function isDoubtfulWrite(write: Effect): boolean {
  const { isAnonymous, isVague, place } = write;
  if (isDoubtfulCall(write) || isClientMethod(write)) return true;
  if (isAnonymous && functionNamesAround(place).some((name) => DELIVERS_WEBHOOK.test(name))) return true;
  if (stackOf(place).some(({ node }) => 'callee' in node && TRACKS_USAGE.test(lastName(node.callee)))) return true;
  // The names further in are those of plumbing, such as `sendRequest`.
  const purpose = write.evidence === 'request' ? (toolNameOf(write) ?? purposeOf(place)) : undefined;
  if (purpose === undefined) return false;
  if (namesFiling(purpose) || namesSingleThing(purpose)) return true;
  if (actsOnExisting(write.subject ?? '', [...functionNamesAround(place), purpose])) return true;
  return isBarePost(write) && (isVague ? !speaksOfSending(purpose) : speaksOfSetting(purpose));
}

/** A key that changes is a fault however doubtful the write is. Without one, no fault of it can be more than weak. */
export const isOnlyDoubtful = (write: Effect): boolean => !write.key && isDoubtfulWrite(write);
