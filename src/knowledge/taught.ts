import type { FunctionSpecifier, RetrySafetySettings } from './settings.js';
import type { Library, Pattern } from './types.js';

/** Turns a team's settings into ordinary catalog entries. */

type Lesson = Exclude<keyof RetrySafetySettings, 'keyNames' | 'singleFile' | 'debug'>;

const ROWS: Readonly<Record<Lesson, (match: Pattern) => Partial<Library>>> = {
  harmless: (match) => ({ calls: [{ match, effect: 'exempt' }] }),
  reconcilers: (match) => ({ calls: [{ match, effect: 'claim' }] }),
  writes: (match) => ({ calls: [{ match, effect: 'write', key: 'by name' }] }),
  retryWrappers: (match) => ({ wrappers: [{ match, work: ['*'], workArgs: ['unknown'] }] }),
  toolDefiners: (match) => ({ tools: [{ match, body: ['*', '*.{execute,handler,run,func,invoke,call}'] }] }),
  keyGenerators: (match) => ({ generators: [{ match }] }),
};

/** A library without packages is matched by the name at the call, wherever the function comes from. */
function libraryOf(lesson: Lesson, specifier: FunctionSpecifier): Library {
  if (typeof specifier === 'string') return { name: specifier, packages: [], ...ROWS[lesson](specifier) };
  const match = specifier.export.replaceAll('.', '{(),}.');
  const taughtExport = specifier.export.split('.')[0]!;
  return { name: specifier.package, packages: [specifier.package], taughtExport, ...ROWS[lesson](match) };
}

export function taughtLibraries(settings: RetrySafetySettings): Library[] {
  const lessons = Object.keys(ROWS) as Lesson[];
  return lessons.flatMap((lesson) => settings[lesson]?.map((specifier) => libraryOf(lesson, specifier)) ?? []);
}
