import { pathToFileURL } from 'node:url';
import type { TSESLint } from '@typescript-eslint/utils';
import { isReportedAt, presetOf } from './findings/confidence.js';
import type { Finding } from './findings/finding.js';
import { analysisFor } from './findings/index.js';
import { manifestPath } from './manifest.js';
import type { LintedFile } from './sites/file.js';

export type Options = [{ strict?: boolean }];
export type Rule<MessageId extends string> = TSESLint.RuleModule<MessageId, Options>;
type Context<MessageId extends string> = Readonly<TSESLint.RuleContext<MessageId, Options>>;

interface Definition<MessageId extends string> {
  name: string;
  meta: Omit<TSESLint.RuleMetaData<MessageId>, 'schema' | 'defaultOptions'> & { docs: { description: string } };
  /** The rule is in `strict` alone, and reports its findings whatever its option says. */
  isStrict?: true;
  /** Reports what the analysis of a file shows. `reportable` keeps the findings of the rule's preset. */
  check(
    context: Context<MessageId>,
    file: LintedFile,
    reportable: <F extends Finding>(findings: readonly F[]) => F[],
  ): void;
}

const STRICT_OPTION = { type: 'boolean', description: 'Also report on weaker evidence.' } as const;

export function createRule<MessageId extends string>({
  name,
  meta,
  isStrict,
  check,
}: Definition<MessageId>): Rule<MessageId> {
  // The pages ship in the package, so the link works offline and matches the installed version.
  const url = new URL(`docs/rules/${name}.md`, pathToFileURL(manifestPath)).href;
  return {
    meta: {
      ...meta,
      docs: { ...meta.docs, url },
      schema: [{ type: 'object', properties: { strict: STRICT_OPTION }, additionalProperties: false }],
      defaultOptions: [{ strict: false }],
    },
    create: (context) => ({
      'Program:exit'() {
        const preset = (isStrict ?? context.options[0].strict) ? 'strict' : 'recommended';
        check(context, analysisFor(context, preset), (findings) =>
          findings.filter((each) => isReportedAt(presetOf(each).preset, preset)),
        );
      },
    }),
  };
}
