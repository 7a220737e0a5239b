import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Files share their modules, which are slow to load and hold no state that a verdict depends on.
    isolate: false,
    // These only end a hang. On a busy machine the slowest test takes about a minute.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
