import { sep } from 'node:path';
import { STAKES } from '../knowledge/actions.js';
import { parseModule } from '../program/loader.js';
import { lineOf, relativePath } from '../program/source-module.js';
import { LintedFile } from '../sites/file.js';
import { PROTECTIONS, type Gap, type Protection, type Report, type Row } from './report.js';
import { rankOfFinding, rowsOf, withSharedKeys } from './rows.js';
import type { Source, Unread } from './sources.js';

interface Result {
  /** Undefined for a file that was not read. */
  readonly rows?: Row[];
  readonly gaps: Gap[];
}

function auditFile(source: Source | Unread, cwd: string): Result {
  const gap = (kind: Gap['kind'], reason: string, line: number | null = null): Gap => ({
    kind,
    file: relativePath(cwd, source.path),
    line,
    reason: reason.replaceAll(cwd + sep, ''),
  });
  if ('reason' in source) return { gaps: [gap('file', source.reason)] };
  const parsed = parseModule(source.path);
  if ('reason' in parsed) return { gaps: [gap('file', parsed.reason)] };
  try {
    const file = new LintedFile(parsed.module, source.catalog, cwd, 'none');
    const rows = rowsOf(file);
    const gaps = file.limits.map(({ reason, node }) =>
      node ? gap('wrapper', reason, lineOf(file.module, node)) : gap('limit', reason),
    );
    return { rows, gaps };
  } catch (error) {
    // One file must not cost the list of all the others.
    return { gaps: [gap('file', `met a fault in the plugin: ${String(error)}`)] };
  }
}

/** By code unit, so that the order is the same in every locale. */
const byText = (a: string, b: string): number => Number(a > b) - Number(a < b);

const byPlace = (a: Gap | Row, b: Gap | Row): number => byText(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0);

const byUrgency = (a: Row, b: Row): number =>
  PROTECTIONS.indexOf(a.protection) - PROTECTIONS.indexOf(b.protection) ||
  Number(b.stake === 'money') - Number(a.stake === 'money') ||
  rankOfFinding(a.findings[0]) - rankOfFinding(b.findings[0]) ||
  STAKES.indexOf(a.stake) - STAKES.indexOf(b.stake) ||
  byPlace(a, b) ||
  a.column - b.column ||
  byText(a.action, b.action);

export function audit(sources: readonly (Source | Unread)[], cwd: string, onProgress: (done: number) => void): Report {
  const results = sources.map((source, index) => {
    onProgress(index);
    return auditFile(source, cwd);
  });
  const writes = withSharedKeys(results.flatMap(({ rows }) => rows ?? [])).sort(byUrgency);
  const counts = PROTECTIONS.map((kind) => [kind, writes.filter(({ protection }) => protection === kind).length]);
  return {
    writes,
    totals: {
      files: results.filter(({ rows }) => rows).length,
      writes: writes.length,
      ...(Object.fromEntries(counts) as Record<Protection, number>),
    },
    notAnalysed: results.flatMap(({ gaps }) => gaps).sort((a, b) => byPlace(a, b) || byText(a.reason, b.reason)),
  };
}
