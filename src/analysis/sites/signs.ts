import { LOGGING, soundsHarmless, stakeOfName } from '../../catalog/vocabulary.js';
import { withCasts } from '../../syntax/functions.js';
import {
  dottedName,
  isFunction,
  lastName,
  perNode,
  staticName,
  unwrap,
  type CallNode,
  type Node,
} from '../../syntax/nodes.js';
import { findNode } from '../../syntax/walk.js';
import type { LintedFile } from '../file.js';

/** What syntax alone says about a call. It only picks what is traced; it decides nothing. */

export const nameOf = perNode((call: CallNode): string => dottedName(call.callee));

const LANGUAGE =
  /^(?:JSON|Object|Array|Math|Date|Promise|String|Number|Boolean|Buffer|setTimeout|clearTimeout|require)\b|(?:^|\.)(?:json|text|then|catch|finally|map|flatMap|filter|forEach|some|every|reduce|sort|join|push|includes|slice|split|replace|trim|toString|toLowerCase|pause)$/;

export function isLanguageCall(call: CallNode): boolean {
  return LANGUAGE.test(nameOf(call));
}

/** Whether the call's result is awaited, returned or chained on. */
export function isAwaited(call: Node): boolean {
  const node = withCasts(call);
  const parent = node.parent!;
  if (
    parent.type === 'ConditionalExpression' ||
    parent.type === 'LogicalExpression' ||
    parent.type === 'ArrayExpression'
  )
    return isAwaited(parent);
  if (parent.type === 'MemberExpression') return /^(?:then|catch|finally|json|text)$/.test(lastName(parent));
  if (parent.type === 'CallExpression')
    return parent.callee !== node && isAwaited(parent) && /^Promise|timeout/i.test(nameOf(parent));
  return /^(?:AwaitExpression|ReturnStatement|YieldExpression|ArrowFunctionExpression)$/.test(parent.type);
}

function propertiesOf(argument: Node): { name: string | undefined; value: Node }[] {
  const node = unwrap(argument);
  if (node.type !== 'ObjectExpression') return [];
  return node.properties.flatMap((each) =>
    each.type === 'Property' ? [{ name: staticName(each.key, each.computed), value: unwrap(each.value) }] : [],
  );
}

function openingText(node: Node): string {
  if (node.type === 'TaggedTemplateExpression') return openingText(node.quasi);
  if (node.type === 'TemplateLiteral') return node.quasis[0]!.value.raw;
  return node.type === 'Literal' ? String(node.value) : node.type === 'MemberExpression' ? lastName(node) : '';
}

const WRITING_TEXT = /^(?:POST|PUT)\b|^post$|^\s*mutation\b/;

/** Whether a call is handed a request that may write: a method, a mutation or a key. */
export const carriesRequest = perNode((call: CallNode): boolean => {
  if (/^(?:post|postJson|mutate|gql|graphql)$/i.test(lastName(call.callee))) return true;
  return call.arguments.some(
    (argument) =>
      WRITING_TEXT.test(openingText(unwrap(argument))) ||
      propertiesOf(argument).some(({ name = '', value }) =>
        name === 'method' ? /^p(?:ost|ut)$/i.test(openingText(value)) : /idempoten/i.test(name),
      ),
  );
});

/** Whether a call is handed a function, directly or in an options object. */
export function takesCallback({ arguments: args }: CallNode): boolean {
  return args.some(
    (argument) => isFunction(unwrap(argument)) || propertiesOf(argument).some(({ value }) => isFunction(value)),
  );
}

export const DATABASE = /(?:^|\.)(?:prisma\w*|db|tx|trx)\./i;

const isArithmetic = (node: Node): boolean =>
  node.type === 'Identifier' && /^\$?(?:inc|dec|mul|div|push)|^id(?:empoten\w+)$/.test(node.name);

/** A call that nothing in its name or arguments clears of writing. */
export const mayWrite = perNode((call: CallNode): boolean => {
  const name = nameOf(call);
  if (call.type === 'NewExpression' || LANGUAGE.test(name) || LOGGING.test(name)) return false;
  if (carriesRequest(call)) return true;
  const method = lastName(call.callee);
  if (/fetch|request/i.test(method)) return call.arguments.length > 1 || !/^fetch$/.test(method);
  if (DATABASE.test(name) && /^(?:update|upsert|delete)/.test(method))
    return call.arguments.some((each) => findNode(each, isArithmetic));
  const mayBeEither = /^(?:query|update|upsert|put|save|ensure|sync)/.test(method) || /put\w*Command/i.test(name);
  return mayBeEither || !soundsHarmless(name);
});

/** A call whose name or arguments say that it writes. */
export function soundsLikeWrite(call: CallNode): boolean {
  const name = nameOf(call);
  if (call.type === 'NewExpression' || LOGGING.test(name)) return false;
  return (
    carriesRequest(call) ||
    stakeOfName(name) !== undefined ||
    (/\.(?:create|insert|send\w*|append|tweet|trigger)$/.test(name) && isAwaited(call))
  );
}

/** A write whose failure can be seen: its result is waited for, or it is a write by name wherever it stands. */
export const mayWaitForWrite = (call: CallNode): boolean =>
  mayWrite(call) && (isAwaited(call) || soundsLikeWrite(call));

export function holdsWrite(file: LintedFile, node: Node): boolean {
  return file.inventory.callsIn(node).some(mayWaitForWrite);
}
