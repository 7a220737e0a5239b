import { constructorOf } from '../interpreter/language/classes.js';
import type { Effect, Key } from '../interpreter/trace.js';
import { optionsOf } from '../interpreter/values/choices.js';
import { ABSENT } from '../interpreter/values/create.js';
import { collect, componentsOf, stackOf } from '../interpreter/values/inspect.js';
import { Origin, type Unknown, type Value } from '../interpreter/values/types.js';
import { enclosing, enclosingFunction, functionName } from '../program/syntax/functions.js';
import { isClass, isFunction, isLoop, rootName, type Node } from '../program/syntax/nodes.js';
import { clientSites } from '../sites/clients.js';
import type { LintedFile } from '../sites/file.js';
import { keySites } from '../sites/keys.js';
import type { Site } from '../sites/site.js';
import { toolsIn } from '../sites/tools.js';
import type { WriteFinding } from './finding.js';
import { onePerPlace } from './ownership.js';
import { isInSite, keyLanding, keyPlace, landing } from './places.js';

type Span = 'constant' | 'module' | 'instance' | 'conversation';

/** One key serves different actions. */
export interface SharedKey extends WriteFinding {
  readonly kind: 'shared key';
  /** For how long the key stays the same. */
  readonly span: Span | 'loop' | 'calls';
}

const SERVES_MANY = /(?:Client|Service|Api|API|Gateway|Provider|Sdk|SDK|Controller)$/;

/** `createBillingClient` is a constructor in all but form. */
const makesClient = (node: Node): boolean =>
  isFunction(node) && /^(?:create|make|build)/.test(functionName(node) ?? '') && SERVES_MANY.test(functionName(node)!);

function spanOfLeaf(site: Site, leaf: Unknown): Span | undefined {
  if (leaf.generator !== undefined) {
    const stack = leaf.made ? stackOf(leaf.made) : [];
    // A tool's calls start where the tool is defined, which is often the module.
    if (site.kind === 'tool' && stack.some((place) => isInSite(site, place))) return undefined;
    const isField = (node: Node): boolean => node.type === 'PropertyDefinition' && !node.static;
    if (stack.some(({ node }) => enclosing(node, isField) && !enclosingFunction(node))) return 'instance';
    const outermost = stack.at(-1);
    if (outermost?.frame.fn && outermost.frame.fn !== site.owner && makesClient(outermost.frame.fn)) return 'instance';
    if (outermost?.frame.fn)
      return outermost.frame.fn.parent?.type === 'MethodDefinition' && outermost.frame.fn.parent.kind === 'constructor'
        ? 'instance'
        : undefined;
    return outermost && 'module';
  }
  if (leaf.origins === Origin.Conversation) return 'conversation';
  if (leaf.origins === Origin.Instance) return 'instance';
  return /^process\.env\./.test(leaf.access?.path ?? '') ? 'module' : undefined;
}

/** How long a key lasts, if nothing in it belongs to one call. */
function spanOf(site: Site, value: Value): Span | undefined {
  const isLeaf = (each: Value): each is Unknown =>
    each.kind === 'unknown' &&
    (each.generator !== undefined || (each.atom && !(each.origins & Origin.Fresh)) || each.parts.length === 0);
  const options = optionsOf(value).filter((option) => option !== ABSENT);
  const spans = collect(
    options,
    (each) => isLeaf(each) && (spanOfLeaf(site, each) ?? 'call'),
    (each) => (isLeaf(each) ? [] : componentsOf(each)),
  );
  if (spans.includes('call') || (options.length > 1 && value.origins & Origin.Input)) return undefined;
  return (['conversation', 'instance', 'module'] as const).find((span) => spans.includes(span)) ?? 'constant';
}

/** A function that a script calls once serves one action. */
function runsOnce({ inventory }: LintedFile, { owner, kind }: Site): boolean {
  if (!owner) return kind === 'code';
  const [caller, ...others] = inventory.isPrivate(owner) ? inventory.callersOf(owner) : [];
  return (
    caller !== undefined &&
    others.length === 0 &&
    !enclosing(caller, isLoop) &&
    (enclosingFunction(caller)?.params.length ?? 0) === 0
  );
}

