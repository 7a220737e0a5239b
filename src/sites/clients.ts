import { statementsOf } from '../program/syntax/declarations.js';
import { enclosing, enclosingFunction, withCasts } from '../program/syntax/functions.js';
import { boundNames, dottedName, lastName, type CallNode, type Node } from '../program/syntax/nodes.js';
import { invoke } from '../interpreter/language/calls.js';
import { getMember } from '../interpreter/language/members.js';
import { awaitValue } from '../interpreter/language/promises.js';
import { execute } from '../interpreter/language/statements.js';
import { constant, named, placeOf, record } from '../interpreter/values/create.js';
import { Origin, type Scope } from '../interpreter/values/types.js';
import { resolveIn, type LintedFile } from './file.js';
import { Site } from './site.js';
import { librariesOf } from './forms.js';

/** HTTP clients that leave the file. Their callers are out of sight, so a POST is made up for them. */

function returns(block: Node, name: string): boolean {
  return statementsOf(block).some(
    (each) => each.type === 'ReturnStatement' && each.argument && lastName(each.argument) === name,
  );
}

const blockAround = (node: Node): Node =>
  enclosing(node, ({ type }) => type === 'BlockStatement' || type === 'Program')!;

/** The expression for a client that this call makes or sets up, if other files can send with it. */
function escapingClient(file: LintedFile, call: CallNode): Node | undefined {
  const libraries = file.librariesBehind(call.callee);
  const [first] = call.arguments;
  if (first && libraries.some(({ clientRetries }) => clientRetries?.some(({ attachedBy }) => attachedBy))) {
    const isGiven = enclosingFunction(call)?.params.some((each) => boundNames(each).includes(lastName(first)));
    return isGiven || file.inventory.importSourceOf(lastName(first)) !== undefined ? first : undefined;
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
  const block = blockAround(parent);
  return (block.type === 'Program' ? file.inventory.isExported(parent.id.name) : returns(block, parent.id.name))
    ? parent.id
    : undefined;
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

export function clientSites(file: LintedFile): Site[] {
  return file
    .callsInto(({ http, clientRetries }) => http ?? clientRetries)
    .flatMap((call) => {
      const client = escapingClient(file, call);
      if (!client) return [];
      // The client is used after its whole block has run, with every interceptor added.
      const last = client === call ? call : statementsOf(blockAround(call)).at(-1)!;
      const start = (scope: Scope): void => {
        if (last.type === 'ExpressionStatement') scope.run.detach(() => execute(last, scope));
        postWith(file, client, scope);
      };
      return [new Site(file, { module: file.module, node: last, start }, undefined, 'client')];
    });
}
