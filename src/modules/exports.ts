import type { TSESTree } from '@typescript-eslint/utils';
import { WHOLE_MODULE } from '../syntax/declarations.js';
import { boundNames, dottedName, lastName, perNode, staticName, type Node } from '../syntax/nodes.js';

export type Export =
  | { kind: 'local'; name: string }
  | { kind: 'expression'; node: Node }
  | { kind: 'forwarded'; source: string; imported: string };

export interface Exports {
  /** `module.exports = …` is listed under `WHOLE_MODULE`. */
  named: Map<string, Export>;
  /** The sources of `export * from`. */
  barrels: string[];
}

function declaredNames(declaration: Node | null): string[] {
  if (declaration?.type === 'VariableDeclaration') return declaration.declarations.flatMap(({ id }) => boundNames(id));
  return declaration && 'id' in declaration ? boundNames(declaration.id) : [];
}

function addNamed(statement: TSESTree.ExportNamedDeclaration, { named }: Exports): void {
  for (const name of declaredNames(statement.declaration)) named.set(name, { kind: 'local', name });
  for (const { local, exported } of statement.specifiers) {
    const name = staticName(local, false)!;
    const source = statement.source?.value;
    named.set(
      staticName(exported, false)!,
      source === undefined ? { kind: 'local', name } : { kind: 'forwarded', source, imported: name },
    );
  }
}

function addCommonJs(node: Node, { named, barrels }: Exports): void {
  if (node.type === 'AssignmentExpression') {
    const target = /^(?:module\.)?exports(?:\.([^.]+))?$/.exec(dottedName(node.left));
    if (target) named.set(target[1] ?? WHOLE_MODULE, { kind: 'expression', node: node.right });
  }
  if (node.type !== 'CallExpression') return;
  const [first, second, third] = node.arguments;
  const helper = lastName(node.callee);
  if (helper === '__exportStar' && first?.type === 'CallExpression' && first.arguments[0]?.type === 'Literal') {
    barrels.push(String(first.arguments[0].value));
  }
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
  const exports: Exports = { named: new Map(), barrels: [] };
  for (const statement of program.body) {
    switch (statement.type) {
      case 'ExportNamedDeclaration':
        addNamed(statement, exports);
        break;
      case 'ExportDefaultDeclaration':
        exports.named.set('default', { kind: 'expression', node: statement.declaration });
        break;
      case 'ExportAllDeclaration': {
        const source = statement.source.value;
        const name = statement.exported && staticName(statement.exported, false);
        if (name) exports.named.set(name, { kind: 'forwarded', source, imported: WHOLE_MODULE });
        else exports.barrels.push(source);
        break;
      }
      case 'TSExportAssignment':
        exports.named.set(WHOLE_MODULE, { kind: 'expression', node: statement.expression });
        break;
      case 'ExpressionStatement':
        addCommonJs(statement.expression, exports);
    }
  }
  return exports;
});
