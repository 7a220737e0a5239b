import js from '@eslint/js';
import eslintPlugin from 'eslint-plugin-eslint-plugin';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['dist']),
  {
    extends: [js.configs.recommended, tseslint.configs.strict],
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: ['error', 'smart'],
      '@typescript-eslint/no-invalid-void-type': 'off',
      // With `noUncheckedIndexedAccess`, `!` is how the source states what it knows.
      '@typescript-eslint/no-non-null-assertion': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['{src,rules}/**/*.ts'],
    extends: [tseslint.configs.strictTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      'no-console': 'error',
      '@typescript-eslint/no-confusing-void-expression': 'off',
      // Node types are compared as strings, since their enum would be a run-time import.
      '@typescript-eslint/no-unsafe-enum-comparison': 'off',
      // Trees come from three parsers, which leave out fields that the types promise.
      '@typescript-eslint/no-unnecessary-condition': 'off',
      // Catalog rows and rules destructure functions that have no `this`.
      '@typescript-eslint/unbound-method': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^(@typescript-eslint/|typescript$|eslint$)',
              allowTypeImports: true,
              message: 'Import types only: the plugin runs without this package, under oxlint or beside TypeScript 7.',
            },
          ],
        },
      ],
    },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  { files: ['rules/*.ts'], extends: [eslintPlugin.configs['rules-recommended']] },
  { files: ['test/**/*.ts'], extends: [eslintPlugin.configs['tests-recommended']] },
);
