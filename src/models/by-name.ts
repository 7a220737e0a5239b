import { bodyIsHarmless, effectOfGraphql, mutationIn } from '../knowledge/protocols.js';
import { PREPARATION, soundsHarmless, soundsLikeRead, stakeOfName } from '../knowledge/vocabulary.js';
import type { Description } from '../interpreter/trace.js';
import { textWithHoles } from '../interpreter/values/inspect.js';
import type { Call } from '../interpreter/values/types.js';
import { findKeyAmongArguments, hasPossibleKey, objectsIn, payloadOf, deadlineIn } from './keys.js';
import { labelOf } from './rows.js';

/** Reads a call that the catalog has no row for. Its arguments are frozen. */

export function describeLookup({ name, args }: Call, isClaim = false): Description {
  return {
    kind: 'lookup',
    label: labelOf(name),
    resource: name,
    payload: args,
    evidence: 'name',
    stake: 'record',
    isClaim,
  };
}

export function describeWrite(call: Call, evidence: Description['evidence']): Description {
  const { name, args } = call;
  const key = findKeyAmongArguments(call);
  return {
    kind: 'write',
    label: labelOf(name),
    resource: name,
    operation: evidence === 'request' ? mutationIn(textWithHoles(args[0]!)) : undefined,
    subject: evidence === 'name' ? labelOf(name) : undefined,
    payload: args.map((arg) => payloadOf(arg, key)),
    evidence,
    stake: stakeOfName(name) ?? 'record',
    key,
    mayHaveKey: hasPossibleKey(args),
    deadline: deadlineIn(args),
  };
}

export function describeByName(call: Call): Description | undefined {
  const { name, args, awaited } = call;
  const document = args[0] && effectOfGraphql(textWithHoles(args[0]));
  if (document === 'write') return describeWrite(call, 'request');
  const isSentAndForgotten = call.run.statement === call.place.node && stakeOfName(name) && findKeyAmongArguments(call);
  if (!(awaited || isSentAndForgotten) || document === 'converges') return undefined;
  if (document === 'read' || soundsLikeRead(name)) {
    return PREPARATION.test(name.slice(name.lastIndexOf('.') + 1)) ? undefined : describeLookup(call);
  }
  if (objectsIn(args, 1).some(({ props }) => bodyIsHarmless(new Set(props.keys())))) return undefined;
  if (!soundsHarmless(name) && findKeyAmongArguments(call)) return describeWrite(call, 'key');
  return stakeOfName(name) && args.length > 0 ? describeWrite(call, 'name') : undefined;
}
