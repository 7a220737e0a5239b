import type { ESLint, Linter } from 'eslint';
import { SETTINGS_NAME as NAMESPACE } from './knowledge/settings.js';

const STRICT_ONLY = 'no-unguarded-tool-write';

export type Presets = {
  /** What a team can fail CI on from the first day. */
  recommended: Linter.Config;
  /** One more rule, and reports on weaker evidence. */
  strict: Linter.Config;
};

export function presetsOf(plugin: ESLint.Plugin): Presets {
  const names = Object.keys(plugin.rules!);
  const preset = (name: string, rules: string[], entry: Linter.RuleEntry): Linter.Config => ({
    name: `${NAMESPACE}/${name}`,
    plugins: { [NAMESPACE]: plugin },
    rules: Object.fromEntries(rules.map((rule) => [`${NAMESPACE}/${rule}`, entry])),
  });
  return {
    recommended: preset(
      'recommended',
      names.filter((rule) => rule !== STRICT_ONLY),
      'error',
    ),
    strict: preset('strict', names, ['error', { strict: true }]),
  };
}
