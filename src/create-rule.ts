import { pathToFileURL } from 'node:url';
import type { TSESLint } from '@typescript-eslint/utils';
import type { LintedFile } from './sites/file.js';
import { afterWalk } from './findings/index.js';
import { manifestPath } from './manifest.js';

export type Options = [{ strict?: boolean }];
export type Rule<MessageId extends string> = TSESLint.RuleModule<MessageId, Options>;
type Context<MessageId extends string> = Readonly<TSESLint.RuleContext<MessageId, Options>>;

interface Definition<MessageId extends string> {
  name: string;
  meta: Omit<TSESLint.RuleMetaData<MessageId>, 'schema' | 'defaultOptions'> & { docs: { description: string } };
  /** Reports what the analysis of a file shows. `reportable` leaves out what only the `strict` option asks for. */
  check(
    context: Context<MessageId>,
    file: LintedFile,
    reportable: <F extends { weak: boolean }>(faults: readonly F[]) => F[],
  ): void;
}

const STRICT_OPTION = { type: 'boolean', description: 'Also report on weaker evidence.' } as const;

export function createRule<MessageId extends string>({ name, meta, check }: Definition<MessageId>): Rule<MessageId> {
  // The pages ship in the package, so the link works offline and matches the installed version.
  const url = new URL(`docs/rules/${name}.md`, pathToFileURL(manifestPath)).href;
  return {
    meta: {
      ...meta,
      docs: { ...meta.docs, url },
      schema: [{ type: 'object', properties: { strict: STRICT_OPTION }, additionalProperties: false }],
      defaultOptions: [{ strict: false }],
    },
    create: (context) =>
      afterWalk(context, (file) =>
        check(context, file, (faults) => faults.filter(({ weak }) => !weak || context.options[0].strict)),
      ),
  };
}
