import noFalseToolHint from './no-false-tool-hint.js';
import noFreshKeyInRetry from './no-fresh-key-in-retry.js';
import noFreshKeyInTool from './no-fresh-key-in-tool.js';
import noRetryOnUnknown from './no-retry-on-unknown.js';
import noRetryWithoutReconciler from './no-retry-without-reconciler.js';
import noSharedKey from './no-shared-key.js';
import noTimeoutCollapse from './no-timeout-collapse.js';
import noUnguardedToolWrite from './no-unguarded-tool-write.js';
import noUnsafeClientRetry from './no-unsafe-client-retry.js';

export const rules = {
  'no-false-tool-hint': noFalseToolHint,
  'no-fresh-key-in-retry': noFreshKeyInRetry,
  'no-fresh-key-in-tool': noFreshKeyInTool,
  'no-retry-on-unknown': noRetryOnUnknown,
  'no-retry-without-reconciler': noRetryWithoutReconciler,
  'no-shared-key': noSharedKey,
  'no-timeout-collapse': noTimeoutCollapse,
  'no-unguarded-tool-write': noUnguardedToolWrite,
  'no-unsafe-client-retry': noUnsafeClientRetry,
};
