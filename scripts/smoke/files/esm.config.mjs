import retrySafety from 'eslint-plugin-retry-safety';
import tseslint from 'typescript-eslint';

export default [{ files: ['**/*.ts'], languageOptions: { parser: tseslint.parser } }, retrySafety.configs.recommended];
