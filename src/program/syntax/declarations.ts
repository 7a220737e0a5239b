import type { TSESTree } from '@typescript-eslint/utils';
import { plainSpecifier } from '../specifiers.js';
import {
  boundNames,
  isFunction,
  lastName,
  perNode,
  staticName,
  unwrap,
  type ClassNode,
  type FunctionNode,
  type Node,
} from './nodes.js';

export type TypeNode = TSESTree.TSInterfaceDeclaration | TSESTree.TSTypeAliasDeclaration;

export type Declaration =
  | { kind: 'variable'; declarator: TSESTree.VariableDeclarator; constant: boolean }
  | { kind: 'definition'; node: FunctionNode | ClassNode | TSESTree.TSEnumDeclaration | TSESTree.TSModuleDeclaration }
  | { kind: 'type'; node: TypeNode }
  | { kind: 'import'; source: string; imported: string }
  | { kind: 'parameter'; pattern: Node };

type Declarations = Map<string, Declaration>;

/** The name under which a module as a whole is imported. */
export const WHOLE_MODULE = '*';

const isScript = (node: { type: string }): node is TSESTree.BlockStatement => node.type === 'SvelteScriptElement';

/** Whether a file is a Vue or Svelte component, whose markup uses the top-level names of its script. */
export const isComponent = (program: TSESTree.Program): boolean =>
  'templateBody' in program || program.body.some(isScript);

export function statementsOf(node: Node): readonly Node[] {
  switch (node.type) {
    case 'Program':
      // Svelte's parser puts the statements in an element for each `<script>`.
      return node.body.some(isScript) ? node.body.flatMap((each) => (isScript(each) ? each.body : [])) : node.body;
    case 'BlockStatement':
    case 'StaticBlock':
    case 'TSModuleBlock':
      return node.body;
    case 'SwitchStatement':
      return node.cases.flatMap((each) => each.consequent);
    case 'ForStatement':
      return node.init ? [node.init] : [];
    case 'ForInStatement':
    case 'ForOfStatement':
      return [node.left];
    default:
      return [];
  }
}

/** The statements directly inside a compound statement. */
export function nestedStatements(node: Node): readonly (Node | null | undefined)[] {
  switch (node.type) {
    case 'IfStatement':
      return [node.consequent, node.alternate];
    case 'TryStatement':
      return [node.block, node.handler?.body, node.finalizer];
    case 'ForStatement':
    case 'ForInStatement':
    case 'ForOfStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
    case 'LabeledStatement':
      return [node.body];
    default:
      return statementsOf(node);
  }
}

function importedName(specifier: TSESTree.ImportClause): string {
  if (specifier.type === 'ImportSpecifier') return staticName(specifier.imported, false)!;
  return specifier.type === 'ImportDefaultSpecifier' ? 'default' : WHOLE_MODULE;
}

function declare(statement: Node | null, into: Declarations): void {
  switch (statement?.type) {
    case 'VariableDeclaration':
      for (const declarator of statement.declarations) {
        const declaration = { kind: 'variable', declarator, constant: statement.kind === 'const' } as const;
        for (const name of boundNames(declarator.id)) into.set(name, declaration);
      }
      return;
    case 'FunctionDeclaration':
    case 'ClassDeclaration':
    case 'TSEnumDeclaration':
      if (statement.id) into.set(statement.id.name, { kind: 'definition', node: statement });
      return;
    case 'TSModuleDeclaration':
      // One that merges with a class or a function only adds to it.
      if (statement.id.type === 'Identifier' && !statement.declare && !into.has(statement.id.name))
        into.set(statement.id.name, { kind: 'definition', node: statement });
      return;
    case 'TSInterfaceDeclaration':
    case 'TSTypeAliasDeclaration':
      // A value of the same name matters more than its type.
      if (!into.has(statement.id.name)) into.set(statement.id.name, { kind: 'type', node: statement });
      return;
    case 'ImportDeclaration':
      for (const each of statement.specifiers) {
        into.set(each.local.name, {
          kind: 'import',
          source: plainSpecifier(statement.source.value),
          imported: importedName(each),
        });
      }
      return;
    case 'TSImportEqualsDeclaration':
      if (statement.moduleReference.type !== 'TSExternalModuleReference') return;
      into.set(statement.id.name, {
        kind: 'import',
        source: statement.moduleReference.expression.value,
        imported: WHOLE_MODULE,
      });
      return;
    case 'ExportNamedDeclaration':
    case 'ExportDefaultDeclaration':
      return declare(statement.declaration, into);
  }
}

function declareParameters(patterns: readonly (Node | null)[], into: Declarations): void {
  for (const pattern of patterns) {
    if (pattern) for (const name of boundNames(pattern)) into.set(name, { kind: 'parameter', pattern });
  }
}

/** The names that a block, a loop header, a catch clause or a function's signature declares. */
export const declarationsIn = perNode((node: Node): ReadonlyMap<string, Declaration> => {
  const declarations: Declarations = new Map();
  if (node.type === 'FunctionExpression' && node.id) declarations.set(node.id.name, { kind: 'definition', node });
  if (isFunction(node)) declareParameters(node.params, declarations);
  if (node.type === 'CatchClause') declareParameters([node.param], declarations);
  for (const statement of statementsOf(node)) declare(statement, declarations);
  return declarations;
});

export interface Binding {
  readonly declaration: Declaration;
  /** The block or function that declares it. */
  readonly scope: Node;
}

const SCOPES: ReadonlySet<string> = new Set(
  `Program BlockStatement StaticBlock TSModuleBlock SwitchStatement ForStatement ForInStatement ForOfStatement CatchClause
  ArrowFunctionExpression FunctionExpression FunctionDeclaration`.split(/\s+/),
);

/** What a name means at a node. Undefined for a global. */
export function declarationOf(name: string, use: Node): Binding | undefined {
  for (let scope: Node | null | undefined = use; scope; scope = scope.parent) {
    const declaration = SCOPES.has(scope.type) ? declarationsIn(scope).get(name) : undefined;
    if (declaration) return { declaration, scope };
  }
  return undefined;
}

/** A node, or what the constant or function that it names is declared as. */
export function declared(start: Node): Node {
  const node = unwrap(start);
  const declaration = node.type === 'Identifier' ? declarationOf(node.name, node)?.declaration : undefined;
  if (declaration?.kind === 'definition') return declaration.node;
  const isPlainConstant =
    declaration?.kind === 'variable' && declaration.constant && declaration.declarator.id.type === 'Identifier';
  return isPlainConstant && declaration.declarator.init ? unwrap(declaration.declarator.init) : node;
}

/** The source that a name is imported or required from. */
export function importSourceOf(name: string, use: Node): string | undefined {
  const declaration = declarationOf(name, use)?.declaration;
  if (declaration?.kind === 'import') return declaration.source;
  let node: Node | null | undefined = declaration?.kind === 'variable' ? declaration.declarator.init : undefined;
  while (node && (node = unwrap(node))) {
    const source: Node | undefined = node.type === 'CallExpression' ? node.arguments[0] : undefined;
    const helper: string = node.type === 'CallExpression' ? lastName(node.callee) : '';
    if (helper === 'require') return source?.type === 'Literal' ? String(source.value) : undefined;
    // Compilers wrap a `require` in a helper such as `__importDefault`.
    node = node.type === 'MemberExpression' ? node.object : helper.startsWith('_') ? source : undefined;
  }
  return undefined;
}
