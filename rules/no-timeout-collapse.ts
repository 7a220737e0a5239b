import { createRule } from '../src/create-rule.js';
import { collapses } from '../src/findings/collapses.js';
import { describeCollapse } from '../src/findings/messages.js';
import { mendCollapse } from '../src/fixes/handlers.js';

export default createRule({
  name: 'no-timeout-collapse',
  meta: {
    type: 'problem',
    docs: { description: 'Disallow presenting a write whose outcome is unknown as one that failed' },
    hasSuggestions: true,
    messages: {
      throw:
        '{{write}} may have succeeded after {{failure}}, but {{handler}} throws a plain failure, which invites a repeat. Say in the error that the outcome is unknown.{{caveat}}',
      return:
        '{{write}} may have succeeded after {{failure}}, but {{handler}} returns a plain failure, which invites a repeat. Return a third outcome that says it is unknown.{{caveat}}',
      store:
        '{{write}} may have succeeded after {{failure}}, but {{handler}} records it as failed, which invites a repeat. Record the outcome as unknown.{{caveat}}',
      undo: '{{write}} may have succeeded after {{failure}}, but {{handler}} undoes local state as if it had not. Undo only after a rejection, and mark the outcome as unknown otherwise.{{caveat}}',
      unknownBranch: 'Add a branch for the unknown outcome.',
      addCause: 'Keep the original error as `cause`. First check that no retry filter reads it.',
    },
  },
  check(context, file, reportable) {
    const { sourceCode } = context;
    for (const collapse of reportable(file.ask(collapses))) {
      const { node, form } = collapse;
      const { branch, cause } = mendCollapse(file, sourceCode, collapse);
      context.report({
        node,
        messageId: form,
        data: describeCollapse(file, collapse),
        suggest: [
          ...(branch ? [{ messageId: 'unknownBranch', fix: branch } as const] : []),
          ...(cause ? [{ messageId: 'addCause', fix: cause } as const] : []),
        ],
      });
    }
  },
});
