import retrySafety from 'eslint-plugin-retry-safety';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

export default defineConfig(
  { files: ['**/*.ts'], languageOptions: { parser: tseslint.parser } },
  { plugins: { 'retry-safety': retrySafety }, extends: ['retry-safety/recommended'] },
);
