import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { LernaTool, PnpmTool, YarnTool, type Tool } from '@manypkg/tools';
import { resolve as targetsOf } from 'resolve.exports';
import { remembered, type Config, type Configs } from './configs.js';

export const BUILD_FOLDERS = ['dist', 'build', 'out'];
const SOURCE_FOLDERS = ['src', 'lib', 'source', '.'];
/** A build has one of these for each module format. */
const FORMAT_FOLDER = /^(?:esm?|[cm]js|commonjs|module|node|types)\//;
const EXTENSION = /(?:\.d)?\.[cm]?[jt]sx?$/;

export const isInstalled = (path: string): boolean => /[\\/]node_modules[\\/]/.test(path);

/** Finds packages by name: as installed or linked, or else among the workspaces of the repository. */
export class Packages {
  /** A folder's own workspaces and those of the folders above it, by name. */
  readonly #workspacesFor = remembered((folder): ReadonlyMap<string, string> | Error => {
    const outer = dirname(folder) === folder ? new Map<string, string>() : this.#workspacesFor(dirname(folder));
    try {
      const own = this.#toolAt(folder)?.getPackagesSync(folder).packages;
      if (!own) return outer;
      const named = own.map(({ packageJson, dir }) => [packageJson.name, dir] as const);
      return new Map([...(outer instanceof Error ? [] : outer), ...named]);
    } catch (error) {
      return new Error(`the workspaces of ${folder} cannot be listed: ${(error as Error).message}`);
    }
  });

  readonly #installedIn = remembered((folder) =>
    remembered((name): Config | undefined => {
      const path = join(folder, 'node_modules', name, 'package.json');
      if (existsSync(path)) return this.configs.at(realpathSync(path));
      return dirname(folder) === folder ? undefined : this.#installedIn(dirname(folder))(name);
    }),
  );

  constructor(private readonly configs: Configs) {}

  /** The tools' own tests for a root want a lock file. Yarn's format covers npm's and Bun's. */
  #toolAt(folder: string): Tool | undefined {
    const manifest = this.configs.at(join(folder, 'package.json'));
    if (!manifest) return undefined;
    if (PnpmTool.isMonorepoRootSync(folder)) return PnpmTool;
    if (manifest.workspaces) return YarnTool;
    return LernaTool.isMonorepoRootSync(folder) ? LernaTool : undefined;
  }

  /** The manifest of the package that a name means in a folder. */
  find(folder: string, name: string): Config | Error | undefined {
    const own = this.configs.manifestFor(folder);
    if (own?.name === name && own.exports) return own;
    const installed = this.#installedIn(own?.folder ?? folder)(name);
    if (installed) return installed;
    const workspaces = this.#workspacesFor(own?.folder ?? folder);
    if (workspaces instanceof Error) return workspaces;
    const workspace = workspaces.get(name);
    return workspace === undefined ? undefined : this.configs.at(join(workspace, 'package.json'));
  }

  /** The folder of build output that a path in a package lies in. */
  outputFolderOf({ folder }: Config, path: string): string | undefined {
    const { outDir } = this.configs.at(join(folder, 'tsconfig.json'))?.compilerOptions ?? {};
    return [outDir ?? [], BUILD_FOLDERS].flat().find((each) => posix.join(path, '/').startsWith(posix.join(each, '/')));
  }

  /** The paths in a package that one of its entry points may have as its source, best first. */
  sourcesOf(manifest: Config, entry: string): string[] {
    const path = posix.normalize(entry);
    const { rootDir } = this.configs.at(join(manifest.folder, 'tsconfig.json'))?.compilerOptions ?? {};
    const output = this.outputFolderOf(manifest, path);
    const built = posix.relative(output ?? path.split('/')[0]!, path).replace(EXTENSION, '');
    const sources = [built, built.replace(FORMAT_FOLDER, '')].flatMap((each) =>
      [rootDir ?? [], SOURCE_FOLDERS].flat().map((root) => posix.join(root, each)),
    );
    // What was built may be stale. Any other folder is taken for output only if the file is not there.
    return output === undefined ? [path, ...(built ? sources : [])] : [...sources, path];
  }
}

/** Where a package's `exports` or `imports` lead a subpath, such as `./util` or `#util`. */
export function mappedBy({ name = '', exports, imports }: Config, subpath: string): string[] {
  try {
    return targetsOf({ name, exports, imports }, subpath, { conditions: ['source', 'require'] }) ?? [];
  } catch {
    return [];
  }
}
