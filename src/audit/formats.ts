import { styleText } from 'node:util';
import pluralize from 'pluralize';
import type { Gap, Protection, Report, Row, RuleFinding } from './report.js';

/** In the words of a report, source text stands between backticks. */

type Style = Parameters<typeof styleText>[0];

const HEADINGS = ['Protection', 'Stake', 'Write', 'Repeated by', 'Place'];
const PRESETS = ['recommended', 'strict', null] as const;
const MAX_CELL = 44;
const MAX_PLACES = 5;
const MAX_LIMITS = 10;

/** Control characters in a path or in source text would steer the terminal. */
const printable = (text: string): string => text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, '\uFFFD');

const placeOf = ({ file, line }: Pick<Gap, 'file' | 'line'>): string => (line === null ? file : `${file}:${line}`);

const repeatersOf = ({ repeatedBy }: Row): string => [...new Set(repeatedBy.map(({ name }) => name))].join(', ');

/** The protection or the fault with its evidence, and who reports it. */
function explanationOf(row: Row): string {
  const { reason, evidence, findings } = row;
  const elsewhere = evidence?.file === row.file ? `line ${evidence.line}` : evidence && `\`${placeOf(evidence)}\``;
  const where = evidence && placeOf(evidence) !== placeOf(row) ? ` (${elsewhere})` : '';
  // The reason for `strict` is what leaves a protection unknown.
  const named = ({ rule, preset, reason }: RuleFinding): string =>
    preset && row.protection !== 'unknown' ? rule : `${rule}, as ${reason}`;
  const reports = PRESETS.flatMap((preset) => {
    const rules = new Set(findings.filter((each) => each.preset === preset).map(named));
    return rules.size > 0 ? `${preset ?? 'neither preset'}: ${[...rules].join(', ')}` : [];
  });
  return [reason + where, ...reports].join('; ');
}

function totalsOf({ totals, writes }: Report): string {
  const files = pluralize('file', totals.files, true);
  if (totals.writes === 0) return `Read ${files}, and found no write that can repeat.`;
  const { none, unknown } = totals;
  const counts = [`${none} unprotected`, `${unknown} unknown`, `${totals.writes - none - unknown} protected`];
  const [recommended, strict] = PRESETS.map(
    (preset) => writes.filter(({ findings }) => findings[0]?.preset === preset).length,
  );
  return [
    `Read ${files}. ${pluralize('write', totals.writes, true)} can repeat: ${counts.join(', ')}.`,
    `Reported by recommended: ${recommended!}; only by strict: ${strict!}.`,
  ].join('\n');
}

/** The first few places for each reason, and how many more there are. */
function byReason(gaps: readonly Gap[], shown: number): [place: string, reason: string][] {
  const places = new Map<string, string[]>(gaps.map(({ reason }) => [reason, []]));
  for (const gap of gaps) places.get(gap.reason)!.push(placeOf(gap));
  return [...places].flatMap(([reason, all]) => {
    const more = all.length > shown ? ` (and ${pluralize('more place', all.length - shown, true)})` : '';
    return all.slice(0, shown).map((place, i): [string, string] => [place, i === shown - 1 ? reason + more : reason]);
  });
}

/** One missing folder can cause hundreds of limits, which must not bury the rest. */
function gapsOf({ notAnalysed }: Report): { gaps: [string, string][]; leftOut: string[] } {
  const ofKind = (kind: Gap['kind']): Gap[] => notAnalysed.filter((each) => each.kind === kind);
  const limits = byReason(ofKind('limit'), 1);
  return {
    gaps: [...byReason([...ofKind('file'), ...ofKind('wrapper')], MAX_PLACES), ...limits.slice(0, MAX_LIMITS)],
    leftOut: limits.length > MAX_LIMITS ? ['', `The JSON format lists ${limits.length - MAX_LIMITS} more.`] : [],
  };
}

const colourOf = (protection: Protection): Style =>
  protection === 'none' ? 'red' : protection === 'unknown' ? 'yellow' : 'green';

function table(report: Report, hasColours: boolean): string {
  const { writes } = report;
  const { gaps, leftOut } = gapsOf(report);
  const paint = (style: Style, text: string): string =>
    hasColours ? styleText(style, text, { validateStream: false }) : text;
  const plain = (words: string): string => printable(words.replaceAll('`', ''));
  const short = (text: string): string => (text.length > MAX_CELL ? `${text.slice(0, MAX_CELL - 1)}…` : text);
  const cells = writes.map((row) => [
    row.protection,
    row.stake,
    short(printable(row.action)),
    short(plain(repeatersOf(row))),
    printable(placeOf(row)),
  ]);
  const widths = HEADINGS.slice(0, -1).map(
    (heading, i) => cells.reduce((most, line) => Math.max(most, line[i]!.length), heading.length) + 2,
  );
  const padded = (line: readonly string[]): string[] => line.map((cell, i) => cell.padEnd(widths[i] ?? 0));
  const lines = writes.flatMap((row, i) => {
    const [protection, ...rest] = padded(cells[i]!);
    return [
      paint(colourOf(row.protection), protection!) + rest.join(''),
      ' '.repeat(widths[0]!) + paint('dim', plain(explanationOf(row))),
    ];
  });
  const unread = gaps.map(([place, reason]) => `  ${printable(place)}  ${plain(reason)}`);
  return [
    ...(writes.length > 0 ? [paint('bold', padded(HEADINGS).join('')), ...lines, ''] : []),
    totalsOf(report),
    ...(gaps.length > 0 ? ['', paint('bold', 'Not analysed'), ...unread, ...leftOut] : []),
  ].join('\n');
}

/** A code span, in which no tag, link or mention takes effect. Only a pipe could still end its cell. */
function code(text: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1);
  const space = fence.length > 1 ? ' ' : '';
  return fence + space + printable(text).replace(/(\\*)\|/g, '$1$1\\|') + space + fence;
}

/** Where backticks in the source have upset the pairs, or a message quotes it bare, all the words are code. */
function prose(words: string): string {
  const parts = words.split('`');
  const isPlain =
    parts.length % 2 === 1 &&
    parts.every((part, i) => (i % 2 === 1 ? part !== '' : /^[a-z\d ,.:;'"()-]*$/i.test(part)));
  return isPlain ? parts.map((part, i) => (i % 2 === 1 ? code(part) : part)).join('') : code(words);
}

function markdown(report: Report): string {
  const { writes } = report;
  const { gaps, leftOut } = gapsOf(report);
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const headings = [...HEADINGS, 'Why'];
  const lines = writes.map((row) =>
    line([
      row.protection === 'none' ? '**none**' : row.protection,
      row.stake,
      code(row.action),
      prose(repeatersOf(row)),
      code(placeOf(row)),
      prose(explanationOf(row)),
    ]),
  );
  const unread = gaps.map(([place, reason]) => line([code(place), prose(reason)]));
  const tableOf = (names: readonly string[], rows: readonly string[]): string[] => [
    line(names),
    line(names.map(() => '---')),
    ...rows,
  ];
  return [
    '## Writes that can repeat',
    '',
    ...(writes.length > 0 ? [...tableOf(headings, lines), ''] : []),
    totalsOf(report),
    ...(gaps.length > 0 ? ['', '### Not analysed', '', ...tableOf(['Place', 'Why'], unread), ...leftOut] : []),
  ].join('\n');
}

export const FORMATS: ReadonlyMap<string, (report: Report, hasColours: boolean) => string> = new Map([
  ['table', table],
  ['json', (report) => JSON.stringify(report, undefined, 2)],
  ['markdown', markdown],
]);
