import { DATABASE, nounsOf, soundsLikeRead, SPEAKS_OF_EXISTENCE } from '../knowledge/vocabulary.js';
import { textOf } from '../program/source-module.js';
import { isAwaited } from '../program/syntax/awaited.js';
import { enclosingFunction, nodesBetween } from '../program/syntax/functions.js';
import { contains, lastName, rootName, type CallNode, type FunctionNode, type Node } from '../program/syntax/nodes.js';
import type { LintedFile } from './file.js';
import { localCalleeName } from './inventory.js';
import type { Site } from './site.js';
import { nameOf, soundsLikeWrite } from './signs.js';

/** Functions in which a look-up, whose failure may be swallowed, comes before a write of the same kind of thing. */

const SWALLOWS = /\bcatch\b|\.ok\b|\bres\w*\.status\b|\berror\b[\w\s,:]*\}\s*=|\bdata\b[\w\s,:]*\}\s*=/;
const MAX_EARLIER_CALLS = 100;

function wordsAround(file: LintedFile, call: CallNode): string {
  const [first] = call.arguments;
  return `${nameOf(call)} ${first && /Literal$/.test(first.type) ? file.text(first) : ''}`;
}

function maySwallow(file: LintedFile, lookup: CallNode, write: CallNode, fn: FunctionNode): boolean {
  const catchesLookup = (node: Node): boolean =>
    node.type === 'TryStatement'
      ? node.handler !== null && contains(node.block, lookup) && !contains(node.block, write)
      : node.type === 'CallExpression' && /^(?:catch|allSettled)$/.test(lastName(node.callee));
  if (nodesBetween(lookup, fn).some(catchesLookup)) return true;
  const [helper] = file.inventory.functionsNamed(localCalleeName(lookup));
  if (helper) return SWALLOWS.test(file.text(helper));
  const isInjected = /^this\.[^.]+\.[^.]+$/.test(nameOf(lookup)) && !DATABASE.test(nameOf(lookup));
  const method = isInjected ? file.resolve(lookup.callee) : undefined;
  if (method?.kind === 'closure') return /\bcatch\b/.test(textOf(method.scope.frame.module, method.node));
  const source = file.inventory.importSourceOf(rootName(lookup.callee));
  if (source === undefined)
    return /\.ok\b|\berror\b/.test(file.module.text.slice(lookup.range[0] - 40, lookup.range[1] + 120));
  if (DATABASE.test(nameOf(lookup)) || !SWALLOWS.test(file.project.import(file.module, source)?.text ?? ''))
    return false;
  const imported = file.resolve(lookup.callee);
  return imported?.kind === 'closure' && SWALLOWS.test(textOf(imported.scope.frame.module, imported.node));
}

function guards(file: LintedFile, lookup: CallNode, write: CallNode, fn: FunctionNode): boolean {
  const [helper] = file.inventory.functionsNamed(localCalleeName(lookup));
  const speaksOfExistence = SPEAKS_OF_EXISTENCE.test(nameOf(lookup));
  if (!speaksOfExistence && !soundsLikeRead(nameOf(lookup)) && !(helper && !soundsLikeWrite(lookup))) return false;
  const inner = helper
    ? file.inventory.callsIn(helper).filter((call) => isAwaited(call) && soundsLikeRead(nameOf(call)))
    : [];
  const nouns = nounsOf([lookup, ...inner].map((call) => wordsAround(file, call)).join(' '));
  const made = nounsOf(wordsAround(file, write)).at(-1);
  const isRelated = speaksOfExistence || (made === undefined ? nameOf(lookup) === nameOf(write) : nouns.includes(made));
  return isRelated && maySwallow(file, lookup, write, fn);
}

/** Whether the look-up's result is tested before the write, or its success leaves the function. */
function isTestedBefore(file: LintedFile, lookup: CallNode, write: CallNode, fn: FunctionNode): boolean {
  const around = nodesBetween(lookup, fn);
  if (
    around.some(
      (node) =>
        node.type === 'ReturnStatement' ||
        node.type === 'LogicalExpression' ||
        ('test' in node && node.test && contains(node.test, lookup)),
    )
  )
    return true;
  const between = file.module.text.slice(lookup.range[1], write.range[0]);
  return /\bif\b|\?|\breturn\b/.test(between);
}

/** The calls that may be such a look-up are opened whatever their names. */
export function lookupSites(file: LintedFile): Site[] {
  const { inventory } = file;
  const found = new Map<FunctionNode, { lookups: Node[]; writes: Node[] }>();
  for (const write of inventory.awaitedCalls) {
    if (!soundsLikeWrite(write) || (!file.wantsWeak && DATABASE.test(nameOf(write)))) continue;
    const fn = enclosingFunction(write);
    const earlier = fn ? inventory.callsIn(fn, write.range[0]).slice(-MAX_EARLIER_CALLS) : [];
    const lookups = earlier.filter(
      (call) => isAwaited(call) && guards(file, call, write, fn!) && isTestedBefore(file, call, write, fn!),
    );
    if (lookups.length === 0) continue;
    const calls = found.get(fn!) ?? found.set(fn!, { lookups: [], writes: [] }).get(fn!)!;
    calls.lookups.push(...lookups);
    calls.writes.push(write);
  }
  return [...found].map(([fn, { lookups, writes }]) => {
    const site = file.sites.narrowed(fn, [...lookups, ...writes]);
    for (const call of lookups) site.opened.add(call);
    return site;
  });
}
