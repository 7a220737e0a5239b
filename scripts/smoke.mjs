// Installs the package in new projects outside the checkout, and uses it as the README and docs/adopting.md say.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { before, beforeEach, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { codeBlock } from './smoke/code-block.mjs';
import { checkout, Folder, gitUrl, packTarball, resetApp } from './smoke/project.mjs';
import { assertReportsAndFixes, FIXABLE, reports, UNFIXABLE } from './smoke/reports.mjs';

const repository = new Folder(checkout);
const manifest = JSON.parse(repository.read('package.json'));
const lock = JSON.parse(repository.read('package-lock.json'));
const locked = (name) => `${name}@${lock.packages[`node_modules/${name}`].version}`;

const INSTALLED = `node_modules/${manifest.name}`;
const TYPESCRIPT_TOOLS = [...['typescript', 'typescript-eslint', '@types/node'].map(locked), 'jiti@2.7.0'];
const OLDEST_ESLINT = /[\d.]+/.exec(manifest.peerDependencies.eslint)[0];

const PLAIN_CONFIGS = ['esm.config.mjs', 'commonjs.config.cjs'];
const ALL_CONFIGS = [...PLAIN_CONFIGS, 'typescript.config.ts', 'extends.config.mjs', 'typed.config.mjs'];

const readme = (language) => codeBlock('README.md', manifest.name, language);
const adopting = (heading, language) => codeBlock('docs/adopting.md', heading, language);

/** A project for the checks of the current suite, which share its install. Each starts from the faulty application. */
function projectWith(...packages) {
  const project = Folder.create();
  before(() => project.install(packages));
  beforeEach(() => resetApp(project));
  return project;
}

function itLintsWith(project, configs) {
  for (const config of configs) {
    it(`reports, exits 1 and fixes with ${config}`, () => {
      assertReportsAndFixes(project, 'eslint', `--config ${config}`);
    });
  }
}

function itAudits(project) {
  it('audits with no ESLint config', () => {
    rmSync(join(project.path, 'eslint.config.js'), { force: true });
    assert.equal(project.run('npx --no-install retry-safety --version').trim(), manifest.version);
    const { writes } = JSON.parse(project.run('npx --no-install retry-safety audit --format json'));
    assert.deepEqual(
      writes.map(({ file, line, protection }) => `${file}:${line} ${protection}`),
      ['src/billing.ts:5 none', 'src/tickets.js:4 none'],
    );
    assert.match(project.run('npx --no-install retry-safety audit src'), /2 writes can repeat/);
  });

  it('ends the audit quietly when its reader has gone', () => {
    assert.equal(project.run('( (npx --no-install retry-safety audit 2>&3; echo $? >&3) | true) 3>&1'), '0\n');
  });

  it("audits with the ESLint config's ignores", () => {
    project.write('eslint.config.js', "export default [{ ignores: ['src/tickets.js'] }];");
    assert.match(project.run('npx --no-install retry-safety audit src'), /1 write can repeat/);
  });
}

function itTypeChecks(project) {
  // Without `skipLibCheck`, a shipped declaration that does not resolve is an error.
  it('type-checks in defineConfig', () => {
    project.run(
      'npx tsc --ignoreConfig --noEmit --strict --module nodenext --types node typescript.config.ts types.ts',
    );
  });
}

const tarball = packTarball();

describe('the tarball', () => {
  it('passes publint', () => {
    repository.run(`npx publint run "${tarball}" --strict`);
  });

  it('passes attw', () => {
    repository.run(`npx attw "${tarball}" --profile esm-only`);
  });
});

