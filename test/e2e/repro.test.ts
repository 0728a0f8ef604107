import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, cliEnvironment, cliJson, cliPath, firstError } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { snapshotTree } from '../helpers/processes.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const BROKEN = 'variable "a" { default = "10.0.0.0/8" }\noutput "a" { value = cidrhost(var.a, 1) }\n';

test("a report's command pastes into a shell and shows the failure", async () => {
  const cwd = writeTree({ "it's $here/main.tf": BROKEN, 'matrix.yml': 'not: valid' });
  const { report } = await cliJson(['run', "it's $here", '--tofu', '1.11.5', '--var', 'a=not "a" range'], { cwd });
  const script = `tfmatrix() { "${process.execPath}" "${cliPath}" "$@"; }; ${report.cells[0].repro} 2>&1; echo "exit $?"`;
  const output = execFileSync('sh', ['-c', script], { cwd, env: cliEnvironment(), encoding: 'utf8' });
  expect(output).toMatch(
    /^\$ tofu plan -out=plan [\s\S]*Error: Error in function call[\s\S]*fails at plan[\s\S]*exit 1\n$/m,
  );
});

test('the folder, the environment and the exact commands are shown only with --verbose', async () => {
  const cwd = writeTree({ 'm/main.tf': BROKEN });
  const ownLines = async (...flags) =>
    (await cli(['repro', 'm', '1.9.8', '--sandbox', 'off', ...flags], { cwd })).stdout.match(/^[#$] .*/gm);
  expect(await ownLines()).toEqual([
    '# Terraform 1.9.8, in a copy of m',
    '$ terraform init',
    '$ terraform validate',
    '$ terraform plan -out=plan',
  ]);
  expect((await ownLines('--verbose')).join('\n')).toMatch(
    /^\$ cd \/.*\n\$ export HOME=.*\n\$ \/\S+terraform init -input=false/m,
  );
});

test.each(['0.11.14', '1.15.5'])('on %s a command and a shell work against a mock', async (version) => {
  const console = await cli(['repro', 'mocked-network', version, '--', 'console'], { input: 'upper("ok")\n' });
  expect([console.code, console.stdout.trim().replaceAll('"', '')]).toEqual([0, 'OK']);
  const input =
    'terraform version; terraform plan -no-color -detailed-exitcode; echo "plan $?"; terraform apply; exit 7';
  const shell = await cli(['repro', 'mocked-network', version, '--shell'], { input, env: { SHELL: '/bin/sh' } });
  expect(shell.code).toBe(7);
  expect(shell.stdout).toMatch(new RegExp(`Terraform v${version}[\\s\\S]*4 to add[\\s\\S]*plan 2`));
  expect(shell.stderr).toMatch(/would run for real[\s\S]*apply is refused/);
});

test.each(['apply', 'destroy'])('-- %s is refused', async (word) => {
  const { code, stderr } = await cli(['repro', 'mocked-network', '1.15.5', '--', word, '-auto-approve']);
  expect([code, stderr]).toEqual([
    2,
    `tfmatrix: "${word}" is refused: provisioners would run for real. Add --apply or --test, which make them harmless\n`,
  ]);
});

test("a crash's stack is saved, and Terraform's log on request", async () => {
  const { stdout } = await cli(['repro', 'splat-on-sensitive-value', '1.9.8', '--no-config', '--log', 'trace'], {
    cwd: join(projectDir, 'test/cases'),
    env: { TMPDIR: temporaryDir() },
  });
  const [log, crash] = [...stdout.matchAll(/^Saved (.*)/gm)].map(([, path]) => readFileSync(path, 'utf8'));
  expect(log).toContain('[TRACE]');
  expect(crash).toMatch(/goroutine \d+/);
});

test('--from takes the versions of an earlier run, and warns of changed sources', async () => {
  const module = (pin) => `provider "null" { version = "${pin}" }\nresource "null_resource" "a" {}\n${BROKEN}`;
  const cwd = writeTree({
    'main.tf': module('2.1.2'),
    'matrix.yml': 'terraform: 1.9\nscenarios: [{ path: ., name: s, vars: { a: bad } }]\n',
  });
  await cli(['run', '--json', 'last.json'], { cwd });
  const same = await cli(['repro', '--from', 'last.json'], { cwd });
  expect([same.code, same.stderr.includes('changed')]).toEqual([1, false]);
  writeTree({ 'main.tf': module('>= 2') }, cwd);
  const changed = await cli(['repro', 's', '1.9', '--from', 'last.json', '--provider-mode', 'null=real'], { cwd });
  expect(changed.stdout).toContain('Installing hashicorp/null v2.1.2');
  expect(changed.stderr).toContain('have changed since last.json');
});

test('--from a report of 0.1.0, where local was real by default, runs no command', async () => {
  const cwd = copyFault('command-at-plan');
  const flags = ['--var', `marker=${cwd}/ran`, '--sandbox', 'off'];
  const { report } = await cliJson(['run', '.', '--terraform', '1.15.5', '--no-probes', ...flags], { cwd });
  const [{ sandboxed: _, ...cell }] = report.cells;
  const providers = { local: { version: '2.9.0', mode: 'real' } };
  writeTree({ 'old.json': JSON.stringify({ ...report, cells: [{ ...cell, providers }] }) }, cwd);
  const { code } = await cli(['repro', '.', '1.15.5', '--from', 'old.json', ...flags], { cwd });
  expect([code, existsSync(join(cwd, 'ran'))]).toEqual([0, false]);
});

slowTest('a bundle fails the same way elsewhere, from an empty cache, and holds no secret', async () => {
  const cwd = writeTree({
    '.gitignore': 'notes.txt\n',
    'vendor/thing/main.tf': 'resource "null_resource" "a" {}\n',
    'app/main.tf': `variable "token" { sensitive = true }\nvariable "other" {\n  sensitive = true\n  default = "canary-default"\n}\ndata "acme_net" "a" {}\nmodule "part" {\n  source = "../part"\n  a = data.acme_net.a.range\n}\nmodule "far" { source = "acme/thing/null" }\noutput "key" { value = length(file("id_rsa")) }\n`,
    'app/ci.tfvars': 'token = "canary-file"\n',
    'app/id_rsa': 'canary-key',
    'app/notes.txt': 'canary-ignored',
    'app/terraform.tfstate': 'canary-state',
    'part/main.tf': BROKEN,
    'matrix.yml':
      'scenarios:\n  - path: app\n    vars: { token: canary-var }\n    varFiles: [ci.tfvars]\n    providers: { acme: { mode: inferred }, "null": { versions: 2.1.2 } }\n    mocks: { data.acme_net: { range: bad } }\n    modules: { acme/thing/null: vendor/thing }\n',
  });
  execFileSync('git', ['init', '-q'], { cwd });
  const elsewhere = temporaryDir();
  const { stdout } = await cli(['repro', 'app', '1.3.9', '--bundle', join(elsewhere, 'bug.tgz')], { cwd });
  expect(stdout).toMatch(/will hold:[\s\S]*matrix\.yml[\s\S]*Left out app\/id_rsa: a key file[\s\S]*Packed \d+ files/);
  execFileSync('tar', ['-xzf', 'bug.tgz'], { cwd: elsewhere });
  const files = Object.entries(snapshotTree(join(elsewhere, 'bug'))).filter(([, hash]) => hash !== 'folder');
  expect(files.filter(([path]) => readFileSync(path, 'utf8').includes('canary'))).toEqual([]);

  const { code, report } = await cliJson(['run'], {
    cwd: join(elsewhere, 'bug'),
    env: { TFMATRIX_CACHE_DIR: temporaryDir() },
  });
  expect(code).toBe(1);
  expect(report.cells).toMatchObject([{ version: '1.3.9', status: 'fail', step: 'plan' }]);
  expect(firstError(report.cells[0])).toMatchObject({
    summary: 'Error in function call',
    file: expect.stringMatching(/part\/main\.tf$/),
    line: 2,
  });
});
