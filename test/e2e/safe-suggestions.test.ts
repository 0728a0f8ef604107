import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, cliJson } from '../helpers/cli.js';
import { copyFault } from '../helpers/faults.js';
import { writeTree } from '../helpers/tree.js';

const read = (...path) => readFileSync(join(...path), 'utf8');
const pinIn = (...path) => /required_version = "(.*)"/.exec(read(...path))[1];
const unknown = ({ hazards }) =>
  hazards.map(({ id, tool, affects, file, line }) => `${id} ${tool} ${affects} ${file}:${line}`);

test.each([
  ['m', '0.11.14,0.12.31,1.15.5', '>= 0.12.31, != 1.10.0, != 1.10.1'],
  ['n', '0.11.14,0.12.31,1.9.8', '>= 0.12.31, < 1.10.0'],
  ['o', '1.3.9,1.5.7,1.15.5', '>= 1.3.9, != 1.10.0, != 1.10.1'],
])('pin-write-drops-exclusion: in %s, 1.10.0 stays excluded', async (dir, releases, written) => {
  const cwd = copyFault('pin-write-drops-exclusion');
  const { code } = await cli(['pin', dir, '--terraform', releases, '--write'], { cwd });
  expect([code, pinIn(cwd, dir, 'main.tf')]).toEqual([0, written]);
});

test('floor-from-empty-plan: the pin stays, and a lower one is refused', async () => {
  const cwd = copyFault('floor-from-empty-plan');
  const releases = ['--terraform', '0.13.7,1.3.9,1.5.7'];
  const { code, report } = await cliJson(['pin', ...releases, '--write'], { cwd });
  expect([code, pinIn(cwd, 'main.tf'), report.pins[0].standing]).toEqual([0, '>= 1.5.7', 'backed']);
  expect(unknown(report)).toEqual(['unknown-function terraform >= 0.13.7, <= 1.3.9 main.tf:9']);
  expect((await cli(['run', '.', ...releases, '--pin', '>= 1.3'], { cwd })).code).toBe(1);
});

test('hazard-green: the proposal fails, and the suggestion stops short of the hazard', async () => {
  const cwd = copyFault('hazard-green');
  const propose = (pin, ...flags) => cli(['run', '.', '--terraform', '0.13.7,1.15.5', '--pin', pin, ...flags], { cwd });
  const { code, text } = await propose('>= 0.13.0');
  expect(code).toBe(1);
  expect(text).toContain('required_version = ">= 0.13.0, < 1.1.0"');
  expect((await propose('>= 0.13.0', '--verbose')).text).not.toMatch(/(is|are) verified|holds on/);
  expect((await propose('>= 0.13.0, < 1.1.0')).code).toBe(0);
});

test('pr-suggests-latest: the floor lies between the two, and pin finds it', async () => {
  const cwd = copyFault('pr-suggests-latest');
  const { code, text, report } = await cliJson(['run', '.', '--terraform', '1.5.7,1.15.5', '--verbose'], { cwd });
  expect([code, report.pins[0].suggested]).toEqual([1, null]);
  expect(report.pins[0].gap).toEqual({ above: '1.5.7', upTo: '1.15.5' });
  expect(text).toMatch(/on 1\.5\.7; passes on 1\.15\.5 .*raise the minimum version in .*\(tfmatrix pin \. finds it\)/);
  expect(text).not.toMatch(/(>=|minimum version to) 1\.15\.5/);
  const found = await cliJson(['pin', '--terraform', '1.5.7,1.8.5,1.9.1,1.15.5'], { cwd });
  expect(found.report.pins[0].suggested).toBe('>= 1.9.1');
});

test('a removed function and one in a template count for each tool, across shards', async () => {
  const cwd = writeTree({
    'main.tf': [
      'variable "none" {\n  type    = list(string)\n  default = []\n}',
      'output "a" { value = [for x in var.none : list(x)] }',
      'output "b" { value = [for x in var.none : templatefile("${path.module}/b.tpl", { x = x })] }',
      'output "c" { value = upper("prose(s)") }\n',
    ].join('\n'),
    'b.tpl': 'call(${startswith(x, "a")})\n',
  });
  const args = ['run', '.', '--terraform', '0.12.31,0.13.7,1.3.9', '--tofu', '1.9.1'];
  for (const index of [1, 2]) await cli([...args, '--shard', `${index}/2`, '--json', `${index}.json`], { cwd });
  const merged = await cli(['report', '1.json', '2.json', '--json', '-'], { cwd });
  expect(unknown(JSON.parse(merged.stdout))).toEqual([
    'unknown-function terraform >= 0.12.31, <= 0.13.7 main.tf:6',
    'unknown-function terraform = 1.3.9 main.tf:5',
    'unknown-function tofu = 1.9.1 main.tf:5',
  ]);
});

test('--write changes the pins of both tools in one go', async () => {
  const pin = 'terraform {\n  required_version = ">= 1.10"\n}\n';
  const cwd = writeTree({ 'main.tf': pin, 'main.tofu': pin });
  const { code } = await cli(['pin', '--terraform', '1.5.7', '--tofu', '1.9.1', '--write'], { cwd });
  expect([code, pinIn(cwd, 'main.tf'), pinIn(cwd, 'main.tofu')]).toEqual([0, '>= 1.5.7', '>= 1.9.1']);
});
