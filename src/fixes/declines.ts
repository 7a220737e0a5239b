import type { Repeat } from '../findings/repeats.js';
import type { Effect } from '../interpreter/trace.js';
import { Origin } from '../interpreter/values/types.js';
import { answered, type Sample } from '../knowledge/failures.js';
import type { Node } from '../program/syntax/nodes.js';
import { ERROR_PART, TRANSIENT } from './allowed.js';
import { upstream, type Flow } from './flow.js';

/** A server replays its stored answer for a key that it has seen, so a retry that is meant for declines needs new keys. */

/** A refusal that no code tests for: a retry that repeats it is a catch-all. */
const NAMELESS = 418;
const DECLINES = [402, 409];
/** Each word takes a trace. */
const MAX_WORDS = 8;

/** `if (error instanceof Declined) throw error;` */
function leadsToThrow(node: Node): boolean {
  const parent = node.parent!;
  if (parent.type === 'LogicalExpression') return leadsToThrow(parent);
  if (parent.type !== 'IfStatement') return false;
  const { consequent } = parent;
  return (consequent.type === 'BlockStatement' ? consequent.body.at(-1) : consequent)?.type === 'ThrowStatement';
}

function sampleFor(word: string): Sample {
  if (/^4\d\d$/.test(word)) return answered(Number(word));
  return answered(NAMELESS, { code: word, name: word, type: word, message: word, reason: word, [word]: true });
}

/** Whether the retry repeats everything alike but what it stops at, or else only what is known to be transient. */
export function sparesDeclines({ site, first }: Repeat, tests: readonly Flow[], failures: ReadonlySet<Flow>): boolean {
  const repeatsAfter = (sample: Sample): Effect[] =>
    site
      .after(first, sample)
      .effects.filter(({ place }) => place.node === first.place.node)
      .slice(1);
  const stops = (sample: Sample): boolean => repeatsAfter(sample).length === 0 && site.after(first, sample).complete;
  const isCatchAll = repeatsAfter(answered(NAMELESS)).some(({ path }) => !(path.always & Origin.Failure));

  const words = new Set<string>();
  let picksClass = false;
  for (const flow of upstream(tests.filter((test) => failures.has(test)))) {
    const { word, node } = flow.about;
    // A member of something else, such as `options.retries`, says nothing about failures.
    if (word === undefined || (flow.inputs.length > 0 && !failures.has(flow))) continue;
    const named = word.split('|').filter((each) => !ERROR_PART.test(each) && !TRANSIENT.test(each));
    if (node?.type === 'BinaryExpression') picksClass ||= named.length > 0 && !leadsToThrow(node);
    else for (const each of named) if (!/^(?:true|false|null|(?!4\d\d$)[\d.]+)$/.test(each)) words.add(each);
  }
  // Only where everything else comes round does a sample that stops show that its word reached the test.
  const canBeTried = (word: string): boolean => isCatchAll || /^4\d\d$/.test(word);
  return (
    !picksClass &&
    words.size <= MAX_WORDS &&
    [...words].every((word) => canBeTried(word) && stops(sampleFor(word))) &&
    (isCatchAll || DECLINES.every((status) => stops(answered(status))))
  );
}
