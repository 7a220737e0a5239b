import { staticName, type Node } from '../program/syntax/nodes.js';
import { stringLiteral, type Source } from './layout.js';

/** A handler's failure value, written again for the unknown outcome. Each of its fields must be understood. */

const VERDICT = /^(?:status|state|outcome|result|kind)$/;
const WORDS = /^(?:error|message|errorMessage|reason|text|details?)$/;
const KEPT = /^(?:ok|success|isError|data|type|id|ref)$|Id$/;

const isText = (node: Node): boolean =>
  node.type === 'TemplateLiteral' || (node.type === 'Literal' && typeof node.value === 'string');

/** In a type, a single word may be one of a few that are allowed. */
const isProse = (node: Node): boolean =>
  node.type === 'TemplateLiteral' ||
  (node.type === 'Literal' && typeof node.value === 'string' && node.value.includes(' '));

/** `keepsShape` is for a result that has a type or a schema: only its words change. */
export function unknownResult(source: Source, result: Node, message: string, keepsShape: boolean): string | undefined {
  const unknown = stringLiteral(source, 'unknown');
  let [hasWords, hasVerdict] = [false, false];

  function fieldsOf(object: Node): string[] | undefined {
    if (object.type !== 'ObjectExpression') return undefined;
    const fields = object.properties.map((field) => {
      if (field.type !== 'Property') return undefined;
      const [name, { key, value }] = [staticName(field.key, field.computed) ?? '', field];
      const saying = (text: string): string => `${source.getText(key)}: ${text}`;
      if (VERDICT.test(name) && isText(value) && !keepsShape) return ((hasVerdict = true), saying(unknown));
      const isWords = keepsShape ? isProse(value) : value.type !== 'ObjectExpression';
      if (WORDS.test(name) && isWords) return ((hasWords = true), saying(message));
      if (name === 'content' && value.type === 'ArrayExpression' && value.elements.length === 1) {
        const inner = fieldsOf(value.elements[0] ?? value);
        return inner && saying(`[{ ${inner.join(', ')} }]`);
      }
      const isData = /^(?:Literal|Identifier|MemberExpression)$/.test(value.type);
      const isVerdict = name === 'type' && source.getText(value).slice(1, -1) !== 'text';
      return KEPT.test(name) && isData && !isVerdict ? source.getText(field) : undefined;
    });
    return fields.every((each) => each !== undefined) ? fields : undefined;
  }

  if (isProse(result)) return message;
  const fields = source.getCommentsInside(result).length === 0 ? fieldsOf(result) : undefined;
  if (!fields || (keepsShape && !hasWords)) return undefined;
  return `{ ${[...fields, ...(keepsShape || hasVerdict ? [] : [`outcome: ${unknown}`])].join(', ')} }`;
}
