import { hoistingFor } from '../src/fixes/hoisting.js';
import { repeatFindings } from '../src/findings/repeated-writes.js';
import { describeKeySource, describeRepeat, keyCure } from '../src/findings/messages.js';
import { createRule } from '../src/create-rule.js';
import { hoistKey } from '../src/fixes/hoist.js';

export default createRule({
  name: 'no-fresh-key-in-retry',
  meta: {
    type: 'problem',
    docs: { description: 'Disallow making a new idempotency key on each attempt of a retry' },
    fixable: 'code',
    hasSuggestions: true,
    messages: {
      freshKey:
        '{{write}} can {{harm}}: {{repeater}} repeats it after {{failure}}, and {{source}} makes a new key each time. {{cure}}{{caveat}}',
      hoist: 'Make the key once, before the retry. First check that {{checks}}.',
    },
  },
  check(context, file, reportable) {
    for (const { kind, node, repeat } of reportable(file.ask(repeatFindings))) {
      if (kind !== 'fresh key') continue;
      const hoisting = hoistingFor(file, repeat);
      const edit = hoisting && hoistKey(context.sourceCode, node, hoisting);
      const source = describeKeySource(file, repeat);
      context.report({
        node,
        messageId: 'freshKey',
        data: { ...describeRepeat(file, repeat), source, cure: keyCure(repeat) },
        fix: edit && !edit.checks ? edit.fix : null,
        suggest: edit?.checks ? [{ messageId: 'hoist', data: { checks: edit.checks }, fix: edit.fix }] : [],
      });
    }
  },
});
