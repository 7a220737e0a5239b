import { allCollapses, groundedCollapses, statusFieldOf } from '../src/findings/collapses.js';
import { describeCollapse } from '../src/findings/messages.js';
import { createRule } from '../src/create-rule.js';
import { addCause, addUnknownBranch } from '../src/fixes/handlers.js';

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
      addCause: 'Keep the original error as `cause`.',
    },
  },
  check(context, file, reportable) {
    const { sourceCode, options } = context;
    for (const collapse of reportable(file.ask(options[0].strict ? allCollapses : groundedCollapses))) {
      const { node, handler, form, site, write } = collapse;
      const readByModel = site.kind === 'tool';
      const branch =
        handler &&
        addUnknownBranch(sourceCode, node, handler, {
          write: write.label,
          statusField: statusFieldOf(collapse),
          readByModel,
        });
      const cause = handler && !readByModel && addCause(sourceCode, node, handler);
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
