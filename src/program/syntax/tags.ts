import type { SourceModule } from '../source-module.js';
import { perNode, wrappedBy, type Node } from './nodes.js';

const TAGS = ['idempotent', 'sideEffect', 'reconciler'] as const;
export type Tag = (typeof TAGS)[number];

const TAG = new RegExp(`[\\s*]@(${TAGS.join('|')})(?![\\w-])`);

function afterSpace(text: string, start: number): number {
  let offset = start;
  while (text[offset]?.trim() === '') offset++;
  return offset;
}

/**
 * The tag of each doc comment, by where the comment starts and by where the code after it does. A file whose text
 * lacks the tags' names is not parsed for this.
 */
const tagsIn = perNode((module: SourceModule): ReadonlyMap<number, Tag> => {
  const tags = new Map<number, Tag>();
  if (!TAGS.some((tag) => module.text.includes(`@${tag}`))) return tags;
  for (const { type, value, range } of module.program?.comments ?? []) {
    const isDoc = type === 'Block' && value.startsWith('*');
    const tag = isDoc ? (TAG.exec(value)?.[1] as Tag | undefined) : tags.get(range[0]);
    if (tag) tags.set(range[0], tag).set(afterSpace(module.text, range[1]), tag);
  }
  return tags;
});

/** Whether a doc comment on a node's parent describes the node too. */
function isDescribedBy(parent: Node, node: Node): boolean {
  switch (parent.type) {
    case 'Property':
    case 'MethodDefinition':
    case 'PropertyDefinition':
      return parent.key !== node;
    case 'VariableDeclaration':
      return parent.declarations[0] === node;
    case 'AssignmentExpression':
    case 'ExportDefaultDeclaration':
    case 'ExportNamedDeclaration':
    case 'Identifier':
    case 'TSAbstractPropertyDefinition':
    case 'TSParameterProperty':
    case 'TSPropertySignature':
    case 'TSTypeAliasDeclaration':
    case 'TSTypeAnnotation':
    case 'VariableDeclarator':
      return true;
    default:
      return wrappedBy(parent) === node;
  }
}

/** The teaching tag in the doc comment of a function, a function's type, or a method with or without a body. */
export function tagOn(node: Node, module: SourceModule): Tag | undefined {
  const tags = tagsIn(module);
  for (let holder = node; tags.size > 0; holder = holder.parent) {
    const decorator = 'decorators' in holder ? holder.decorators?.at(-1) : undefined;
    const tag = tags.get(holder.range[0]) ?? (decorator && tags.get(afterSpace(module.text, decorator.range[1])));
    if (tag || !holder.parent || !isDescribedBy(holder.parent, holder)) return tag;
  }
  return undefined;
}
