import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { cli, cliJson } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const edit = (path, from, to) => writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));

test.each([[[]], [['--provider', 'random=3.9.0']]])(
  'bundle-passed %j: reproduced, and random is not blamed',
  async (flags) => {
    const dir = temporaryDir();
    await cli(['repro', '.', '1.5.7', ...flags, '--bundle', join(dir, 'b.tgz')], { cwd: copyFault('bundle-passed') });
    await extract({ file: join(dir, 'b.tgz'), cwd: dir });
    const cwd = join(dir, 'b');
    const { code, text, report } = await cliJson(['run', '--verbose'], { cwd });
    expect(text).toContain(
      'Failure reproduced: Invalid reference in variable validation ("validation.condition" in var.high)',
    );
    expect(text).not.toMatch(/Passed|random pin/);
    expect([code, report.cells[0].providers.random]).toMatchObject([0, { version: '3.9.0', listed: false }]);
    expect(report.pins.map(({ subject }) => subject)).toEqual(['terraform']);

    expect((await cli(['run', '--terraform', '1.9.8'], { cwd })).text).toMatch(
      /not reproduced: \S+ passes plan on 1\.9\.8/,
    );
    edit(join(cwd, report.cells[0].diagnostics[0].file), 'var.high > var.low', 'var.high >');
    expect((await cli(['run'], { cwd })).text).toMatch(/not reproduced: \S+ fails in another way/);
  },
);

test('only-new-masks: a second error in a red cell is new, and a moved one is not', async () => {
  const cwd = copyFault('only-new-masks');
  const run = ['run', '.', '--terraform', '1.3.9,1.15.5'];
  const again = () => cliJson([...run, '--baseline', 'a.json', '--only-new'], { cwd });
  await cli([...run, '--json', 'a.json'], { cwd });
  edit(join(cwd, 'main.tf'), /^/, '\n\n');
  expect((await again()).code).toBe(0);
  renameSync(join(cwd, 'pr.tf.txt'), join(cwd, 'pr.tf'));
  const { code, report } = await again();
  expect([code, report.changes.newlyFailing]).toEqual([1, [report.cells[0].id]]);
});

test('provider-bump: the deprecations start with the newer aws, and fail the run on request', async () => {
  const cwd = copyFault('provider-bump');
  const { code, text } = await cli(
    ['run', '.', '--terraform', '1.15.5', '--provider', 'aws=2.70.0,5.100.0', '--json', 'a.json', '--verbose'],
    { cwd },
  );
  expect(code).toBe(0);
  expect(text).toMatch(
    /Argument is deprecated .*aws_s3_bucket\.logs.* after aws 2\.70\.0, by aws 5\.100\.0 where main\.tf:17 .* seen in/,
  );
  const strict = await cli(['report', 'a.json', '--fail-on', 'warnings'], { cwd });
  expect([strict.code, strict.text]).toEqual([1, expect.stringContaining('✗ Terraform prints warnings.')]);
});

test('what tfmatrix rewrites and installs causes no warning that fails the run', async () => {
  const cwd = writeTree({
    'main.tf': `terraform {\n  required_version = ">= 0.12"\n  backend "local" {}\n}\nvariable "a" {}\nresource "null_resource" "a" {}\ndata "terraform_remote_state" "a" {\n  backend = "local"\n  config = { path = "x" }\n}\nresource "acme_thing" "a" {}\n`,
  });
  const releases = ['--terraform', '0.12.31,0.13.7,1.5.7,1.15.5', '--tofu', '1.11.5'];
  const { code, text } = await cli(
    ['run', '.', ...releases, '--provider-mode', 'acme=inferred', '--fail-on', 'warnings', '--verbose'],
    { cwd },
  );
  expect([code, text]).toEqual([0, expect.not.stringContaining("Terraform's warnings")]);
});

slowTest('a failure names its argument and resource, from 0.11 up', async () => {
  const cwd = writeTree({
    'wrong/main.tf': 'resource "null_resource" "a" {\n  triggers = {}\n  colour = "red"\n}\n',
    'missing/main.tf': 'resource "random_integer" "a" {\n  min = 1\n}\n',
  });
  const { report, text } = await cliJson(['run', 'wrong', 'missing', '--terraform', '0.11.14,0.12.31,1.15.5'], { cwd });
  expect(report.cells.map(({ diagnostics: [{ block, argument }] }) => `${block} ${argument}`)).toEqual([
    ...Array(3).fill('null_resource.a colour'),
    ...Array(3).fill('random_integer.a max'),
  ]);
  expect(text).toMatch(/✗ wrong\/main\.tf:3 [^✗]*"colour"[^✗]* fails in wrong, /);
});

test('coverage counts each block that a release reads once', async () => {
  const block = (name, count) => `resource "null_resource" "${name}" {\n  count = "${count}"\n}\n`;
  const cwd = writeTree({
    'main.tf': 'module "a" {\n  source = "./c"\n}\nmodule "b" {\n  source = "./c"\n  n = 2\n}\n',
    'only.tofu': block('tofu', 1),
    'c/main.tf': `variable "n" {\n  default = 0\n}\n${block('some', '${var.n}')}${block('off', 1)}${block('on', 1)}`,
    'c/override.tf': 'resource "null_resource" "off" {\n  count = 0\n}\n',
    'tests/a.tftest.hcl': '',
  });
  const { report, text } = await cliJson(['run', '.', '--terraform', '0.11.14,1.15.5', '--tofu', '1.11.5'], { cwd });
  const [terraform, tofu] = [
    { planned: 2, declared: 3 },
    { planned: 3, declared: 4 },
  ];
  expect(report.cells.map(({ coverage }) => coverage)).toEqual([terraform, terraform, tofu]);
  expect(report.scenarios[0].coverage).toEqual(tofu);
  expect(text).toContain(
    'Planned 3 of 4 resource blocks (not null_resource.off in c). Not tested: apply (--apply); 1 test file (--test).',
  );
});

test('a pin is verified from its minimum version to the newest release that is available', async () => {
  const cwd = writeTree({ 'main.tf': 'terraform { required_version = ">= 1.5.7" }\n' });
  const run = async (releases) => (await cli(['run', '.', '--terraform', releases], { cwd })).text;
  expect(await run('1.5.7,latest')).toContain('the Terraform pin is verified.');
  const partial = await run('1.9.8,latest');
  expect(partial).toMatch(/Passed: .* Not tested: apply \(--apply\); Terraform 1\.5\.7 \(allowed by the pins\)\./);
  expect(partial).not.toContain('verified');
});
