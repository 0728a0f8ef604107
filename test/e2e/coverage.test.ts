import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, cliJson } from '../helpers/cli.js';
import { copyFault } from '../helpers/faults.js';
import { writeTree } from '../helpers/tree.js';

test('nothing-planned-passes: a module of which no resource was planned is untested', async () => {
  const cwd = copyFault('nothing-planned-passes');
  const { code, report, text } = await cliJson(['run', '.', '--terraform', '1.15.5', '--apply'], { cwd });
  expect([code, report.scenarios[0].coverage]).toEqual([3, { planned: 0, declared: 1 }]);
  expect(text).toContain('Planned 0 of 1 resource block (not null_resource.each).');
  expect(text).toContain('Incomplete: no resource was planned.');
  expect(report.scenarios[0].blocks[0].error).toMatchObject({ summary: 'Unsupported attribute', line: 17 });
  expect(text).toContain('Unsupported attribute');
  expect(text).not.toContain('Passed');
});

const gated = (name) => `resource "terraform_data" "${name}" {\n  count = var.on == "${name}" ? 1 : 0\n}\n`;
const ON = 'variable "on" {\n  default = ""\n}\n';
const runBlock = (name, more) => `run "${name}" {\n  ${more}\n  variables {\n    on = "${name}"\n  }\n}\n`;

test.each([
  ['terraform', '1.15.5'],
  ['tofu', '1.11.5'],
])('genhtml reads the LCOV file, which has what the tests reached on %s %s', async (tool, version) => {
  const top = writeTree({
    'infra/main.tf': `${ON}${['plan', 'apply', 'inner'].map(gated).join('')}
resource "terraform_data" "never" {
  count = 0
  input = "<script>alert(1)</script>"
}
module "c" {
  source   = "./c"
  for_each = toset(["k"])
}
`,
    'infra/c/main.tf': `${ON}resource "terraform_data" "always" {}\n${gated('inner')}`,
    'infra/tests/a.tftest.hcl':
      runBlock('plan', 'command = plan') +
      runBlock('apply', 'command = apply') +
      runBlock('inner', 'module { source = "./c" }'),
  });
  execFileSync('git', ['init', '-q'], { cwd: top });
  const cwd = join(top, 'infra');
  const flags = ['--test', '--no-probes', '--coverage', 'lcov.info', '--json', 'all.json', '--min-coverage', '66%'];
  const { code, text } = await cli(['run', '.', `--${tool}`, version, ...flags], { cwd });
  expect([code, text]).toEqual([0, expect.stringContaining('Planned 1 of 6 resource blocks (and 3 more in tests)')]);
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  expect(read('lcov.info').match(/(?<=SF:).*|(?<=FNDA:1,terraform_data\.).*/g)).toEqual([
    'infra/c/main.tf',
    'always',
    'inner',
    'infra/main.tf',
    'plan',
    'apply',
  ]);
  const printed = execFileSync('genhtml', ['infra/lcov.info', '-o', 'html'], { cwd: top, encoding: 'utf8' });
  expect(printed).toContain('(4 of 6 functions)');

  const outputs = ['--coverage', 'again.info', '--html', 'all.html'];
  const again = await cli(['report', 'all.json', ...outputs, '--min-coverage', '67'], { cwd });
  expect([again.code, read('again.info')]).toEqual([1, read('lcov.info')]);
  expect(read('all.html')).toContain('input = &quot;&lt;script&gt;alert(1)');
});

test.each([
  [['--min-coverage', ''], 'takes a percentage from 0 to 100'],
  [['--min-coverage', '80', '--steps', 'validate'], 'with the step plan or test'],
])('%j is refused before anything runs', async (flags, message) => {
  const { code, text } = await cli(['run', '.', ...flags], { cwd: writeTree({ 'main.tf': '' }) });
  expect([code, text]).toEqual([2, expect.stringContaining(message)]);
});
