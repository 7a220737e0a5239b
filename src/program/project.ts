import { isBuiltin } from 'node:module';
import { isAbsolute } from 'node:path';
import { exportsOf, type Export } from './exports.js';
import { LintRun, Store } from './lint-run.js';
import { loadModule, type FileModule, type Unreadable } from './loader.js';
import { packageNameOf, resolveManifest, resolveSource } from './resolver.js';
import type { SourceModule } from './source-module.js';

const MAX_BARREL_FILES = 500;

export interface FoundExport {
  module: SourceModule;
  entry: Export;
}

/** The files around one linted file, each looked at once, as they are on disk while it is linted. */
export class Project {
  readonly #imports = new Map<SourceModule, Map<string, SourceModule | undefined>>();
  readonly #files = new Map<string, SourceModule | undefined>();
  readonly #forwarded = new Map<string, FoundExport | undefined>();
  readonly #majors = new Map<string, number | undefined>();
  readonly #ownStore = new Store();
  #run: LintRun;
  #isSaved: boolean | undefined;

  constructor(
    readonly linted: SourceModule,
    private readonly singleFile: boolean,
    /** Told of each limit that cuts the analysis short. */
    readonly onLimit: (limit: string) => void,
    /** What else verdicts depend on. Files share a run only while these stay the same. */
    config: readonly unknown[],
  ) {
    this.#run = LintRun.of(linted.path, config);
    this.#files.set(linted.path, linted);
  }

  import(from: SourceModule, specifier: string): SourceModule | undefined {
    if (this.singleFile) return undefined;
    const known = this.#imports.get(from) ?? this.#imports.set(from, new Map()).get(from)!;
    if (!known.has(specifier)) known.set(specifier, this.#open(from, specifier));
    return known.get(specifier);
  }

  /**
   * A value that lasts for one run of the linter, made by the first file to ask. It may hold only what follows from
   * the disk and the settings, and should hold trees weakly. A linted text that is not on disk gets its own.
   */
  shared<T>(make: () => T): T {
    if (this.#isSaved === undefined) {
      const saved = isAbsolute(this.linted.path) && this.#read(this.linted.path);
      this.#isSaved = saved && 'text' in saved && saved.text === this.linted.text;
    }
    return (this.#isSaved ? this.#run.store : this.#ownStore).get(make);
  }

  #open(from: SourceModule, specifier: string): SourceModule | undefined {
    const path = isAbsolute(from.path) && !isBuiltin(specifier) ? resolveSource(from.path, specifier) : undefined;
    return path === undefined ? undefined : this.#load(path);
  }

  #read(path: string): FileModule | Unreadable {
    const module = loadModule(path);
    this.#run = this.#run.seeing(path, 'stamp' in module ? module.stamp : undefined);
    return module;
  }

  #load(path: string): SourceModule | undefined {
    if (!this.#files.has(path)) {
      const module = this.#read(path);
      if ('reason' in module) this.onLimit(`${path} ${module.reason}`);
      this.#files.set(path, 'reason' in module ? undefined : module);
    }
    return this.#files.get(path);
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
      const manifest = resolveManifest(from.path, packageNameOf(specifier));
      const major = /"version"\s*:\s*"(\d+)\./.exec((manifest && this.#load(manifest)?.text) ?? '')?.[1];
      this.#majors.set(question, major === undefined ? undefined : Number(major));
    }
    return this.#majors.get(question);
  }
}
