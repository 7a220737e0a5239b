import { collapses } from '../findings/collapses.js';
import { presetOf, rankOf } from '../findings/confidence.js';
import { falseHints } from '../findings/false-hints.js';
import type { Doubt, Finding, Kind, WriteFinding } from '../findings/finding.js';
import { repeaterInSite } from '../findings/messages.js';
import { landing } from '../findings/places.js';
import { faultyWrites, protectedWrites } from '../findings/protected-writes.js';
import type { Repeat } from '../findings/repeats.js';
import { sharedKeys } from '../findings/shared-keys.js';
import { standingRetries } from '../findings/standing-retries.js';
import { failedChecks } from '../findings/swallowed-checks.js';
import { unguardedToolWrites } from '../findings/unguarded-tools.js';
import type { Effect } from '../interpreter/trace.js';
import type { Place } from '../interpreter/values/types.js';
import { lineOf, positionOf, relativePath, type Located } from '../program/source-module.js';
import type { Node } from '../program/syntax/nodes.js';
import type { LintedFile } from '../sites/file.js';
import { isRoute } from '../sites/jobs.js';
import type { Site } from '../sites/site.js';
import { PROTECTIONS, type Position, type Repeater, type Row, type RuleFinding } from './report.js';

/** Puts what the analysis states about one file into a row for each write. */

const KINDS: Readonly<Record<Kind, { rule: string; fault: string }>> = {
  'fresh key': { rule: 'no-fresh-key-in-retry', fault: 'its key is new on each attempt' },
  'fresh key in tool': { rule: 'no-fresh-key-in-tool', fault: 'its key is new on each call' },
  'shared key': { rule: 'no-shared-key', fault: 'its key also serves other actions' },
  'unknown verdict': { rule: 'no-retry-on-unknown', fault: 'an unknown outcome is tried again' },
  'failed check': { rule: 'no-retry-on-unknown', fault: 'a failed look-up is read as "not found"' },
  unchecked: { rule: 'no-retry-without-reconciler', fault: 'no key and no check' },
  client: { rule: 'no-unsafe-client-retry', fault: 'it is resent with no key' },
  'unguarded tool': { rule: 'no-unguarded-tool-write', fault: 'no key and no check' },
  collapse: { rule: 'no-timeout-collapse', fault: 'a timeout is passed off as a plain failure' },
  'false hint': { rule: 'no-false-tool-hint', fault: 'the tool is wrongly marked as safe to repeat' },
};

/** The doubts that leave open whether something protects the write. */
const MAY_BE_PROTECTED: readonly Doubt[] = ['key-may-be-hidden', 'condition-unread', 'repeater-assumed'];

const ANY_WRITE = 'any write through this client';

/** Text from the source may have holes and line breaks. */
const oneLine = (text: string): string => text.replaceAll('\0', '…').replace(/\s+/g, ' ');

const locationOf = ({ frame, node }: Place): Located => ({ module: frame.module, node });

const positionIn = (file: LintedFile, { module, node }: Located): Position => ({
  file: relativePath(file.cwd, module.path),
  line: lineOf(module, node),
});

const positionHere = (file: LintedFile, node: Node): Position => positionIn(file, { module: file.module, node });

function startOfRow(file: LintedFile, node: Node): Position & Pick<Row, 'column'> {
  return { ...positionHere(file, node), column: positionOf(file.module, node.range[0]).column };
}

function writeOf(
  file: LintedFile,
  site: Site,
  write: Effect,
): Pick<Row, 'file' | 'line' | 'column' | 'action' | 'stake' | 'sentAt'> {
  return {
    ...startOfRow(file, landing(site, write.place)),
    action: site.kind === 'client' ? ANY_WRITE : oneLine(write.label),
    stake: write.action.stake,
    sentAt: positionIn(file, locationOf(write.place)),
  };
}

function kindOfRepeater({ site, repeater }: Repeat): Repeater['kind'] {
  if (!repeater || repeater.kind === 'loop' || repeater.kind === 'wrapper') return 'retry';
  if (!repeater.engine?.resends) return repeater.kind;
  return isRoute(site) ? 'caller' : 'webhook';
}

function repeaterOf(file: LintedFile, repeat: Repeat): Repeater {
  const { name, place } = repeaterInSite(repeat);
  const isNameless = repeat.repeater?.kind === 'tool' && repeat.repeater.toolName === undefined;
  return {
    kind: kindOfRepeater(repeat),
    name: isNameless ? 'a tool' : oneLine(name),
    ...positionIn(file, locationOf(place)),
  };
}

function findingOf(file: LintedFile, finding: Finding): RuleFinding {
  const { preset, reason } = presetOf(finding);
  const { rule } = KINDS[finding.kind];
  return { rule, preset: preset === 'none' ? null : preset, reason, ...positionHere(file, finding.node) };
}

