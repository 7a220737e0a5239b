import type { TSESTree } from '@typescript-eslint/utils';
import { AUTO_IMPORTS } from '../../knowledge/libraries/http-clients.js';
import { GLOBALS } from '../../program/callees.js';
import type { SourceModule } from '../../program/source-module.js';
import { declarationsIn, isComponent, type Declaration } from '../../program/syntax/declarations.js';
import { assignmentsIn } from '../../program/syntax/mutations.js';
import { boundNames, contains, type Node } from '../../program/syntax/nodes.js';
import { type Run, Topic } from '../run.js';
import { oneOf } from '../values/choices.js';
import { cell, constant, hash, lazyCell, named, UNDEFINED, unknown } from '../values/create.js';
import { Origin, type Cell, type Frame, type Scope, type Value } from '../values/types.js';
import { annotated, typeOf } from './annotations.js';
import { evaluate } from './expressions.js';
import { external, importValue, namespaceOf } from './imports.js';
import { bindPattern, bindUnknownParameter } from './patterns.js';
import { applySetups } from './setups.js';

export function childScope(parent: Scope, node: Node, frame: Frame = parent.frame, onDemand = false): Scope {
  return { run: parent.run, node, parent, frame, onDemand, cells: undefined, self: undefined, home: undefined };
}

const MODULE_SCOPES = new Topic<SourceModule, Scope>();

export function moduleScope(run: Run, module: SourceModule): Scope {
  return run.remember(MODULE_SCOPES, module, () => {
    const frame = { module, fn: undefined, caller: undefined, depth: 0, route: hash(module.path) };
    return { run, node: module.program!, parent: undefined, frame, onDemand: true, cells: undefined };
  });
}

export function define(scope: Scope, name: string, value: Value): void {
  const existing = scope.cells?.get(name);
  if (!existing) (scope.cells ??= new Map()).set(name, cell(value));
  else [existing.value, existing.compute] = [value, undefined];
}

/** A variable that code out of sight assigns may hold anything. */
function withOtherAssignments(name: string, variable: Cell, scope: Scope, seen: readonly Node[], id: Node): void {
  const { run } = scope;
  const accounted = run.focus ? [...seen, run.focus.node] : seen;
  const assignments = assignmentsIn(scope.node).get(name) ?? [];
  if (assignments.every((assignment) => accounted.some((node) => contains(node, assignment)))) return;
  run.write(variable, oneOf([run.read(variable), named(run, name, Origin.Opaque, typeOf(id, scope))]));
}

function initialValue({ init, id, parent }: TSESTree.VariableDeclarator, scope: Scope): Value {
  const isItem = scope.node.type === 'ForOfStatement' || scope.node.type === 'ForInStatement';
  if (init) return annotated(evaluate(init, scope), id, scope);
  const isProp = parent.parent.type === 'ExportNamedDeclaration' && isComponent(scope.frame.module.program!);
  return isItem || isProp || parent.declare ? named(scope.run, boundNames(id)[0] ?? '', Origin.Input) : UNDEFINED;
}

function compute(name: string, declaration: Declaration, scope: Scope, variable: Cell): void {
  const { run } = scope;
  switch (declaration.kind) {
    case 'definition':
      variable.value = evaluate(declaration.node, scope);
      return;
    case 'type':
      variable.value = unknown(run.newId(), 0, { type: { node: declaration.node, scope } });
      return;
    case 'import':
      variable.value = importValue(run, scope.frame.module, declaration.source, declaration.imported);
      applySetups(name, variable, scope);
      return;
    case 'parameter':
      bindUnknownParameter(declaration.pattern, scope);
      applySetups(name, variable, scope);
      return;
    case 'variable': {
      const { declarator } = declaration;
      const value = initialValue(declarator, scope);
      // An initialiser that always throws says nothing about the variable.
      if (!run.state) return;
      bindPattern(declarator.id, value, scope, define);
      const setups = applySetups(name, variable, scope);
      if (!declaration.constant) withOtherAssignments(name, variable, scope, setups, declarator.id);
    }
  }
}

export function findCell(name: string, start: Scope): Cell | undefined {
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    const known = scope.cells?.get(name);
    if (known) return known;
    const declaration = declarationsIn(scope.node).get(name);
    if (!declaration) continue;
    const owner = scope;
    const isSetByRunning = !scope.onDemand && (declaration.kind === 'variable' || declaration.kind === 'parameter');
    const made = isSetByRunning ? cell(UNDEFINED) : lazyCell((variable) => compute(name, declaration, owner, variable));
    (scope.cells ??= new Map()).set(name, made);
    return made;
  }
  return undefined;
}

export function lookup(name: string, scope: Scope): Value {
  if (name === 'undefined') return UNDEFINED;
  const variable = findCell(name, scope);
  if (variable) return scope.run.read(variable);
  if (name === 'Infinity' || name === 'NaN') return constant(Number(name));
  if (name === 'exports') return namespaceOf(scope.frame.module);
  if (AUTO_IMPORTS.has(name)) return external(AUTO_IMPORTS.get(name)!, name);
  return external(GLOBALS, /^(?:globalThis|global|window|self)$/.test(name) ? 'default' : name);
}

/** The nearest scope that has its own `this`. */
export function selfScope(start: Scope): Scope | undefined {
  let scope: Scope | undefined = start;
  while (scope && !scope.self) scope = scope.parent;
  return scope;
}

/** The scope that a `var` belongs to: that of the function's or module's body. */
export function bodyScope(start: Scope): Scope {
  let scope = start;
  while (scope.parent?.frame === start.frame) scope = scope.parent;
  return scope;
}
