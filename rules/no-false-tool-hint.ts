import { falseHints } from '../src/findings/false-hints.js';
import { describeWrite } from '../src/findings/messages.js';
import { createRule } from '../src/create-rule.js';
import { correctHint } from '../src/fixes/options.js';

export default createRule({
  name: 'no-false-tool-hint',
  meta: {
    type: 'problem',
    docs: { description: 'Disallow marking an MCP tool as idempotent or read-only when it writes on every call' },
    hasSuggestions: true,
    messages: {
      falseHint:
        '`{{hint}}` tells clients that this tool is safe to repeat, but {{write}} has no key and no check, and can {{harm}}. Set the hint to `false`.{{caveat}}',
      correctHint: 'Set `{{hint}}` to `false`.',
    },
  },
  check(context, file, reportable) {
    for (const { node, site, write, hint, isOwn } of reportable(file.ask(falseHints))) {
      const fix = isOwn && correctHint(node);
      context.report({
        node,
        messageId: 'falseHint',
        data: { ...describeWrite(file, site, write), hint },
        suggest: fix ? [{ messageId: 'correctHint', data: { hint }, fix }] : [],
      });
    }
  },
});
