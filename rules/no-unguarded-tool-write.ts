import { createRule } from '../src/create-rule.js';
import { describeRepeat, keyOr } from '../src/findings/messages.js';
import { unguardedToolWrites } from '../src/findings/unguarded-tools.js';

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
  isStrict: true,
  check(context, file, reportable) {
    for (const { node, repeat, write } of reportable(file.ask(unguardedToolWrites))) {
      const cure = keyOr(
        write,
        'look for the result of an earlier call before writing',
        'that is made when the action is decided',
      );
      context.report({ node, messageId: 'unguarded', data: { ...describeRepeat(file, repeat), cure } });
    }
  },
});
