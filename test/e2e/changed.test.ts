import { appendFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listCells, run } from '../../src/index.js';
import { cli, cliEnvironment, cliJson } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { call } from '../helpers/module-tree.js';
import { isAll } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { git, repositoryOf } from '../helpers/upgrades.js';

const number = (text) => `output "n" { value = tonumber(${text}) }\n`;
const FILES = {
  'matrix.yml':
    'terraform: [1.9.8]\nscenarios:\n  - roots/*\n  - modules/ruled\n  - { path: roots/each, eachVarFile: env/*.tfvars }\n  - { path: roots/vars, varFiles: [shared.tfvars] }\n',
  'README.md': '1',
  'shared.tfvars': 'n = "1"\n',
  'data/n.txt': '1',
  'data/target.txt': '1',
  'modules/inner/main.tf': number('"1"'),
  'modules/outer/main.tf': call('inner', '../inner'),
  'modules/ruled/main.tf': `variable "n" {}\n${number('var.n')}`,
  'examples/a/main.tf': call('m', '../../modules/ruled', 'n = "1"'),
  'roots/alone/main.tf': number('"1"'),
  'roots/auto/main.tf': `variable "n" { default = "x" }\n${number('var.n')}`,
  'roots/auto/a.auto.tfvars': 'n = "1"\n',
  'roots/calls/main.tf': call('outer', '../../modules/outer'),
  'roots/computed/main.tf': number('file("../../data/${lower("N")}.txt")'),
  'roots/each/main.tf': `variable "n" { default = "x" }\n${number('var.n')}`,
  'roots/each/env/dev.tfvars': 'n = "1"\n',
  'roots/exists/main.tf': number('fileexists("extra.txt") ? "x" : "1"'),
  'roots/linked/main.tf': number('file("link.txt")'),
  'roots/reads/main.tf': number('file("../../data/n.txt")'),
  'roots/template/main.tf': number('templatefile("t.tpl", {})'),
  'roots/template/t.tpl': '${file("n.txt")}',
  'roots/template/n.txt': '1',
  'roots/vars/main.tf': `variable "n" {}\n${number('var.n')}`,
};

function project() {
  const cwd = writeTree(FILES);
  symlinkSync('../../data/target.txt', join(cwd, 'roots/linked/link.txt'));
  for (const words of [['init'], ['add', '-A'], ['commit', '-m', 'a'], ['tag', 'v1']]) git(cwd, ...words);
  return cwd;
}

const EDITS = {
  spoil: (cwd, path) => writeTree({ [path]: FILES[path].replace(/\b1\b/, 'x') }, cwd),
  break: (cwd, path) => appendFileSync(join(cwd, path), '{'),
  remove: (cwd, path) => rmSync(join(cwd, path)),
  rename: (cwd, path) => renameSync(join(cwd, path), join(cwd, `${path}.old`)),
  'add a file beside': (cwd, path) => writeTree({ [join(path, '../extra.txt')]: 'x' }, cwd),
  'add code beside': (cwd, path) => writeTree({ [join(path, '../extra.tf')]: 'locals { a = tonumber("x") }' }, cwd),
  'add values beside': (cwd, path) => writeTree({ [join(path, '../z.auto.tfvars')]: 'n = "x"' }, cwd),
};

