import type { TSESLint, TSESTree } from '@typescript-eslint/utils';
import type { Repeat } from '../findings/repeats.js';
import { generatedIn, stackOf } from '../interpreter/values/inspect.js';
import { nodesBetween, withCasts } from '../program/syntax/functions.js';
import {
  contains,
  isFunction,
  isLoop,
  lastName,
  perNode,
  rootName,
  staticName,
  type Node,
} from '../program/syntax/nodes.js';
import { findNode } from '../program/syntax/walk.js';
import type { LintedFile } from '../sites/file.js';
import { inputOfTool } from '../sites/tools.js';
import { rootOf } from './bindings.js';
import {
  continuesLine,
  indentOf,
  isUnderDirective,
  lineEndOf,
  startsLine,
  stringLiteral,
  type Fix,
  type Source,
} from './layout.js';
import { membersIn } from './members.js';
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

/** Whether only the framework calls a handler. Any other caller would have no key to give it. */
function hasNoOtherCaller(file: LintedFile, handler: Node): boolean {
  const holder = withCasts(handler).parent!;
  if (holder.type !== 'Property') return holder.type === 'CallExpression' && !('id' in handler && handler.id);
  return !membersIn(file.module.program!).read.has(lastName(holder.key));
}

const isNarrowText = (node: Node): boolean =>
  node.type === 'TSTemplateLiteralType' || (node.type === 'TSTypeReference' && lastName(node.typeName) === 'UUID');
const hasNarrowText = perNode((program: Node) => findNode(program, isNarrowText) !== undefined);

/** Whether a type that is written out may describe the tool's input, or ask for more of the key than a string. */
function mayBreakTypes(source: Source, key: Node, handler: Node): boolean {
  const isWritten = (node: Node): boolean =>
    Boolean(
      ('typeArguments' in node && node.typeArguments) ||
      (node.type === 'VariableDeclarator' && node.id.typeAnnotation) ||
      (isFunction(node) && node.returnType) ||
      /^TS(?:As|Satisfies)/.test(node.type),
    );
  const around = nodesBetween(handler, undefined);
  const definition = around.slice(0, around.findIndex(isFunction) + 1 || undefined);
  const holder = withCasts(key).parent!;
  const declared = holder.type === 'VariableDeclarator' ? holder.id.typeAnnotation?.typeAnnotation.type : undefined;
  return (
    definition.some(isWritten) || (declared ?? 'TSStringKeyword') !== 'TSStringKeyword' || hasNarrowText(source.ast)
  );
}

/** The one call or read that makes the key new. The rest of a template may keep tenants or kinds of action apart. */
function freshPartOf(key: Node, isOnlySource: (call: Node) => boolean): Node | undefined {
  if (key.type !== 'TemplateLiteral') return rootOf(key) || isBareCall(key) ? key : undefined;
  const [call, ...others] = key.expressions.filter((each) => !rootOf(each));
  return call && others.length === 0 && isBareCall(call) && isOnlySource(call) ? call : undefined;
}

/** Its semicolon may also guard the next line. */
const isRemovable = (source: Source, statement: Node): boolean =>
  source.getCommentsInside(statement).length === 0 && !continuesLine(source.getTokenAfter(statement)!);

const isBareCall = (node: Node): boolean =>
  node.type === 'CallExpression' &&
  node.arguments.every(({ type }) => type === 'Literal') &&
  rootOf(node.callee) !== undefined;

export function takeKeyFromInput(file: LintedFile, source: Source, key: Node, repeat: Repeat): Fix | undefined {
  const input = inputOfTool(file, repeat.site);
  if (!input) return undefined;
  const { handler, schema } = input;
  const generated = generatedIn(repeat.first.key!.value);
  const part = freshPartOf(
    key,
    (call) =>
      generated.length > 0 && generated.every(({ made }) => made && stackOf(made).some(({ node }) => node === call)),
  );
  if (!part || !hasNoOtherCaller(file, handler) || mayBreakTypes(source, key, handler)) return undefined;
  if (source.getCommentsInside(part).length > 0 || isUnderDirective(source, part)) return undefined;
  const holder = withCasts(key).parent!;
  const isValue = holder.type === 'VariableDeclarator' || (holder.type === 'Property' && !holder.shorthand);
  const isMadeOnce = !nodesBetween(key, handler).some((node) => isLoop(node) || isFunction(node));
  const shape = shapeOf(schema);
  // A field that is there already may be optional, or be another write's key.
  if (
    !isValue ||
    !contains(handler.body, key) ||
    !isMadeOnce ||
    !shape ||
    propertyNamed(shape, FIELD) ||
    shape.properties.some(({ type }) => type !== 'Property')
  )
    return undefined;
  const declaration =
    holder.type === 'VariableDeclarator' &&
    lastName(holder.id) === FIELD &&
    holder.parent.declarations.length === 1 &&
    part === key &&
    isRemovable(source, holder.parent)
      ? holder.parent
      : undefined;
  const [replaced] = declaration?.kind === 'const' ? source.getDeclaredVariables(declaration) : [];
  const [schemaEdits, field] = [
    extendSchema(source, schema, shape),
    readField(source, handler.params[0], shape, replaced),
  ];
  if (!schemaEdits || !field) return undefined;
  const isShorthand =
    holder.type === 'Property' &&
    holder.value === part &&
    lastName(holder.key) === field.text &&
    source.getCommentsInside(holder).length === 0;
  return (fixer) => [
    ...[...schemaEdits, ...field.edits].flatMap((edit) => edit(fixer)),
    declaration && field.text === FIELD
      ? fixer.removeRange([
          declaration.range[0],
          source.getTokenAfter(declaration, { includeComments: true })!.range[0],
        ])
      : fixer.replaceText(isShorthand ? holder : part, field.text),
  ];
}
