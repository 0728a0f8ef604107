import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../../src/index.js';
import { realBinary, realProvider } from '../helpers/binaries.js';
import { cli, cliEnvironment, cliJson } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';

function project() {
  const settings = { vars: '{ a: 1 }', mocks: '{ data.acme_a: { b: 1 } }', files: '{ given: one }' };
  const matrix = (changed = {}) =>
    `terraform: 0.13.7\nscenarios:\n  - other\n  - path: app\n    varFiles: ../ci.tfvars\n    env: TF_VAR_c\n    modules: { acme/far/null: far }\n    providers: { acme: { mode: inferred } }\n${Object.entries(
      { ...settings, ...changed },
    )
      .map(([key, value]) => `    ${key}: ${value}\n`)
      .join('')}`;
  const cwd = writeTree({
    'app/main.tf': `# ${randomUUID()}\nvariable "a" {}\nvariable "b" {}\nvariable "c" { default = "" }\ndata "acme_a" "a" {}\nmodule "near" { source = "../near" }\nmodule "far" { source = "acme/far/null" }\noutput "t" { value = file("texts/a") }\n`,
    'app/texts/a': 'a',
    'near/main.tf': '',
    'far/main.tf': '',
    'other/main.tf': `# ${randomUUID()}\n`,
    'ci.tfvars': 'b = 1\n',
    'matrix.yml': matrix(),
  });
  return { cwd, matrix };
}

/** The scenarios for which Terraform was started. */
async function started(cwd, { env = {}, ...options } = {}) {
  const ids = new Set();
  const report = await run({
    cwd,
    env: cliEnvironment(env),
    ...options,
    onEvent: (event) => event.type === 'step' && ids.add(event.id),
  });
  expect(report.cells.map(({ cached }) => cached)).toEqual(report.cells.map(({ id }) => !ids.has(id)));
  return [...ids].map((id) => id.split('/')[0]).sort();
}

test('a second run starts nothing, and each input reruns just what it touches', async () => {
  const { cwd, matrix } = project();
  expect(await started(cwd)).toEqual(['app', 'other']);
  expect(await started(cwd)).toEqual([]);
  for (const file of ['app/main.tf', 'app/texts/a', 'near/main.tf', 'far/main.tf', 'ci.tfvars']) {
    appendFileSync(join(cwd, file), '\n');
    expect([file, await started(cwd)]).toEqual([file, ['app']]);
  }
  expect(await started(cwd, { env: { TF_VAR_c: 'x' } })).toEqual(['app']);
  expect(await started(cwd, { steps: ['init'] })).toEqual(['app', 'other']);
  expect(await started(cwd, { keepPins: true })).toEqual(['app', 'other']);
  for (const changed of [{ vars: '{ a: 2 }' }, { mocks: '{ data.acme_a: { b: 2 } }' }, { files: '{ given: two }' }]) {
    writeTree({ 'matrix.yml': matrix(changed) }, cwd);
    expect([changed, await started(cwd)]).toEqual([changed, ['app']]);
  }
});

test('another build of the binary or of a provider reruns the cell', async () => {
  const cwd = writeTree({
    'a/main.tf': 'resource "null_resource" "a" {}\n',
    'matrix.yml': 'terraform: 0.13.7\nscenarios: a\n',
  });
  const home = temporaryDir();
  const platform = `${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const copies = [
    [await realBinary('terraform', '0.13.7'), join(home, '.tfenv/versions/0.13.7/terraform')],
    [
      await realProvider('null', '2.1.2'),
      join(
        home,
        `.terraform.d/plugins/registry.terraform.io/hashicorp/null/2.1.2/${platform}/terraform-provider-null_v2.1.2`,
      ),
    ],
  ];
  for (const [{ path }, copy] of copies) cpSync(path, copy);
  const options = { sources: ['installed'], cacheDir: temporaryDir(), env: { HOME: home } };
  expect([await started(cwd, options), await started(cwd, options)]).toEqual([['a'], []]);
  for (const [, copy] of copies) {
    execFileSync('chmod', ['u+w', copy]);
    appendFileSync(copy, '\0');
    expect([copy, await started(cwd, options)]).toEqual([copy, ['a']]);
  }
});

test('another build of tfmatrix reruns the cell', async () => {
  const cwd = writeTree({ 'main.tf': `# ${randomUUID()}\n` });
  const copy = writeTree({ 'package.json': readFileSync(join(projectDir, 'package.json')) });
  for (const name of ['dist', 'keys']) cpSync(join(projectDir, name), join(copy, name), { recursive: true });
  symlinkSync(join(projectDir, 'node_modules'), join(copy, 'node_modules'));
  const args = [join(copy, 'dist/cli/main.js'), 'run', '.', '--terraform', '0.13.7', '--json', '-'];
  const isCached = () =>
    JSON.parse(execFileSync(process.execPath, args, { cwd, env: cliEnvironment(), stdio: 'pipe' })).cells[0].cached;
  expect([isCached(), isCached()]).toEqual([false, true]);
  appendFileSync(join(copy, 'dist/cli/main.js'), '\n');
  expect(isCached()).toBe(false);
});

test('a cell that lacks a file is never cached', async () => {
  const cwd = writeTree({ 'main.tf': `# ${randomUUID()}\noutput "a" { value = file("absent") }\n` });
  const once = async () => (await cliJson(['run', '.', '--terraform', '0.13.7'], { cwd, cache: true })).report.cells[0];
  expect([await once(), await once()]).toMatchObject(Array(2).fill({ status: 'untested', cached: false }));
});

test('reports and matrix.yml beside a root module are not among its files', async () => {
  const cwd = writeTree({ 'main.tf': `# ${randomUUID()}\n`, 'matrix.yml': 'terraform: 0.13.7\n' });
  const flags = ['--json', 'a.json', '--junit', 'a.xml', '--html', 'a.html', '--markdown', 'a.md', '--table', 'b.md'];
  expect((await cli(['run', ...flags], { cwd })).code).toBe(0);
  appendFileSync(join(cwd, 'matrix.yml'), '# a remark\n');
  expect((await cliJson(['run'], { cwd, cache: true })).report.cells).toMatchObject([{ cached: true }]);
});
