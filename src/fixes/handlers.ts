import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import type { Collapse } from '../findings/collapses.js';
import type { Event } from '../interpreter/trace.js';
import { stackOf } from '../interpreter/values/inspect.js';
import type { Place } from '../interpreter/values/types.js';
import { TIMEOUT } from '../knowledge/failures.js';
import { enclosing, enclosingFunction, nodesBetween } from '../program/syntax/functions.js';
import { contains, isFunction, unwrap, type Node } from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import type { LintedFile } from '../sites/file.js';
import { bindingOf, globalName, isAssigned, isWithin } from './bindings.js';
import {
  anchorOf,
  canInsertBefore,
  insertBefore,
  isTyped,
  semicolonOf,
  stringLiteral,
  type Fix,
  type Source,
} from './layout.js';
import { membersIn } from './members.js';
import { freeName, variableAt } from './names.js';
import { Reading } from './reading.js';
import { unknownResult } from './results.js';
import { Sight } from './sight.js';
import { ambiguousFailuresOf, caughtBy, statusFieldOf } from './statuses.js';

/** Suggestions for a handler that collapses. Neither is a fix: each changes what callers see. */

interface Handler {
  readonly source: Source;
  readonly sight: Sight;
  readonly collapse: Collapse;
  readonly node: Node;
  /** The code whose failures it handles. */
  readonly guarded: Node;
  /** The statements that store "failed" or undo, directly before the exit. */
  readonly stores: readonly Node[];
  /** The `throw`, the `return`, or an arrow function's body. */
  readonly exit: Node;
  readonly error: CaughtError;
}

interface CaughtError {
  name: string;
  binding?: Node;
  /** Gives the handler a binding, if it has none. */
  declare(fixer: TSESLint.RuleFixer): TSESLint.RuleFix[];
}

function errorOf(source: Source, handler: Node, exit: Node): CaughtError | undefined {
  const binding = handler.type === 'CatchClause' ? handler.param : isFunction(handler) ? handler.params[0] : undefined;
  if (binding) {
    const isInSight =
      binding.type === 'Identifier' &&
      variableAt(source, exit, binding.name)?.identifiers[0] === binding &&
      !bindingOf(binding).uses.some(isAssigned);
    return isInSight ? { name: binding.name, binding, declare: () => [] } : undefined;
  }
  const name = freeName(source, handler, 'error');
  const opening = source.getFirstToken(handler, { filter: ({ value }) => value === 'catch' || value === '(' })!;
  return { name, declare: (fixer) => [fixer.insertTextAfter(opening, opening.value === '(' ? name : ` (${name})`)] };
}

/** The reading of some code, if all that it does is compute, log and wait. */
function readInert(sight: Sight, scope: Node, nodes: readonly Node[]): Reading | undefined {
  const reading = new Reading(sight, scope);
  for (const node of nodes) reading.statement(node);
  return reading.doubts.size === 0 && reading.stores.length === 0 ? reading : undefined;
}

/** The statements and tests that run before a node, within `outer`. */
function codeBefore(node: Node, outer: Node): Node[] {
  const way = [node, ...nodesBetween(node, outer.parent)];
  return way.slice(1).flatMap((parent, index): Node[] => {
    const isEarlier = ({ range }: Node): boolean => range[1] <= way[index]!.range[0];
    if (parent.type === 'BlockStatement') return parent.body.filter(isEarlier);
    if (parent.type === 'SwitchStatement') return parent.cases.flatMap((each) => each.consequent).filter(isEarlier);
    return 'test' in parent && parent.test && isEarlier(parent.test) ? [parent.test] : [];
  });
}

const isRethrow = (node: Node, { binding }: CaughtError): boolean =>
  node.type === 'ThrowStatement' &&
  node.argument.type === 'Identifier' &&
  bindingOf(node.argument).id === binding &&
  !!binding;

const saysFailed = (node: Node): boolean => node.type === 'Literal' && /^(?:failed|failure)$/i.test(String(node.value));

/** A handler of which every step is understood, so that an edit can come before all that does harm. */
function handlerOf(file: LintedFile, source: Source, collapse: Collapse): Handler | undefined {
  const { handler: node, site, write } = collapse;
  const reported = anchorOf(collapse.node);
  if (!node || !reported || !contains(node, reported)) return undefined;
  // A handler with a name may serve other calls too.
  const { parent } = node;
  const chained =
    parent?.type === 'CallExpression' && parent.callee.type === 'MemberExpression' ? parent.callee.object : undefined;
  const guarded = parent?.type === 'TryStatement' ? parent.block : chained;

  const siblings: readonly Node[] = reported.parent!.type === 'BlockStatement' ? reported.parent!.body : [reported];
  const exit = siblings.at(-1)!;
  const sight = new Sight(file);
  const isStore = (each: Node): boolean =>
    each.type === 'ExpressionStatement' &&
    (each === reported || (findNode(each, saysFailed) !== undefined && !readInert(sight, node, [each])));
  const stores = siblings.slice(siblings.slice(0, -1).findLastIndex((each) => !isStore(each)) + 1, -1);
  const leaves =
    /^(?:Throw|Return)Statement$/.test(exit.type) || (exit.parent === node && !exit.type.endsWith('Statement'));
  const error = errorOf(source, node, exit);
  if (!guarded || !error || !leaves || (reported !== exit && !stores.includes(reported))) return undefined;

  const isOtherExit = ({ kind, place }: Event): boolean =>
    (kind === 'throw' || kind === 'return') &&
    isWithin(place.node, node) &&
    enclosingFunction(place.node) === enclosingFunction(exit) &&
    !contains(exit, place.node) &&
    !isRethrow(place.node, error);
  const events = ambiguousFailuresOf(write).flatMap((sample) => site.after(write, sample, 'once').events);
  // A handler further out has the last word.
  const isOverruled = nodesBetween(parent!, enclosingFunction(parent!)).some(
    (each) => each.type === 'TryStatement' && each.handler && contains(each.block, node),
  );
  if (isOverruled || events.some(isOtherExit) || !readInert(sight, node, codeBefore(stores[0] ?? exit, node)))
    return undefined;
  return { source, sight, collapse, node, guarded, stores, exit, error };
}

