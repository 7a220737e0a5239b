import type { TSESLint } from '@typescript-eslint/utils';
import { isFunction, lastName, unwrap, type Node } from '../program/syntax/nodes.js';
import { anchorOf, insertBefore, semicolonOf, stringLiteral, type Fix, type Source } from './layout.js';
import { freeName, variableAt } from './names.js';

/** Suggestions for a handler that collapses. Neither is a fix: each changes what callers see. */

interface CaughtError {
  name: string;
  /** Gives the handler a binding, if it has none. */
  declare(fixer: TSESLint.RuleFixer): TSESLint.RuleFix[];
}

function errorOf(source: Source, handler: Node, exit: Node): CaughtError | undefined {
  const binding = handler.type === 'CatchClause' ? handler.param : isFunction(handler) ? handler.params[0] : undefined;
  if (binding) {
    const isInSight =
      binding.type === 'Identifier' && variableAt(source, exit, binding.name)?.identifiers[0] === binding;
    return isInSight ? { name: binding.name, declare: () => [] } : undefined;
  }
  const name = freeName(source, handler, 'error');
  const opening = source.getFirstToken(handler, { filter: ({ value }) => value === 'catch' || value === '(' })!;
  return { name, declare: (fixer) => [fixer.insertTextAfter(opening, opening.value === '(' ? name : ` (${name})`)] };
}

const BUILT_IN_ERROR = /^(?:Type|Range)?Error$/;

export function addCause(source: Source, exit: Node, handler: Node): Fix | undefined {
  const thrown = exit.type === 'ThrowStatement' ? unwrap(exit.argument) : undefined;
  if (
    thrown?.type !== 'NewExpression' ||
    !BUILT_IN_ERROR.test(lastName(thrown.callee)) ||
    thrown.arguments.length !== 1 ||
    thrown.arguments[0]!.type === 'SpreadElement'
  )
    return undefined;
  const error = errorOf(source, handler, exit);
  const last = source.getLastToken(thrown, { skip: 1, filter: ({ value }) => value !== ',' })!;
  return error && ((fixer) => [...error.declare(fixer), fixer.insertTextAfter(last, `, { cause: ${error.name} }`)]);
}

interface Circumstances {
  write: string;
  /** The field of the error that holds an HTTP status. */
  statusField: string;
  readByModel: boolean;
}

const VERDICT = /^(?:(?:status|state|outcome|result): ['"]|(?:kind|type): ['"]\w*(?:fail|error|reject|declin))/i;

/** A result object gets a field that says so. Anything else has no room for a third outcome, so it is thrown. */
function unknownExit(source: Source, exit: Node, error: string, { write, readByModel }: Circumstances): string {
  const result = exit.type === 'ReturnStatement' && !readByModel ? exit.argument : undefined;
  if (result?.type === 'ObjectExpression' && source.getCommentsInside(result).length === 0) {
    const nameOf = (field: Node): string => (field.type === 'Property' ? lastName(field.key) : '');
    const verdict = result.properties.find((field) => VERDICT.test(source.getText(field)));
    const unknown = `${verdict ? nameOf(verdict) : 'outcome'}: ${stringLiteral(source, 'unknown')}`;
    const kept = result.properties.filter((field) => field !== verdict && nameOf(field) !== 'outcome');
    return `return { ${[...kept.map((field) => source.getText(field)), unknown].join(', ')} }`;
  }
  const message = stringLiteral(source, `The outcome of ${write} is unknown. Check before trying again.`);
  return `throw new Error(${message}, { cause: ${error} })`;
}

/** Only a status below 500 shows that the write was refused. Everything else takes the new branch. */
export function addUnknownBranch(
  source: Source,
  exit: Node,
  handler: Node,
  circumstances: Circumstances,
): Fix | undefined {
  const [anchor, error] = [anchorOf(exit), errorOf(source, handler, exit)];
  if (!anchor || !error) return undefined;
  const test = `!(Object(${error.name}).${circumstances.statusField} < 500)`;
  const branch = `if (${test}) ${unknownExit(source, exit, error.name, circumstances)}${semicolonOf(source)}`;
  return (fixer) => [...error.declare(fixer), ...insertBefore(source, fixer, anchor, [branch])];
}
