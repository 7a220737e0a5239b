import type { ESLint, Rule } from 'eslint';
import { rules as ownRules } from '../rules/index.js';
import { SETTINGS_NAME } from './catalog/settings.js';
import { presetsOf, type Presets } from './configs.js';
import { name, version } from './manifest.js';

export type { FunctionSpecifier, RetrySafetySettings } from './catalog/settings.js';

export const meta = { name, version, namespace: SETTINGS_NAME };

/** Under ESLint's own types, since `defineConfig` does not accept those of typescript-eslint. */
export const rules = ownRules as unknown as Record<keyof typeof ownRules, Rule.RuleModule>;

const plugin = { meta, rules, configs: {} as Presets } satisfies ESLint.Plugin;

// The presets must hold the very object that is exported.
export const configs: Presets = Object.assign(plugin.configs, presetsOf(plugin));

export default plugin;
// What `require` gives.
export { plugin as 'module.exports' };
