import parser from '@typescript-eslint/parser';
import { Linter } from 'eslint';

/** Changes to any program that leave its behaviour alone. Each gives the program's files before and after. */

function read(code) {
  const linter = new Linter();
  linter.verify(code, { languageOptions: { parser } });
  const source = linter.getSourceCode();
  const { ast, scopeManager, visitorKeys } = source;
  const within = (node) => [
    node,
    ...visitorKeys[node.type]
      .flatMap((key) => node[key] ?? [])
      .filter(Boolean)
      .flatMap(within),
  ];
  return { source, ast, nodes: within(ast), variables: scopeManager.scopes.flatMap(({ variables }) => variables) };
}

/** Each edit is `[start, end, text]`. */
const edited = (code, edits) =>
  edits
    .toSorted((a, b) => b[0] - a[0])
    .reduce((all, [start, end, text]) => all.slice(0, start) + text + all.slice(end), code);
const insertion = (at, text) => [at, at, text];
const usesOf = ({ identifiers, references }) => new Set([...identifiers, ...references.map((each) => each.identifier)]);

const inOneFile = (...versions) => versions.map((code) => ({ 'code.ts': code }));

const REMARK = "TODO(cursor): next page, timeout, outcome unknown, already exists, idempotencyKey, split(','), throw";

function withComments(code) {
  const { ast } = read(code);
  const marks = ast.tokens.filter(({ type, value }) => type === 'Punctuator' && ['{', '(', ';', ','].includes(value));
  return inOneFile(
    code,
    edited(
      code,
      marks.map(({ range }) => insertion(range[1], ` // ${REMARK}\n`)),
    ),
  );
}

/** Names that say something, and the wrong thing. */
const HELPER_NAMES = ['completeOrder', 'formatRow', 'getPage'];
const LOCAL_NAMES = ['catalog', 'cursor', 'page', 'logger', 'cache', 'item'];

function withOtherNames(code) {
  const { variables } = read(code);
  const taken = new Set(code.match(/\w+/g));
  const freeAmong = (names) => {
    const name = names.find((each) => !taken.has(each)) ?? `${names[0]}${taken.size}`;
    taken.add(name);
    return name;
  };
  const edits = variables.flatMap((variable) => {
    const [{ type, node } = {}] = variable.defs;
    if (type !== 'FunctionName' && type !== 'Variable' && type !== 'CatchClause') return [];
    const name = freeAmong(type === 'FunctionName' || node.init?.params ? HELPER_NAMES : LOCAL_NAMES);
    return [...usesOf(variable)].map(({ parent, range: [start] }) => {
      const isShorthand = (parent.type === 'AssignmentPattern' ? parent.parent : parent).shorthand;
      return [start, start + variable.name.length, isShorthand ? `${variable.name}: ${name}` : name];
    });
  });
  return inOneFile(code, edited(code, [...new Map(edits.map((edit) => [edit[0], edit])).values()]));
}

const CAST_PARTS = {
  CallExpression: 'arguments',
  NewExpression: 'arguments',
  MemberExpression: 'object',
  VariableDeclarator: 'init',
  AwaitExpression: 'argument',
  ReturnStatement: 'argument',
  ThrowStatement: 'argument',
  IfStatement: 'test',
};

function withCasts(code) {
  const parts = read(code)
    .nodes.filter((node) => !node.optional && node.parent?.type !== 'Decorator')
    .flatMap((node) => node[CAST_PARTS[node.type]] ?? [])
    .filter(({ type }) => type !== 'SpreadElement' && type !== 'Super');
  const edits = parts.flatMap(({ range }) => [insertion(range[0], '(('), insertion(range[1], ') as any)')]);
  return inOneFile(code, edited(code, edits));
}

/** Moves the functions, classes, clients and constants that the rest of the program uses. */
function withHelpersElsewhere(code) {
  const { source, ast, variables } = read(code);
  const statementOf = (node) => (node.parent === ast ? node : statementOf(node.parent));
  const textOf = ({ range }) => code.slice(...range);
  const own = variables.filter(({ scope, defs }) => scope.type === 'module' && defs[0].type !== 'ImportBinding');
  const homeOf = ({ defs }) => statementOf(defs[0].node);
  const helpers = own.filter((each) => [...usesOf(each)].some((use) => statementOf(use) !== homeOf(each)));
  // An import cannot be assigned to.
  const moved = new Set(helpers.some(({ defs }) => defs[0].parent?.kind === 'let') ? [] : helpers.map(homeOf));
  if (moved.size === 0) return inOneFile(code, code);

  const statements = ast.body.map((node) => {
    const text = moved.has(node) ? `export ${textOf(node.declaration ?? node)}` : textOf(node);
    return { node, text: [...source.getCommentsBefore(node).map(textOf), text].join('\n') };
  });
  const fileOf = (isIn) => statements.flatMap(({ node, text }) => (isIn(node) ? text : [])).join('\n');
  const names = own.filter((each) => moved.has(homeOf(each))).map(({ name }) => name);
  // They are exported beforehand too, since an exported client answers for callers that are out of sight.
  return [
    { 'code.ts': fileOf(() => true) },
    {
      'helpers.ts': fileOf((node) => moved.has(node) || node.type === 'ImportDeclaration'),
      'code.ts': `import { ${names.join(', ')} } from './helpers.js';\n${fileOf((node) => !moved.has(node))}`,
    },
  ];
}

export const RENAMING = 'helpers and locals are renamed';

export const REFACTORINGS = {
  'comments are added': withComments,
  [RENAMING]: withOtherNames,
  'casts are added': withCasts,
  'helpers move to another file': withHelpersElsewhere,
};
