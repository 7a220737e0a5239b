import { enclosingFunction, nodesBetween, withCasts } from '../program/syntax/functions.js';
import { isLoop, lastName, staticName, unwrap, type CallNode, type Node } from '../program/syntax/nodes.js';
import { BESIDE_PAYLOAD, CONTAINER_READS, LIST_METHOD, PROMISE_METHOD, PURE_METHOD, SIGNAL } from './allowed.js';
import { chainFrom, isAssigned, isField, isWithin, rootOf, type Binding } from './bindings.js';
import { sparesDeclines } from './declines.js';
import { downstream, heldBy, upstream, type Flow } from './flow.js';
import type { Hoisting } from './hoisting.js';
import { membersIn } from './members.js';
import { Reading, type Doubt } from './reading.js';
import { ABSENT, type Sight } from './sight.js';

/** The proof that moving a key changes one thing only: a repeat no longer duplicates. */

/** A signal, and among the options a deadline or a tracing id. */
function besidePayload(sight: Sight, { arguments: args }: CallNode): Set<Node> {
  const aside = new Set<Node>();
  const collect = (node: Node, names: RegExp, isOuter: boolean): void => {
    const origin = sight.originOf(node);
    const object = origin !== ABSENT && origin.type === 'NewExpression' ? origin.arguments[0] : origin;
    for (const each of object !== ABSENT && object?.type === 'ObjectExpression' ? object.properties : []) {
      if (each.type !== 'Property') continue;
      const name = staticName(each.key, each.computed) ?? '';
      if (names.test(name)) aside.add(each);
      else if (isOuter && name === 'headers') collect(each.value, BESIDE_PAYLOAD, false);
    }
  };
  // After an address comes the payload, unless it is a request's options, where that is a member.
  const [first] = args;
  const holdsData = args.length === 2 && /^(?:Template)?Literal$/.test(first!.type);
  for (const [index, node] of args.entries())
    collect(node, index > 0 && index === args.length - 1 && !holdsData ? BESIDE_PAYLOAD : SIGNAL, true);
  return aside;
}

/** Whether the function that holds the retry does nothing else until the retry is over. */
function isWaitedFor(start: Node): boolean {
  const node = withCasts(start);
  const parent = node.parent!;
  if (parent.type === 'MemberExpression') return PROMISE_METHOD.test(lastName(parent)) && isWaitedFor(parent.parent);
  if (parent.type === 'ConditionalExpression' || parent.type === 'LogicalExpression') return isWaitedFor(parent);
  return isLoop(node) || /^(?:AwaitExpression|ReturnStatement|ArrowFunctionExpression)$/.test(parent.type);
}

/** Whether code outside the retry can change a variable, or what it holds, between two attempts. */
function changesMeanwhile(reading: Reading, retry: Node, { scope, uses, declaration }: Binding): boolean {
  const holder = enclosingFunction(retry)!;
  const isOwn = isWithin(scope, holder);
  const mayChange = (use: Node): boolean => {
    const chain = chainFrom(use);
    const call = chain.parent!;
    if (call.type !== 'CallExpression') return isAssigned(chain);
    if (call.callee !== chain) return isOwn && reading.sight.functionOf(call.callee) !== undefined;
    const isPure = [PURE_METHOD, LIST_METHOD, CONTAINER_READS].some((names) => names.test(lastName(chain)));
    return declaration !== undefined && chain !== withCasts(use) && !isPure;
  };
  const mayRunMeanwhile = (use: Node): boolean => {
    const fn = enclosingFunction(use);
    // Each pass of a loop has its own copy of what the loop declares.
    if (!fn || (scope.type === 'ForStatement' && scope.update && isWithin(use, scope.update))) return false;
    if (!isOwn) return !(isField(use) && fn.parent.type === 'MethodDefinition' && fn.parent.kind === 'constructor');
    const comesRound = nodesBetween(retry, scope).some((each) => isLoop(each) && isWithin(use, each));
    const isLater = use.range[0] > retry.range[0];
    if (fn === holder) return !isWaitedFor(retry) && (isLater || comesRound);
    return !isLater || comesRound || fn.type === 'FunctionDeclaration' || !isWaitedFor(retry);
  };
  return uses.some((use) => mayChange(use) && !reading.covers(use) && mayRunMeanwhile(use));
}

/** Whether something else may hold an object that the retry fills in, and so may the payload. */
function isShared(reading: Reading, retry: Node, { uses }: Binding): boolean {
  const holder = enclosingFunction(retry);
  const isAfterwards = (use: Node): boolean =>
    enclosingFunction(use) === holder && use.range[0] > retry.range[0] && isWaitedFor(retry);
  return uses.some(
    (use) =>
      chainFrom(use) === withCasts(use) &&
      use.parent!.type !== 'ExportSpecifier' &&
      !reading.covers(use) &&
      !isAfterwards(use),
  );
}

