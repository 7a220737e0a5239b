import { unkeyedToolFaults } from '../src/findings/repeated-writes.js';
import { describeRepeat, keyOr } from '../src/findings/messages.js';
import { createRule } from '../src/create-rule.js';

export default createRule({
  name: 'no-unguarded-tool-write',
  meta: {
    type: 'problem',
    docs: { description: "Disallow writing from an agent's tool with no idempotency key and no check" },
    messages: {
      unguarded:
        '{{write}} can {{harm}}: a model may call {{repeater}} again after a timeout, and nothing stops the repeat. {{cure}}.{{caveat}}',
    },
  },
  check(context, file, reportable) {
    for (const { kind, node, repeat, write } of reportable(file.ask(unkeyedToolFaults))) {
      if (kind !== 'unguarded tool') continue;
      const cure = keyOr(
        write,
        'look for the result of an earlier call before writing',
        'that is made when the action is decided',
      );
      context.report({ node, messageId: 'unguarded', data: { ...describeRepeat(file, repeat), cure } });
    }
  },
});
