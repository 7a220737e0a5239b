import { isBuiltin } from 'node:module';
import { isAbsolute } from 'node:path';
import { exportsOf, type Export } from './exports.js';
import { loadModule } from './loader.js';
import { forgetResolutions, packageNameOf, resolveManifest, resolveSource } from './resolver.js';
import type { SourceModule } from './source-module.js';

const MAX_BARREL_FILES = 500;

export interface FoundExport {
  module: SourceModule;
  entry: Export;
}

interface FollowedImport {
  from: string;
  specifier: string;
  path: string | undefined;
  text: string | undefined;
}

export type Snapshot = readonly FollowedImport[];

/** The files around one linted file, each looked at once, as they are on disk while it is linted. */
export class Project {
  readonly #imports = new Map<SourceModule, Map<string, SourceModule | undefined>>();
  readonly #files = new Map<string, SourceModule | undefined>();
  readonly #forwarded = new Map<string, FoundExport | undefined>();
  readonly #majors = new Map<string, number | undefined>();
  #hasResolved = false;

  constructor(
    readonly linted: SourceModule,
    private readonly singleFile: boolean,
    /** Told of each limit that cuts the analysis short. */
    readonly onLimit: (limit: string) => void,
  ) {
    this.#files.set(linted.path, linted);
  }

  import(from: SourceModule, specifier: string): SourceModule | undefined {
    if (this.singleFile) return undefined;
    const known = this.#imports.get(from) ?? this.#imports.set(from, new Map()).get(from)!;
    if (!known.has(specifier)) known.set(specifier, this.#open(from, specifier));
    return known.get(specifier);
  }

  /** Most files resolve nothing, and leave the resolver alone. */
  #refreshResolver(): void {
    if (!this.#hasResolved) forgetResolutions();
    this.#hasResolved = true;
  }

  #open(from: SourceModule, specifier: string): SourceModule | undefined {
    this.#refreshResolver();
    const path = isAbsolute(from.path) && !isBuiltin(specifier) ? resolveSource(from.path, specifier) : undefined;
    if (path === undefined) return undefined;
    const module = this.#load(path);
    if (!module) this.onLimit(`${path} is too large or unreadable`);
    return module;
  }

  #load(path: string): SourceModule | undefined {
    if (!this.#files.has(path)) this.#files.set(path, loadModule(path));
    return this.#files.get(path);
  }

  /** The imports that have been followed so far from a module, directly or not, and what each led to. */
  snapshot(start: SourceModule): Snapshot {
    const snapshot: FollowedImport[] = [];
    const reached = new Set([start]);
    for (const from of reached) {
      for (const [specifier, module] of this.#imports.get(from) ?? []) {
        snapshot.push({ from: from.path, specifier, path: module?.path, text: module?.text });
        if (module) reached.add(module);
      }
    }
    return snapshot;
  }

  stillHas(snapshot: Snapshot): boolean {
    return snapshot.every(({ from, specifier, path, text }) => {
      const importer = this.#load(from);
      const module = importer && this.import(importer, specifier);
      return module?.path === path && module?.text === text;
    });
  }

  /** Finds a module's export, through `export *` if need be. */
  findExport(module: SourceModule, name: string): FoundExport | undefined {
    if (!module.program) {
      this.onLimit(`${module.path} is broken or nested too deeply`);
      return undefined;
    }
    const { named, barrels } = exportsOf(module.program);
    const entry = named.get(name);
    if (entry) return { module, entry };
    if (barrels.length === 0 || name === 'default') return undefined;
    const question = `${name}\n${module.path}`;
    if (!this.#forwarded.has(question)) this.#forwarded.set(question, this.#searchBarrels(module, name));
    return this.#forwarded.get(question);
  }

  barrelSources(module: SourceModule): readonly string[] {
    return module.program ? exportsOf(module.program).barrels : [];
  }

  #searchBarrels(start: SourceModule, name: string): FoundExport | undefined {
    const seen = new Set([start]);
    for (const barrel of seen) {
      for (const source of this.barrelSources(barrel)) {
        const module = this.import(barrel, source);
        if (!module || seen.has(module)) continue;
        const entry = module.text.includes(name) && module.program && exportsOf(module.program).named.get(name);
        if (entry) return { module, entry };
        if (/export\s*\*|__exportStar/.test(module.text)) seen.add(module);
        if (this.#imports.get(barrel)!.size > MAX_BARREL_FILES || seen.size > MAX_BARREL_FILES) {
          this.onLimit(`the barrel ${start.path} leads to more than ${MAX_BARREL_FILES} files`);
          return undefined;
        }
      }
    }
    return undefined;
  }

  /** The major version of a package as installed for a file, when that can be read. */
  installedMajor(from: SourceModule, specifier: string): number | undefined {
    if (this.singleFile || !isAbsolute(from.path)) return undefined;
    const question = `${specifier}\n${from.path}`;
    if (!this.#majors.has(question)) {
      this.#refreshResolver();
      const manifest = resolveManifest(from.path, packageNameOf(specifier));
      const major = /"version"\s*:\s*"(\d+)\./.exec((manifest && loadModule(manifest)?.text) ?? '')?.[1];
      this.#majors.set(question, major === undefined ? undefined : Number(major));
    }
    return this.#majors.get(question);
  }
}
