import { repeatFindings } from '../src/findings/repeated-writes.js';
import { describeRepeat, uncheckedCure } from '../src/findings/messages.js';
import { createRule } from '../src/create-rule.js';

export default createRule({
  name: 'no-retry-without-reconciler',
  meta: {
    type: 'problem',
    docs: { description: 'Disallow retrying a write that has no idempotency key without checking whether it happened' },
    messages: {
      unchecked:
        '{{write}} can {{harm}}: {{repeater}} repeats it after {{failure}}, when the first attempt may have succeeded. {{cure}}{{caveat}}',
    },
  },
  check(context, file, reportable) {
    for (const { kind, node, repeat } of reportable(file.ask(repeatFindings))) {
      if (kind !== 'unchecked') continue;
      context.report({
        node,
        messageId: 'unchecked',
        data: { ...describeRepeat(file, repeat), cure: uncheckedCure(repeat) },
      });
    }
  },
});
