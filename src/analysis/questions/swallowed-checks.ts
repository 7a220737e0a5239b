import { answered, TIMEOUT } from '../../catalog/failures.js';
import { enclosing } from '../../syntax/functions.js';
import { isFunction, type Node } from '../../syntax/nodes.js';
import type { Effect, Trace } from '../../trace/trace.js';
import { Origin } from '../../trace/values/types.js';
import type { LintedFile } from '../file.js';
import { ownFaults, type Fault } from '../ownership.js';
import { landing, sharedFrames } from '../places.js';
import { looksFor, lookupsGuarding } from '../repeats.js';
import type { Site } from '../site.js';
import { lookupSites } from '../sites/lookups.js';

/** A look-up guards a write, and its own failure is read as "not found". */
export interface SwallowedCheck extends Fault {
  readonly kind: 'failed check';
  readonly site: Site;
  readonly lookup: Effect;
}

/** The handler that swallows a look-up's failure, or the condition that takes its error status for an answer. */
export function swallowingPlace(file: LintedFile, site: Site, { events }: Trace, lookup: Effect): Node {
  const after = events.slice(lookup.time);
  const event = after.find(({ kind }) => kind === 'caught') ?? after.find(({ kind, values }) => kind === 'return' && !(values[0]!.origins & Origin.Failure));
  if (event?.place.frame.module !== file.module) return landing(site, lookup.place);
  const { node } = event.place;
  if (event.kind === 'caught') return node.type === 'CallExpression' ? node.arguments.at(-1)! : node.type === 'IfStatement' ? node.test : node;
  const condition = enclosing(node, (each) => each.type === 'IfStatement' || isFunction(each));
  return condition?.type === 'IfStatement' ? condition.test : landing(site, lookup.place);
}

function isGuardedBy(site: Site, write: Effect, lookup: Effect): boolean {
  const trace = site.after(lookup);
  const reached = trace.effects.slice(trace.effects.indexOf(trace.first!)).filter(({ route }) => route === write.route);
  const guards = (each: Effect): boolean => lookupsGuarding(each, trace, Origin.Lookup).some(({ route }) => route === lookup.route);
  return trace.complete && reached.every(guards);
}

function faultsAt(file: LintedFile, site: Site): SwallowedCheck[] {
  return site.effects('lookup').flatMap((lookup): SwallowedCheck[] => {
    for (const sample of lookup.answersOverHttp ? [TIMEOUT, answered(500)] : [TIMEOUT]) {
      const trace = site.after(lookup, sample);
      const later = trace.first ? trace.effects.slice(trace.effects.indexOf(trace.first)) : [];
      const write = later.find((each) => each.kind === 'write' && !each.key && looksFor(lookup, each) && isGuardedBy(site, each, lookup));
      if (!write) continue;
      const weak = (write.path.always & Origin.Failure) !== 0 || write.mayHaveKey === true || write.stake === 'database' || write.stake === 'queue';
      const helpers = sharedFrames(trace.first!.place, write.place);
      return [{ kind: 'failed check', site, lookup, write, node: swallowingPlace(file, site, trace, trace.first!), weak, helpers }];
    }
    return [];
  });
}

export function swallowedChecks(file: LintedFile): SwallowedCheck[] {
  return ownFaults(file, file.ask(lookupSites), faultsAt);
}
