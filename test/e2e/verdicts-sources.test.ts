import { existsSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { describe, expect, test } from 'vitest';
import { listCells } from '../../src/index.js';
import { cli, cliEnvironment, cliJson, verdicts } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { writeTree } from '../helpers/tree.js';
import { git } from '../helpers/upgrades.js';

const read = (cwd, path) => readFileSync(join(cwd, path), 'utf8');
const replaceIn = (cwd, path, from, to) => writeTree({ [path]: read(cwd, path).replace(from, to) }, cwd);

function commit(cwd) {
  for (const words of ['init', 'add -A', 'commit --allow-empty -m a']) git(cwd, ...words.split(' '));
  return cwd;
}

describe('changed-skips-test-inputs', () => {
  const fault = (files = {}) => commit(writeTree(files, copyFault('changed-skips-test-inputs')));
  const repository = (files) => commit(writeTree(files));
  const runs = async (cwd) => (await listCells({ cwd, env: cliEnvironment(), changed: 'HEAD' })).cells.length > 0;

  /** Whether anything runs after an edit of a file that nothing reads, and then after these edits. */
  async function runsBeforeAndAfter(cwd, edits) {
    const before = await runs(writeTree({ 'README.md': 'new' }, cwd));
    return [before, await runs(writeTree(edits, cwd))];
  }

  test.each(['tests/setup/main.tf', 'tests/want.txt'])('a change to %s runs, and fails', async (path) => {
    const cwd = fault();
    expect(await runs(cwd)).toBe(false);
    const { code, report } = await cliJson(['run', '--changed', 'HEAD', '--no-probes'], {
      cwd: replaceIn(cwd, path, 'good', 'bad'),
    });
    expect([code, Object.values(verdicts(report))]).toEqual([1, ['fail at test']]);
  });

  test.each(['examples/a/main.tf', 'examples/a/more.tf', 'examples/a/a.txt', 'shared/main.tf'])(
    'an example that a test calls: %s',
    async (path) => {
      const cwd = fault({
        'tests/b.tftest.hcl': 'run "a" {\n  module { source = "./examples/a" }\n}\n',
        'examples/a/main.tf': 'module "a" { source = "../../shared" }\nlocals { a = file("${path.module}/a.txt") }\n',
        'examples/a/a.txt': 'a',
        'shared/main.tf': '',
      });
      expect(await runsBeforeAndAfter(cwd, { [path]: '# new' })).toEqual([false, true]);
    },
  );

  test("a test's helper does not count when tests are not run", async () => {
    const cwd = fault({ 'matrix.yml': 'terraform: [1.9.8]\n' });
    expect(await runsBeforeAndAfter(cwd, { 'tests/setup/main.tf': '' })).toEqual([false, false]);
  });

  test('a script that only an upgrade uses', async () => {
    const cwd = repository({
      'matrix.yml': 'terraform: [1.9.8]\nupgrades:\n  - { from: terraform=1.5.7, to: terraform=1.9.8 }\n',
      'main.tf': 'resource "terraform_data" "a" {\n  provisioner "remote-exec" { script = "setup.sh" }\n}\n',
      'setup.sh': 'true',
    });
    expect(await runsBeforeAndAfter(cwd, { 'setup.sh': 'false' })).toEqual([false, true]);
  });

  test("a module that only an example's old code calls, in an upgrade from a ref", async () => {
    const cwd = repository({
      'matrix.yml': 'terraform: [1.9.8]\nscenarios: [examples/a]\nupgrades:\n  - from: ref=v1\n',
      'examples/a/main.tf': 'module "a" { source = "../../old" }',
      'old/main.tf': '',
      'new/main.tf': '',
    });
    git(cwd, 'tag', 'v1');
    expect(await runsBeforeAndAfter(cwd, { 'new/main.tf': '# a' })).toEqual([false, false]);
    commit(replaceIn(cwd, 'examples/a/main.tf', 'old', 'new'));
    expect([await runs(cwd), await runs(writeTree({ 'old/main.tf': '# a' }, cwd))]).toEqual([false, true]);
  });

  test('a matrix.yml that git ignores, or that lies outside the repository', async () => {
    expect(await runs(fault({ '.gitignore': 'matrix.yml' }))).toBe(true);
    const cwd = fault();
    const outside = join(temporaryDir(), 'matrix.yml');
    renameSync(join(cwd, 'matrix.yml'), outside);
    symlinkSync(outside, join(cwd, 'matrix.yml'));
    expect(await runs(commit(cwd))).toBe(true);
  });

  test.each([
    ['a file that a test reads', { '.gitignore': 'want.txt' }],
    ["a test's helper", { '.gitignore': 'setup/' }],
    ['a file that a computed path may name', { '.gitignore': 'a', a: '', 'b.tf': 'locals { a = file(lower("A")) }' }],
  ])('%s, which git ignores', async (_, files) => {
    expect(await runs(fault(files))).toBe(true);
  });

  test('a rule that makes git ignore a missing file', async () => {
    const cwd = fault({ 'b.tf': 'locals { a = file("build/a.zip") }' });
    expect(await runsBeforeAndAfter(cwd, { '.gitignore': 'build' })).toEqual([false, true]);
  });

  test('a folder under `modules:` that is edited, relinked, ignored or outside the repository', async () => {
    const mapping = (folder, files) =>
      writeTree({
        'matrix.yml': `terraform: [1.9.8]\nscenarios: [app]\nmodules: { acme/a/null: ${folder} }\n`,
        'app/main.tf': 'module "a" { source = "acme/a/null" }',
        'one/main.tf': '',
        'two/main.tf': '',
        ...files,
      });
    expect(await runsBeforeAndAfter(commit(mapping('one')), { 'one/main.tf': '# a' })).toEqual([false, true]);
    expect(await runs(commit(mapping('one', { '.gitignore': 'one' })))).toBe(true);
    expect(await runs(commit(mapping(writeTree({ 'main.tf': '' }))))).toBe(true);

    const cwd = mapping('link');
    symlinkSync('one', join(cwd, 'link'));
    expect(await runs(commit(cwd))).toBe(false);
    rmSync(join(cwd, 'link'));
    symlinkSync('two', join(cwd, 'link'));
    expect(await runs(cwd)).toBe(true);
  });
});

describe('cached-clock-resource', () => {
  async function runTwice(cwd, ...flags) {
    const once = async () =>
      (await cliJson(['run', '.', '--terraform', '1.9.8', '--no-probes', ...flags], { cwd, cache: true })).report;
    await once();
    const [{ status, cached }] = (await once()).cells;
    return { status, cached };
  }
  const fault = () => replaceIn(copyFault('cached-clock-resource'), 'main.tf', 'DEADLINE', '2999-01-01T00:00:00Z');

  test('an apply is run again, while a plan, which reads no clock, is reused', async () => {
    const cwd = fault();
    expect(await runTwice(cwd, '--apply')).toEqual({ status: 'pass', cached: false });
    expect(await runTwice(cwd)).toEqual({ status: 'pass', cached: true });
  });

  test('so is a test whose helper has the resource', async () => {
    const cwd = writeTree({
      'main.tf': '',
      'tests/a.tftest.hcl': 'run "a" {\n  module { source = "./tests/setup" }\n}\n',
      'tests/setup/main.tf': read(fault(), 'main.tf'),
    });
    expect(await runTwice(cwd, '--test')).toEqual({ status: 'pass', cached: false });
  });
});

describe('example-red-on-0-11', () => {
  const EPHEMERAL = 'variable "token" {\n  ephemeral = true\n  default = "t"\n}\n';
  const resultsOf = ({ report }) => report.cells.map(({ version, status, pin }) => [version, status, pin]);

  test('the default matrix is the one that a call by path gets', async () => {
    const list = async (cwd) => (await listCells({ cwd, env: cliEnvironment() })).cells.map(({ id }) => id);
    const cwd = copyFault('example-red-on-0-11');
    const mapped = await list(cwd);
    replaceIn(cwd, 'examples/basic/main.tf', /source.*version[^\n]*/s, 'source = "../.."');
    expect(mapped).toEqual(await list(cwd));
    expect(mapped).toContain('basic/terraform@1.5.7');
  });

  test("the mapped module's pin excludes 0.11.14, so the run passes", async () => {
    const result = await cliJson(['run', '--terraform', '0.11.14,1.5.7'], { cwd: copyFault('example-red-on-0-11') });
    expect([result.code, resultsOf(result)]).toEqual([
      0,
      [
        ['0.11.14', 'fail', 'excludes'],
        ['1.5.7', 'pass', 'allows'],
      ],
    ]);
    expect(result.report.pins.find(({ dir }) => dir === 'examples/basic').declared).toMatchObject([
      { constraint: '>= 1.5.7', file: 'main.tf', line: 2 },
    ]);
  });

  test('pin --write changes the mapped folder only when that is the folder named', async () => {
    async function pinAfterWriting(target) {
      const cwd = writeTree({ 'token.tf': EPHEMERAL }, copyFault('example-red-on-0-11'));
      await cli(['pin', target, '--terraform', '1.9.8,1.10.0', '--write'], { cwd });
      const pinIn = (path) => existsSync(join(cwd, path)) && /required_version = "(.*)"/.exec(read(cwd, path))[1];
      return [pinIn('main.tf'), pinIn('examples/basic/versions.tf')];
    }
    expect(await pinAfterWriting('examples/basic')).toEqual(['>= 1.5.7', '>= 1.10.0']);
    expect(await pinAfterWriting('.')).toEqual(['>= 1.10.0', false]);
  });

  /** The results of a run of the bundle of 1.3.9. */
  async function runBundle(cwd) {
    const dir = temporaryDir();
    await cli(['repro', 'basic', '1.3.9', '--bundle', join(dir, 'bug.tgz')], { cwd });
    await extract({ file: join(dir, 'bug.tgz'), cwd: dir });
    return resultsOf(await cliJson(['run', '--no-probes'], { cwd: join(dir, 'bug') }));
  }

  test("a mapped module's pins are lifted, also in a bundle", async () => {
    const cwd = copyFault('example-red-on-0-11');
    const lifted = [['1.3.9', 'pass', 'excludes']];
    expect(await runBundle(cwd)).toEqual(lifted);
    writeTree({ 'null.tf': 'terraform {\n  required_providers {\n    null = { version = "3.3.0" }\n  }\n}\n' }, cwd);
    const flags = ['--terraform', '1.3.9', '--provider', 'null=3.2.0', '--no-probes'];
    expect(resultsOf(await cliJson(['run', ...flags], { cwd }))).toEqual(lifted);
  });

  test('a failure in a mapped module counts against its own pin', async () => {
    const cwd = writeTree({ 'token.tf': EPHEMERAL }, copyFault('example-red-on-0-11'));
    const { code, report } = await cliJson(['run', '--terraform', '1.9.8,1.10.0'], { cwd });
    expect([code, report.cells[0].errorDirs]).toEqual([1, ['.']]);
    expect(report.pins.find(({ dir }) => dir === '.')).toMatchObject({ standing: 'too-loose' });
  });

  test("in a bundle, a fetched module's pin still refuses the release", async () => {
    const remote = commit(copyFault('example-red-on-0-11'));
    const cwd = writeTree({
      'matrix.yml': 'scenarios: [basic]',
      'basic/main.tf': `module "a" {\n  source = "git::file://${remote}"\n  name = "a"\n}\n`,
    });
    expect(await runBundle(cwd)).toEqual([['1.3.9', 'fail', 'allows']]);
  });
});
