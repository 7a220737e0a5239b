import type { TSESTree } from '@typescript-eslint/utils';
import { contains, type Node } from '../../program/syntax/nodes.js';
import type { Scope } from '../values/types.js';

/** A run drops every branch that misses the call under test. Where syntax shows which will, they are not run at all. */

/** The running function's own call on the way to the call under test, until that has been made. */
function nextCall({ run, frame }: Scope): Node | undefined {
  return run.trace.first || run.detached ? undefined : run.scenario.way?.get(frame.route);
}

function lastStatementOf(node: Node | undefined): Node | undefined {
  return node?.type === 'BlockStatement' ? lastStatementOf(node.body.at(-1)) : node;
}

/** How a condition must come out for the call under test to be reached. */
export function sideOnWay({ consequent, alternate }: TSESTree.IfStatement, scope: Scope): boolean | undefined {
  const call = nextCall(scope);
  if (!call) return undefined;
  if (contains(consequent, call)) return true;
  const returnsEarly = lastStatementOf(consequent)?.type === 'ReturnStatement';
  return returnsEarly || (alternate && contains(alternate, call)) ? false : undefined;
}

/** The index of the case that holds the way to the call under test, or -1. */
export function caseOnWay({ cases }: TSESTree.SwitchStatement, scope: Scope): number {
  const call = nextCall(scope);
  return call ? cases.findIndex((each) => contains(each, call)) : -1;
}

/** Whether a case may run on into the next. */
export function mayFallThrough({ consequent }: TSESTree.SwitchCase): boolean {
  return !/^(?:Return|Break|Throw)Statement$/.test(lastStatementOf(consequent.at(-1))?.type ?? '');
}
