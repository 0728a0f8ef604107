import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliEnvironment } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';
import { git } from '../helpers/upgrades.js';

const env = Object.fromEntries(Object.entries(cliEnvironment()).filter(([name]) => !name.startsWith('npm_')));
const exec = (cwd, file, ...args) => execFileSync(file, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

const CONSUMER = `
import { type Report, run } from 'tfmatrix';
const report: Report = await run({ dirs: ['module'], terraform: ['1.15.5'], providerModes: { '*': 'inferred' } });
// @ts-expect-error: this fails to compile if the types are missing.
const wrong: number = report.cells[0]?.status;
console.log(wrong);
`;

const SOURCES = {
  'a tarball': () => {
    const dir = temporaryDir();
    exec(projectDir, 'npm', 'pack', '--pack-destination', dir);
    return join(dir, readdirSync(dir)[0]);
  },
  git: () => `git+file://${projectDir}`,
};

const rootWith = (code) => `terraform {\n  backend "s3" {}\n}\n${code}`;
const DATA = 'resource "terraform_data" "a" {}\n';

/** Runs `check` on two edits in a repository of two roots: one that is harmless, and one that renames a resource. */
function expectCheckToWork(command) {
  const cwd = writeTree({ '.terraform-version': '1.9.8\n', 'a/main.tf': rootWith(DATA), 'b/main.tf': rootWith(DATA) });
  git(cwd, 'init', '--initial-branch', 'main');
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-m', 'first');
  const checkWith = (code) => {
    writeTree({ 'a/main.tf': rootWith(code) }, cwd);
    const { status, stdout, stderr } = spawnSync(command, ['check', '--no-cache', '--json', '-'], {
      cwd,
      env,
      encoding: 'utf8',
    });
    expect(stdout, stderr).not.toBe('');
    const { cells, upgrades } = JSON.parse(stdout);
    return {
      exitCode: status,
      cells: cells.map((cell) => [cell.id, cell.status, cell.resources]),
      upgrades: upgrades.map((upgrade) => [upgrade.scenario, upgrade.status]),
    };
  };
  const cells = [['a/terraform@1.9.8', 'pass', 1]];
  expect(checkWith(`${DATA}output "o" {\n  value = 1\n}\n`)).toEqual({
    exitCode: 0,
    cells,
    upgrades: [['a', 'clean']],
  });
  expect(checkWith(DATA.replace('"a"', '"renamed"'))).toEqual({ exitCode: 1, cells, upgrades: [['a', 'destroys']] });
}

// It installs from the npm registry and rebuilds dist/, so it has a script of its own.
test.runIf(process.env.TFMATRIX_TEST_PACKAGE).each(Object.keys(SOURCES))(
  'installed from %s, the command and the library work',
  (source) => {
    const cwd = writeTree({ 'package.json': '{ "type": "module", "private": true }', 'use.ts': CONSUMER });
    cpSync(join(projectDir, 'scenarios/mocked-network'), join(cwd, 'module'), { recursive: true });
    exec(cwd, 'npm', 'install', '--no-audit', '--no-fund', '--allow-git=all', SOURCES[source]());
    const flags = ['--provider-mode', '*=inferred', '--no-cache', '--json', '-'];
    const tfmatrix = (...words) => JSON.parse(exec(cwd, 'node_modules/.bin/tfmatrix', ...words, ...flags));
    const { cells } = tfmatrix('run', 'module', '--terraform', '0.11.14,1.15.5', '--apply');
    expect(cells.map(({ status, resources }) => [status, resources])).toEqual(Array(2).fill(['pass', 5]));
    expect(cells.map(({ log }) => log.includes('Destroy complete!'))).toEqual([true, true]);
    const { upgrades } = tfmatrix('upgrade', 'module', '--from', 'terraform=1.5.7', '--to', 'terraform=1.15.5');
    expect(upgrades.map(({ status }) => status)).toEqual(['clean']);
    expectCheckToWork(join(cwd, 'node_modules/.bin/tfmatrix'));
    exec(
      cwd,
      join(projectDir, 'node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      'use.ts',
    );
    expect(exec(cwd, process.execPath, 'use.js')).toBe('pass\n');
    expect(existsSync(join(cwd, 'node_modules/tfmatrix/schemas/report.schema.json'))).toBe(true);
  },
);

// Under --global, npm prepares a git package without its devDependencies, so `prepare` installs them itself.
test.runIf(process.env.TFMATRIX_TEST_PACKAGE)('installed from git as the README says, it checks a change', () => {
  const prefix = temporaryDir();
  const [, words] = /`npm (install [^`]*) GIT_URL`/.exec(readFileSync(join(projectDir, 'README.md'), 'utf8'));
  exec(prefix, 'npm', ...words.split(' '), '--prefix', prefix, SOURCES.git());
  expectCheckToWork(join(prefix, 'bin/tfmatrix'));
});
