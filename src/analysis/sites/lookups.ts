import { nounsOf, soundsLikeRead, SPEAKS_OF_EXISTENCE } from '../../catalog/vocabulary.js';
import { enclosingFunction, nodesBetween } from '../../syntax/functions.js';
import { lastName, type CallNode, type FunctionNode } from '../../syntax/nodes.js';
import type { LintedFile } from '../file.js';
import { localCalleeName } from '../inventory.js';
import type { Site } from '../site.js';
import { isAwaited, nameOf, soundsLikeWrite } from './signs.js';

/** Functions in which a look-up, whose failure may be swallowed, comes before a write of the same kind of thing. */

const SWALLOWS = /\bcatch\b|\.ok\b|\.status\b|\berror\b/;
const MAX_PAIRS = 400;

function wordsAround(file: LintedFile, call: CallNode): string {
  const [first] = call.arguments;
  return `${nameOf(call)} ${first && /Literal$/.test(first.type) ? file.text(first) : ''}`;
}

function maySwallow(file: LintedFile, lookup: CallNode, fn: FunctionNode): boolean {
  const isGuarded = nodesBetween(lookup, fn).some(
    (node) =>
      (node.type === 'TryStatement' && node.handler) ||
      (node.type === 'CallExpression' && lastName(node.callee) === 'catch'),
  );
  const [helper] = file.inventory.functionsNamed(localCalleeName(lookup));
  if (isGuarded || helper) return isGuarded || SWALLOWS.test(file.text(helper!));
  return lookup.callee.type === 'Identifier' || /\.ok\b|\berror\b/.test(file.text(fn));
}

function guards(file: LintedFile, lookup: CallNode, write: CallNode, fn: FunctionNode): boolean {
  const [helper] = file.inventory.functionsNamed(localCalleeName(lookup));
  if (!helper && !soundsLikeRead(nameOf(lookup))) return false;
  const about = `${wordsAround(file, lookup)} ${
    helper
      ? file.inventory
          .callsIn(helper)
          .map((call) => wordsAround(file, call))
          .join(' ')
      : ''
  }`;
  const nouns = nounsOf(about);
  const isRelated =
    SPEAKS_OF_EXISTENCE.test(nameOf(lookup)) || nounsOf(wordsAround(file, write)).some((noun) => nouns.includes(noun));
  return isRelated && maySwallow(file, lookup, fn);
}

export function lookupSites(file: LintedFile): Site[] {
  const { inventory } = file;
  const writes = inventory.calls.filter((call) => isAwaited(call) && soundsLikeWrite(call));
  const functions = new Set<FunctionNode>();
  for (const write of writes) {
    const fn = enclosingFunction(write);
    if (!fn || functions.has(fn) || !/\bif\b|\?|\bcatch\b/.test(file.text(fn))) continue;
    const earlier = inventory
      .callsIn(fn)
      .filter((call) => call.range[1] <= write.range[0])
      .slice(-MAX_PAIRS);
    if (earlier.some((call) => isAwaited(call) && guards(file, call, write, fn))) functions.add(fn);
  }
  return [...functions].map((fn) => file.sites.ofFunction(fn));
}