test('after a random edit, every scenario whose result changes was run', async () => {
  const options = (cwd) => ({ cwd, env: cliEnvironment(), probes: false });
  const resultsIn = async (cwd) =>
    new Map((await run(options(cwd))).cells.map(({ scenario, status }) => [scenario, status]));
  const cwd = project();
  const before = await resultsIn(cwd);
  expect(new Set(before.values())).toEqual(new Set(['pass']));
  const paths = Object.keys(FILES).filter((path) => path !== 'matrix.yml');
  const edits = fc.sample(fc.tuple(fc.constantFrom(...Object.keys(EDITS)), fc.constantFrom(...paths), fc.boolean()), {
    seed: 1,
    numRuns: isAll ? 60 : 15,
  });
  const counts = { changed: 0, leftOut: 0 };
  for (const [kind, path, isCommitted] of edits) {
    EDITS[kind](cwd, path);
    if (isCommitted)
      for (const words of [
        ['add', '-A'],
        ['commit', '--allow-empty', '-m', 'b'],
      ])
        git(cwd, ...words);
    // A matrix.yml that no longer loads is refused either way.
    const after = await resultsIn(cwd).catch((error) => (error.name === 'UsageError' ? null : Promise.reject(error)));
    if (after) {
      const ran = (await listCells({ ...options(cwd), changed: 'v1' })).cells.map(({ scenario }) => scenario);
      const changed = [...after].flatMap(([name, status]) => (before.get(name) === status ? [] : name));
      expect(ran, `${kind} ${path}`).toEqual(expect.arrayContaining(changed));
      counts.changed += changed.length;
      counts.leftOut += after.size - ran.length;
    }
    for (const words of [
      ['reset', '--hard', 'v1'],
      ['clean', '-fd'],
    ])
      git(cwd, ...words);
  }
  // Edits that change nothing, or a choice that leaves nothing out, would pass the loop too.
  expect(counts.changed / edits.length).toBeGreaterThan(0.4);
  expect(counts.leftOut / edits.length).toBeGreaterThan(5);
});

test('it runs what a module reaches, and says what it left out', async () => {
  const cwd = writeTree({ 'modules/inner/main.tf': number('"2"') }, project());
  const { report, text } = await cliJson(['run', '--changed', 'v1', '--verbose'], { cwd });
  expect(report.cells.map(({ scenario }) => scenario)).toEqual(['calls', 'computed']);
  expect(text).toMatch(/Not tested: .* \d+ scenarios that no change since v1 reaches\./);
  expect(text).toContain('Left out, as no change since v1 reaches them: alone, auto, ');
  appendFileSync(join(cwd, 'matrix.yml'), '# more\n');
  expect((await cli(['list', '--changed', 'v1'], { cwd })).stdout).toContain('alone');
});

test('reaching nothing is exit code 0, through a list of shards too', async () => {
  const cwd = repositoryOf(main(), { 'README.md': 'new' });
  const flags = ['.', '--terraform', '1.9.8', '--changed', 'v1'];
  const { include } = JSON.parse((await cli(['list', ...flags, '--github-matrix'], { cwd })).stdout);
  const shard = await cli(
    ['run', ...flags, '--shard', include[0].shard, '--json', 'r.json', '--junit', 'r.xml', '--html', 'r.html'],
    { cwd },
  );
  const merged = await cli(['report', 'r.json'], { cwd });
  for (const { code, text } of [shard, merged])
    expect([code, text]).toEqual([0, expect.stringContaining('Nothing to run')]);
});

function main() {
  return { 'main.tf': number('"1"') };
}

test("what the ref's own branch has gained since is no change, and a file that git ignores always is", async () => {
  const cwd = repositoryOf({ ...main(), '.gitignore': '*.tfvars' }, { 'more.tf': '' }, {});
  git(cwd, 'checkout', 'v1');
  const listed = async () =>
    (await listCells({ cwd, env: cliEnvironment(), dirs: ['.'], terraform: ['1.9.8'], changed: 'v2' })).cells.length;
  expect(await listed()).toBe(0);
  writeTree({ 'terraform.tfvars': '' }, cwd);
  expect(await listed()).toBe(1);
});

test('a shallow clone that lacks the ref gets the fix', async () => {
  const cwd = temporaryDir();
  git(cwd, 'clone', '--depth', '1', `file://${repositoryOf(main(), { 'a.tf': '' }, {})}`, '.');
  const { code, text } = await cli(['run', '.', '--changed', 'HEAD~1'], { cwd });
  expect([code, text]).toEqual([2, expect.stringMatching(/--changed HEAD~1 was not found.*fetch-depth: 0/)]);
});