/** Whether a getter in sight may compute part of the payload. */
function mayReadGetter({ sight }: Reading, payload: ReadonlySet<Flow>): boolean {
  const isMember = ({ about: { node } }: Flow): boolean =>
    node?.parent?.type === 'MemberExpression'
      ? node.parent.property === node
      : node?.parent?.parent?.type === 'ObjectPattern';
  const isOuterValue = ({ about: { binding } }: Flow): boolean => binding !== undefined && !sight.isLiteral(binding);
  const flows = [...payload];
  const names = flows.filter(isMember).map(({ about }) => about.word);
  const readsOuterValue = flows.some(isOuterValue);
  return sight.programs
    .map(membersIn)
    .some(
      ({ getters, hasOwnGetter, hasNamelessGetter }) =>
        ((hasOwnGetter || hasNamelessGetter) && readsOuterValue) ||
        names.some((name) => (name === undefined ? getters.size > 0 : getters.has(name))),
    );
}

/** What is not proven about moving `moved` out of `key`. Nothing where the key would still differ between attempts. */
export function doubtsAbout(hoisting: Hoisting, key: Node, moved: readonly Node[]): Set<Doubt> | undefined {
  const { sight, retry, write, roles } = hoisting;
  const reading = new Reading(sight, retry, { ...roles, write, moved, aside: besidePayload(sight, write) });
  reading.statement(retry);
  const { doubts, tests, stores, otherWrites, bodies } = reading;

  const varying = downstream([reading.varying, reading.failure, reading.answer]);
  const [unproven, answered, keyed] = [reading.unproven, reading.answer, reading.key].map((each) => downstream([each]));
  if (varying.has(reading.flows.get(key)!)) return undefined;
  const isUnsteady = (flow: Flow): boolean => varying.has(flow) || unproven!.has(flow);
  const payload = upstream(reading.sent);
  const variables = (flows: Iterable<Flow>): Binding[] => [...flows].flatMap(({ about }) => about.binding ?? []);
  const older = variables(payload).filter(({ scope }) => !reading.covers(scope));

  // What lies outside the function that holds the retry may be the state of the service itself.
  const holder = enclosingFunction(retry)!;
  const published = upstream(stores.flatMap(({ binding, value }) => (isWithin(binding.scope, holder) ? [] : [value])));
  const [handed, clients] = [heldBy(reading.handed), heldBy(reading.clients)];
  const reachable = new Set(variables(heldBy([...reading.handed, ...reading.bystanders])));
  const client = rootOf(unwrap(write.callee));
  const helpers = [...bodies.values()].filter(({ writes }) => !writes);
  const isPayload = new Set(variables(payload));

  const holds: Record<Doubt, boolean> = {
    key:
      ![...tests.map(({ flow }) => flow), ...otherWrites.map(({ sent }) => sent)].some((flow) => keyed!.has(flow)) &&
      !stores.some(({ value, isMember }) => isMember && keyed!.has(value)) &&
      !published.has(reading.key) &&
      (payload.has(reading.key) || !reading.body.writes),
    // A trace may have left a helper closed that throws on some answers.
    once: !(
      helpers.some(({ throws }) => throws) && tests.some(({ flow, body }) => !body.writes && answered!.has(flow))
    ),
    kept: reading.body.writes,
    calls:
      ![...reading.calledThrough].some((param) => reading.rebound.has(param) && sight.arguments.has(param)) &&
      !otherWrites.some(({ guard }) => isUnsteady(guard)) &&
      !reading.computedOn.some((binding) => binding !== undefined && binding === client && !isPayload.has(binding)) &&
      !published.has(reading.answer) &&
      !variables(published).some((binding) => isPayload.has(binding)) &&
      !handed.has(reading.unproven) &&
      ![...clients].some((flow) => flow.about.binding && handed.has(flow)),
    payload:
      !reading.sent.some(isUnsteady) &&
      !variables(payload).some((binding) => reachable.has(binding) && !sight.isLiteral(binding)) &&
      !older.some((binding) => changesMeanwhile(reading, retry, binding)) &&
      ![...new Set(stores.flatMap(({ binding, isMember }) => (isMember ? [binding] : [])))].some((each) =>
        isShared(reading, retry, each),
      ) &&
      !(reading.receivers.inputs.length > 0 && stores.some(({ binding }) => isField(binding.uses[0]!))) &&
      !mayReadGetter(reading, payload),
    declines: sparesDeclines(
      hoisting.repeat,
      tests.map(({ flow }) => flow),
      downstream([reading.failure, reading.answer]),
    ),
  };
  for (const [doubt, isProven] of Object.entries(holds)) if (!isProven) doubts.add(doubt as Doubt);
  return doubts;
}
