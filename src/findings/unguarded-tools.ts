import { contains } from '../program/syntax/nodes.js';
import type { LintedFile } from '../sites/file.js';
import { collapses } from './collapses.js';
import { isReportedAt, presetOf } from './confidence.js';
import { landing } from './places.js';
import { unkeyedToolFindings, type RepeatFinding } from './repeated-writes.js';

/** A tool's writes with no key and no check, but for those whose collapse is found in the tool's own body. */
export function unguardedToolWrites(file: LintedFile): RepeatFinding[] {
  const unguarded = file.ask(unkeyedToolFindings);
  const collapsed =
    unguarded.length > 0 ? file.ask(collapses).filter((each) => isReportedAt(presetOf(each).preset, 'strict')) : [];
  return unguarded.filter(
    ({ site, write }) =>
      !collapsed.some(
        (each) =>
          each.site === site &&
          each.handler &&
          (each.write.route === write.route || contains(each.handler.parent!, landing(site, write.place))),
      ),
  );
}
