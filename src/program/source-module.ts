import { relative, sep } from 'node:path';
import type { TSESTree } from '@typescript-eslint/utils';
import { perNode, type Node } from './syntax/nodes.js';

/** A file of the project: the one being linted, or one that it leads to. */
export interface SourceModule {
  readonly path: string;
  readonly text: string;
  /** Undefined when the file cannot be parsed. */
  readonly program: TSESTree.Program | undefined;
}

/** A node, with the file that it is in. */
export interface Located {
  readonly module: SourceModule;
  readonly node: Node;
}

/** A path as it is shown: from the current folder, with forward slashes. */
export const relativePath = (cwd: string, path: string): string => relative(cwd, path).replaceAll(sep, '/');

export function textOf(module: SourceModule, node: Node): string {
  return module.text.slice(node.range[0], node.range[1]);
}

const LINE_ENDS = '\n\r\u2028\u2029';

const lineStartsOf = perNode(({ text }: SourceModule): number[] => {
  const starts = [0];
  for (let i = 0; i < text.length; i++) {
    if (LINE_ENDS.includes(text[i]!) && !(text[i] === '\r' && text[i + 1] === '\n')) starts.push(i + 1);
  }
  return starts;
});

/** The line and the column of an offset, both counted from 1. */
export function positionOf(module: SourceModule, offset: number): { line: number; column: number } {
  const starts = lineStartsOf(module);
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (starts[middle]! <= offset) low = middle;
    else high = middle - 1;
  }
  return { line: low + 1, column: offset - starts[low]! + 1 };
}

export function lineOf(module: SourceModule, node: Node): number {
  return node.loc?.start.line ?? positionOf(module, node.range[0]).line;
}
