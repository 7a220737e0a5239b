import { describe, expect, it } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import plugin from '../src/index.js';

describe('the plugin object', () => {
  it('names itself, so that a new version invalidates --cache', () => {
    expect(plugin.meta).toEqual({ name: manifest.name, version: manifest.version, namespace: 'retry-safety' });
  });

  it.each(['recommended', 'strict'])('has a %s preset that sets only rules', (name) => {
    const preset = plugin.configs[name];
    expect(Object.keys(preset)).toEqual(['name', 'plugins', 'rules']);
    expect(preset.plugins['retry-safety']).toBe(plugin);
    expect(new Set(Object.values(preset.rules).map((entry) => [entry].flat()[0]))).toEqual(new Set(['error']));
  });

  it('keeps one rule for strict', () => {
    const { recommended, strict } = plugin.configs;
    expect(Object.keys(strict.rules)).toHaveLength(9);
    expect(Object.keys(strict.rules).filter((rule) => !(rule in recommended.rules))).toEqual([
      'retry-safety/no-unguarded-tool-write',
    ]);
  });
});
