import type { TSESTree } from '@typescript-eslint/utils';
import { boundNames, lastName, staticName, type FunctionNode, type Node } from '../../program/syntax/nodes.js';
import { mapOptions, whenTruthy } from '../values/choices.js';
import { array, derive, named, object, placeOf, UNDEFINED, cell } from '../values/create.js';
import { Origin, type Scope, type Value } from '../values/types.js';
import { annotated, typeOf } from './annotations.js';
import { constructorOf } from './classes.js';
import { evaluate, propertyKey } from './expressions.js';
import { elementsOf, entriesOf, getComputed, getMember } from './members.js';
import { define, selfScope } from './scopes.js';

export type Binder = (scope: Scope, name: string, value: Value, node: Node) => void;

function withDefault(value: Value, fallback: Node, scope: Scope): Value {
  return mapOptions(value, (option) => {
    if (option.kind === 'constant' && option.value === undefined) return evaluate(fallback, scope);
    // A default for a field that may be missing applies at least sometimes.
    const mayBeMissing = option.kind === 'unknown' && option.member !== undefined && !option.truthy;
    return mayBeMissing
      ? scope.run.branch(
          option,
          () => option,
          () => evaluate(fallback, scope),
        )
      : option;
  });
}

function restOf(value: Value, taken: ReadonlySet<string | undefined>, { run }: Scope): Value {
  if (value.kind !== 'object') return derive('rest', [value], { truthy: true });
  const rest = object(run.newId());
  for (const [name, each, { place }] of entriesOf(run, value))
    if (!taken.has(name)) rest.props.set(name, cell(each, place));
  rest.hidden.push(...value.hidden);
  return rest;
}

function bindObject(pattern: TSESTree.ObjectPattern, value: Value, scope: Scope, bind: Binder): void {
  const taken = new Set<string | undefined>();
  for (const property of pattern.properties) {
    if (property.type === 'RestElement') {
      bindPattern(property.argument, restOf(value, taken, scope), scope, bind);
      continue;
    }
    const key = staticName(property.key, property.computed) ?? propertyKey(property.key, true, scope);
    const member =
      typeof key === 'string'
        ? getMember(scope.run, value, key, placeOf(property.value, scope))
        : getComputed(scope.run, value, key);
    if (typeof key === 'string') taken.add(key);
    bindPattern(property.value, member, scope, bind);
  }
}

export function bindPattern(pattern: Node, value: Value, scope: Scope, bind: Binder): void {
  const { run } = scope;
  run.descend();
  switch (pattern.type) {
    case 'AssignmentPattern':
      bindPattern(pattern.left, withDefault(value, pattern.right, scope), scope, bind);
      break;
    case 'TSParameterProperty':
      bindPattern(pattern.parameter, value, scope, bind);
      break;
    case 'ObjectPattern':
      bindObject(pattern, annotated(value, pattern, scope), scope, bind);
      break;
    case 'ArrayPattern':
      pattern.elements.forEach((element, index) => {
        if (element?.type !== 'RestElement')
          return element && bindPattern(element, getMember(run, value, String(index)), scope, bind);
        const { values, exact } = elementsOf(run, value);
        bindPattern(element.argument, array(run, values.slice(index), exact ? [] : [value]), scope, bind);
      });
      break;
    default:
      bind(scope, pattern.type === 'Identifier' ? pattern.name : '', annotated(value, pattern, scope), pattern);
  }
  run.ascend();
}

export function parametersOf(fn: FunctionNode): readonly Node[] {
  const [first] = fn.params;
  return first?.type === 'Identifier' && first.name === 'this' ? fn.params.slice(1) : fn.params;
}

const KEY = /key$/i;

/** What a caller hands over as a key is there, unless it only passes on a field or a parameter that may itself be missing. */
export function givenAs(name: string, value: Value): Value {
  const isOwnData =
    value.kind === 'unknown' && (value.origins & ~Origin.Item) === Origin.Input && !KEY.test(value.member ?? '');
  const typed = isOwnData ? value.type?.node.parent?.parent : undefined;
  const isOptional = typed?.type === 'Identifier' && typed.optional;
  return isOwnData && !isOptional && KEY.test(name) ? whenTruthy(value) : value;
}

export function bindParameters(fn: FunctionNode, args: readonly Value[], scope: Scope): void {
  parametersOf(fn).forEach((parameter, index) => {
    if (parameter.type !== 'RestElement')
      bindPattern(
        parameter,
        givenAs(
          lastName(parameter.type === 'AssignmentPattern' ? parameter.left : parameter),
          args[index] ?? UNDEFINED,
        ),
        scope,
        define,
      );
    else bindPattern(parameter.argument, array(scope.run, args.slice(index)), scope, define);
  });
}

/** The value of a parameter whose caller is out of sight. One with a default takes that. */
export function unknownArgument(parameter: Node, scope: Scope, origins: number = Origin.Input): Value {
  const pattern = parameter.type === 'TSParameterProperty' ? parameter.parameter : parameter;
  if (pattern.type === 'AssignmentPattern') return UNDEFINED;
  const name = pattern.type === 'Identifier' ? pattern.name : 'input';
  return scope.run.needs.assumed.get(name) ?? named(scope.run, name, origins, typeOf(pattern, scope));
}

export function bindUnknownParameter(parameter: Node, scope: Scope): void {
  const home = selfScope(scope)?.home;
  const inConstructor = home !== undefined && constructorOf(home.node) === scope.node;
  if (parameter.type === 'RestElement')
    return define(scope, boundNames(parameter)[0]!, named(scope.run, 'rest', Origin.Input));
  const pattern = parameter.type === 'TSParameterProperty' ? parameter.parameter : parameter;
  const value = unknownArgument(pattern, scope, inConstructor ? Origin.Instance : Origin.Input);
  bindPattern(pattern, value, scope, define);
}
