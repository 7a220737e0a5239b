import { createRequire } from 'node:module';
import ts from 'typescript';

const require = createRequire(import.meta.url);
const AsyncFunction = (async () => {}).constructor;
const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };

/** Runs a module's text and gives its exports. `modules` stand in for imports, and `globals` for free names. */
export async function load(code, { modules = {}, globals = {} } = {}) {
  const { outputText } = ts.transpileModule(code, { compilerOptions });
  const exports = {};
  const importer = (name) => (name in modules ? { __esModule: true, ...modules[name] } : require(name));
  await new AsyncFunction('exports', 'require', ...Object.keys(globals), `'use strict'; {\n${outputText}\n}`)(
    exports,
    importer,
    ...Object.values(globals),
  );
  return exports;
}
