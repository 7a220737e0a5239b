import { addTo } from '../program/groups.js';
import type { TSESTree } from '@typescript-eslint/utils';
import { isFunction, lastName, perNode, staticName, type Node } from '../program/syntax/nodes.js';
import { walk } from '../program/syntax/walk.js';

/** The members that a file reads, and those that it makes more than data. */
export interface Members {
  readonly read: Set<string>;
  /** The properties of its object literals, by name. */
  readonly given: Map<string, TSESTree.Property[]>;
  readonly methods: Set<string>;
  readonly getters: Set<string>;
  /** Copying or sending some object whole runs code. */
  hasOwnGetter: boolean;
  /** Some getter's name cannot be told. */
  hasNamelessGetter: boolean;
}

export const membersIn: (program: Node) => Members = perNode((program) => {
  const members = {
    read: new Set<string>(),
    given: new Map<string, TSESTree.Property[]>(),
    methods: new Set<string>(),
    getters: new Set<string>(),
    hasOwnGetter: false,
    hasNamelessGetter: false,
  };
  const addGetter = (name: string | undefined, isOwn: boolean): void => {
    if (name !== undefined) members.getters.add(name);
    members.hasNamelessGetter ||= name === undefined;
    members.hasOwnGetter ||= isOwn;
  };
  walk(program, (node) => {
    if (node.type === 'MemberExpression') {
      members.read.add(lastName(node));
    } else if (node.type === 'Property' && node.parent.type === 'ObjectPattern') {
      members.read.add(lastName(node.key));
    } else if (node.type === 'Property' || node.type === 'MethodDefinition' || node.type === 'PropertyDefinition') {
      const name = staticName(node.key, node.computed);
      if (node.type === 'Property' && name !== undefined) addTo(members.given, name, node);
      if ('kind' in node && node.kind === 'get') addGetter(name, node.type === 'Property');
      else if (name === 'toJSON' || (name === 'toString' && node.type === 'Property')) addGetter(name, true);
      else if (name !== undefined && isFunction(node.value)) members.methods.add(name);
    } else if (node.type === 'CallExpression' || node.type === 'NewExpression') {
      const [callee, name] = [lastName(node.callee), node.arguments[1]];
      if (callee === 'defineProperty' && name && staticName(name, true) !== '__esModule')
        addGetter(staticName(name, true), true);
      else if (callee === 'defineProperties' || callee === 'Proxy') addGetter(undefined, true);
    }
  });
  return members;
});
