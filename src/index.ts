import type { ESLint, Rule } from 'eslint';
import { rules as ownRules } from '../rules/index.js';
import { presetsOf, type Presets } from './configs.js';
import { SETTINGS_NAME } from './knowledge/settings.js';
import { name, version } from './manifest.js';

export type { FunctionSpecifier, RetrySafetySettings } from './knowledge/settings.js';

const plugin = {
  meta: { name, version, namespace: SETTINGS_NAME },
  // Under ESLint's own types: `defineConfig` does not accept those of typescript-eslint, and users need not install it.
  rules: ownRules as unknown as Record<string, Rule.RuleModule>,
  configs: {} as Presets,
} satisfies ESLint.Plugin;

// The presets must hold the very object that is exported.
plugin.configs = presetsOf(plugin);

export const { meta, rules, configs } = plugin;
export default plugin;
// What `require` gives.
export { plugin as 'module.exports' };
