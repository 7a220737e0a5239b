import type { Collapse } from '../findings/collapses.js';
import type { Effect } from '../interpreter/trace.js';
import { propertyOf } from '../interpreter/values/inspect.js';
import type { Value } from '../interpreter/values/types.js';
import { answered, RESET, TIMEOUT, type Sample } from '../knowledge/failures.js';
import { dottedName, unwrap, type Node } from '../program/syntax/nodes.js';
import { bindingOf, chainFrom } from './bindings.js';

/** Where a client's errors hold the HTTP status. */

const REFUSED = 422;
const BROKEN = 500;
const MAX_DEPTH = 3;

export const ambiguousFailuresOf = ({ failures }: Effect): Sample[] =>
  failures?.answersOverHttp === false ? [TIMEOUT, RESET] : [TIMEOUT, RESET, answered(BROKEN)];

/** What a handler catches after the write fails like `sample` or, without one, succeeds. */
export function caughtBy(handler: Node, { site, write }: Collapse, sample?: Sample): Value[] {
  // Asking for failed checks gives a sample a trace of its own, even where the handler never reads its error.
  const { events } = site.after(write, sample, sample ? 'checks fail' : 'once');
  return events.flatMap(({ kind, place, values: [error, callback] }) =>
    kind === 'caught' && (callback?.kind === 'closure' ? callback.node : place.node) === handler ? (error ?? []) : [],
  );
}

/** The paths of an object's members, shortest first. */
function pathsIn(error: Value): string[][] {
  const found: [string[], Value][] = [[[], error]];
  for (const [path, value] of found)
    if (value.kind === 'object' && path.length < MAX_DEPTH)
      for (const [name, cell] of value.props) if (/^[\w$]+$/.test(name)) found.push([[...path, name], cell.value]);
  return found.map(([path]) => path);
}

/** The member of the error that the handler itself compares with a status. */
function pathTestedOn(error: Node): string[] | undefined {
  const isStatus = (node: Node): boolean => node.type === 'Literal' && /^[45]\d\d$/.test(node.raw);
  const tested = bindingOf(error)
    .uses.map(chainFrom)
    .find(({ parent }) => parent!.type === 'BinaryExpression' && isStatus(unwrap(parent!.right)));
  return tested && dottedName(tested).split('.').slice(1);
}

/** Nothing where the shape is not known, or a rejection does not reach the handler with its status. */
export function statusFieldOf(collapse: Collapse, handler: Node, binding: Node | undefined): string | undefined {
  const { isOpen, failures } = collapse.write;
  const [refused, broken, ...unanswered] = [answered(REFUSED), answered(BROKEN), TIMEOUT, RESET].map(
    (sample) => caughtBy(handler, collapse, sample)[0],
  );
  if (!refused || failures?.answersOverHttp === false) return undefined;
  // A client that the catalog has no shape for is given one with every usual field.
  const isCatalogued = !isOpen && failures?.status !== undefined;
  const tested = binding && pathTestedOn(binding);
  const paths = isCatalogued ? pathsIn(refused) : tested ? [tested] : [];
  const tellsRejection = (path: string[]): boolean => {
    const at = (error: Value | undefined): unknown => {
      const value = path.reduce(propertyOf, error);
      return value?.kind === 'constant' ? value.value : undefined;
    };
    return at(refused) === REFUSED && at(broken) === BROKEN && unanswered.every((each) => !(Number(at(each)) < BROKEN));
  };
  return paths.find(tellsRejection)?.join('?.');
}
