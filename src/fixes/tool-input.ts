import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import type { ToolInput } from '../sites/tools.js';
import { nodesBetween, withCasts } from '../program/syntax/functions.js';
import { contains, isFunction, isLoop, lastName, rootName, staticName, type Node } from '../program/syntax/nodes.js';
import { indentOf, lineEndOf, startsLine, stringLiteral, type Fix, type Source } from './layout.js';
import { freeName, variableOf, type Variable } from './names.js';

/** Suggests making the key part of a tool's input: in its schema, its parameter and its write. */

const FIELD = 'idempotencyKey';
const DESCRIPTION = 'Names this one action. Send the same value when repeating it.';

type Shape = TSESTree.ObjectExpression;
type Edit = (fixer: TSESLint.RuleFixer) => TSESLint.RuleFix[];

function propertyNamed(object: Node, name: string): Node | undefined {
  const properties: Node[] =
    object.type === 'ObjectExpression' || object.type === 'ObjectPattern' ? object.properties : [];
  return properties.find(
    (each): each is TSESTree.Property => each.type === 'Property' && staticName(each.key, each.computed) === name,
  )?.value;
}

/** Adds an item at the start of an object or a list. */
function prepend(source: Source, list: Node, text: string): Edit {
  const first = source.getTokenAfter(source.getFirstToken(list)!, { includeComments: true })!;
  if (first.value === '}' || first.value === ']') return (fixer) => [fixer.insertTextBefore(first, text)];
  const gap = startsLine(source, first) ? lineEndOf(source) + indentOf(source, first) : ' ';
  return (fixer) => [fixer.insertTextBefore(first, `${text},${gap}`)];
}

/** The object that lists a schema's fields. */
function shapeOf(schema: Node): Shape | undefined {
  const isBuilt = schema.type === 'CallExpression' && lastName(schema.callee) === 'object';
  const shape = isBuilt ? schema.arguments[0] : (propertyNamed(schema, 'properties') ?? schema);
  return shape?.type === 'ObjectExpression' ? shape : undefined;
}

/** The edits for a JSON schema, or for one written with `z`. Nothing for any other. */
function extendSchema(source: Source, schema: Node, shape: Shape): Edit[] | undefined {
  const literal = (text: string): string => stringLiteral(source, text);
  if (propertyNamed(schema, 'properties')) {
    const required = propertyNamed(schema, 'required');
    if (required?.type !== 'ArrayExpression') return undefined;
    const field = `${FIELD}: { type: ${literal('string')}, description: ${literal(DESCRIPTION)} }`;
    return [prepend(source, shape, field), prepend(source, required, literal(FIELD))];
  }
  const usesZ = shape.properties.some((each) => each.type === 'Property' && rootName(each.value) === 'z');
  return usesZ ? [prepend(source, shape, `${FIELD}: z.string().describe(${literal(DESCRIPTION)})`)] : undefined;
}

/** How the handler reads the field, and the edit to its parameter that this takes. */
function readField(
  source: Source,
  input: Node | undefined,
  shape: Shape,
  replaced: Variable | undefined,
): { text: string; edits: Edit[] } | undefined {
  // A parameter with a type of its own would no longer match the schema.
  if (!input || ('typeAnnotation' in input && input.typeAnnotation)) return undefined;
  // A parameter is the input only if it is read by the schema's fields. Passed on whole, it would leak the new one.
  const readsField = (node: Node): boolean => {
    const field = node.type === 'Property' ? node.key : node.type === 'MemberExpression' ? node.property : undefined;
    return field !== undefined && propertyNamed(shape, lastName(field)) !== undefined;
  };
  if (input.type === 'Identifier') {
    const reads = variableOf(source, input)!.references.map(({ identifier }) => identifier.parent);
    return reads.length > 0 && reads.every(readsField) ? { text: `${input.name}.${FIELD}`, edits: [] } : undefined;
  }
  if (input.type !== 'ObjectPattern' || !input.properties.some(readsField) || propertyNamed(input, FIELD))
    return undefined;
  const name = freeName(source, input, FIELD, replaced);
  return { text: name, edits: [prepend(source, input, name === FIELD ? FIELD : `${FIELD}: ${name}`)] };
}

export function takeKeyFromInput(source: Source, key: Node, { handler, schema }: ToolInput): Fix | undefined {
  const holder = withCasts(key).parent!;
  const isValue = holder.type === 'VariableDeclarator' || (holder.type === 'Property' && !holder.shorthand);
  const isMadeOnce = !nodesBetween(key, handler).some((node) => isLoop(node) || isFunction(node));
  const shape = shapeOf(schema);
  // A field that is there already may be optional, or be another write's key.
  if (!isValue || !contains(handler.body, key) || !isMadeOnce || !shape || propertyNamed(shape, FIELD))
    return undefined;
  const declaration =
    holder.type === 'VariableDeclarator' && lastName(holder.id) === FIELD && holder.parent.declarations.length === 1
      ? holder.parent
      : undefined;
  const [replaced] = declaration?.kind === 'const' ? source.getDeclaredVariables(declaration) : [];
  const [schemaEdits, field] = [
    extendSchema(source, schema, shape),
    readField(source, handler.params[0], shape, replaced),
  ];
  if (!schemaEdits || !field) return undefined;
  const isShorthand = holder.type === 'Property' && holder.value === key && lastName(holder.key) === field.text;
  return (fixer) => [
    ...[...schemaEdits, ...field.edits].flatMap((edit) => edit(fixer)),
    declaration && field.text === FIELD
      ? fixer.removeRange([
          declaration.range[0],
          source.getTokenAfter(declaration, { includeComments: true })!.range[0],
        ])
      : fixer.replaceText(isShorthand ? holder : key, field.text),
  ];
}
