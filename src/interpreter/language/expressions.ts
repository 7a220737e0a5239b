import type { TSESTree } from '@typescript-eslint/utils';
import { declarationsIn } from '../../program/syntax/declarations.js';
import { dottedName, isFunction, staticName, unwrap, wrappedBy, type Node } from '../../program/syntax/nodes.js';
import { MAX_LIST_LENGTH } from '../limits.js';
import { Topic } from '../run.js';
import { isNullish, mapOptions, oneOf, optionsOf, whenFalsy, whenPresent, whenTruthy } from '../values/choices.js';
import {
  ABSENT,
  array,
  cell,
  closure,
  constant,
  derive,
  hash,
  lazyCell,
  named,
  object,
  placeOf,
  record,
  TRUE,
  UNDEFINED,
  unknown,
} from '../values/create.js';
import { stringOf } from '../values/inspect.js';
import { Origin, type Constant, type Obj, type Scope, type Value } from '../values/types.js';
import { evaluateCall, evaluateNew, evaluateTagged } from './calls.js';
import { classOf, inheritedMember, parentOf } from './classes.js';
import { freeze } from './freeze.js';
import { importValue } from './imports.js';
import { elementsOf, entriesOf, getComputed, getMember, nameOfKey, setMember } from './members.js';
import { binary, concatenate, isMissing, unary } from './operators.js';
import { bindPattern, givenAs } from './patterns.js';
import { awaitValue } from './promises.js';
import { childScope, findCell, lookup, moduleScope, selfScope } from './scopes.js';

/** What the rest of an optional chain evaluates to once it has met a missing value. */
export const SKIPPED: Constant = { ...UNDEFINED };

/** A property's name, or the value that stands for it when that is not a constant. */
export function propertyKey(key: Node, computed: boolean, scope: Scope): string | Value {
  const name = staticName(key, computed);
  if (name !== undefined) return name;
  const value = evaluate(key, scope);
  return value.kind === 'constant' ? String(value.value) : value;
}

const GAPS = new Topic<Node, Value>();

export function readMember(owner: Value, node: TSESTree.MemberExpression, key: string | Value, scope: Scope): Value {
  const { run } = scope;
  if (owner === SKIPPED || (node.optional && isNullish(owner))) return SKIPPED;
  if (isNullish(owner)) {
    // Before the failure, a missing value is more likely a gap in the analysis than a crash.
    if (!run.watching || run.table(GAPS).has(node))
      return run.remember(GAPS, node, () => named(run, dottedName(node), Origin.Opaque));
    return run.leave('throw', record(run, { name: constant('TypeError'), message: constant('undefined') }, 'error'));
  }
  const present = node.optional ? owner : whenPresent(owner);
  if (typeof key !== 'string') return getComputed(run, present, key);
  const home = node.object.type === 'Super' ? selfScope(scope)?.home : undefined;
  if (home && present.kind === 'object' && present.instance) return inheritedMember(run, present, key, parentOf(home));
  return getMember(run, present, key, placeOf(node, scope));
}

export function spreadInto(target: Obj, source: Value, scope: Pick<Scope, 'run'>): void {
  const { run } = scope;
  // Freezing an unknown value brings out what was assigned on it.
  for (const option of optionsOf(source).map((each) => (each.kind === 'unknown' ? freeze(run, each) : each))) {
    if (option.kind === 'constant') continue;
    const isKnown = option.kind === 'object' && !option.instance;
    const unseen = isKnown ? option.hidden : [option];
    // What cannot be seen may override anything set so far.
    for (const spread of unseen) {
      run.spend(target.props.size);
      for (const [name, earlier] of target.props) {
        target.props.set(name, cell(oneOf([run.read(earlier), getMember(run, spread, name)]), earlier.place));
      }
    }
    target.hidden.push(...unseen.slice(0, MAX_LIST_LENGTH - target.hidden.length));
    for (const [name, value, { place }] of isKnown ? entriesOf(run, option) : []) {
      const earlier = target.props.get(name);
      const joined =
        source.kind === 'oneOf' ? oneOf([value, earlier ? run.read(earlier) : ABSENT], source.tests) : value;
      target.props.set(name, cell(joined, place));
    }
  }
}

function evaluateObject(node: TSESTree.ObjectExpression, scope: Scope): Value {
  const made = object(scope.run.newId());
  // Most of a module's settings, texts and schemas are never read.
  const isTable = scope.run.detached && !scope.parent;
  for (const property of node.properties) {
    if (property.type === 'SpreadElement') {
      spreadInto(made, evaluate(property.argument, scope), scope);
      continue;
    }
    const key = propertyKey(property.key, property.computed, scope);
    const name = nameOf(key, scope);
    const place = placeOf(property.value, scope);
    const valueOf = (): Value =>
      givenAs(
        name,
        property.kind === 'init' ? evaluate(property.value, scope) : named(scope.run, 'getter', Origin.Opaque),
      );
    const isDeferred = isTable && property.value.type !== 'Literal' && !isFunction(property.value);
    made.props.set(name, isDeferred ? lazyCell((field) => (field.value = valueOf()), place) : cell(valueOf(), place));
  }
  return made;
}

