import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';

describe('the demo', () => {
  let output;
  beforeAll(async () => {
    ({ stdout: output } = await promisify(execFile)(process.execPath, ['demo/run.mjs']));
  });

  it('shows the reports', () => {
    expect(output.match(/retry-safety\/no-[a-z-]+/g)).toEqual([
      'retry-safety/no-fresh-key-in-retry',
      'retry-safety/no-timeout-collapse',
    ]);
  });

  it('shows the fix', () => {
    expect(output).toMatch(/^\+ +const \w+ = randomUUID\(\);$/m);
  });

  it('opens two tickets before the fix and one after', () => {
    expect(output).toMatch(/^Before the fix: 2 requests, 2 tickets$/m);
    expect(output).toMatch(/^After the fix: 2 requests, 1 ticket$/m);
  });
});
