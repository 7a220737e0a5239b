import type { WriteStream } from 'node:tty';
import { parseArgs } from 'node:util';
import { version } from '../manifest.js';
import { audit } from './audit.js';
import { FORMATS } from './formats.js';
import { sourcesAt, UsageError } from './sources.js';

const HELP = `Usage: retry-safety audit [PATH...] [options]

Lists each write that a retry, client, job, webhook or tool can repeat, and what protects it.
It reads the JavaScript and TypeScript under each PATH, or under the current folder, and skips
dependencies, tests, and what git or the ESLint config ignores.

Options:
  -f, --format FORMAT     table (the default), json or markdown
      --no-config-lookup  Do not load an ESLint config
  -h, --help              Print this text
  -v, --version           Print the version

Exits with 0 whatever it finds, and with 2 for a bad path, option or setting.`;

const OPTIONS = {
  format: { type: 'string', short: 'f', default: 'table' },
  'no-config-lookup': { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
  version: { type: 'boolean', short: 'v' },
} as const;

const CLEAR_LINE = '\r\x1b[K';

export interface Terminal {
  readonly cwd: string;
  readonly stdout: WriteStream;
  readonly stderr: WriteStream;
}

async function outputOf(args: string[], { cwd, stdout, stderr }: Terminal): Promise<string> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [command, ...paths] = positionals;
  if (values.help) return HELP;
  if (values.version) return version;
  if (command !== 'audit')
    throw new UsageError(
      `${command === undefined ? 'A command is missing' : `${command} is not a command`}.\n\n${HELP}`,
    );
  const format = FORMATS.get(values.format);
  if (!format)
    throw new UsageError(`--format cannot be "${values.format}": expected one of ${[...FORMATS.keys()].join(', ')}.`);

  const sources = await sourcesAt(paths.length > 0 ? paths : ['.'], cwd, !values['no-config-lookup']);
  const showProgress = (text: string): void => {
    if (stderr.isTTY) stderr.write(CLEAR_LINE + text);
  };
  const report = audit(sources, cwd, (done) => showProgress(`Reading file ${done + 1} of ${sources.length}`));
  showProgress('');
  return format(report, stdout.isTTY && stdout.hasColors());
}

/** Runs the command line, and gives its exit status. */
export async function run(args: string[], terminal: Terminal): Promise<number> {
  try {
    terminal.stdout.write(`${await outputOf(args, terminal)}\n`);
    return 0;
  } catch (error) {
    // Node's own errors, of the arguments and of the file system, have a code and say enough.
    if (!(error instanceof UsageError || (error instanceof Error && 'code' in error))) throw error;
    terminal.stderr.write(`retry-safety: ${error.message}\n`);
    return 2;
  }
}
