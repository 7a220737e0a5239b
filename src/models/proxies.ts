import { describe } from '../interpreter/language/annotations.js';
import { callKnown } from '../interpreter/language/calls.js';
import { getMember } from '../interpreter/language/members.js';
import { moduleScope } from '../interpreter/language/scopes.js';
import { native, record, unknown } from '../interpreter/values/create.js';
import { Origin, type Value } from '../interpreter/values/types.js';
import { matches } from '../knowledge/patterns.js';
import { staticName } from '../program/syntax/nodes.js';
import type { ExternalCall } from './external-call.js';

/** `proxyActivities<T>()` stands for the methods of `T`, which keep their receiver when they are taken from it. */
export function callProxy({ run, libraries, path, place: { node, frame } }: ExternalCall): Value | undefined {
  const isProxy = libraries.some(({ proxies }) => proxies && matches(proxies, path));
  const named = isProxy && node.type === 'CallExpression' ? node.typeArguments?.params[0] : undefined;
  if (!named) return undefined;
  const type = { node: named, scope: moduleScope(run, frame.module) };
  const self = describe(unknown(run.newId(), Origin.Opaque, { type }), run).value;
  if (self?.kind !== 'object' || !self.instance) return self;
  const names = self.instance.of.node.body.body.flatMap((each) =>
    'key' in each ? (staticName(each.key, each.computed) ?? []) : [],
  );
  const bound = (name: string): Value =>
    native(run, (call) => callKnown(getMember(run, self, name), { ...call, self }));
  return record(run, Object.fromEntries(names.map((name) => [name, bound(name)])));
}
