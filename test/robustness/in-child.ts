import { fork } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Runs a task of `child.mjs` in a folder, under a 1 GB heap. A crash there cannot take the tests down. */
export async function inChild(cwd, request) {
  const child = fork(new URL('child.mjs', import.meta.url), {
    cwd,
    execArgv: ['--max-old-space-size=1024', '--expose-gc'],
    silent: true,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let result;
  let printed = '';
  child.on('message', (message) => (result = message));
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));
  child.send(request);
  const [code, signal] = await once(child, 'close');
  if (code !== 0) throw new Error(`The linter ended with ${signal ?? code}:\n${printed.slice(0, 2000)}`);
  return { result, printed };
}

export const times = (count, line, separator = '\n') =>
  Array.from({ length: count }, (_, i) => line(i)).join(separator);
