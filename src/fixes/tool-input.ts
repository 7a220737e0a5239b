import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import type { ToolInput } from '../analysis/sites/tools.js';
import { enclosingFunction, withCasts } from '../syntax/functions.js';
import { contains, lastName, rootName, staticName, type Node } from '../syntax/nodes.js';
import { indentOf, lineEndOf, startsLine, stringLiteral, type Fix, type Source } from './layout.js';
import { freeName, variableOf, type Variable } from './names.js';

/** Suggests making the key part of a tool's input: in its schema, its parameter and its write. */

const FIELD = 'idempotencyKey';
const DESCRIPTION = 'Names this one action. Send the same value when repeating it.';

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

/** The edits for a JSON schema, or for one written with `z`. Nothing for any other. */
function extendSchema(source: Source, schema: Node): Edit[] | undefined {
  const literal = (text: string): string => stringLiteral(source, text);
  const [properties, required] = [propertyNamed(schema, 'properties'), propertyNamed(schema, 'required')];
  const shape =
    properties ??
    (schema.type === 'CallExpression' && lastName(schema.callee) === 'object' ? schema.arguments[0] : schema);
  if (shape?.type !== 'ObjectExpression') return undefined;
  if (propertyNamed(shape, FIELD)) return [];
  if (properties) {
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
  replaced: Variable | undefined,
): { text: string; edits: Edit[] } | undefined {
  // A parameter with a type of its own would no longer match the schema.
  if (!input || ('typeAnnotation' in input && input.typeAnnotation)) return undefined;
  if (input.type === 'Identifier') {
    // An input that is passed on whole would take the new field into the payload.
    const isReadByField = variableOf(source, input)!.references.every(
      ({ identifier: { parent } }) => parent.type === 'MemberExpression',
    );
    return isReadByField && !/id$/i.test(input.name) ? { text: `${input.name}.${FIELD}`, edits: [] } : undefined;
  }
  if (input.type !== 'ObjectPattern') return undefined;
  const bound = propertyNamed(input, FIELD);
  if (bound) return bound.type === 'Identifier' ? { text: bound.name, edits: [] } : undefined;
  const name = freeName(source, input, FIELD, replaced);
  return { text: name, edits: [prepend(source, input, name === FIELD ? FIELD : `${FIELD}: ${name}`)] };
}

export function takeKeyFromInput(source: Source, key: Node, { handler, schema }: ToolInput): Fix | undefined {
  const holder = withCasts(key).parent!;
  const isValue = holder.type === 'VariableDeclarator' || (holder.type === 'Property' && !holder.shorthand);
  if (!isValue || !contains(handler.body, key) || enclosingFunction(key) !== handler) return undefined;
  const declaration =
    holder.type === 'VariableDeclarator' && lastName(holder.id) === FIELD && holder.parent.declarations.length === 1
      ? holder.parent
      : undefined;
  const [replaced] = declaration?.kind === 'const' ? source.getDeclaredVariables(declaration) : [];
  const [schemaEdits, field] = [extendSchema(source, schema), readField(source, handler.params[0], replaced)];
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
