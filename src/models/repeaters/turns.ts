import { callValue } from '../../interpreter/language/calls.js';
import { awaitValue } from '../../interpreter/language/promises.js';
import { accessFrom, laterStep, mix, UNDEFINED, unknown } from '../../interpreter/values/create.js';
import { demandIdentity } from '../../interpreter/values/demand.js';
import { Origin, type Value } from '../../interpreter/values/types.js';
import { findRow, readSlot, type ExternalCall } from '../external-call.js';
import { mayFailLater } from '../later.js';
import { failedCall } from '../samples.js';

/**
 * An agent's turn under a repeater. The model calls each tool, with the same input as in any other turn, and is told
 * of its error. The request to the model that follows is a later step.
 */
export function callTurn(call: ExternalCall, result: () => Value): Value | undefined {
  const { run, place, chain } = call;
  const found = run.repeaters && !run.detached ? findRow(call, ({ turns }) => turns) : undefined;
  if (!found) return undefined;
  const testedBefore = run.trace.first;
  for (const { value: tool } of found.row.body.flatMap((slot) => readSlot(call, slot))) {
    demandIdentity(run, tool);
    if (tool.kind !== 'closure') continue;
    const input = unknown(mix(tool.id, 1), Origin.Input, { atom: true, access: accessFrom(undefined, 'input') });
    const context = unknown(mix(tool.id, 2), Origin.Input, {
      atom: true,
      access: accessFrom(undefined, 'context', 'tool'),
    });
    run.attempt(
      () => awaitValue(run, callValue(run, tool, [input, context], place)),
      () => UNDEFINED,
    );
    if (run.trace.first !== testedBefore) break;
  }
  const fail = (): Value => failedCall(run, run.scenario.sample!, { failures: found.library.failures });
  return mayFailLater(run) ? run.branch(laterStep(run, place, chain.name), fail, result) : result();
}
