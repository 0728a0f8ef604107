import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkCoreConstraint } from '../../src/pins/core-constraint.js';
import { cli, cliJson } from '../helpers/cli.js';
import { projectDir, testSource } from '../helpers/environment.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const casesDir = join(projectDir, 'test/cases');
const cases = JSON.parse(readFileSync(join(casesDir, 'expected.json'), 'utf8'));
const FLAGS = ['--no-config', '--provider', 'null=2.1.2', '--provider', 'random=2.2.1'];
const suggestion = (report, subject = 'terraform') => report.pins.find((pin) => pin.subject === subject)?.suggested;
const pin = (constraint) => `terraform {\r\n  required_version = "${constraint}" # why\r\n}\r\n`;

test.runIf(testSource === 'conda-forge').each([
  ['templatefile-unknown-map', '>= 1.9.8, <= 1.10.3', /^>= 1\.9\.8, != 1\.10\.0, != 1\.10\.1$/],
  ['splat-on-sensitive-value', '>= 1.9.8, <= 1.10.2', /^>= 1\.10\.0$/],
  ['list-and-map-functions', '< 1.4', /<=? 0\.1[34]/],
])('%s gets its pin', async (name, bounds, expected) => {
  const { report, stderr } = await cliJson(['pin', name, '--no-config', '--terraform', bounds], { cwd: casesDir });
  expect(suggestion(report)).toMatch(expected);
  expect(stderr).toMatch(/^Note: Searching \d+ releases.*download/);
});

slowTest.each(Object.keys(cases))(
  'the pin for %s admits no failure, and real binaries read it as predicted',
  async (name) => {
    const { report } = await cliJson(['pin', name, ...FLAGS], { cwd: casesDir, cache: true });
    for (const tool of ['terraform', 'tofu']) {
      const constraint = suggestion(report, tool);
      if (!constraint) continue;
      const results = Object.entries(cases[name].results).filter(([binary]) => binary.startsWith(tool));
      const admits = (version) => checkCoreConstraint(constraint, { tool, version }) === 'allows';
      const failing = results.filter(
        ([, { result, error }]) => result !== 'pass' && !/Core version|currently running version/.test(error),
      );
      expect(failing.map(([binary]) => binary.split('@')[1]).filter(admits)).toEqual([]);
      const versions = results.map(([binary]) => binary.split('@')[1]);
      const real = await cliJson(['run', '.', `--${tool}`, versions.join(), '--keep-pins', '--steps', 'init'], {
        cwd: writeTree({ 'main.tf': pin(constraint) }),
      });
      expect(real.report.cells.map(({ status }) => status === 'pass')).toEqual(versions.map(admits));
    }
    expect(typeof suggestion(report)).toBe(
      report.cells.some(({ tool, status }) => tool === 'terraform' && status === 'pass') ? 'string' : 'object',
    );
  },
);

test("a provider's pin is searched too", async () => {
  const { report } = await cliJson(['pin', 'scenarios/kubernetes-provider', '--provider', 'kubernetes=1.11.0,1.11.1'], {
    cache: true,
  });
  expect(report.cells.map(({ status }) => status)).toEqual(['fail', 'pass']);
  const admits = (version) => checkCoreConstraint(suggestion(report, 'kubernetes'), { tool: 'terraform', version });
  expect([admits('1.11.0'), admits('1.11.1')]).toEqual(['excludes', 'allows']);
});

test("every scenario that uses a module counts, but not an example's own failure", async () => {
  const call = (argument) => `module "m" {\n  source = "../.."\n  ${argument}\n}\n`;
  const cwd = writeTree({
    'main.tf': 'variable "odd" { default = false }\noutput "a" { value = var.odd ? 1 + yamldecode("1_0") : 0 }\n',
    'examples/plain/main.tf': `${call('')}output "a" { value = startswith("a", "a") }\n`,
    'examples/odd/main.tf': call('odd = true'),
    'matrix.yml': 'scenarios: [examples/*]\n',
  });
  const { report } = await cliJson(['pin', '--terraform', '0.13.7,1.9.8,1.10.0'], { cwd });
  expect(report.pins).toMatchObject([
    { dir: '.', suggested: expect.stringMatching(/^>= 0\.13\.7, (< 1\.10|<= 1\.9\.8)/) },
  ]);
});

test('--write refuses while a hazard applies, and with --force changes the pins alone', async () => {
  const upload =
    'resource "terraform_data" "a" {\n  provisioner "file" {\n    content = "a"\n    destination = "$HOME/a"\n    connection { host = "a" }\n  }\n}\n';
  const files = (constraint) => ({
    'main.tf': `${pin(constraint)}module "m" { source = "./m" }\n`,
    'm/main.tf': pin(constraint) + upload,
  });
  const cwd = writeTree(files('>= 1.10.0'));
  const contents = () =>
    Object.fromEntries(['main.tf', 'm/main.tf'].map((name) => [name, readFileSync(join(cwd, name), 'utf8')]));
  const args = ['pin', '--terraform', '1.3.9,1.9.8,1.10.0', '--write'];
  const refused = await cli(args, { cwd });
  expect([refused.code, contents()]).toEqual([1, files('>= 1.10.0')]);
  expect(refused.stdout).toMatch(/\+ {2}required_version = ">= 1\.9\.8"[\s\S]*Nothing was written[\s\S]*m\/main\.tf:7/);
  expect([(await cli([...args, '--force'], { cwd })).code, contents()]).toEqual([0, files('>= 1.9.8')]);
});

test.each([
  ['the module', '', 0],
  ["an example's own code too", 'output "a" { value = strcontains("a", "a") }\n', 1],
])('after --write for a failure in %s, the exit code is that of a new run', async (_name, own, exitCode) => {
  const cwd = writeTree({
    'main.tf': 'output "a" { value = startswith("a", "a") }\n',
    'a/main.tf': 'module "m" { source = "../" }\n',
    'b/main.tf': `module "m" { source = "../" }\n${own}`,
    'matrix.yml': 'scenarios: [a, b]\n',
  });
  const flags = ['--terraform', '0.13.7,1.3.9,1.9.8'];
  const codes = [(await cli(['pin', '--write', ...flags], { cwd })).code, (await cli(['run', ...flags], { cwd })).code];
  expect([codes, readFileSync(join(cwd, 'versions.tf'), 'utf8')]).toEqual([
    [exitCode, exitCode],
    expect.stringContaining('">= 1.3.9"'),
  ]);
});
