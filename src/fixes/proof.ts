import { WHOLE_MODULE } from '../program/syntax/declarations.js';
import { enclosingFunction, nodesBetween, withCasts } from '../program/syntax/functions.js';
import { isLoop, lastName, staticName, type CallNode, type FunctionNode, type Node } from '../program/syntax/nodes.js';
import { BESIDE_PAYLOAD, CONTAINER_READS, LIST_METHOD, PROMISE_METHOD, PURE_METHOD, SIGNAL } from './allowed.js';
import {
  callsOf,
  chainFrom,
  isAssigned,
  isField,
  isWithin,
  programOf,
  rootOf,
  variablesIn,
  type Binding,
} from './bindings.js';
import { sparesDeclines } from './declines.js';
import { dataIn, downstream, heldBy, upstream, type Flow } from './flow.js';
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

/** Whether a use assigns to a variable or into it, or calls a method that may. */
function changesAt(use: Node): boolean {
  const chain = chainFrom(use);
  const call = chain.parent!;
  if (call.type !== 'CallExpression' || call.callee !== chain) return isAssigned(chain);
  const isPure = [PURE_METHOD, LIST_METHOD, CONTAINER_READS].some((names) => names.test(lastName(chain)));
  return !isField(use) && chain !== withCasts(use) && !isPure;
}

/** Whether a function leaves a callback behind that changes its arguments. */
function changesLater(fn: FunctionNode): boolean {
  const uses = fn.params.flatMap(variablesIn).flatMap((each) => (each.scope === fn ? each.uses : []));
  return uses.some((use) => enclosingFunction(use) !== fn && changesAt(use));
}

