import parser from '@typescript-eslint/parser';
import { Linter } from 'eslint';
import plugin from '../../src/index.js';

export function configFor({ preset = 'recommended', settings = undefined } = {}) {
  return [
    { files: ['**/*.{js,jsx,mjs,cjs}'], languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } } },
    { files: ['**/*.{ts,tsx,mts,cts}'], languageOptions: { parser } },
    plugin.configs[preset],
    { settings: settings === undefined ? {} : { 'retry-safety': settings } },
  ];
}

export function parsed(messages) {
  const fatal = messages.find((message) => message.fatal);
  if (fatal) throw new Error(`line ${fatal.line}: ${fatal.message}`);
  return messages;
}

export const ruleOf = ({ ruleId }) => ruleId.replace('retry-safety/', '');

/** Lints text that is not on disk. JavaScript gets ESLint's own parser. */
export function lint(code, { filename = 'code.ts', ...options } = {}) {
  return parsed(new Linter().verify(code, configFor(options), filename));
}

/** The rule of each report, in source order. */
export const reported = (code, options = {}) => lint(code, options).map(ruleOf);

export function fixed(code, { filename = 'code.ts', ...options } = {}) {
  const { output, messages } = new Linter().verifyAndFix(code, configFor(options), filename);
  parsed(messages);
  return output;
}
