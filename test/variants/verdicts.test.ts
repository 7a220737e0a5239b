import { describe, expect, it } from 'vitest';
import { reported } from '../support/lint.js';
import { PROGRAMS } from './programs.js';
import { REWRITINGS } from './rewritings.js';

describe.each(Object.entries(REWRITINGS))('%s', (_, { rewrite, extension = 'ts' }) => {
  it.each(PROGRAMS)('keeps the verdicts of %s (%#)', (rule, program) => {
    const options = {
      filename: `code.${extension}`,
      preset: rule === 'no-unguarded-tool-write' ? 'strict' : 'recommended',
    };
    expect(reported(rewrite(program(true)), options)).toEqual([rule]);
    expect(reported(rewrite(program(false)), options)).toEqual([]);
  });

  it('is another way to write them', () => {
    expect(PROGRAMS.some(([, program]) => rewrite(program(true)) !== program(true))).toBe(true);
  });
});