/** Whether code outside the retry can change a variable, or what it holds, between two attempts. */
function changesMeanwhile(reading: Reading, retry: Node, { scope, uses }: Binding): boolean {
  const holder = enclosingFunction(retry)!;
  const isOwn = isWithin(scope, holder);
  const helperGiven = (use: Node): FunctionNode | undefined => {
    const call = chainFrom(use).parent!;
    const isArgument = call.type === 'CallExpression' && call.callee !== chainFrom(use);
    return isOwn && isArgument ? reading.sight.functionOf(call.callee) : undefined;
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
  return uses.some((use) => {
    if (reading.covers(use)) return false;
    const helper = helperGiven(use);
    return (helper && changesLater(helper)) || ((helper || changesAt(use)) && mayRunMeanwhile(use));
  });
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

/** Whether a call in the file gives a function one variable in two of its arguments. */
function mayGetAliases(fn: FunctionNode): boolean {
  return callsOf(fn).some((call) => {
    const given = call.arguments.flatMap((each) => [...new Set(variablesIn(each))]);
    return new Set(given).size < given.length;
  });
}

const variablesOf = (flows: Iterable<Flow>): Binding[] => [...flows].flatMap(({ about }) => about.binding ?? []);

/** A reading of the retry, and what follows from it for more than one condition. */
interface Facts {
  readonly reading: Reading;
  readonly hoisting: Hoisting;
  /** The function that holds the retry. */
  readonly holder: FunctionNode;
  /** All that goes into what the write sends. */
  readonly payload: ReadonlySet<Flow>;
  /** What may differ between attempts. */
  readonly unsteady: ReadonlySet<Flow>;
  /** All that goes into variables outside the holder, which may be the state of the service itself. */
  readonly published: ReadonlySet<Flow>;
}

function keyServesOneWrite({ reading, payload, published }: Facts): boolean {
  const { key, tests, otherWrites, stores } = reading;
  const keyed = downstream([key]);
  const otherUses = [
    ...tests.map(({ flow }) => flow),
    ...otherWrites.map(({ sent }) => sent),
    ...stores.flatMap(({ value, isMember }) => (isMember ? [value] : [])),
  ];
  return (
    !otherUses.some((flow) => keyed.has(flow)) && !published.has(key) && (payload.has(key) || !reading.body.writes)
  );
}

/** The traces show the rest, but may have left a helper closed that throws on some answers. */
function noHelperJudgesAnswer({ reading: { answer, bodies, tests } }: Facts): boolean {
  const answered = downstream([answer]);
  const mayThrow = [...bodies.values()].some(({ writes, throws }) => throws && !writes);
  return !mayThrow || !tests.some(({ flow, body }) => !body.writes && answered.has(flow));
}

/** The reading has accepted each call by itself. This asks what they are given. */
function callsOnlyStandBy({ reading, hoisting, payload, unsteady, published }: Facts): boolean {
  const { calledThrough, rebound, sight, otherWrites, computedOn } = reading;
  const [handed, sent] = [heldBy(reading.handed), new Set(variablesOf(payload))];
  const client = rootOf(hoisting.write.callee);
  return (
    ![...calledThrough].some((param) => rebound.has(param) && sight.arguments.has(param)) &&
    !otherWrites.some(({ guard }) => unsteady.has(guard)) &&
    !(client && computedOn.includes(client) && !sent.has(client)) &&
    !published.has(reading.answer) &&
    !variablesOf(published).some((binding) => sent.has(binding)) &&
    !handed.has(reading.unproven) &&
    ![...heldBy(reading.clients)].some((flow) => flow.about.binding && handed.has(flow))
  );
}

/** Whether the retry changes something that the payload may hold under another name. */
function mayChangeAlias({ reading, hoisting: { retry }, holder, payload }: Facts): boolean {
  const stored = [...new Set(reading.stores.map(({ binding }) => binding))];
  const filled = [...new Set(reading.stores.flatMap(({ binding, isMember }) => (isMember ? [binding] : [])))];
  const isWholeModule = ({ declaration }: Binding): boolean =>
    declaration?.kind === 'import' && declaration.imported === WHOLE_MODULE;
  return (
    filled.some((each) => isShared(reading, retry, each)) ||
    (filled.some(({ declaration }) => declaration?.kind === 'parameter') && mayGetAliases(holder)) ||
    (reading.receivers.inputs.length > 0 && stored.some(({ uses: [use] }) => isField(use!))) ||
    (variablesOf(payload).some(isWholeModule) && stored.some(({ scope }) => programOf(scope) !== programOf(retry)))
  );
}

function payloadStaysTheSame(facts: Facts): boolean {
  const { reading, hoisting, payload, unsteady } = facts;
  const reachable = new Set(variablesOf(heldBy([...reading.handed, ...reading.bystanders])));
  const mayChange = (binding: Binding): boolean =>
    (reachable.has(binding) && !reading.sight.isLiteral(binding)) ||
    (!reading.covers(binding.scope) && changesMeanwhile(reading, hoisting.retry, binding));
  return (
    !reading.sent.some((flow) => unsteady.has(flow)) &&
    !variablesOf(payload).some(mayChange) &&
    !mayChangeAlias(facts) &&
    !mayReadGetter(reading, payload)
  );
}

const PROOFS: Readonly<Record<Doubt, (facts: Facts) => boolean>> = {
  key: keyServesOneWrite,
  once: noHelperJudgesAnswer,
  kept: ({ reading }) => reading.body.writes,
  calls: callsOnlyStandBy,
  payload: payloadStaysTheSame,
  declines: ({ hoisting, reading: { tests, failure, answer } }) =>
    sparesDeclines(
      hoisting.repeat,
      tests.map(({ flow }) => flow),
      downstream(hoisting.roles.resolvesWithStatus ? [failure, answer] : [failure]),
    ),
};

/** What is not proven about moving `moved` out of `key`. Nothing where the key would still differ between attempts. */
export function doubtsAbout(hoisting: Hoisting, key: Node, moved: readonly Node[]): Set<Doubt> | undefined {
  const { sight, retry, write, roles } = hoisting;
  const reading = new Reading(sight, retry, { ...roles, write, moved, aside: besidePayload(sight, write) });
  reading.statement(retry);
  const varying = [reading.varying, reading.failure, reading.answer];
  if (downstream(varying).has(reading.flows.get(key)!)) return undefined;

  const holder = enclosingFunction(retry)!;
  const facts = {
    reading,
    hoisting,
    holder,
    payload: upstream(reading.sent),
    unsteady: downstream([...varying, reading.unproven]),
    published: dataIn(reading.stores.flatMap(({ binding, value }) => (isWithin(binding.scope, holder) ? [] : [value]))),
  };
  const unproven = (Object.keys(PROOFS) as Doubt[]).filter((doubt) => !PROOFS[doubt](facts));
  return new Set([...hoisting.doubts, ...reading.doubts, ...unproven]);
}
