import { namesUniqueThing } from '../knowledge/doubles.js';
import type { Node } from '../program/syntax/nodes.js';
import type { Effect } from '../interpreter/trace.js';
import type { Path } from '../interpreter/path.js';
import { stringOf } from '../interpreter/values/inspect.js';
import { Origin } from '../interpreter/values/types.js';
import { isBarePost, isDoubtfulCall } from './doubts.js';
import type { LintedFile } from '../sites/file.js';
import { onePerPlace, type Fault } from './ownership.js';
import { checksBefore, keyChanges, looksFor } from './repeats.js';
import type { Site } from '../sites/site.js';
import { listedHints, toolsIn, type Hint } from '../sites/tools.js';
import { contains } from '../program/syntax/nodes.js';
import { enclosing } from '../program/syntax/functions.js';

/** A tool is marked read-only or idempotent, and writes again each time it is called. */
export interface FalseHint extends Fault {
  readonly kind: 'false hint';
  readonly site: Site;
  readonly hint: string;
  /** The hint is written in this tool's definition, not in a constant that others may share. */
  readonly isOwn: boolean;
}

function writesAgain(site: Site, write: Effect): boolean {
  const trace = site.after(write);
  const { first, repeats } = trace;
  const second = repeats[0];
  if (!first || !second || (first.key && !(first.keyIsAddress && keyChanges({ first, second })))) return false;
  return (
    !(second.path.sometimes & Origin.Check) ||
    !checksBefore({ first, second, trace }).some((lookup) => looksFor(lookup, first))
  );
}

/** A POST is a write only for want of other evidence, and the author's hint is other evidence. */
function isSure(write: Effect, hint: string): boolean {
  if (isDoubtfulCall(write) || write.isAnonymous || namesUniqueThing(write.subject ?? '')) return false;
  return hint === 'idempotentHint' ? !write.isVague : !isBarePost(write);
}

function isWrittenWith(hint: Node, body: Node): boolean {
  const statement = enclosing(hint, ({ type }) => type.endsWith('Statement') || type === 'VariableDeclaration');
  return statement !== undefined && contains(statement, body);
}

function falseHintAmong(
  site: Site,
  hints: readonly Hint[],
  isItsWrite: (write: Effect) => boolean,
  isListed = false,
): FalseHint[] {
  const hint = hints.find(({ name }) => name === 'readOnlyHint') ?? hints[0];
  const writes = hint ? site.effects('write').filter((each) => isItsWrite(each) && writesAgain(site, each)) : [];
  const write = writes.find((each) => isSure(each, hint!.name)) ?? writes[0];
  if (!hint || !write) return [];
  const isOwn = isListed ? contains(hint.use, hint.node) : isWrittenWith(hint.node, site.node);
  const [node, weak] = [isOwn ? hint.node : hint.use, !isSure(write, hint.name)];
  return [
    { kind: 'false hint', site, write, hint: hint.name, node, isOwn: isOwn && node !== hint.use, weak, helpers: [] },
  ];
}

/** Whether a handler for several tools makes this write only when it is asked for the named one. */
function isOnlyFor(name: string, { path }: Effect): boolean {
  for (let step: Path | undefined = path; step; step = step.parent) {
    const test = step.side ? step.fork?.test : undefined;
    if (test?.kind === 'unknown' && test.parts.some((part) => stringOf(part) === name)) return true;
  }
  return false;
}

export function falseHints(file: LintedFile): FalseHint[] {
  const faults = file
    .ask(toolsIn)
    .flatMap(({ site, name, hints }) => [
      ...falseHintAmong(site, hints, () => true),
      ...(name === undefined ? file.ask(listedHints) : []).flatMap(([tool, listed]) =>
        falseHintAmong(site, listed, (write) => isOnlyFor(tool, write), true),
      ),
    ]);
  return onePerPlace(faults);
}
