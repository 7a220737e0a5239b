import { isBuiltin } from 'node:module';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { ResolverFactory, type NapiResolveOptions } from 'oxc-resolver';
import { Aliases } from './aliases.js';
import { Configs, remembered, type Config } from './configs.js';
import { isInstalled, mappedBy, Packages } from './packages.js';
import { namesPackage, packageNameOf } from './specifiers.js';

/** What an import names: a source file of the project, a package, or neither for some reason. */
export type Resolution =
  | { kind: 'file'; path: string }
  | { kind: 'package'; specifier: string; problem?: string }
  | { kind: 'unresolved'; problem: string };

/** Packages are left to `Packages`, which knows the ones that are not installed or built. */
const OPTIONS: NapiResolveOptions = {
  extensions: ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'],
  extensionAlias: {
    '.js': ['.ts', '.tsx', '.js', '.jsx'],
    '.jsx': ['.tsx', '.jsx'],
    '.mjs': ['.mts', '.mjs'],
    '.cjs': ['.cts', '.cjs'],
  },
  mainFields: ['source', 'module', 'main'],
  modules: [],
  nodePath: false,
  exportsFields: [],
  importsFields: [],
};

const SOURCE_FILE = /(?<!\.d)\.[cm]?[jt]sx?$/;

const withTsconfig = new ResolverFactory({ ...OPTIONS, tsconfig: 'auto' });
const withoutTsconfig = new ResolverFactory(OPTIONS);

const isPath = (specifier: string): boolean => specifier.startsWith('.') || isAbsolute(specifier);

/** Resolves imports as the disk was when it was made. It remembers misses too, so each run has its own. */
export class Resolver {
  readonly configs = new Configs();
  readonly #packages = new Packages(this.configs);
  readonly #aliases = new Aliases(this.configs, this.#packages);
  readonly #resolutions = remembered((folder) => remembered((specifier) => this.#resolve(folder, specifier)));

  constructor() {
    withTsconfig.clearCache();
    withoutTsconfig.clearCache();
  }

  resolve(folder: string, specifier: string): Resolution {
    return this.#resolutions(folder)(specifier);
  }

  /** The version of the package that a specifier names, as installed for a folder. */
  versionOf(folder: string, specifier: string): string | undefined {
    const manifest = this.#packages.find(folder, packageNameOf(specifier));
    return manifest instanceof Error ? undefined : manifest?.version;
  }

  #resolve(folder: string, specifier: string): Resolution {
    if (isBuiltin(specifier)) return { kind: 'package', specifier };
    // All files of a folder get the same tsconfig, so that it does not matter which one asks first.
    const { path } = withTsconfig.resolveFileSync(join(folder, 'index.ts'), specifier);
    if (path !== undefined) return this.#found(path, specifier);
    if (isPath(specifier)) return this.#inFolder(folder, specifier);
    for (const alias of this.#aliases.inTsconfig(folder, specifier)) {
      const resolution = this.#inFolder(alias.folder, alias.specifier);
      if (resolution.kind === 'file') return resolution;
    }
    const mapped = this.#aliases.inImportMap(folder, specifier);
    if (mapped) {
      return isPath(mapped.specifier)
        ? this.#inFolder(mapped.folder, mapped.specifier)
        : this.#inPackage(mapped.folder, mapped.specifier);
    }
    const manifest = specifier.startsWith('#') ? this.configs.manifestFor(folder) : undefined;
    const targets = manifest ? mappedBy(manifest, specifier) : [];
    return targets.some(isPath) ? this.#sourceIn(manifest!, targets) : this.#inPackage(folder, targets[0] ?? specifier);
  }

  #found(path: string, specifier: string): Resolution {
    if (isInstalled(path)) return { kind: 'package', specifier };
    if (SOURCE_FILE.test(path)) return { kind: 'file', path };
    return { kind: 'unresolved', problem: `${path} is not a JavaScript or TypeScript source` };
  }

  /** Without the tsconfig, since a malformed one fails every import. */
  #inFolder(folder: string, specifier: string): Resolution {
    const { path, error } = withoutTsconfig.sync(folder, specifier);
    if (path !== undefined) return this.#found(path, specifier);
    const target = resolve(folder, specifier);
    const manifest = this.configs.manifestFor(target);
    const entry = relative(manifest?.folder ?? folder, target).replaceAll('\\', '/');
    const isUnbuilt = manifest && this.#packages.outputFolderOf(manifest, entry) !== undefined;
    return isUnbuilt ? this.#sourceIn(manifest, [entry]) : { kind: 'unresolved', problem: error! };
  }

  #sourceIn(manifest: Config, entries: string[]): Resolution {
    for (const source of new Set(entries.flatMap((entry) => this.#packages.sourcesOf(manifest, entry)))) {
      const { path } = withoutTsconfig.sync(manifest.folder, `./${source}`);
      if (path !== undefined && SOURCE_FILE.test(path) && !isInstalled(path)) return { kind: 'file', path };
    }
    return { kind: 'unresolved', problem: `${manifest.folder} has no source for it` };
  }

  #inPackage(folder: string, specifier: string): Resolution {
    if (!namesPackage(specifier)) return { kind: 'unresolved', problem: 'no alias or package has that name' };
    const name = packageNameOf(specifier);
    const manifest = this.#packages.find(folder, name);
    if (manifest instanceof Error) return { kind: 'package', specifier, problem: manifest.message };
    if (!manifest || isInstalled(manifest.path)) return { kind: 'package', specifier };
    const subpath = `.${specifier.slice(name.length)}`;
    const mains = subpath === '.' ? [manifest.source, manifest.module, manifest.main] : [];
    const entries = [...mappedBy(manifest, subpath), ...mains, subpath, `src/${subpath}`];
    return this.#sourceIn(
      manifest,
      entries.filter((entry) => entry !== undefined),
    );
  }
}
