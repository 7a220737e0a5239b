import { readFileSync, statSync } from 'node:fs';
import type { TSESTree } from '@typescript-eslint/utils';
import { LRUCache } from 'lru-cache';
import { parseSync } from 'oxc-parser';
import { nestsTooDeeply } from './nesting.js';
import type { SourceModule } from './source-module.js';

const MAX_FILE_BYTES = 1_000_000;
const MAX_CACHED_BYTES = 3_000_000;
const BYTES_PER_ENTRY = 500;

class FileModule implements SourceModule {
  #parsed: { program: TSESTree.Program | undefined } | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
    readonly stamp: string,
  ) {}

  /** Parsed on first use: a search through a barrel rules out most files by their text. */
  get program(): TSESTree.Program | undefined {
    return (this.#parsed ??= { program: parse(this.path, this.text) }).program;
  }
}

function parse(path: string, text: string): TSESTree.Program | undefined {
  if (nestsTooDeeply(text)) return undefined;
  const lang = /\.[cm]?jsx?$/.test(path) ? 'jsx' : undefined;
  const result = parseSync(path, text, { lang, range: true, preserveParens: false, sourceType: 'unambiguous' });
  return result.errors.length > 0 ? undefined : (result.program as unknown as TSESTree.Program);
}

const cache = new LRUCache<string, FileModule>({
  maxSize: MAX_CACHED_BYTES,
  sizeCalculation: (module) => module.text.length + BYTES_PER_ENTRY,
});

/** Reads a file as it is on disk now. A file that is missing, unreadable or too large gives nothing. */
export function loadModule(path: string): SourceModule | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    const stamp = `${stats.mtimeMs}:${stats.ctimeMs}:${stats.size}`;
    if (cache.get(path)?.stamp !== stamp)
      cache.set(path, new FileModule(path, readFileSync(path, 'utf8').replace(/^\uFEFF/, ''), stamp));
    return cache.get(path);
  } catch {
    return undefined;
  }
}