function faultOf(file: LintedFile, finding: Finding): Pick<Row, 'protection' | 'reason' | 'evidence' | 'findings'> {
  const { kind, node, doubts } = finding;
  const isKeyed = kind === 'fresh key' || kind === 'fresh key in tool' || kind === 'shared key';
  return {
    protection: !isKeyed && doubts.some((doubt) => MAY_BE_PROTECTED.includes(doubt)) ? 'unknown' : 'none',
    reason: doubts.includes('key-may-be-hidden') ? 'it may have a key' : KINDS[kind].fault,
    evidence: positionHere(file, node),
    findings: [findingOf(file, finding)],
  };
}

function rowsOfRepeats(file: LintedFile): Row[] {
  const unguarded = new Set(file.ask(unguardedToolWrites).map(({ node }) => node));
  const faulty = faultyWrites(file).map((finding): Row => {
    const { kind, node, site, write, repeat } = finding;
    const row = { ...writeOf(file, site, write), repeatedBy: [repeaterOf(file, repeat)], ...faultOf(file, finding) };
    // A collapse in the tool's body is reported in its place.
    return kind === 'unguarded tool' && !unguarded.has(node) ? { ...row, findings: [] } : row;
  });
  const cleared = protectedWrites(file).map(({ repeat, protection: { kind, place }, reason }): Row => {
    const { site, first } = repeat;
    const evidence = place ? locationOf(place) : first.exemption;
    return {
      ...writeOf(file, site, first),
      repeatedBy: [repeaterOf(file, repeat)],
      protection: kind,
      reason: oneLine(reason),
      evidence: typeof evidence === 'object' ? positionIn(file, evidence) : null,
      findings: [],
    };
  });
  const standing = file.ask(standingRetries).map((finding): Row => {
    const { node, action, retry } = finding;
    const sentAt = positionHere(file, node);
    const repeatedBy = [{ kind: 'client', name: retry.name, ...sentAt } as const];
    return {
      ...startOfRow(file, node),
      action: ANY_WRITE,
      stake: action.stake,
      sentAt,
      repeatedBy,
      ...faultOf(file, finding),
    };
  });
  return [...faulty, ...cleared, ...standing];
}

/** A fault that needs no repeater in sight. */
function rowOfFault(file: LintedFile, finding: WriteFinding): Row {
  const { site, write } = finding;
  const caller = { kind: 'caller', name: 'a caller that tries again', ...positionHere(file, site.extent) } as const;
  return { ...writeOf(file, site, write), repeatedBy: [caller], ...faultOf(file, finding) };
}

const distinct = <T>(items: readonly T[]): T[] => [
  ...new Map(items.map((each) => [JSON.stringify(each), each])).values(),
];

export const rankOfFinding = (finding: RuleFinding | undefined): number => rankOf(finding?.preset ?? 'none');

/** A write is as safe as the worst that is known of it. */
function merged(rows: readonly Row[]): Row {
  const isInSight = ({ repeatedBy }: Row): boolean => repeatedBy.some(({ kind }) => kind !== 'caller');
  const isKeyFault = ({ rule }: RuleFinding): boolean => rule === KINDS['shared key'].rule;
  // What no preset reports, and nothing in sight repeats, takes no protection away.
  const weighty = rows.filter((row) => isInSight(row) || row.findings.some((each) => each.preset ?? isKeyFault(each)));
  const [worst] = (weighty.length > 0 ? weighty : rows).toSorted(
    (a, b) => PROTECTIONS.indexOf(a.protection) - PROTECTIONS.indexOf(b.protection),
  ) as [Row];
  const repeated = rows.filter(isInSight);
  const alike = repeated.filter(({ protection }) => protection === worst.protection);
  const shown = alike.length > 0 ? alike : worst.findings.some(isKeyFault) && repeated.length > 0 ? repeated : [worst];
  return {
    ...worst,
    repeatedBy: distinct(shown.flatMap(({ repeatedBy }) => repeatedBy)),
    findings: distinct(rows.flatMap(({ findings }) => findings)).sort((a, b) => rankOfFinding(a) - rankOfFinding(b)),
  };
}

export function rowsOf(file: LintedFile): Row[] {
  const faults = [sharedKeys, failedChecks, collapses, falseHints].flatMap((question) =>
    file.ask<WriteFinding[]>(question),
  );
  const byWrite = new Map<string, Row[]>();
  for (const row of [...rowsOfRepeats(file), ...faults.map((finding) => rowOfFault(file, finding))]) {
    const write = JSON.stringify([row.line, row.column, row.action, row.sentAt]);
    byWrite.set(write, [...(byWrite.get(write) ?? []), row]);
  }
  return [...byWrite.values()].map(merged);
}

/** A key that one file shares between actions protects no write in another. */
export function withSharedKeys(rows: readonly Row[]): Row[] {
  const { rule, fault } = KINDS['shared key'];
  const nameOf = ({ file, line }: Position): string => `${line} ${file}`;
  const shared = new Map(
    rows.flatMap(({ findings }) => findings.filter((each) => each.rule === rule)).map((each) => [nameOf(each), each]),
  );
  return rows.map((row) => {
    const finding = row.protection === 'key' && shared.get(nameOf(row.evidence!));
    return finding && finding.file !== row.file
      ? { ...row, protection: 'none', reason: fault, findings: [finding, ...row.findings] }
      : row;
  });
}
