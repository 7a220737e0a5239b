const retrySafety = require('eslint-plugin-retry-safety');
const tseslint = require('typescript-eslint');

module.exports = [
  { files: ['**/*.ts'], languageOptions: { parser: tseslint.parser } },
  // Fails with "Cannot redefine plugin" unless `require` gives the object that the preset holds.
  { plugins: { 'retry-safety': retrySafety } },
  retrySafety.configs.recommended,
];
