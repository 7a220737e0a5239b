import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Files share their modules, which are slow to load and hold no state that a verdict depends on.
  test: { include: ['test/**/*.test.ts'], isolate: false, testTimeout: 120_000, hookTimeout: 120_000 },
});
