import type { TSESTree } from '@typescript-eslint/utils';
import { DATABASE, GENERATOR_NAME, LOGGING, set, soundsHarmless, stakeOfName } from '../knowledge/vocabulary.js';
import { isAwaited } from '../program/syntax/awaited.js';
import {
  dottedName,
  isFunction,
  lastName,
  perNode,
  rootName,
  staticName,
  unwrap,
  type CallNode,
  type Node,
} from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import type { LintedFile } from './file.js';
import { declared } from './forms.js';

/** What syntax alone says about a call. It only picks what is traced; it decides nothing. */

export const nameOf = (call: CallNode): string => dottedName(call.callee);

const GLOBALS = set('JSON Object Array Math Date Promise String Number Boolean Buffer setTimeout clearTimeout require');
const BUILT_IN_METHODS = set(`json text then catch finally map flatMap filter forEach some every reduce sort join push
  find findIndex findLast startsWith endsWith includes slice split replace trim toString toLowerCase pause`);

export function isLanguageCall({ callee }: CallNode): boolean {
  return BUILT_IN_METHODS.has(lastName(callee)) || GLOBALS.has(rootName(callee));
}

function hasProperty(argument: Node, isWanted: (property: TSESTree.Property) => boolean): boolean {
  return (
    argument.type === 'ObjectExpression' &&
    argument.properties.some((each) => each.type === 'Property' && isWanted(each))
  );
}

function openingText(node: Node): string {
  if (node.type === 'TaggedTemplateExpression') return openingText(node.quasi);
  if (node.type === 'TemplateLiteral') return node.quasis[0]!.value.raw;
  return node.type === 'Literal' ? String(node.value) : node.type === 'MemberExpression' ? lastName(node) : '';
}

const WRITING_TEXT = /^(?:POST|PUT)\b|^[pP]ost$|^\s*mutation\b/;

function steersRequest({ key, computed, value }: TSESTree.Property): boolean {
  const name = staticName(key, computed) ?? '';
  return name === 'method'
    ? /^p(?:ost|ut)$/i.test(openingText(unwrap(value)))
    : name.length > 9 && /idempoten/i.test(name);
}

/** The constants that are worth looking up: a request's settings, or a document. */
const NAMES_REQUEST = /(?:^i|I)nit$|[oO]ptions$|[oO]pts$|[cC]onfig$|[rR]equest$|^req$|[mM]utation$|^query$|^[A-Z_]+$/;

function isRequestPart(argument: Node): boolean {
  const written = unwrap(argument);
  const node = written.type === 'Identifier' && NAMES_REQUEST.test(written.name) ? declared(written) : written;
  return node.type !== 'Identifier' && (hasProperty(node, steersRequest) || WRITING_TEXT.test(openingText(node)));
}

/** A text that lacks these words has no call that `carriesRequest`. */
export const MENTIONS_REQUEST = /\b(?:post|put\b|mutat|gql|graphql)|idempoten/i;

/** Whether a call is handed a request that may write: a method, a mutation or a key. */
export function carriesRequest(call: CallNode): boolean {
  return /^(?:post|postJson|mutate|gql|graphql)$/i.test(lastName(call.callee)) || call.arguments.some(isRequestPart);
}

const isMethod = ({ value }: TSESTree.Property): boolean => isFunction(unwrap(value));
const holdsFunction = (argument: Node): boolean =>
  isFunction(unwrap(argument)) || hasProperty(unwrap(argument), isMethod);

/** Whether a call is handed a function, directly or in an options object. */
export function takesCallback(call: CallNode): boolean {
  return call.arguments.some(holdsFunction);
}

const isArithmetic = (node: Node): boolean =>
  node.type === 'Identifier' && /^\$?(?:inc|dec|mul|div|push)|^id(?:empoten\w+)$/.test(node.name);

/** A call that nothing in its name or arguments clears of writing. */
export const mayWrite = perNode((call: CallNode): boolean => {
  if (call.type === 'NewExpression' || isLanguageCall(call)) return false;
  const name = nameOf(call);
  if (LOGGING.test(name)) return false;
  if (carriesRequest(call)) return true;
  const method = lastName(call.callee);
  if (/fetch|request/i.test(method))
    return (
      call.arguments.length > 1 || method !== 'fetch' || /^req(?:uest)?\b/.test(dottedName(call.arguments[0] ?? call))
    );
  if (DATABASE.test(name) && /^(?:update|upsert|delete)/.test(method))
    return call.arguments.some((each) => findNode(each, isArithmetic));
  const mayBeEither = /^(?:query|update|upsert|put|save|ensure|sync)/.test(method) || /put\w*Command/i.test(name);
  return mayBeEither || !soundsHarmless(name);
});

/** A call whose name or arguments say that it writes. */
export function soundsLikeWrite(call: CallNode): boolean {
  if (call.type === 'NewExpression') return false;
  const name = nameOf(call);
  const isNamedSo =
    stakeOfName(name) !== undefined ||
    (/\.(?:create|insert|send\w*|append|tweet|trigger)$/.test(name) && isAwaited(call));
  return (isNamedSo || carriesRequest(call)) && !LOGGING.test(name);
}

/** A write whose failure can be seen: its result is waited for, or it is a write by name wherever it stands. */
export const mayWaitForWrite = (call: CallNode): boolean =>
  (isAwaited(call) || soundsLikeWrite(call)) && mayWrite(call);

const storesAtAddress = (call: CallNode): boolean => /\.(?:upsert|set)$/.test(nameOf(call)) && isAwaited(call);
const makesId = (call: CallNode): boolean => GENERATOR_NAME.test(lastName(call.callee));

/** An upsert counts only beside a new id, which may be its address. */
export function holdsWrite(file: LintedFile, node: Node): boolean {
  const calls = file.inventory.callsIn(node);
  return calls.some(mayWaitForWrite) || (calls.some(storesAtAddress) && calls.some(makesId));
}
