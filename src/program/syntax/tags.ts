import { perNode, type Node } from './nodes.js';

export type Tag = 'idempotent' | 'sideEffect' | 'reconciler';

const TAG = /(?:^|[\s*])@(idempotent|sideEffect|reconciler)(?![\w-])/;

/** What may stand between a doc comment and the function it describes: `export const name = `, `async name`. */
const DECLARATION_HEAD = /^(?:[^;{}()]|\([^;()]*\))*$/;
const LONGEST_HEAD = 300;

export const hasTags = perNode(
  (file: { readonly text: string }): boolean => file.text.includes('@') && TAG.test(file.text),
);

/** The teaching tag in the doc comment of a function or an interface method. */
export function tagOn(node: Node, text: string): Tag | undefined {
  const headStart = Math.max(0, node.range[0] - LONGEST_HEAD);
  const before = text.slice(headStart, node.range[0]);
  const close = before.lastIndexOf('*/');
  const head = before.slice(close + 2);
  if (close < 0 || !DECLARATION_HEAD.test(head) || /=>|,\s*\n/.test(head)) return undefined;
  const open = text.lastIndexOf('/*', headStart + close - 1);
  return text[open + 2] === '*' ? (TAG.exec(text.slice(open, headStart + close))?.[1] as Tag | undefined) : undefined;
}
