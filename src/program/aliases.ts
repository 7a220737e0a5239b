import { isAbsolute, join, resolve } from 'node:path';
import { remembered, type Config, type Configs } from './configs.js';
import type { Packages } from './packages.js';
import { packageNameOf, plainSpecifier } from './specifiers.js';

/** Another specifier for the same file, and the folder that it starts from. */
export interface Alias {
  folder: string;
  specifier: string;
}

/** What a map makes of a specifier. A key has one `*` at most, and the longest start wins. */
function substitute(map: Record<string, string[]>, specifier: string): string[] {
  if (Object.hasOwn(map, specifier)) return map[specifier]!;
  const [fit] = Object.entries(map)
    .map(([key, targets]) => ({ parts: key.split('*') as [string, string], targets }))
    .filter(({ parts }) => parts.length === 2 && specifier.startsWith(parts[0]) && specifier.endsWith(parts[1]))
    .sort((a, b) => b.parts[0].length - a.parts[0].length);
  const rest = fit ? specifier.slice(fit.parts[0].length, specifier.length - fit.parts[1].length) : '';
  return fit?.targets.map((target) => target.replace('*', () => rest)) ?? [];
}

/**
 * The aliases that `oxc-resolver` does not see: Deno's, a tsconfig's that come from a workspace package which is not
 * installed, and all of a tsconfig's under a folder with a `#` in its name.
 */
export class Aliases {
  /** A tsconfig, and after it those that it extends, each before those that it overrides. */
  readonly #lineageOf = remembered((path): Config[] => {
    const lineage = new Set<Config>();
    const add = (config: Config | undefined): void => {
      if (!config || lineage.has(config)) return;
      lineage.add(config);
      for (const base of [config.extends ?? []].flat().reverse()) add(this.#extended(config, base));
    };
    add(this.configs.at(path));
    return [...lineage];
  });

  constructor(
    private readonly configs: Configs,
    private readonly packages: Packages,
  ) {}

  #extended({ folder }: Config, base: string): Config | undefined {
    let path = resolve(folder, base);
    if (!base.startsWith('.') && !isAbsolute(base)) {
      const name = packageNameOf(base);
      const manifest = this.packages.find(folder, name);
      if (!manifest || manifest instanceof Error) return undefined;
      path = join(manifest.folder, base.slice(name.length) || 'tsconfig.json');
    }
    return this.configs.at(path) ?? this.configs.at(`${path}.json`);
  }

  inTsconfig(from: string, specifier: string): Alias[] {
    const nearest = this.configs.tsconfigFor(from);
    if (!nearest) return [];
    const lineage = this.#lineageOf(nearest.path);
    const at = (folder: string, path: string): Alias =>
      path.startsWith('${configDir}')
        ? { folder: nearest.folder, specifier: path.replace('${configDir}', '.') }
        : { folder, specifier: `./${path}` };
    const withBase = lineage.find((each) => each.compilerOptions?.baseUrl !== undefined);
    const base = withBase && at(withBase.folder, withBase.compilerOptions!.baseUrl!);
    const baseFolder = base && join(base.folder, base.specifier);
    const withPaths = lineage.find((each) => each.compilerOptions?.paths);
    const targets = substitute(withPaths?.compilerOptions!.paths ?? {}, specifier);
    const aliases = targets.map((target) => at(baseFolder ?? withPaths!.folder, target));
    return baseFolder ? [...aliases, at(baseFolder, specifier)] : aliases;
  }

  inImportMap(from: string, specifier: string): Alias | undefined {
    const config = this.configs.denoConfigFor(from);
    const map = config?.importMap ? this.configs.at(resolve(config.folder, config.importMap)) : config;
    if (!map?.imports) return undefined;
    const patterns = Object.entries(map.imports).flatMap(([key, written]) => {
      const target = plainSpecifier(String(written));
      const below = [`${key.replace(/\/$/, '')}/*`, [`${target.replace(/\/$/, '')}/*`]];
      return [[key, [target]], below] as [string, string[]][];
    });
    const [target] = substitute(Object.fromEntries(patterns), specifier);
    return target === undefined ? undefined : { folder: map.folder, specifier: target };
  }
}
