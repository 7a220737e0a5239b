import { sharedKeys } from '../src/findings/shared-keys.js';
import { describeWrite } from '../src/findings/messages.js';
import { createRule } from '../src/create-rule.js';

const EXTENT = {
  constant: 'is the same constant for every call',
  module: 'is made only once, when the module loads',
  instance: 'is made once for each instance, and serves all its calls',
  conversation: 'is the same for every action of a conversation',
  loop: 'stays the same while the loop sends different payloads',
  calls: 'is also sent with a different payload',
};

export default createRule({
  name: 'no-shared-key',
  meta: {
    type: 'problem',
    docs: { description: 'Disallow using one idempotency key for different actions' },
    messages: {
      sharedKey:
        '{{write}} can be dropped or refused as a duplicate: its key {{extent}}. Make one key for each action, for example from the id of what it acts on.{{caveat}}',
    },
  },
  check(context, file, reportable) {
    for (const { node, site, write, span } of reportable(file.ask(sharedKeys))) {
      context.report({
        node,
        messageId: 'sharedKey',
        data: { ...describeWrite(file, site, write), extent: EXTENT[span] },
      });
    }
  },
});