describe('ESLint 10', () => {
  const project = projectWith(tarball, locked('eslint'), ...TYPESCRIPT_TOOLS);
  itLintsWith(project, ALL_CONFIGS);
  itTypeChecks(project);
  itAudits(project);

  it('links each rule to a page that ships in the package', () => {
    const links = JSON.parse(project.run('node docs-links.mjs'));
    assert.notEqual(links.length, 0);
    for (const [rule, url] of links) {
      const page = fileURLToPath(url);
      assert.ok(page.startsWith(join(project.path, INSTALLED)), page);
      assert.match(readFileSync(page, 'utf8'), new RegExp(`^# .*${rule}`));
    }
  });

  it('loads ./testing by import and by require', () => {
    project.run('node testing.cjs');
  });

  describe('docs/adopting.md', () => {
    before(() => project.write('eslint.config.js', adopting('Set-up', 'js')));

    it('has a CI job that fails on a report', () => {
      const [install, lint] = adopting('CI', 'yaml').match(/(?<=- run: ).*/g);
      project.run(install);
      project.run(`${lint} src`, 1);
      project.run(`${lint} src/lib`);
    });

    it('suppresses old reports in bulk, and fails on new ones', () => {
      const [fix, suppress, prune] = adopting('Starting on old code', 'sh').match(/^npx[^#\n]*/gm);
      const mended = 'export {};\n';
      project.run(`${fix} src`, 1);
      project.run(`${suppress} src`);
      project.run('npx eslint src');

      project.write('src/more.js', project.read('src/tickets.js'));
      assert.deepEqual(reports(project, 'eslint', 'src'), ['more.js:4 no-retry-without-reconciler']);

      project.write('src/more.js', mended);
      project.write('src/tickets.js', mended);
      project.run('npx eslint src', 2);
      project.run(`${prune} src`);
      project.run('npx eslint src');
    });

    it('gives the same reports with --concurrency', () => {
      assert.deepEqual(reports(project, 'eslint', '--concurrency 3 src'), [FIXABLE, UNFIXABLE]);
    });
  });
});

describe('ESLint 9', () => {
  const project = projectWith(tarball, 'eslint@9.39.5', ...TYPESCRIPT_TOOLS);
  itLintsWith(project, ALL_CONFIGS);
  itTypeChecks(project);
});

describe(`ESLint ${OLDEST_ESLINT}, the oldest in the peer range`, () => {
  const project = projectWith(tarball, `eslint@${OLDEST_ESLINT}`, ...TYPESCRIPT_TOOLS);
  itLintsWith(project, PLAIN_CONFIGS);
  itAudits(project);
});

describe('oxlint', () => {
  const project = projectWith(tarball, 'oxlint@1.99.0', 'typescript@7.1.2', locked('@types/node'));

  it('reports, exits 1 and fixes in a TypeScript 7 project', () => {
    project.write('.oxlintrc.json', adopting('oxlint', 'json'));
    assertReportsAndFixes(project, 'oxlint');
    project.run('npx tsc');
  });

  it('is given the rules of recommended by the docs', async () => {
    const { configs } = await import(manifest.name);
    assert.deepEqual(JSON.parse(adopting('oxlint', 'json')).rules, configs.recommended.rules);
  });
});

describe('a JavaScript project, from a git URL', () => {
  const project = projectWith(gitUrl(), locked('eslint'));
  itAudits(project);

  it('gets the files of the tarball', () => {
    project.run(`tar -xzf "${tarball}" && diff -r --exclude node_modules package ${INSTALLED}`);
  });

  it('gets no TypeScript compiler', () => {
    assert.ok(!existsSync(join(project.path, 'node_modules/typescript')));
  });

  it("reports the README's bug in the README's words, exits 1 and fixes it", () => {
    project.write('eslint.config.js', codeBlock('README.md', 'Use', 'js'));
    project.write('pay.js', readme('js'));
    const [{ messages }] = JSON.parse(project.run('npx eslint --format json pay.js', 1));
    assert.deepEqual(
      messages.map(({ message }) => message),
      [readme('text').trim().replaceAll('\n', ' ')],
    );
    project.run('npx eslint --fix pay.js');
    assert.match(project.read('pay.js'), /const idempotencyKey = crypto\.randomUUID\(\);\s+return pRetry/);
  });
});
