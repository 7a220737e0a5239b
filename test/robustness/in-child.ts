import { fork } from 'node:child_process';
import { once } from 'node:events';
import { afterAll } from 'vitest';

function start() {
  const child = fork(new URL('child.mjs', import.meta.url), {
    execArgv: ['--max-old-space-size=1024', '--expose-gc'],
    silent: true,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const crash = once(child, 'close').then(
    ([code, signal]) => new Error(`The linter ended with ${signal ?? code}:\n${output.slice(0, 2000)}`),
  );
  return { child, crash };
}

/**
 * Gives a function that runs a task of `child.mjs` in a folder, under a 1 GB heap. A crash there cannot take the tests
 * down. The tests of one suite share the process for as long as it answers.
 */
export function childProcess() {
  const started = [];
  let idle;
  afterAll(() => started.forEach((child) => child.kill('SIGKILL')));
  return async (cwd, request) => {
    const { child, crash } = idle ?? start();
    idle = undefined;
    started.push(child);
    child.send({ cwd, ...request });
    const answer = await Promise.race([once(child, 'message'), crash]);
    if (answer instanceof Error) throw answer;
    idle = { child, crash };
    return answer[0];
  };
}

export const times = (count, line, separator = '\n') =>
  Array.from({ length: count }, (_, i) => line(i)).join(separator);
