import * as v from 'valibot';

/** A function by the name it is called with, such as `billing.charge`, or by the package that exports it. */
export type FunctionSpecifier = string | { package: string; export: string };

/** The `settings['retry-safety']` block of an ESLint config. */
export interface RetrySafetySettings {
  /** Calls that change something elsewhere, and do so again when repeated. */
  writes?: FunctionSpecifier[];
  /** Calls that are safe to repeat, whatever their name or body suggests. */
  harmless?: FunctionSpecifier[];
  /** Functions that call their function argument again after any failure. */
  retryWrappers?: FunctionSpecifier[];
  /** Functions that make their function argument a tool that a model can call. */
  toolDefiners?: FunctionSpecifier[];
  /** Property and header names that hold an idempotency key. */
  keyNames?: string[];
  /** Functions that give a new value on each call. */
  keyGenerators?: FunctionSpecifier[];
  /** Look-ups that tell whether a write has already happened. */
  reconcilers?: FunctionSpecifier[];
  /** Never read another file. */
  singleFile?: boolean;
  /** Print what was found in each file, and why it was cleared. */
  debug?: boolean;
}

export const SETTINGS_NAME = 'retry-safety';

const NAME = 'a name such as "billing.charge"';
const EXPORT = '{ package, export }';
const nameOr = (expected: string): v.GenericSchema<string> =>
  v.pipe(v.string(expected), v.regex(/^[\w$#*]+(?:\.[\w$#*]+)*$/, expected));
const text = v.pipe(v.string('a string'), v.regex(/\S/, 'a string that is not empty'));
// A union would hide which field of an object is wrong.
const specifier = v.lazy((input) =>
  typeof input === 'object' && input !== null
    ? v.strictObject({ package: text, export: nameOr(NAME) }, EXPORT)
    : nameOr(`${NAME}, or ${EXPORT}`),
);
const functions = v.optional(v.array(specifier, 'an array'));
const flag = v.optional(v.boolean('true or false'));

const entries = {
  writes: functions,
  harmless: functions,
  retryWrappers: functions,
  toolDefiners: functions,
  keyNames: v.optional(v.array(text, 'an array')),
  keyGenerators: functions,
  reconcilers: functions,
  singleFile: flag,
  debug: flag,
} satisfies Record<keyof RetrySafetySettings, v.GenericSchema>;

const OBJECT = `an object with any of ${Object.keys(entries).join(', ')}`;
const schema = v.pipe(
  v.custom((input) => !Array.isArray(input), OBJECT),
  v.strictObject(entries, OBJECT),
);

function problemOf({ expected, received, path }: v.BaseIssue<unknown>): string {
  if (path?.at(-1)?.origin !== 'key') return `cannot be ${received}`;
  return expected === 'never' ? 'is not a setting' : 'is missing';
}

export function parseSettings(input: unknown): RetrySafetySettings {
  const result = v.safeParse(schema, input, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = issue.path?.map(({ key }) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('') ?? '';
  throw new Error(`settings['${SETTINGS_NAME}']${path} ${problemOf(issue)}: expected ${issue.message}.`);
}
