import type { TSESTree } from '@typescript-eslint/utils';
import type { SourceModule } from './source-module.js';
import { plainSpecifier } from './specifiers.js';
import { statementsOf, WHOLE_MODULE } from './syntax/declarations.js';
import { boundNames, dottedName, lastName, perNode, staticName, type Node } from './syntax/nodes.js';

export type Export =
  | { kind: 'local'; name: string }
  | { kind: 'expression'; node: Node }
  | { kind: 'forwarded'; source: string; imported: string };

export interface Exports {
  /** `module.exports = …` is listed under `WHOLE_MODULE`. */
  named: Map<string, Export>;
  /** The sources of `export * from`. */
  barrels: string[];
  /** Whether any export is made by assigning to `exports`, which is then the default export as a whole. */
  isCommonJs: boolean;
}

function declaredNames(declaration: Node | null): string[] {
  if (declaration?.type === 'VariableDeclaration') return declaration.declarations.flatMap(({ id }) => boundNames(id));
  return declaration && 'id' in declaration ? boundNames(declaration.id) : [];
}

function addNamed(statement: TSESTree.ExportNamedDeclaration, { named }: Exports): void {
  for (const name of declaredNames(statement.declaration)) named.set(name, { kind: 'local', name });
  for (const { local, exported } of statement.specifiers) {
    const name = staticName(local, false)!;
    const source = statement.source ? plainSpecifier(statement.source.value) : undefined;
    named.set(
      staticName(exported, false)!,
      source === undefined ? { kind: 'local', name } : { kind: 'forwarded', source, imported: name },
    );
  }
}

/** The source of `require('source')`. */
function requiredBy(node: Node | undefined): string[] {
  const source = node?.type === 'CallExpression' && lastName(node.callee) === 'require' ? node.arguments[0] : undefined;
  return source?.type === 'Literal' ? [plainSpecifier(String(source.value))] : [];
}

/** Adds what is copied into the exports: an object's properties, or all of a required module. */
function addMembers(node: Node, exports: Exports): void {
  exports.barrels.push(...requiredBy(node));
  for (const each of node.type === 'ObjectExpression' ? node.properties : []) {
    const name = each.type === 'Property' ? staticName(each.key, each.computed) : undefined;
    if (each.type === 'SpreadElement') addMembers(each.argument, exports);
    else if (name !== undefined && each.kind === 'init')
      exports.named.set(name, { kind: 'expression', node: each.value });
  }
}

const EXPORTS_OBJECT = /^(?:module\.)?exports(?:\.([^.]+))?$/;

function addCommonJs(node: Node, exports: Exports): void {
  const { named, barrels } = exports;
  if (node.type === 'AssignmentExpression') {
    const target = EXPORTS_OBJECT.exec(dottedName(node.left));
    if (target) named.set(target[1] ?? WHOLE_MODULE, { kind: 'expression', node: node.right });
    const isBarrel =
      node.right.type === 'ObjectExpression' &&
      node.right.properties.some((each) => each.type === 'SpreadElement' && requiredBy(each.argument).length > 0);
    if (target && target[1] === undefined && isBarrel) addMembers(node.right, exports);
  }
  if (node.type !== 'CallExpression') return;
  const [first, second, third] = node.arguments;
  const helper = lastName(node.callee);
  if (helper === '__exportStar') barrels.push(...requiredBy(first));
  if (helper === 'assign' && first && /^(?:module\.)?exports$/.test(dottedName(first)))
    for (const source of node.arguments.slice(1)) addMembers(source, exports);
  // The TypeScript compiler forwards one export as a getter.
  if (helper === 'defineProperty' && second?.type === 'Literal' && third?.type === 'ObjectExpression') {
    const getter = third.properties.at(-1);
    const body = getter?.type === 'Property' && getter.value.type === 'FunctionExpression' && getter.value.body.body[0];
    if (body && body.type === 'ReturnStatement' && body.argument && dottedName(first!) === 'exports') {
      named.set(String(second.value), { kind: 'expression', node: body.argument });
    }
  }
}

export const exportsOf = perNode((program: TSESTree.Program): Exports => {
  const exports: Exports = { named: new Map(), barrels: [], isCommonJs: false };
  for (const statement of statementsOf(program)) {
    switch (statement.type) {
      case 'ExportNamedDeclaration':
        addNamed(statement, exports);
        break;
      case 'ExportDefaultDeclaration':
        exports.named.set('default', { kind: 'expression', node: statement.declaration });
        break;
      case 'ExportAllDeclaration': {
        const source = plainSpecifier(statement.source.value);
        const name = statement.exported && staticName(statement.exported, false);
        if (name) exports.named.set(name, { kind: 'forwarded', source, imported: WHOLE_MODULE });
        else exports.barrels.push(source);
        break;
      }
      case 'TSExportAssignment':
        exports.named.set(WHOLE_MODULE, { kind: 'expression', node: statement.expression });
        break;
      case 'ExpressionStatement': {
        const count = exports.named.size + exports.barrels.length;
        addCommonJs(statement.expression, exports);
        exports.isCommonJs ||= exports.named.size + exports.barrels.length > count;
      }
    }
  }
  return exports;
});

/** False only for a file that passes on no other file's exports as a whole. It spares a search most of its parsing. */
export const mayBeBarrel = perNode(
  ({ text }: SourceModule): boolean =>
    (text.includes('require') && text.includes('exports')) ||
    text.split('export').some((rest, i) => i > 0 && '*/'.includes(rest.trimStart().charAt(0))),
);
