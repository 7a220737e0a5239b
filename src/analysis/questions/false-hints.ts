import type { Node } from '../../syntax/nodes.js';
import type { Effect } from '../../trace/trace.js';
import { Origin } from '../../trace/values/types.js';
import type { LintedFile } from '../file.js';
import { onePerPlace, type Fault } from '../ownership.js';
import { checksBefore, keyChanges, looksFor } from '../repeats.js';
import type { Site } from '../site.js';
import { toolsIn } from '../sites/tools.js';
import { contains } from '../../syntax/nodes.js';
import { enclosing } from '../../syntax/functions.js';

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
function isSure({ evidence, isAnonymous, namesRecord, mayHaveKey, stake }: Effect, hint: string): boolean {
  if (mayHaveKey || isAnonymous || stake === 'queue') return false;
  return evidence !== 'request' || hint === 'idempotentHint' || namesRecord === true;
}

function isWrittenWith(hint: Node, body: Node): boolean {
  const statement = enclosing(hint, ({ type }) => type.endsWith('Statement') || type === 'VariableDeclaration');
  return statement !== undefined && contains(statement, body);
}

export function falseHints(file: LintedFile): FalseHint[] {
  const faults = file.ask(toolsIn).flatMap(({ site, hints }): FalseHint[] => {
    const hint = hints.find(({ name }) => name === 'readOnlyHint') ?? hints[0];
    const writes = hint ? site.effects('write').filter((each) => writesAgain(site, each)) : [];
    const write = writes.find((each) => isSure(each, hint!.name)) ?? writes[0];
    if (!hint || !write) return [];
    const isOwn = isWrittenWith(hint.node, site.node);
    return [
      {
        kind: 'false hint',
        site,
        write,
        hint: hint.name,
        node: isOwn ? hint.node : hint.use,
        isOwn,
        weak: !isSure(write, hint.name),
        helpers: [],
      },
    ];
  });
  return onePerPlace(faults);
}
