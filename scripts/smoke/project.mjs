import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const checkout = join(import.meta.dirname, '../..');

const workspace = realpathSync(mkdtempSync(join(tmpdir(), 'retry-safety-smoke-')));
process.on('exit', () => rmSync(workspace, { recursive: true }));

/** A folder in which commands run as a user would type them. */
export class Folder {
  constructor(path) {
    this.path = path;
  }

  static create() {
    return new Folder(mkdtempSync(join(workspace, 'folder-')));
  }

  /** Gives what the command printed, and fails unless it exits with the given status. */
  run(command, expectedStatus = 0) {
    const { status, stdout, stderr } = spawnSync(command, { cwd: this.path, shell: true, encoding: 'utf8' });
    assert.equal(status, expectedStatus, `\`${command}\` exited with ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  read(path) {
    return readFileSync(join(this.path, path), 'utf8');
  }

  write(path, text) {
    mkdirSync(dirname(join(this.path, path)), { recursive: true });
    writeFileSync(join(this.path, path), text);
  }

  copyFrom(source, options) {
    cpSync(source, this.path, { recursive: true, ...options });
  }

  /** Makes the folder a project with the sample configs, the probes and the given packages. */
  install(packages) {
    this.write('package.json', JSON.stringify({ private: true, type: 'module' }));
    this.copyFrom(join(import.meta.dirname, 'files'));
    this.run(`npm install --save-dev --prefer-offline ${packages.map((spec) => `"${spec}"`).join(' ')}`);
  }
}

export function packTarball() {
  const folder = Folder.create();
  const output = new Folder(checkout).run(`npm pack --ignore-scripts --pack-destination "${folder.path}"`);
  return join(folder.path, output.trim().split('\n').at(-1));
}

/** Commits the working tree to a new repository, so that uncommitted changes are tried as well. */
export function gitUrl() {
  const folder = Folder.create();
  const left = new Set(['.git', 'node_modules', 'dist'].map((name) => join(checkout, name)));
  folder.copyFrom(checkout, { filter: (path) => !left.has(path) });
  folder.run('git init --quiet && git add --all');
  folder.run('git -c user.name=smoke -c user.email= -c commit.gpgsign=false commit --quiet --message=Snapshot');
  return `git+file://${folder.path}`;
}

/** Puts the sample application, with its faults, in place of whatever an earlier check left. */
export function resetApp(project) {
  for (const path of ['src', 'eslint-suppressions.json']) {
    rmSync(join(project.path, path), { recursive: true, force: true });
  }
  project.copyFrom(join(import.meta.dirname, 'app'));
}
