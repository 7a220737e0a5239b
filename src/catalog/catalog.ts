import { isKeySpelling, normalizeKeyName } from './key-names.js';
import { LIBRARIES } from './libraries/index.js';
import { expand, matches } from './patterns.js';
import { parseSettings, type RetrySafetySettings } from './settings.js';
import { taughtLibraries } from './taught.js';
import type { HandlerForm, Library, Versioned } from './types.js';

export const NO_LIBRARIES: readonly Library[] = [];
const MAX_REMEMBERED_SOURCES = 5000;
const OWN_FILE = /^(?:\.|[@~]\/)/;

function provides(library: Library, source: string): boolean {
  return library.packages.some(
    (name) => source === name || source.startsWith(name.endsWith('*') ? name.slice(0, -1) : `${name}/`),
  );
}

export function appliesToMajor({ majors }: Versioned, installed: () => number | undefined): boolean {
  if (!majors) return true;
  const major = installed();
  if (major === undefined || majors === 'unknown') return major === undefined && majors === 'unknown';
  return majors[0] <= major && major <= majors[1];
}

/** What is known about libraries: the built-in rows, and before them those of one settings block. */
export class Catalog {
  /** The team's entries that go by the name at the call. */
  readonly taughtByName: readonly Library[];
  readonly withShapes = LIBRARIES.filter((library) => library.shapes);
  readonly subclassMethods = new Set(
    LIBRARIES.flatMap(({ toolClasses, jobs }) => (toolClasses ?? jobs?.subclasses)?.method ?? []),
  );
  readonly #taughtByPackage: readonly Library[];
  readonly #keyNames: ReadonlySet<string>;
  readonly #bySource = new Map<string, readonly Library[]>();

  constructor(readonly settings: RetrySafetySettings) {
    const taught = taughtLibraries(settings);
    this.taughtByName = taught.filter((library) => library.packages.length === 0);
    this.#taughtByPackage = taught.filter((library) => library.packages.length > 0);
    this.#keyNames = new Set(settings.keyNames?.map(normalizeKeyName));
  }

  librariesFor(source: string | undefined): readonly Library[] {
    if (source === undefined) return NO_LIBRARIES;
    let libraries = this.#bySource.get(source);
    if (!libraries) {
      const candidates = OWN_FILE.test(source) ? this.#taughtByPackage : [...this.#taughtByPackage, ...LIBRARIES];
      libraries = candidates.filter((library) => provides(library, source));
      if (this.#bySource.size >= MAX_REMEMBERED_SOURCES) this.#bySource.clear();
      // A parser's strings are slices, which would keep the whole text of their file alive.
      this.#bySource.set(structuredClone(source), libraries);
    }
    return libraries;
  }

  /** Whether the catalog speaks for an import, so that its source is not read even where it could be. */
  describes(source: string, imported: string): boolean {
    const isWhole = imported === '*' || imported === 'default';
    return this.librariesFor(source).some(
      (library) => !library.taughtExport || isWhole || library.taughtExport === imported,
    );
  }

  isTaught(library: Library): boolean {
    return library.packages.length === 0 || library.taughtExport !== undefined;
  }

  isTaughtName(name: string): boolean {
    return this.taughtByName.some((library) => matches(library.name, name));
  }

  isKeyName(name: string): boolean {
    if (name.length < 7 && this.#keyNames.size === 0) return false;
    const normalized = normalizeKeyName(name);
    return isKeySpelling(normalized) || this.#keyNames.has(normalized);
  }

  /** Whether a text may name a key: a quick test before the syntax is searched. */
  mentionsKey(text: string): boolean {
    return this.#keyNames.size > 0 || /idempoten|dedup|paypal-?request|client_?(?:order_?id|RequestToken)/i.test(text);
  }
}

/** The names of the methods among some forms, for telling from syntax alone that a call is none of them. */
export function lastNamesIn(forms: readonly HandlerForm[]): ReadonlySet<string> {
  const methods = forms.filter(({ match }) => !match.startsWith('^'));
  return new Set(methods.flatMap(({ match }) => expand(match)).map((path) => path.slice(path.lastIndexOf('.') + 1)));
}

const catalogs = new WeakMap<object, Catalog>();
const UNTAUGHT = {};

export function catalogFor(settings: unknown = UNTAUGHT): Catalog {
  let catalog = catalogs.get(settings as object);
  if (!catalog) {
    catalog = new Catalog(parseSettings(settings));
    catalogs.set(settings as object, catalog);
  }
  return catalog;
}
