import ts from 'typescript';

const compiled = (compilerOptions) => (code) =>
  ts.transpileModule(code, { compilerOptions: { esModuleInterop: true, ...compilerOptions } }).outputText;
const toJavaScript = compiled({ target: 'es2022', module: 'esnext' });
const NAMED_IMPORT = /^import \{ (\w+) \} from ('.*');$/gm;
const DEFAULT_IMPORT = /^import (\w+) from ('.*');$/gm;

function rewriteImports(code, rewrite) {
  return [...code.matchAll(NAMED_IMPORT)].reduce((text, [line, name, source], index) => {
    const [head, use] = rewrite(name, source, index);
    return text.replace(line, () => head).replaceAll(new RegExp(`(?<![.\\w])${name}\\(`, 'g'), `${use}(`);
  }, code);
}

/** Ways to write the same TypeScript file. Each gives the text and, where it changes, the file's extension. */
export const REWRITINGS = {
  CRLF: { rewrite: (code) => code.replaceAll('\n', '\r\n') },
  'a BOM': { rewrite: (code) => `\uFEFF${code}` },
  tabs: { rewrite: (code) => code.replace(/^(?: {2})+/gm, (spaces) => '\t'.repeat(spaces.length / 2)) },
  'four spaces': { rewrite: (code) => code.replace(/^ +/gm, '$&$&') },
  'no semicolons': { rewrite: (code) => code.replace(/;$/gm, '') },
  'double quotes': { rewrite: (code) => code.replaceAll("'", '"') },
  'text outside ASCII': { rewrite: (code) => code.replace(/\{$/gm, '{ // Größe 😀') },
  'casts and !': {
    rewrite: (code) =>
      code
        .replace(/\b(desk|error)\./g, '($1 as any)!.')
        .replace(/\b(randomUUID\(\))/g, '($1 satisfies string as string)!')
        .replaceAll("'POST'", "'POST' as const"),
  },
  'optional chaining': {
    rewrite: (code) =>
      code.replace(/\b(desk|error)\.(\w+)(\(?)/g, (_, owner, name, call) => `${owner}?.${name}${call && '?.('}`),
  },
  'members in brackets': { rewrite: (code) => code.replace(/\b(desk|error)\.(\w+)/g, "$1['$2']") },
  'renamed imports': {
    rewrite: (code) =>
      rewriteImports(code, (name, source, i) => [`import { ${name} as f${i} } from ${source};`, `f${i}`]),
  },
  'namespace imports': {
    rewrite: (code) =>
      rewriteImports(code, (name, source, i) => [`import * as m${i} from ${source};`, `m${i}.${name}`]),
  },
  'header names in lower case': { rewrite: (code) => code.replaceAll('Idempotency-Key', 'idempotency-key') },
  'header names in upper case': { rewrite: (code) => code.replaceAll('Idempotency-Key', 'IDEMPOTENCY-KEY') },
  'a method in lower case': { rewrite: (code) => code.replaceAll("method: 'POST'", "method: 'post'") },
  TSX: { extension: 'tsx', rewrite: (code) => `${code}export const View = () => <p title="}">it's {1}</p>;\n` },
  JavaScript: { extension: 'js', rewrite: toJavaScript },
  JSX: { extension: 'jsx', rewrite: (code) => `${toJavaScript(code)}export const View = () => <>it's {1}</>;\n` },
  require: {
    extension: 'cjs',
    rewrite: (code) =>
      toJavaScript(code)
        .replace(NAMED_IMPORT, 'const { $1 } = require($2);')
        .replace(DEFAULT_IMPORT, 'const $1 = require($2);')
        .replace(/^export const (\w+)/gm, 'exports.$1')
        .replace(/^export (async function (\w+))/gm, 'exports.$2 = $2;\n$1'),
  },
  "tsc's CommonJS": { extension: 'cjs', rewrite: compiled({ target: 'es2022', module: 'commonjs' }) },
  "tsc's CommonJS for ES2017": { extension: 'cjs', rewrite: compiled({ target: 'es2017', module: 'commonjs' }) },
  "tsc's CommonJS for ES2015": { extension: 'cjs', rewrite: compiled({ target: 'es2015', module: 'commonjs' }) },
};