function builtInErrorOf(exit: Node): TSESTree.NewExpression | undefined {
  const thrown = exit.type === 'ThrowStatement' ? unwrap(exit.argument) : undefined;
  return thrown?.type === 'NewExpression' && /^(?:Type|Range)?Error$/.test(globalName(thrown.callee))
    ? thrown
    : undefined;
}

/** A retry's filter that reads `cause` would see the timeout, and start repeating the write. */
const isCauseRead = ({ sight }: Handler): boolean => sight.programs.some((each) => membersIn(each).read.has('cause'));

function addCause(handler: Handler): Fix | undefined {
  const { source, collapse, stores, exit, error } = handler;
  const thrown = builtInErrorOf(exit);
  if (thrown?.arguments.length !== 1 || thrown.arguments[0]!.type === 'SpreadElement') return undefined;
  if (collapse.site.kind === 'tool' || stores.length > 0 || isCauseRead(handler)) return undefined;
  const last = source.getLastToken(thrown, { skip: 1, filter: ({ value }) => value !== ',' })!;
  return (fixer) => [...error.declare(fixer), fixer.insertTextAfter(last, `, { cause: ${error.name} }`)];
}

/** The new branch leaves in the same way as the old one, so that no caller's loop or handler is upset. */
function unknownExit(handler: Handler): string | undefined {
  const { source, sight, collapse, exit, error } = handler;
  const readByModel = collapse.site.kind === 'tool';
  const message = stringLiteral(
    source,
    `The outcome of ${collapse.write.label} is unknown. Check before trying again.`,
  );
  if (isRethrow(exit, error) && !readByModel) return `throw ${error.name}`;
  if (builtInErrorOf(exit))
    return `throw new Error(${message}${isCauseRead(handler) ? '' : `, { cause: ${error.name} }`})`;
  const returned = exit.type === 'ReturnStatement' ? exit.argument : exit;
  const keepsShape = readByModel || isTyped(source, sight.file.module.path);
  const result = returned && (readByModel || !keepsShape) && unknownResult(source, returned, message, keepsShape);
  return result ? `return ${result}` : undefined;
}

/** Whether no error reaches the handler but the write's own, or that of a later step. Others would be called unknown too. */
function failsOnlyByWrite({ sight, collapse, node, guarded }: Handler): boolean {
  const stack = stackOf(collapse.write.place);
  const way = stack.slice(0, stack.findIndex((place) => isWithin(place.node, guarded)) + 1);
  const cannotFail = ({ node: call, frame }: Place): boolean => {
    const outer = isWithin(call, guarded) ? guarded : frame.fn;
    const args = 'arguments' in call ? call.arguments.filter((each) => !isFunction(each)) : [];
    const reading =
      outer && readInert(sight, enclosing(outer, isFunction) ?? outer, [...codeBefore(call, outer), ...args]);
    return reading !== undefined && ![reading.body, ...reading.bodies.values()].some(({ throws }) => throws);
  };
  return way.length > 0 && way.every(cannotFail) && caughtBy(node, collapse).length === 0;
}

/** Only a status below 500 shows that the write was refused. Everything else takes the new branch. */
function addUnknownBranch(handler: Handler): Fix | undefined {
  const { source, collapse, node, stores, exit, error } = handler;
  const { site, write } = collapse;
  const anchor = stores[0] ?? exit;
  const isShadowed = ['Object', 'Error'].some((name) => variableAt(source, anchor, name)?.defs.length);
  // After a retry, the last failure says nothing about the earlier ones.
  const isRetried = site.after(write, TIMEOUT, 'once').repeats.length > 0;
  const leave = !isShadowed && !isRetried && canInsertBefore(source, anchor) && unknownExit(handler);
  const field = leave && failsOnlyByWrite(handler) && statusFieldOf(collapse, node, error.binding);
  if (!field) return undefined;
  const branch = `if (!(Object(${error.name}).${field} < 500)) ${leave}${semicolonOf(source)}`;
  return (fixer) => [...error.declare(fixer), ...insertBefore(source, fixer, anchor, [branch])];
}

export function mendCollapse(file: LintedFile, source: Source, collapse: Collapse): { branch?: Fix; cause?: Fix } {
  const handler = handlerOf(file, source, collapse);
  return handler ? { branch: addUnknownBranch(handler), cause: addCause(handler) } : {};
}
