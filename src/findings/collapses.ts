import type { Sample } from '../knowledge/failures.js';
import { contains, isFunction, type Node } from '../program/syntax/nodes.js';
import type { Effect, Trace } from '../interpreter/trace.js';
import type { Place } from '../interpreter/values/types.js';
import type { LintedFile } from '../sites/file.js';
import { ownFaults, type Fault } from './ownership.js';
import { isInSite, landing, sharedFrames } from './places.js';
import { samplesFor } from '../models/samples.js';
import type { Site } from '../sites/site.js';
import { handlerSites } from '../sites/handlers.js';
import { isInAnotherTool, toolsIn } from '../sites/tools.js';
import { hasGround, isConnectionTest, lacksGround } from './grounds.js';
import { findingIn, handlingOf, isBroughtByFailure, rejects, type Finding, type Handling } from './handlings.js';
import { saysUnknown } from './outcomes.js';
import { repeatFaults } from './repeated-writes.js';

/** A handler presents a write's ambiguous failure as a plain one. */
export interface Collapse extends Fault {
  readonly kind: 'collapse';
  readonly site: Site;
  readonly form: Finding['form'];
  readonly sample: Sample;
  /** The catch clause or callback, when it is in the site itself. */
  readonly handler: Node | undefined;
  /** Where the handler is, when it is not. */
  readonly place: Place;
}

const isKeyed = ({ key, keyIsAddress }: Effect): boolean => key !== undefined && !keyIsAddress;

interface Handled {
  readonly handling: Handling;
  readonly finding: Finding;
}

/** The handlers that make a plain failure of the write's, innermost first, up to one that looks the result up. */
function* plainFailuresIn(site: Site, trace: Trace): Generator<Handled, undefined> {
  const {
    events,
    repeats: [retry],
  } = trace;
  for (const [index, caught] of events.entries()) {
    if (caught.kind !== 'caught') continue;
    const handling = handlingOf(caught);
    const finding = findingIn(handling, events.slice(index + 1), trace, site.kind === 'tool');
    if (finding === 'looked up') break;
    if (!finding) continue;
    // What a retry does between its attempts is the retry's business, unless a helper's result drives it.
    const isRetrys =
      retry && (finding.form !== 'return' || sharedFrames(finding.spot, retry.place).includes(finding.spot.frame));
    if (!isRetrys && isBroughtByFailure(site, trace.first!, caught, events.slice(0, index)))
      yield { handling, finding };
  }
}

/** The part of a trace that lies before the next attempt or, in a tool, before the model has its answer. */
function aftermathOf(site: Site, whole: Trace): Trace | undefined {
  const { events, repeats } = whole;
  if (site.kind !== 'tool')
    return { ...whole, events: events.slice(0, repeats[0]?.time), repeats: repeats.slice(0, 1) };
  return events.some(({ kind }) => kind === 'result') ? { ...whole, repeats: [] } : undefined;
}

function collapseAfter(site: Site, write: Effect, sample: Sample): Collapse | undefined {
  const whole = site.after(write, sample, 'once');
  const { first, complete } = whole;
  const trace = first && complete && !isKeyed(first) && aftermathOf(site, whole);
  if (!trace) return undefined;
  const failures = plainFailuresIn(site, trace);
  const innermost = failures.next().value;
  if (!innermost || (site.kind === 'tool' && isInAnotherTool(site, innermost.finding.spot))) return undefined;
  // In a tool that retries, "unknown" may be what one attempt tells the next, and not the answer.
  if ((site.kind !== 'tool' || whole.repeats.length === 0) && trace.events.some(saysUnknown)) return undefined;

  const isHere = ({ finding }: Handled): boolean => isInSite(site, finding.spot);
  // A tool's own handler is where its answer is mended.
  const shown = (site.kind === 'tool' && !isHere(innermost) && [...failures].find(isHere)) || innermost;
  const { handling, finding } = shown;
  // Suggestions are written for a `throw`, and inside the handler.
  const isInHandler = isHere(shown) && !rejects(finding.event) && contains(handling.node, finding.spot.node);
  const helpers = sharedFrames(first.place, innermost.handling.caught.place);
  return {
    kind: 'collapse',
    site,
    write: first,
    sample,
    form: finding.form,
    node: isHere(shown) ? finding.spot.node : landing(site, first.place),
    handler:
      isInHandler && (handling.node.type === 'CatchClause' || isFunction(handling.node)) ? handling.node : undefined,
    place: finding.spot,
    weak: !hasGround(site, trace, handling, finding),
    helpers: helpers.filter(({ fn }) => site.kind !== 'tool' || fn !== site.owner),
  };
}

function reasonToSpare(file: LintedFile, site: Site, write: Effect): string | undefined {
  if (isKeyed(write)) return 'it has a key';
  if (!file.wantsWeak && lacksGround(site, write)) return 'only strict asks about such a write';
  return isConnectionTest(write) ? 'it is a connection test' : undefined;
}

function faultsAt(file: LintedFile, site: Site): Collapse[] {
  return site.effects('write').flatMap((write) => {
    const reason = reasonToSpare(file, site, write);
    let found: Collapse | undefined;
    for (const sample of reason ? [] : samplesFor(write).slice(0, 3)) {
      const collapse = collapseAfter(site, write, sample);
      if (!found || collapse?.weak === false) found = collapse;
      if (found && !found.weak) break;
    }
    file.explain(site.entry.module === file.module ? landing(site, write.place) : undefined, () => {
      const outcome = found
        ? `collapse${found.weak ? ' (strict only)' : ''}`
        : `cleared: ${reason ?? 'no handler makes a plain failure of it'}`;
      return `write \`${write.label}\` under a handler: ${outcome}`;
    });
    return found ? [found] : [];
  });
}

function collapses(file: LintedFile, needsGround: boolean): Collapse[] {
  const retries = file
    .ask(repeatFaults)
    .flatMap(({ kind, repeat: { site } }) => (kind === 'unchecked' && site.kind === 'code' ? [site] : []));
  const sites = [...file.ask(toolsIn).map(({ site }) => site), ...handlerSites(file, needsGround), ...retries];
  return ownFaults(file, [...new Set(sites)], faultsAt);
}

export const groundedCollapses = (file: LintedFile): Collapse[] => collapses(file, true);
export const allCollapses = (file: LintedFile): Collapse[] => collapses(file, false);