function nameOf(key: string | Value, { run }: Scope): string {
  return typeof key === 'string' ? key : nameOfKey(run, key);
}

function evaluateArray(node: TSESTree.ArrayExpression, scope: Scope): Value {
  const values: Value[] = [];
  const hidden: Value[] = [];
  for (const element of node.elements) {
    if (element?.type !== 'SpreadElement') {
      values.push(element ? evaluate(element, scope) : UNDEFINED);
      continue;
    }
    const list = evaluate(element.argument, scope);
    const spread = elementsOf(scope.run, list);
    values.push(...spread.values);
    if (!spread.exact) hidden.push(derive('spread', [freeze(scope.run, list)]));
  }
  return array(scope.run, values, hidden);
}

function logical(operator: string, left: Value, right: () => Value, { run }: Scope): Value {
  if (operator === '&&') return run.branch(left, right, () => whenFalsy(left));
  if (operator === '||') return run.branch(left, () => whenTruthy(left), right);
  const present = (): Value =>
    mapOptions(whenPresent(left), (each) => (each.kind === 'unknown' ? whenTruthy(each) : each));
  return run.branch(isMissing(left), right, present);
}

function assign(scope: Scope, _name: string, value: Value, target: Node, source: Node = target): void {
  const { run } = scope;
  const node = unwrap(target);
  const place = placeOf(source, scope);
  run.note('assign', place, dottedName(node), () => [freeze(run, value)]);
  if (node.type === 'MemberExpression') {
    const owner = evaluate(node.object, scope);
    setMember(run, owner, nameOf(propertyKey(node.property, node.computed, scope), scope), value, place);
  }
  const variable = node.type === 'Identifier' ? findCell(node.name, scope) : undefined;
  if (variable) run.write(variable, value, place);
}

/** A counter that outlives the call, in a module or an instance, never gives the same number twice. */
function counted(next: Value, counter: Node, node: Node, scope: Scope): Value {
  const { run, frame } = scope;
  const target = unwrap(counter);
  const outlivesCall =
    target.type === 'Identifier'
      ? findCell(target.name, scope) === moduleScope(run, frame.module).cells?.get(target.name)
      : target.type === 'MemberExpression' && target.object.type === 'ThisExpression';
  if (!frame.fn || !outlivesCall) return next;
  const details = { generator: dottedName(target), made: placeOf(node, scope), isGuessed: true };
  return unknown(run.newId(), Origin.Fresh, details);
}

function evaluateAssignment(node: TSESTree.AssignmentExpression, scope: Scope): Value {
  const store = (value: Value): Value => {
    if (node.left.type === 'ObjectPattern' || node.left.type === 'ArrayPattern')
      bindPattern(node.left, value, scope, assign);
    else assign(scope, '', value, node.left, node.right);
    return value;
  };
  const operator = node.operator.slice(0, -1);
  if (operator === '') return store(evaluate(node.right, scope));
  const current = evaluate(node.left, scope);
  if (/^(?:&&|\|\||\?\?)$/.test(operator)) {
    // Stored as a whole, so that the target is known to be set on the branch that kept it, too.
    const value = logical(operator, current, () => evaluate(node.right, scope), scope);
    return value.id === current.id ? value : store(value);
  }
  const step = evaluate(node.right, scope);
  const next = binary(scope.run, operator, current, step, placeOf(node, scope));
  return store(operator === '+' && step.id === constant(1).id ? counted(next, node.left, node, scope) : next);
}

function evaluateBinary(node: TSESTree.BinaryExpression, scope: Scope): Value {
  const [left, right] = [evaluate(node.left, scope), evaluate(node.right, scope)];
  const place = placeOf(node, scope);
  const testsRange = right.kind === 'constant' && /^[<>]=?$/.test(node.operator);
  if (testsRange || /^(?:[!=]==?|instanceof)$/.test(node.operator))
    if (stringOf(left)?.includes(' ')) scope.run.testsText();
  scope.run.note('compare', place, node.operator, () => [left, right]);
  return binary(scope.run, node.operator, left, right, place);
}

function evaluateTemplate(node: TSESTree.TemplateLiteral, scope: Scope): Value {
  const pieces = node.quasis.flatMap((quasi, i) => {
    const text = constant(quasi.value.cooked ?? '');
    return node.expressions[i] ? [text, evaluate(node.expressions[i], scope)] : [text];
  });
  return concatenate(scope.run, pieces, placeOf(node, scope));
}

