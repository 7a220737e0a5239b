import { repeatFindings } from '../src/findings/repeated-writes.js';
import { describeKeySource, describeRepeat } from '../src/findings/messages.js';
import { createRule } from '../src/create-rule.js';
import { takeKeyFromInput } from '../src/fixes/tool-input.js';

export default createRule({
  name: 'no-fresh-key-in-tool',
  meta: {
    type: 'problem',
    docs: { description: "Disallow making a new idempotency key on each call of an agent's tool" },
    hasSuggestions: true,
    messages: {
      freshKey:
        '{{write}} can {{harm}}: a model may call {{repeater}} again after a timeout, and {{source}} gives a new key each time. Make the key when the action is decided, from a business id or the conversation and step, and pass it in.{{caveat}}',
      takeFromInput: "Take the key from the tool's input.",
    },
  },
  check(context, file, reportable) {
    for (const { kind, node, repeat } of reportable(file.ask(repeatFindings))) {
      if (kind !== 'fresh key in tool') continue;
      const fix = takeKeyFromInput(file, context.sourceCode, node, repeat);
      const source = describeKeySource(file, repeat);
      context.report({
        node,
        messageId: 'freshKey',
        data: { ...describeRepeat(file, repeat), source },
        suggest: fix ? [{ messageId: 'takeFromInput', fix }] : [],
      });
    }
  },
});
