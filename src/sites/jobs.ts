import type { Scope } from '../interpreter/values/types.js';
import { lastNamesIn } from '../knowledge/catalog.js';
import { LIBRARIES } from '../knowledge/libraries/index.js';
import { matches } from '../knowledge/patterns.js';
import type { Library } from '../knowledge/types.js';
import { WRITES } from '../models/abilities.js';
import { runJob } from '../models/repeaters/handlers.js';
import { declarationsIn } from '../program/syntax/declarations.js';
import { enclosingFunction, functionName } from '../program/syntax/functions.js';
import { dottedName, isFunction, lastName, type FunctionNode, type Node } from '../program/syntax/nodes.js';
import { decoratorsOf } from './decorators.js';
import { importedLibraries, LintedFile } from './file.js';
import { definitionsIn, handlerOf, libraryCallingMethod, nodesInSlot, type Definition } from './forms.js';
import { Site } from './site.js';

const ENGINES = LIBRARIES.filter(({ jobs }) => jobs);
const METHOD_NAMES = lastNamesIn(ENGINES.flatMap(({ jobs }) => jobs!.handlers));

/** The directives and type names that mark a handler with no import of its engine. */
const marksOf = ({ jobs }: Library): readonly string[] => (jobs!.directive ? [jobs!.directive] : (jobs!.types ?? []));

function runsOnce({ call, library }: Definition): boolean {
  const { at = [], once = [] } = library.jobs!.count ?? {};
  return at
    .flatMap((slot) => nodesInSlot(call, slot))
    .some((node) => node.type === 'Literal' && once.includes(node.value as number));
}

function typeNamesOf(fn: FunctionNode): string[] {
  const annotated: Node[] = [
    ...fn.params.slice(0, 1),
    ...(fn.parent.type === 'VariableDeclarator' ? [fn.parent.id] : []),
  ];
  return annotated.flatMap((node) => {
    const type =
      'typeAnnotation' in node && node.typeAnnotation?.type === 'TSTypeAnnotation'
        ? node.typeAnnotation.typeAnnotation
        : undefined;
    return type?.type === 'TSTypeReference' ? [lastName(type.typeName)] : [];
  });
}

function directiveOf({ body }: FunctionNode): string | undefined {
  const [first] = body.type === 'BlockStatement' ? body.body : [];
  return first?.type === 'ExpressionStatement' ? first.directive : undefined;
}

/** `step.maxRetries = 0` */
function turnsRetriesOff({ module }: LintedFile, name: string | undefined): boolean {
  return module.program!.body.some((statement) => {
    const set = statement.type === 'ExpressionStatement' ? statement.expression : undefined;
    return (
      set?.type === 'AssignmentExpression' &&
      dottedName(set.left) === `${name}.maxRetries` &&
      set.right.type === 'Literal' &&
      set.right.value === 0
    );
  });
}

/** Whether something other than a call marks a function as this engine's handler. */
function isMarked(file: LintedFile, fn: FunctionNode, library: Library, isImported: boolean): boolean {
  const { directive, types = [], decorators, exportsOfImporter } = library.jobs!;
  const name = functionName(fn);
  if (directive !== undefined && directiveOf(fn) === directive) return !turnsRetriesOff(file, name);
  const isAmbient = (type: string): boolean =>
    !declarationsIn(file.module.program!).has(type) && library.packages.some((each) => each.endsWith('types'));
  if (typeNamesOf(fn).some((type) => types.includes(type) && (isImported || isAmbient(type)))) return true;
  if (!isImported) return false;
  if (
    decorators !== undefined &&
    decoratorsOf(fn).some(({ expression }) => matches(decorators, dottedName(expression)))
  )
    return true;
  return exportsOfImporter === true && name !== undefined && !enclosingFunction(fn) && file.inventory.isExported(name);
}

function markedHandlers(file: LintedFile): { body: Node; library: Library }[] {
  const imported = new Set([...file.ask(importedLibraries).values()].flat());
  const marks = new Set(file.inventory.functions.flatMap((fn) => [...typeNamesOf(fn), directiveOf(fn)]));
  const relevant = ENGINES.filter(
    (library) => imported.has(library) || marksOf(library).some((mark) => marks.has(mark)),
  );
  const { functions, methods } = file.inventory;
  return (relevant.length > 0 ? functions : methods).flatMap((body) => {
    const library =
      relevant.find((each) => isMarked(file, body, each, imported.has(each))) ??
      libraryCallingMethod(file, body, ({ jobs }) => jobs?.subclasses);
    return library ? [{ body, library }] : [];
  });
}

export function jobSites(file: LintedFile): Site[] {
  const defined = definitionsIn(file, ({ jobs }) => jobs?.handlers, METHOD_NAMES).filter((each) => !runsOnce(each));
  const byBody = new Map([...markedHandlers(file), ...defined].map(({ body, library }) => [body, library]));
  const writing = [...byBody].filter(([body]) => file.summaries.ofValue(body, file.module).may & WRITES);
  return writing.map(([body, library]) => {
    const start = (scope: Scope): void => {
      const handler = handlerOf(body, scope, library.name);
      if (handler) runJob(scope.run, handler, library);
    };
    return new Site(file, { module: file.module, node: body, start }, isFunction(body) ? body : undefined, 'job');
  });
}