function evaluateEnum(node: TSESTree.TSEnumDeclaration, scope: Scope): Value {
  const made = object(scope.run.newId());
  // Babel 7 has the members on the declaration itself.
  for (const { id, initializer } of (node.body ?? node).members) {
    const name = staticName(id, false)!;
    made.props.set(name, cell(initializer ? evaluate(initializer, scope) : constant(name)));
  }
  return made;
}

function evaluateNamespace({ body }: TSESTree.TSModuleDeclaration, outer: Scope): Value {
  const made = object(outer.run.newId());
  if (!body) return made;
  const scope = childScope(outer, body, outer.frame, true);
  for (const name of declarationsIn(body).keys()) made.props.set(name, findCell(name, scope)!);
  return made;
}

function evaluateLiteral(node: TSESTree.Literal): Value {
  if (!('regex' in node) || !node.regex)
    return constant(typeof node.value === 'bigint' ? Number(node.value) : (node.value as string));
  return { kind: 'regex', id: hash(node.raw), origins: 0, source: node.regex.pattern, flags: node.regex.flags };
}

function evaluateNode(node: Node, scope: Scope): Value {
  const { run } = scope;
  switch (node.type) {
    case 'Identifier':
      return lookup(node.name, scope);
    case 'Literal':
      return evaluateLiteral(node);
    case 'MemberExpression': {
      const owner = evaluate(node.object, scope);
      return readMember(owner, node, propertyKey(node.property, node.computed, scope), scope);
    }
    case 'CallExpression':
      return evaluateCall(node, scope);
    case 'ObjectExpression':
      return evaluateObject(node, scope);
    case 'ThisExpression':
    case 'Super':
      return selfScope(scope)?.self!() ?? UNDEFINED;
    case 'AwaitExpression':
      return awaitValue(run, evaluate(node.argument, scope));
    case 'BinaryExpression':
      return evaluateBinary(node, scope);
    case 'LogicalExpression':
      return logical(node.operator, evaluate(node.left, scope), () => evaluate(node.right, scope), scope);
    case 'ConditionalExpression':
      return run.branch(
        evaluate(node.test, scope),
        () => evaluate(node.consequent, scope),
        () => evaluate(node.alternate, scope),
      );
    case 'UnaryExpression':
      if (node.operator !== 'delete') return unary(node.operator, evaluate(node.argument, scope));
      assign(scope, '', ABSENT, node.argument);
      return TRUE;
    case 'TemplateLiteral':
      return evaluateTemplate(node, scope);
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
    case 'FunctionDeclaration':
      return closure(node, scope);
    case 'ArrayExpression':
      return evaluateArray(node, scope);
    case 'NewExpression':
      return evaluateNew(node, scope);
    case 'AssignmentExpression':
      return evaluateAssignment(node, scope);
    case 'UpdateExpression': {
      const before = evaluate(node.argument, scope);
      const next = binary(run, node.operator[0]!, before, constant(1), placeOf(node, scope));
      const after = node.operator === '++' ? counted(next, node.argument, node, scope) : next;
      assign(scope, '', after, node.argument);
      return node.prefix || after !== next ? after : before;
    }
    case 'ChainExpression': {
      const value = evaluate(node.expression, scope);
      return value === SKIPPED ? UNDEFINED : value;
    }
    case 'SequenceExpression':
      return node.expressions.map((each) => evaluate(each, scope)).at(-1)!;
    case 'YieldExpression': {
      // In a generator that is not async, `yield` stands for `await`, as in compiled code and effect libraries.
      const value = node.argument ? awaitValue(run, evaluate(node.argument, scope)) : UNDEFINED;
      return scope.frame.fn?.async ? named(run, 'yielded', Origin.Input) : value;
    }
    case 'TaggedTemplateExpression':
      return evaluateTagged(node, evaluateTemplate(node.quasi, scope), scope);
    case 'ClassDeclaration':
    case 'ClassExpression':
      return classOf(node, scope);
    case 'TSModuleDeclaration':
      return evaluateNamespace(node, scope);
    case 'TSEnumDeclaration':
      return evaluateEnum(node, scope);
    case 'ImportExpression':
      if (node.source.type !== 'Literal') return named(run, 'import', Origin.Opaque);
      return importValue(run, scope.frame.module, String(node.source.value), '*');
    default: {
      const inner = wrappedBy(node);
      return inner
        ? evaluate(inner, scope)
        : derive('markup', [], { id: node.range[0], atom: true, origins: Origin.Opaque });
    }
  }
}

export function evaluate(node: Node, scope: Scope): Value {
  const { run } = scope;
  if (!run.state) return UNDEFINED;
  run.descend();
  const value = evaluateNode(node, scope);
  run.ascend();
  return value;
}
