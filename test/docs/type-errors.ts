import { basename, join } from 'node:path';
import ts from 'typescript';
import { project } from '../support/project.js';

const OPTIONS = { strict: true, noEmit: true, target: ts.ScriptTarget.ES2022, types: [], skipLibCheck: true };

/** What the compiler says of some modules, each given by its name and its text. */
export function typeErrorsIn(modules) {
  const files = Object.fromEntries(Object.entries(modules).map(([name, text]) => [`${name}.ts`, text]));
  const { root } = project(files);
  const paths = Object.keys(files).map((file) => join(root, file));
  return ts
    .getPreEmitDiagnostics(ts.createProgram(paths, OPTIONS))
    .map(
      ({ file, messageText }) =>
        `${basename(file.fileName, '.ts')}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`,
    );
}
