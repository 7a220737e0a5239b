import type { TSESTree } from '@typescript-eslint/utils';
import { statementsOf } from '../../program/syntax/declarations.js';
import { lastName, staticName, type Node } from '../../program/syntax/nodes.js';
import { tagOn, type Tag } from '../../program/syntax/tags.js';
import { isFromLibrary } from '../../models/external-call.js';
import { Topic, type Run } from '../run.js';
import { accessFrom, unknown } from '../values/create.js';
import type { Scope, Unknown, Value } from '../values/types.js';
import { instantiate } from './classes.js';
import { getMember } from './members.js';
import { lookup, moduleScope } from './scopes.js';

/** Type annotations tell what an injected value is. They are read only when one of its methods is called. */

type Type = NonNullable<Unknown['type']>;

/** What a type says: the value itself, the members it has, or a tag on it. */
interface Meaning {
  value?: Value;
  members?: { node: TSESTree.TypeElement; scope: Scope }[];
  tag?: Tag | undefined;
}

const MAX_TYPE_DEPTH = 8;
const TRANSPARENT = /^(?:Readonly|Partial|Required|Pick|Omit|NonNullable|Awaited|Promise|InstanceType|ReturnType)$/;

export function typeOf(declared: Node, scope: Scope): Type | undefined {
  const node = 'typeAnnotation' in declared ? declared.typeAnnotation : undefined;
  return node?.type === 'TSTypeAnnotation' ? { node: node.typeAnnotation, scope } : undefined;
}

/** Adds a declaration's type to a value that says nothing about itself. */
export function annotated(value: Value, declared: Node, scope: Scope): Value {
  if (value.kind !== 'unknown' || scope.run.world.catalog.librariesFor(value.access?.source).length > 0) return value;
  const type = typeOf(declared, scope);
  return type ? unknown(value.id, value.origins, { ...value, type }) : value;
}

function valueOfName(name: Node, scope: Scope): Value | undefined {
  if (name.type === 'Identifier') return lookup(name.name, scope);
  const owner = name.type === 'TSQualifiedName' ? valueOfName(name.left, scope) : undefined;
  return owner && getMember(scope.run, owner, (name as TSESTree.TSQualifiedName).right.name);
}

/** The one class that implements an interface, in the interface's file or the linted one. */
function soleImplementation(name: string, scope: Scope): Value | undefined {
  const { run } = scope;
  const found = [...new Set([scope.frame.module, run.world.project.linted])].flatMap((module) =>
    (module.text.includes('implements') ? statementsOf(module.program!) : []).flatMap((statement) => {
      const node = 'declaration' in statement ? statement.declaration : statement;
      const isOne =
        node?.type === 'ClassDeclaration' && node.implements?.some((each) => lastName(each.expression) === name);
      return isOne && node.id ? [lookup(node.id.name, moduleScope(run, module))] : [];
    }),
  );
  return found.length === 1 ? found[0] : undefined;
}

function meaningOfNamed(target: Value | undefined, of: Unknown, run: Run, depth: number): Meaning {
  if (target?.kind === 'class') return { value: instantiate(run, target, undefined, undefined) };
  if (target?.kind !== 'unknown') return {};
  if (target.type) return meaningOf(target.type, of, depth + 1);
  if (!isFromLibrary(run, target) || of.access?.givenTo) return {};
  const { source, path } = target.access!;
  return { value: unknown(of.id, of.origins, { atom: true, access: accessFrom(source, path) }) };
}

function combine(meanings: Meaning[]): Meaning {
  return meanings.find((each) => each.value) ?? { members: meanings.flatMap((each) => each.members ?? []) };
}

function meaningOf({ node, scope }: Type, of: Unknown, depth: number): Meaning {
  const { run } = scope;
  const within = (inner: Node): Meaning => meaningOf({ node: inner, scope }, of, depth + 1);
  const byName = (name: Node): Meaning => meaningOfNamed(valueOfName(name, scope), of, run, depth);
  run.spend(1);
  if (depth > MAX_TYPE_DEPTH) return {};
  switch (node.type) {
    case 'TSTypeReference': {
      const argument = node.typeArguments?.params[0];
      return argument && TRANSPARENT.test(lastName(node.typeName)) ? within(argument) : byName(node.typeName);
    }
    case 'TSTypeQuery': {
      const value = valueOfName(node.exprName, scope);
      return value?.kind === 'object' ? { value } : meaningOfNamed(value, of, run, depth);
    }
    case 'TSUnionType':
    case 'TSIntersectionType':
      return combine(node.types.map(within));
    case 'TSTypeAliasDeclaration':
      return within(node.typeAnnotation);
    case 'TSTypeLiteral':
      return { members: node.members.map((member) => ({ node: member, scope })) };
    case 'TSInterfaceDeclaration': {
      const members = node.body.body.map((member) => ({ node: member, scope }));
      const own = combine([{ members }, ...(node.extends ?? []).map((each) => byName(each.expression))]);
      return { ...meaningOfNamed(soleImplementation(node.id.name, scope), of, run, depth), ...own };
    }
    default:
      return {};
  }
}

function meaningOfMember(value: Unknown, run: Run): Meaning {
  const owner = value.parts[0];
  if (value.member === undefined || owner?.kind !== 'unknown') return {};
  const { value: known, members } = describe(owner, run);
  const member = members?.find(({ node }) => 'key' in node && staticName(node.key, node.computed) === value.member);
  const tag = member && tagOn(member.node, member.scope.frame.module.text);
  if (tag) return { tag };
  if (known) return { value: getMember(run, known, value.member) };
  const type = member && typeOf(member.node, member.scope);
  return type ? meaningOf(type, value, 0) : {};
}

/** `inject(Ledger)` or `container.get(Ledger)` says as much as an annotation. */
function injectedClass({ access, member }: Unknown): Value | undefined {
  const call = member === undefined ? access?.calls : undefined;
  return call?.args[0]?.kind === 'class' && /^(?:inject|get|resolve)$/.test(call.name) ? call.args[0] : undefined;
}

const MEANINGS = new Topic<number, Meaning>();

/** What the annotations on a value, or on the value it is a member of, say about it. */
export function describe(value: Unknown, run: Run): Meaning {
  const injected = injectedClass(value);
  if (!value.type && !injected && value.member === undefined) return {};
  run.descend();
  const meaning = run.remember(MEANINGS, value.id, () =>
    injected
      ? meaningOfNamed(injected, value, run, 0)
      : value.type
        ? meaningOf(value.type, value, 0)
        : meaningOfMember(value, run),
  );
  run.ascend();
  return meaning;
}
