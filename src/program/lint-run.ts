import { performance } from 'node:perf_hooks';

/** A process that waits this long is an editor or a watcher, and files may have changed meanwhile. */
const MAX_IDLE_MS = 300;

/** Values that are made once each, keyed by the function that makes them. */
export class Store {
  readonly #values = new Map<unknown, unknown>();

  get<T>(make: () => T): T {
    if (!this.#values.has(make)) this.#values.set(make, make());
    return this.#values.get(make) as T;
  }
}

/**
 * Files that are linted one after another, and see the disk as it was when the first one started. ESLint tells a
 * plugin nothing of its runs, so one ends at any sign that the disk or the settings may differ.
 */
export class LintRun {
  static #latest: LintRun | undefined;

  readonly store = new Store();
  readonly #linted = new Set<string>();
  readonly #stamps = new Map<string, string | undefined>();
  #idleMs = 0;

  private constructor(private readonly config: readonly unknown[]) {
    LintRun.#latest = this;
  }

  /** The run that a linted file belongs to. The parts of `config` are compared by identity. */
  static of(path: string, config: readonly unknown[]): LintRun {
    const { idle } = performance.eventLoopUtilization();
    const latest = LintRun.#latest;
    const goesOn =
      latest &&
      !latest.#linted.has(path) &&
      idle - latest.#idleMs < MAX_IDLE_MS &&
      config.every((part, i) => part === latest.config[i]);
    const run = goesOn ? latest : new LintRun(config);
    run.#linted.add(path);
    run.#idleMs = idle;
    return run;
  }

  /** Notes the state in which a file was found. Gives a new run if this one has seen it in another. */
  seeing(path: string, stamp: string | undefined): LintRun {
    const hasChanged = this.#stamps.has(path) && this.#stamps.get(path) !== stamp;
    const run = hasChanged ? new LintRun(this.config) : this;
    run.#stamps.set(path, stamp);
    return run;
  }
}
