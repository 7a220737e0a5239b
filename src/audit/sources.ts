import { statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import type { Linter } from 'eslint';
import { convertPathToPattern, globbySync } from 'globby';
import { type Catalog, catalogFor } from '../knowledge/catalog.js';
import { SETTINGS_NAME } from '../knowledge/settings.js';

/** Which files are read, and with which settings. */

/** A mistake of the user's, which needs no stack trace. */
export class UsageError extends Error {}

export interface Source {
  readonly path: string;
  readonly catalog: Catalog;
}

export interface Unread {
  readonly path: string;
  readonly reason: string;
}

const SCRIPTS = ['js', 'jsx', 'mjs', 'cjs', 'ts', 'tsx', 'mts', 'cts'];
/** Only ESLint, with a parser of theirs, can read these. */
const COMPONENTS = ['vue', 'svelte', 'astro'];
const FILES = `**/*.{${[...SCRIPTS, ...COMPONENTS].join()}}`;

const SKIPPED = [
  '**/{.git,.yarn,node_modules,bower_components}/**',
  '**/{test,tests,e2e,__tests__,__mocks__,__fixtures__}/**',
  '**/*.{test,spec,e2e,e2e-spec,test-d,cy,stories,min,d,pnp}.*',
];

const hasEnding = (path: string, endings: readonly string[]): boolean =>
  endings.some((each) => path.endsWith(`.${each}`));

function filesUnder(folder: string, cwd: string): string[] {
  const path = relative(cwd, folder);
  // From the current folder, its .gitignore holds for the folders in it even where there is no repository.
  const isInside = path !== '' && !isAbsolute(path) && path.split(sep)[0] !== '..';
  const start = isInside ? `${convertPathToPattern(path)}/` : '';
  return globbySync(start + FILES, {
    cwd: isInside ? cwd : folder,
    ignore: SKIPPED.map((pattern) => start + pattern),
    gitignore: true,
    dot: true,
    absolute: true,
    followSymbolicLinks: false,
  }).map((each) => resolve(each));
}

/** A file that is named is read, even if it is a test or git ignores it. */
function filesAt(argument: string, cwd: string): string[] {
  const path = resolve(cwd, argument);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`${argument} does not exist.`);
  if (stats.isDirectory()) return filesUnder(path, cwd);
  if (!hasEnding(path, [...SCRIPTS, ...COMPONENTS]))
    throw new UsageError(`${argument} is not JavaScript or TypeScript.`);
  return [path];
}

function catalogOf(settings: unknown, configPath: string): Catalog {
  try {
    return catalogFor(settings);
  } catch (error) {
    throw new UsageError(`${configPath}: ${(error as Error).message}`, { cause: error });
  }
}

/** Leaves out what the config ignores. One that cannot be loaded is told of, and the audit goes on without it. */
async function configured(paths: readonly string[], cwd: string): Promise<(Source | Unread)[]> {
  const { ESLint } = await import('eslint');
  // Without this block, ESLint takes a file that the config has no rules for as ignored.
  const eslint = new ESLint({ cwd, baseConfig: { files: [FILES] } });
  const broken = new Map<string, Unread>();
  const sources: Source[] = [];
  for (const path of paths) {
    const configPath = await eslint.findConfigFile(path);
    let config: Linter.Config | undefined = {};
    try {
      if (configPath && !broken.has(configPath))
        config = (await eslint.calculateConfigForFile(path)) as Linter.Config | undefined;
    } catch (error) {
      const [cause] = String(error).split('\n');
      broken.set(configPath!, {
        path: configPath!,
        reason: `cannot be loaded, so its settings and ignores are not used: ${cause}`,
      });
    }
    if (config)
      sources.push({ path, catalog: catalogOf(config.settings?.[SETTINGS_NAME], relative(cwd, configPath ?? '')) });
  }
  return [...sources, ...broken.values()];
}

export async function sourcesAt(
  paths: readonly string[],
  cwd: string,
  usesConfig: boolean,
): Promise<(Source | Unread)[]> {
  const files = [...new Set(paths.flatMap((path) => filesAt(path, cwd)))].sort();
  const sources = usesConfig ? await configured(files, cwd) : files.map((path) => ({ path, catalog: catalogFor() }));
  return sources.map(({ path, ...rest }) =>
    hasEnding(path, COMPONENTS) ? { path, reason: 'is a component, which only ESLint can read' } : { path, ...rest },
  );
}
