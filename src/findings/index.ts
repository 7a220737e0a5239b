import type { TSESLint } from '@typescript-eslint/utils';
import { catalogFor } from '../knowledge/catalog.js';
import { SETTINGS_NAME } from '../knowledge/settings.js';
import { perNode, type Node } from '../program/syntax/nodes.js';
import { LintedFile, type Preset } from '../sites/file.js';

type Context = Readonly<TSESLint.RuleContext<string, readonly unknown[]>>;

const analysesOf = perNode((_: Node) => new Map<Preset, LintedFile>());

/** The analysis of the linted file, which all rules that report under one preset share. */
export function analysisFor({ sourceCode, settings, physicalFilename, cwd }: Context, preset: Preset): LintedFile {
  const catalog = catalogFor(settings[SETTINGS_NAME]);
  // The debug output speaks of every finding.
  const level = catalog.settings.debug ? 'none' : preset;
  const analyses = analysesOf(sourceCode.ast);
  const known = analyses.get(level);
  if (known?.catalog === catalog && known.module.path === physicalFilename) return known;
  const module = { path: physicalFilename, text: sourceCode.text, program: sourceCode.ast };
  const file = new LintedFile(module, catalog, cwd, level);
  analyses.set(level, file);
  return file;
}
