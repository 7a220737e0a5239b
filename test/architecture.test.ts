import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parseSync } from 'oxc-parser';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';

/** Imports point down this list, never up. */
const LAYERS = [
  ['rules', 'src/audit'],
  ['src/fixes'],
  ['src/findings'],
  ['src/sites'],
  ['src/models'],
  ['src/interpreter'],
  ['src/knowledge'],
  ['src/program'],
];

const ROOT = join(import.meta.dirname, '..');

/** The plugin's entry points, outside these folders, stand with the rules at the top. */
const levelOf = (path) =>
  Math.max(
    0,
    LAYERS.findIndex((folders) => folders.some((folder) => path.startsWith(`${folder}/`))),
  );

function importsOf(path) {
  const { staticImports, staticExports } = parseSync(path, readFileSync(join(ROOT, path), 'utf8')).module;
  return [...staticImports, ...staticExports.flatMap(({ entries }) => entries)]
    .map(({ moduleRequest }) => moduleRequest?.value)
    .filter((specifier) => specifier?.startsWith('.'))
    .map((specifier) => posix.join(posix.dirname(path), specifier));
}

describe('imports point down the layers', () => {
  it.each(LAYERS.slice(1).flat())('%s', (folder) => {
    const files = globSync(`${folder}/**/*.ts`, { cwd: ROOT });
    const upward = files.flatMap((file) =>
      importsOf(file)
        .filter((target) => levelOf(target) < levelOf(file))
        .map((target) => `${file} imports ${target}`),
    );
    expect(files).not.toEqual([]);
    expect(upward).toEqual([]);
  });
});
