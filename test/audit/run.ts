import { run } from '../../src/audit/command.js';
import { project } from '../support/project.js';

/** Runs the command line in a folder, and gives what it printed. */
export async function command(cwd, args, terminal = {}) {
  const printed = { stdout: '', stderr: '' };
  const stream = (name) => ({ ...terminal, write: (text) => (printed[name] += text) });
  const status = await run(args, { cwd, stdout: stream('stdout'), stderr: stream('stderr') });
  return { status, ...printed };
}

export async function reportIn(cwd, ...args) {
  const { status, stdout, stderr } = await command(cwd, ['audit', '--format', 'json', ...args]);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

export const reportOf = (files, ...args) => reportIn(project(files).root, ...args);

/** Each write as `file:line protection`. */
export const rowsIn = ({ writes }) => writes.map(({ file, line, protection }) => `${file}:${line} ${protection}`);
