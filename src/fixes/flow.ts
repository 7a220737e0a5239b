import type { Node } from '../program/syntax/nodes.js';
import type { Binding } from './bindings.js';

/** A value, and all that can go into it in whatever order the code runs. */
export class Flow {
  readonly inputs: Flow[] = [];
  readonly outputs: Flow[] = [];

  constructor(
    inputs: readonly Flow[] = [],
    readonly about: {
      /** It is a text, a number or a copy, and gives no hold on its inputs. */
      isCopy?: boolean;
      /** It is a sentence, which is for people to read. */
      isProse?: boolean;
      /** The variable that it is. */
      binding?: Binding;
      /** The literal, the member's name or the class that it is, and where. */
      word?: string | undefined;
      node?: Node;
    } = {},
  ) {
    for (const input of inputs) this.add(input);
  }

  add(input: Flow): void {
    this.inputs.push(input);
    input.outputs.push(this);
  }
}

function closure(starts: Iterable<Flow>, next: (flow: Flow) => readonly Flow[]): Set<Flow> {
  const seen = new Set(starts);
  for (const flow of seen) for (const each of next(flow)) seen.add(each);
  return seen;
}

export const upstream = (flows: Iterable<Flow>): Set<Flow> => closure(flows, ({ inputs }) => inputs);
export const downstream = (flows: Iterable<Flow>): Set<Flow> => closure(flows, ({ outputs }) => outputs);

/** What a program can learn from these values. */
export const dataIn = (flows: Iterable<Flow>): Set<Flow> =>
  closure(flows, ({ inputs, about }) => (about.isProse ? [] : inputs));

/** What one who is handed these values can reach, and so change. */
export const heldBy = (flows: Iterable<Flow>): Set<Flow> =>
  closure(flows, ({ inputs, about }) => (about.isCopy ? [] : inputs));
