import type { TSESTree } from '@typescript-eslint/utils';
import type { Node } from './syntax/nodes.js';

/** A file of the project: the one being linted, or one that it leads to. */
export interface SourceModule {
  readonly path: string;
  readonly text: string;
  /** Undefined when the file cannot be parsed. */
  readonly program: TSESTree.Program | undefined;
}

export function textOf(module: SourceModule, node: Node): string {
  return module.text.slice(node.range[0], node.range[1]);
}

export function lineOf(module: SourceModule, node: Node): number {
  return node.loc?.start.line ?? module.text.slice(0, node.range[0]).split('\n').length;
}
