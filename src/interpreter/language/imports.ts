import { exportsOf } from '../../program/exports.js';
import type { SourceModule } from '../../program/source-module.js';
import { WHOLE_MODULE } from '../../program/syntax/declarations.js';
import { type Run, Topic } from '../run.js';
import { accessFrom, hash, lazyCell, mix, unknown } from '../values/create.js';
import { Origin, type Cell, type Namespace, type Unknown, type Value } from '../values/types.js';
import { evaluate } from './expressions.js';
import { getMember } from './members.js';
import { lookup, moduleScope } from './scopes.js';
import { applySetups } from './setups.js';

/** An export of a package, or of a file that cannot be read. */
export function external(source: string, path: string): Unknown {
  return unknown(mix(hash(source), hash(path)), Origin.Opaque, {
    access: accessFrom(source, path),
    truthy: path === 'default',
  });
}

export function namespaceOf(module: SourceModule): Namespace {
  return { kind: 'namespace', id: hash(module.path), origins: 0, module };
}

const EXPORTS = new Topic<string, Cell>();

function findExport(run: Run, from: SourceModule, name: string): Value | undefined {
  const found = run.world.project.findExport(from, name);
  if (!found) return undefined;
  const { module, entry } = found;
  const scope = moduleScope(run, module);
  if (entry.kind === 'local') return lookup(entry.name, scope);
  const compute = (cell: Cell): void => {
    if (entry.kind === 'forwarded') cell.value = importValue(run, module, entry.source, entry.imported);
    else if ('id' in entry.node && entry.node.id?.type === 'Identifier' && entry.node.type.endsWith('Declaration')) {
      cell.value = lookup(entry.node.id.name, scope);
    } else {
      cell.value = evaluate(entry.node, scope);
      applySetups(`exports.${name}`, cell, scope);
    }
  };
  return run.read(run.remember(EXPORTS, `${name}\n${module.path}`, () => lazyCell(compute)));
}

export function exportedValue(run: Run, module: SourceModule, name: string): Value {
  const direct = findExport(run, module, name);
  if (direct) return direct;
  const whole = findExport(run, module, WHOLE_MODULE);
  if (whole) return name === 'default' ? whole : getMember(run, whole, name);
  // CommonJS has its exports as its default.
  if (name === 'default' && module.program && exportsOf(module.program).isCommonJs) return namespaceOf(module);
  // A name that the file passes on from a package, with `export *`.
  const source = run.world.project
    .barrelSources(module)
    .find((each) => run.world.catalog.librariesFor(each).length > 0);
  return external(source ?? module.path, name);
}

export function importValue(run: Run, from: SourceModule, source: string, imported: string): Value {
  const module = run.world.catalog.locate(run.world.project, from, source, imported);
  if (typeof module === 'string') return external(module, imported === WHOLE_MODULE ? 'default' : imported);
  if (imported !== WHOLE_MODULE) return exportedValue(run, module, imported);
  const exports = module.program && exportsOf(module.program);
  // Names that are added to `module.exports` later are found through the namespace.
  return (
    (exports && exports.named.size + exports.barrels.length === 1 && findExport(run, module, WHOLE_MODULE)) ||
    namespaceOf(module)
  );
}
