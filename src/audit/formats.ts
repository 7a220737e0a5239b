import { styleText } from 'node:util';
import pluralize from 'pluralize';
import { PROTECTIONS, type Gap, type Protection, type Report, type Row } from './report.js';

/** In the words of a report, source text stands between backticks. */

type Style = Parameters<typeof styleText>[0];

const HEADINGS = ['Protection', 'Stake', 'Write', 'Repeated by', 'Place'];
const MAX_CELL = 44;

/** Control characters in a path or in source text would steer the terminal. */
const printable = (text: string): string => text.replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, '\uFFFD');

const placeOf = ({ file, line }: Pick<Gap, 'file' | 'line'>): string => (line === null ? file : `${file}:${line}`);

const repeatersOf = ({ repeatedBy }: Row): string => [...new Set(repeatedBy.map(({ name }) => name))].join(', ');

/** The protection or the fault with its evidence, and who reports it. */
function explanationOf(row: Row): string {
  const { reason, evidence, findings } = row;
  const elsewhere = evidence?.file === row.file ? `line ${evidence.line}` : evidence && `\`${placeOf(evidence)}\``;
  const where = evidence && placeOf(evidence) !== placeOf(row) ? ` (${elsewhere})` : '';
  const reports = findings.map(({ rule, preset, reason }) => {
    if (preset === 'recommended') return `${preset}: ${rule}`;
    return preset ? `${preset}: ${rule}, as ${reason}` : `in no preset, as ${reason}`;
  });
  return [reason + where, ...new Set(reports)].join('; ');
}

function totalsOf({ totals }: Report): string {
  const files = pluralize('file', totals.files, true);
  if (totals.writes === 0) return `Read ${files}, and found no write that can repeat.`;
  const counts = PROTECTIONS.filter((kind) => totals[kind] > 0).map((kind) => `${totals[kind]} ${kind}`);
  return `Read ${files}. ${pluralize('write', totals.writes, true)} can repeat. Protection: ${counts.join(', ')}.`;
}

const colourOf = (protection: Protection): Style =>
  protection === 'none' ? 'red' : protection === 'unknown' ? 'yellow' : 'green';

function table(report: Report, hasColours: boolean): string {
  const { writes, notAnalysed } = report;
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
  const gaps = notAnalysed.map((gap) => `  ${printable(placeOf(gap))}  ${plain(gap.reason)}`);
  return [
    ...(writes.length > 0 ? [paint('bold', padded(HEADINGS).join('')), ...lines, ''] : []),
    totalsOf(report),
    ...(gaps.length > 0 ? ['', paint('bold', 'Not analysed'), ...gaps] : []),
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
  const { writes, notAnalysed } = report;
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
  const gaps = notAnalysed.map((gap) => line([code(placeOf(gap)), prose(gap.reason)]));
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
    ...(gaps.length > 0 ? ['', '### Not analysed', '', ...tableOf(['Place', 'Why'], gaps)] : []),
  ].join('\n');
}

export const FORMATS: ReadonlyMap<string, (report: Report, hasColours: boolean) => string> = new Map([
  ['table', table],
  ['json', (report) => JSON.stringify(report, undefined, 2)],
  ['markdown', markdown],
]);
