export const BASELINE = 'parsing alone';

const recommendedOf = (name) => async () => (await import(name)).default.configs.recommended;

/** Loaded on demand, so that each process holds only the plugin that it measures. */
export const PRESETS = {
  [BASELINE]: () => [],
  'retry-safety': recommendedOf('eslint-plugin-retry-safety'),
  'ESLint core': recommendedOf('@eslint/js'),
  'typescript-eslint': recommendedOf('typescript-eslint'),
  'eslint-plugin-regexp': recommendedOf('eslint-plugin-regexp'),
};
