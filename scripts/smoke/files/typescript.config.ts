import retrySafety, { type RetrySafetySettings } from 'eslint-plugin-retry-safety';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const settings: RetrySafetySettings = { writes: ['ledger.book'] };

export default defineConfig(
  { files: ['**/*.ts'], languageOptions: { parser: tseslint.parser } },
  { files: ['**/*.js'], extends: [retrySafety.configs.strict] },
  retrySafety.configs.recommended,
  { plugins: { 'retry-safety': retrySafety }, settings: { 'retry-safety': settings } },
);