/** A call that cannot be read, and is given nothing, may well make a new key each time. */
function mayRenew({ value }: Key): boolean {
  const isUnread = (each: Value): boolean =>
    each.kind === 'unknown' &&
    each.access?.calls?.args.length === 0 &&
    (each.origins & Origin.Opaque) !== 0 &&
    each.atom;
  return collect([value], isUnread).length > 0;
}

/** An API that compares a key's requests refuses it at a second endpoint too. */
const rootOf = ({ place }: Effect): string => rootName(place.node);

/** After a success, the same key goes out with another payload. */
function reuseAfterSuccess(site: Site, write: Effect): 'loop' | 'calls' | undefined {
  const { first, effects } = site.after(write);
  if (!first?.key || mayRenew(first.key)) return undefined;
  const differs = ({ payload }: Effect): boolean =>
    payload.some((part, i) => part.id !== first.payload[i]?.id && !(part.origins & Origin.Fresh));
  const again = effects
    .slice(effects.indexOf(first) + 1)
    .find(
      (each) =>
        each.kind === 'write' &&
        (each.resource === first.resource || (first.takesKey && each.takesKey && rootOf(each) === rootOf(first))) &&
        each.key?.value.id === first.key!.value.id &&
        differs(each) &&
        !(each.path.sometimes & Origin.Answer),
    );
  return again && (again.route === first.route ? 'loop' : 'calls');
}

function findingsAt(file: LintedFile, site: Site): SharedKey[] {
  return site.effects('write', 'keys').flatMap((write): SharedKey[] => {
    const { key } = write;
    if (!key || write.keyIsAddress) return [];
    const varies = write.payload.some(({ origins }) => origins & Origin.Input);
    const lasting = varies && !write.keyIsScoped && !runsOnce(file, site) ? spanOf(site, key.value) : undefined;
    const isMadePerCall = lasting === 'module' && site.kind === 'client' && keyPlace(key, write).frame.fn !== undefined;
    const span =
      (isMadePerCall ? undefined : lasting) ?? (site.kind === 'code' ? reuseAfterSuccess(site, write) : undefined);
    if (!span) return [];
    const isElsewhere = keyPlace(key, write).frame.module !== file.module;
    const slot: Node | undefined = key.place?.frame.module === file.module ? key.place.node : undefined;
    // A helper that fixes its own key shows that alone, in its own file.
    if (!slot && isElsewhere && span !== 'loop' && span !== 'calls') return [];
    const node = slot ?? (isElsewhere ? landing(site, write.place) : keyLanding(file, site, key, write));
    return [
      { kind: 'shared key', site, span, write, node, action: write.action, doubts: [], grounds: [], helpers: [] },
    ];
  });
}

/** An instance made for one action may keep its key. One that sends it with different calls may not. */
function servesManyActions(fault: SharedKey, all: readonly SharedKey[]): boolean {
  if (fault.site.owner && enclosing(fault.site.owner, makesClient)) return true;
  const owner = enclosing(fault.node, isClass);
  const isOtherMethod = ({ node, write }: SharedKey): boolean =>
    node === fault.node && write.resource !== fault.write.resource;
  return (
    owner !== undefined &&
    (all.some(isOtherMethod) || (SERVES_MANY.test(owner.id?.name ?? '') && fault.site.owner !== constructorOf(owner)))
  );
}

export function sharedKeys(file: LintedFile): SharedKey[] {
  const sites = [...file.ask(toolsIn).map(({ site }) => site), ...file.ask(clientSites), ...keySites(file)];
  const faults = sites.flatMap((site) => findingsAt(file, site));
  return onePerPlace(faults.filter((fault) => fault.span !== 'instance' || servesManyActions(fault, faults)));
}
