import { expect, it } from 'vitest';
import { reported } from '../../support/lint.js';

export function reports(rule, programs) {
  it.each(Object.entries(programs))('reports %s', (_, code) => expect(reported(code)).toContain(rule));
}

export function spares(rule, programs) {
  it.each(Object.entries(programs))('spares %s', (_, code) => expect(reported(code)).not.toContain(rule));
}

/** Each program is a diff: it has the fault with its `-` lines, and is cured with its `+` lines. */
export function tellsApart(rule, diffs) {
  it.each(Object.entries(diffs))('sees through %s', (_, diff) => {
    expect(reported(diff.replace(/^ {4}(?:\+.*|-)/gm, ''))).toContain(rule);
    expect(reported(diff.replace(/^ {4}(?:-.*|\+)/gm, ''))).toEqual([]);
  });
}
