import type { TSESLint } from '@typescript-eslint/utils';
import { catalogFor } from '../knowledge/catalog.js';
import { SETTINGS_NAME } from '../knowledge/settings.js';
import { LintedFile } from '../sites/file.js';

/** The file that is being linted, from the first rule's `create` until the walk ends. */
let current: { ast: object; file: LintedFile } | undefined;

/**
 * The listeners of a rule that asks its question when the walk is over. All rules share one analysis, and the first
 * to come gathers the syntax for it.
 */
export function afterWalk(
  context: Readonly<TSESLint.RuleContext<string, readonly unknown[]>>,
  ask: (file: LintedFile) => void,
): TSESLint.RuleListener {
  const { sourceCode, settings, physicalFilename, cwd } = context;
  const isFirst = current?.ast !== sourceCode.ast;
  if (isFirst) {
    const module = { path: physicalFilename, text: sourceCode.text, program: sourceCode.ast };
    current = { ast: sourceCode.ast, file: new LintedFile(module, catalogFor(settings[SETTINGS_NAME]), cwd) };
  }
  const { file } = current!;
  file.wantsWeak ||= (context.options[0] as { strict?: boolean }).strict === true;
  return {
    ...(isFirst && file.inventory.listeners()),
    'Program:exit'() {
      current = undefined;
      ask(file);
    },
  };
}
