import { repeatFindings } from '../src/findings/repeated-writes.js';
import { failedChecks } from '../src/findings/swallowed-checks.js';
import { describeRepeat, describeWrite, quote } from '../src/findings/messages.js';
import { createRule } from '../src/create-rule.js';
import { stopOnUnknown } from '../src/fixes/options.js';

export default createRule({
  name: 'no-retry-on-unknown',
  meta: {
    type: 'problem',
    docs: { description: 'Disallow writing when the last outcome, or the check for it, was inconclusive' },
    hasSuggestions: true,
    messages: {
      unknownVerdict:
        '{{write}} can {{harm}}: this test lets an unknown outcome through, and {{repeater}} repeats it. Repeat only after a definite failure, and look an unknown outcome up or hand it to a person.{{caveat}}',
      failedCheck:
        '{{write}} can {{harm}}: a failure of {{lookup}} is read as "not found", and the write goes ahead. Let a failed look-up stop the write.{{caveat}}',
      stopOnUnknown: 'Do not repeat when the outcome is `{{word}}`.',
    },
  },
  check(context, file, reportable) {
    for (const { kind, node, repeat } of reportable(file.ask(repeatFindings))) {
      if (kind !== 'unknown verdict') continue;
      const edit = stopOnUnknown(context.sourceCode, node, repeat);
      context.report({
        node,
        messageId: 'unknownVerdict',
        data: describeRepeat(file, repeat),
        suggest: edit ? [{ messageId: 'stopOnUnknown', data: { word: edit.word }, fix: edit.fix }] : [],
      });
    }
    for (const { node, site, write, lookup } of reportable(file.ask(failedChecks))) {
      const data = { ...describeWrite(file, site, write), lookup: quote(lookup.label) };
      // Underlining a whole catch clause would hide what else is wrong in it.
      const loc = node.type === 'CatchClause' ? context.sourceCode.getFirstToken(node)!.loc : node.loc;
      context.report({ loc, messageId: 'failedCheck', data });
    }
  },
});
