import { repeatFindings } from '../src/findings/repeated-writes.js';
import { standingRetries } from '../src/findings/standing-retries.js';
import { describeRepeat, describeStandingRetry } from '../src/findings/messages.js';
import { createRule } from '../src/create-rule.js';
import { dropMethod } from '../src/fixes/options.js';

const INTERCEPTOR_CURE = 'Replay only requests that carry an idempotency key or are safe to repeat.';

export default createRule({
  name: 'no-unsafe-client-retry',
  meta: {
    type: 'problem',
    docs: { description: 'Disallow setting a client up to resend writes that have no idempotency key' },
    hasSuggestions: true,
    messages: {
      resendsWrite:
        '{{write}} can {{harm}}: {{repeater}} resends it after {{failure}}, with no idempotency key. {{cure}}{{caveat}}',
      resendsAll: 'A write through this client can happen twice: {{repeater}} resends it after {{failure}}. {{cure}}',
      dropMethod: 'Stop resending {{method}} requests.',
    },
  },
  check(context, file, reportable) {
    for (const { kind, node, repeat, write } of reportable(file.ask(repeatFindings))) {
      if (kind !== 'client') continue;
      const { retry, methods } = repeat.repeater!.client!;
      const method = write.method ?? 'POST';
      const fix = methods?.frame.module === file.module && dropMethod(file, context.sourceCode, methods.node, method);
      context.report({
        node,
        messageId: 'resendsWrite',
        data: { ...describeRepeat(file, repeat), cure: retry?.cure ?? INTERCEPTOR_CURE },
        suggest: fix ? [{ messageId: 'dropMethod', data: { method }, fix }] : [],
      });
    }
    for (const standing of reportable(file.ask(standingRetries))) {
      context.report({ node: standing.node, messageId: 'resendsAll', data: describeStandingRetry(standing) });
    }
  },
});
