import type { TSESTree } from '@typescript-eslint/utils';
import { callValue } from '../interpreter/language/calls.js';
import { getMember } from '../interpreter/language/members.js';
import { parametersOf, unknownArgument } from '../interpreter/language/patterns.js';
import { awaitValue } from '../interpreter/language/promises.js';
import { selfScope } from '../interpreter/language/scopes.js';
import { isCallable } from '../interpreter/values/choices.js';
import { closure, constant, placeOf, record } from '../interpreter/values/create.js';
import type { Scope, Value } from '../interpreter/values/types.js';
import { May, WRITES } from '../models/abilities.js';
import { callBehind, externalCall } from '../models/external-call.js';
import { guessPolicy, policyFor, retry, soundsLikeRetryWrapper } from '../models/repeaters/wrappers.js';
import { dottedName, isFunction, type FunctionNode } from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import { type LintedFile, resolveIn } from './file.js';
import { Site } from './site.js';

export function decoratorsOf({ parent }: FunctionNode): readonly TSESTree.Decorator[] {
  return parent.type === 'MethodDefinition' ? (parent.decorators ?? []) : [];
}

/** Calls a method as its decorator leaves it: under a library's policy, or wrapped by the project's own code. */
function runDecorated(fn: FunctionNode, { expression }: TSESTree.Decorator, scope: Scope): Value | undefined {
  const { run } = scope;
  const { self, home } = selfScope(scope)!;
  const [place, name] = [placeOf(expression, scope), dottedName(expression)];
  const args = parametersOf(fn).map((parameter) => unknownArgument(parameter, scope));
  const callMethod = (method: Value): Value => awaitValue(run, callValue(run, method, args, place, self!()));
  const method = closure(fn, scope, home);
  const decorator = resolveIn(expression, scope);

  if (decorator.kind === 'closure') {
    const descriptor = record(run, { value: method });
    const isLegacy = decorator.node.params.length === 3;
    const given = isLegacy ? [record(run, {}), constant('method'), descriptor] : [method, record(run, {})];
    const result = callValue(run, decorator, given, place);
    return callMethod(
      isCallable(result) ? result : getMember(run, result.kind === 'object' ? result : descriptor, 'value'),
    );
  }
  const call =
    callBehind(run, decorator) ??
    externalCall(decorator, { run, place, name, self: undefined, args: [], awaited: true });
  const policy = policyFor(call);
  if (!policy && !soundsLikeRetryWrapper(name)) return undefined;
  return retry({ ...call, name }, policy ?? guessPolicy(call), () => callMethod(method), !policy);
}

export function decoratedSites(file: LintedFile): Site[] {
  const { inventory, module } = file;
  const mayRetry = ({ expression }: TSESTree.Decorator): boolean => {
    const name = dottedName(expression);
    if (file.isTaught(expression) || file.librariesBehind(expression).some(({ wrappers }) => wrappers)) return true;
    const targets = file.summaries.callees.of(expression, module);
    const functions = targets.flatMap((each) => (each.kind === 'function' ? [each] : []));
    const repeats = ({ node, module: home }: (typeof functions)[number]): boolean =>
      findNode(
        node,
        (inner) =>
          isFunction(inner) && (file.summaries.ofFunction(inner, home).may & (May.Repeat | May.RepeatGiven)) !== 0,
      ) !== undefined;
    return functions.length > 0 ? functions.some(repeats) : soundsLikeRetryWrapper(name);
  };
  return inventory.methods.flatMap((fn) =>
    decoratorsOf(fn)
      .filter((decorator) => mayRetry(decorator) && file.summaries.ofFunction(fn, module).may & WRITES)
      .map(
        (decorator) => new Site(file, { module, node: fn, start: (scope) => runDecorated(fn, decorator, scope) }, fn),
      ),
  );
}
