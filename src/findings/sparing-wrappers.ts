import type { Catalog } from '../knowledge/catalog.js';
import { LOGGER } from '../knowledge/vocabulary.js';
import type { Snapshot } from '../program/project.js';
import type { SourceModule } from '../program/source-module.js';
import { isFunction, lastName, unwrap, type FunctionNode, type Node } from '../program/syntax/nodes.js';
import { ancestorsOf } from '../program/syntax/walk.js';
import type { Effect } from '../interpreter/trace.js';
import type { LintedFile } from '../sites/file.js';
import { stackOf } from './places.js';
import { findRepeat, type Repeat } from './repeats.js';
import type { Site } from '../sites/site.js';

/**
 * An application sends most of its writes through one or two wrappers, as `withRetry(() => send(…))`. That such a
 * call never repeats its write is a fact about the wrapper and the form of the failure, so it is worked out once.
 */
interface Clearance {
  readonly settings: string;
  readonly failureForm: object;
  readonly catalog: Catalog;
  readonly files: Snapshot;
}

const clearances = new WeakMap<FunctionNode, readonly Clearance[]>();

/** The function that the site calls, unless a factory made it and may have given it settings of its own. */
function wrapperOf({ place }: Effect): { fn: FunctionNode; module: SourceModule } | undefined {
  const { fn, module } = stackOf(place).at(-2)?.frame ?? {};
  return fn && module && !ancestorsOf(module.program!, fn).some(isFunction) ? { fn, module } : undefined;
}

function isJustTheWrite(argument: Node, { place }: Effect): boolean {
  const body = isFunction(argument) && argument === place.frame.fn ? unwrap(argument.body) : undefined;
  return (body?.type === 'AwaitExpression' ? unwrap(body.argument) : body) === place.node;
}

/** The wrapper's arguments as text, if they mean the same wherever they are written. */
function settingsOf(file: LintedFile, { node }: Site, write: Effect): string | undefined {
  if (node.type !== 'CallExpression' || node.callee.type !== 'Identifier') return undefined;
  const parts = node.arguments.map((argument) => {
    if (argument.type === 'Literal') return file.text(argument);
    return isJustTheWrite(argument, write) ? 'write' : LOGGER.test(lastName(argument)) ? 'logger' : undefined;
  });
  return parts.includes('write') && !parts.includes(undefined)
    ? `${parts.join()} ${write.method} ${file.wantsWeak}`
    : undefined;
}

/** Like `findRepeat`, without tracing a wrapper that is known to spare such a write. */
export function findRepeatOnce(file: LintedFile, site: Site, write: Effect): Repeat | undefined {
  const { catalog, project } = file;
  const { failureForm } = write;
  const wrapper = wrapperOf(write);
  const settings = wrapper && failureForm && settingsOf(file, site, write);
  if (!settings) return findRepeat(site, write, file.wantsWeak);

  const applies = (each: Clearance): boolean =>
    each.settings === settings && each.failureForm === failureForm && each.catalog === catalog;
  const known = clearances.get(wrapper.fn) ?? [];
  if (known.some((each) => applies(each) && project.stillHas(each.files))) return undefined;

  const repeat = findRepeat(site, write, file.wantsWeak);
  if (!repeat && site.isComplete) {
    const clearance = { settings, failureForm, catalog, files: project.snapshot(wrapper.module) };
    clearances.set(wrapper.fn, [clearance, ...known.filter((each) => !applies(each) && each.catalog === catalog)]);
  }
  return repeat;
}
