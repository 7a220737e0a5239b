import { dirname, join } from 'node:path';
import { ResolverFactory, type NapiResolveOptions } from 'oxc-resolver';

const OPTIONS: NapiResolveOptions = {
  extensions: ['.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'],
  extensionAlias: {
    '.js': ['.ts', '.tsx', '.js'],
    '.jsx': ['.tsx', '.jsx'],
    '.mjs': ['.mts', '.mjs'],
    '.cjs': ['.cts', '.cjs'],
  },
  conditionNames: ['source', 'node', 'import', 'require'],
  mainFields: ['source', 'module', 'main'],
};

const SOURCE_FILE = /(?<!\.d)\.[cm]?[jt]sx?$/;
const INSTALLED = /[\\/]node_modules[\\/]/;
const BUILD_FOLDER = /[\\/](?:dist|build|out)[\\/]/;

const withTsconfig = new ResolverFactory({ ...OPTIONS, tsconfig: 'auto' });
const withoutTsconfig = withTsconfig.cloneWithOptions(OPTIONS);
const ignoringExports = withTsconfig.cloneWithOptions({ ...OPTIONS, exportsFields: [] });

/** Files come and go while an editor stays open, and the resolver remembers its misses. */
export function forgetResolutions(): void {
  for (const resolver of [withTsconfig, withoutTsconfig, ignoringExports]) resolver.clearCache();
}

export function packageNameOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

export function resolveManifest(fromFile: string, packageName: string): string | undefined {
  return ignoringExports.sync(dirname(fromFile), `${packageName}/package.json`).path;
}

/** A workspace package is a link out of `node_modules`, and its build output stands for its `src`. */
function resolveWorkspaceSource(fromFile: string, specifier: string): string | undefined {
  const name = packageNameOf(specifier);
  const manifest = resolveManifest(fromFile, name);
  if (!manifest || INSTALLED.test(manifest)) return undefined;
  const subpath = specifier.slice(name.length).replace(BUILD_FOLDER, '/');
  return withoutTsconfig.sync(dirname(manifest), join(dirname(manifest), 'src', subpath)).path;
}

/** The project's own source file that an import names, if there is one. */
export function resolveSource(fromFile: string, specifier: string): string | undefined {
  // A malformed tsconfig fails every import, relative ones too.
  let path = withTsconfig.resolveFileSync(fromFile, specifier).path;
  path ??= withoutTsconfig.sync(dirname(fromFile), specifier).path;
  const mayBeUnbuilt = !path || (BUILD_FOLDER.test(path) && !INSTALLED.test(path));
  if (mayBeUnbuilt && !specifier.startsWith('.')) path = resolveWorkspaceSource(fromFile, specifier) ?? path;
  return path && SOURCE_FILE.test(path) && !INSTALLED.test(path) ? path : undefined;
}
