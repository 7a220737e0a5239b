import { callValue, invoke } from '../interpreter/language/calls.js';
import { evaluate } from '../interpreter/language/expressions.js';
import { getMember } from '../interpreter/language/members.js';
import { awaitValue } from '../interpreter/language/promises.js';
import { execute } from '../interpreter/language/statements.js';
import { isCallable } from '../interpreter/values/choices.js';
import { constant, named, placeOf, record } from '../interpreter/values/create.js';
import { Origin, type Scope } from '../interpreter/values/types.js';
import { LIBRARIES } from '../knowledge/libraries/index.js';
import { matches } from '../knowledge/patterns.js';
import { importSourceOf, statementsOf } from '../program/syntax/declarations.js';
import { enclosing, enclosingFunction, withCasts } from '../program/syntax/functions.js';
import { boundNames, dottedName, lastName, unwrap, type CallNode, type Node } from '../program/syntax/nodes.js';
import { type LintedFile, resolveIn } from './file.js';
import { librariesOf } from './forms.js';
import { Site } from './site.js';

/** HTTP clients that leave the file. Their callers are out of sight, so a POST is made up for them. */

const DECLARATIONS = LIBRARIES.flatMap(({ http }) => http?.declares ?? []);
const INTERCEPTORS = LIBRARIES.flatMap(({ http }) => http?.interceptors?.response ?? []);

function returns(block: Node, name: string): boolean {
  return statementsOf(block).some(
    (each) => each.type === 'ReturnStatement' && each.argument && lastName(each.argument) === name,
  );
}

const blockAround = (node: Node): Node =>
  enclosing(node, ({ type }) => type === 'BlockStatement' || type === 'Program')!;

/** Whether the block around a node exports or returns a variable. */
function leaves(file: LintedFile, node: Node, name: string): boolean {
  const block = blockAround(node);
  return block.type === 'Program' ? file.inventory.isExported(name) : returns(block, name);
}

/** The expression for a client that this call makes or sets up, if other files can send with it. */
function escapingClient(file: LintedFile, call: CallNode): Node | undefined {
  const libraries = file.librariesBehind(call.callee);
  const [first] = call.arguments;
  if (first && libraries.some(({ clientRetries }) => clientRetries?.some(({ attachedBy }) => attachedBy))) {
    const isGiven = enclosingFunction(call)?.params.some((each) => boundNames(each).includes(lastName(first)));
    const isImported = importSourceOf(lastName(first), first) !== undefined;
    return isGiven || isImported || leaves(file, call, lastName(first)) ? first : undefined;
  }
  const method = call.callee.type === 'Identifier' ? 'default' : lastName(call.callee);
  if (!libraries.some(({ http }) => http?.factories?.includes(method))) return undefined;
  const { parent } = withCasts(call);
  if (
    parent?.type === 'ExportDefaultDeclaration' ||
    parent?.type === 'ReturnStatement' ||
    parent?.type === 'ArrowFunctionExpression'
  )
    return call;
  if (parent?.type === 'AssignmentExpression' && /^(?:module\.)?exports\b/.test(dottedName(parent.left)))
    return parent.left.type === 'MemberExpression' && dottedName(parent.left).startsWith('exports.')
      ? parent.left
      : call;
  if (parent?.type !== 'VariableDeclarator' || parent.id.type !== 'Identifier') return undefined;
  return leaves(file, parent, parent.id.name) ? parent.id : undefined;
}

function postWith(file: LintedFile, node: Node, scope: Scope): void {
  const { run } = scope;
  const client = resolveIn(node, scope);
  const http = librariesOf(file, client).find((library) => library.http)?.http;
  if (!http) return;
  const [url, body] = [named(run, 'address', Origin.Input), named(run, 'content', Origin.Input)];
  const settings = record(run, { method: constant('POST'), body });
  const args = [url, http.verbs === 'body first' ? body : settings];
  const callee = http.verbs ? getMember(run, client, 'post') : client;
  awaitValue(
    run,
    invoke(callee, { run, place: placeOf(node, scope), name: 'POST', self: undefined, args, awaited: true }),
  );
}

/** The client of another file that a call such as `api.interceptors.response.use(…)` sets up for all its users. */
function interceptedClient(file: LintedFile, { callee }: CallNode): Node | undefined {
  let client: Node = callee;
  while (client.type === 'MemberExpression') client = unwrap(client.object);
  const isImported = client.type === 'Identifier' && importSourceOf(client.name, client) !== undefined;
  const intercepts = INTERCEPTORS.some((pattern) => matches(pattern, dottedName(callee)));
  return intercepts && isImported && file.librariesBehind(callee).length === 0 ? client : undefined;
}

function escapingClientSites(file: LintedFile): Site[] {
  const siteOf = (call: CallNode, client: Node | undefined): Site[] => {
    if (!client) return [];
    // The client is used after its whole block has run, with every interceptor added.
    const last = client === call ? call : statementsOf(blockAround(call)).at(-1)!;
    const start = (scope: Scope): void => {
      if (last.type === 'ExpressionStatement') scope.run.detach(() => execute(last, scope));
      postWith(file, client, scope);
    };
    return [new Site(file, { module: file.module, node: last, start }, undefined, 'client')];
  };
  return [
    ...file
      .callsInto(({ http, clientRetries }) => http ?? clientRetries)
      .flatMap((call) => siteOf(call, escapingClient(file, call))),
    ...file.inventory.callsEndingIn('use').flatMap((call) => siteOf(call, interceptedClient(file, call))),
  ];
}

/** A write that is only declared, as in `build.mutation({ query })`, is sent through the client that it is declared on. */
function declaredWriteSites(file: LintedFile): Site[] {
  return DECLARATIONS.flatMap(({ call: name, request, options }) =>
    file.inventory.callsEndingIn(name).flatMap((call) => {
      const owner = enclosing(call, (node) => node !== call && node.type === 'CallExpression') as CallNode | undefined;
      const [definition] = call.arguments;
      if (!owner || definition?.type !== 'ObjectExpression') return [];
      if (!librariesOf(file, file.resolve(owner.callee)).some(({ http }) => http?.declares)) return [];
      const start = (scope: Scope): void => {
        const { run } = scope;
        const place = placeOf(call, scope);
        const client = run.detach(() => resolveIn(owner, scope));
        const declared = evaluate(definition, scope);
        const describe = getMember(run, declared, request);
        if (!isCallable(describe)) return;
        const settings = callValue(run, describe, [named(run, 'content', Origin.Input)], place);
        awaitValue(
          run,
          callValue(run, getMember(run, client, name), [settings, getMember(run, declared, options)], place),
        );
      };
      return new Site(file, { module: file.module, node: call, start }, undefined);
    }),
  );
}

export function clientSites(file: LintedFile): Site[] {
  return [...escapingClientSites(file), ...declaredWriteSites(file)];
}
