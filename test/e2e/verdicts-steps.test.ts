import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repro } from '../../src/index.js';
import { isOnOffer } from '../helpers/binaries.js';
import { cliJson, verdicts } from '../helpers/cli.js';
import { sharedCacheDir, temporaryDir, testSource } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { sample } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const run = async (cwd, ...args) => (await cliJson(['run', ...args], { cwd })).report;
const errorsOf = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === 'error');

/** Runs one cell as `repro` does, and so without `-json`. */
async function watch(cwd, target, more = {}) {
  let shown = '';
  const onOutput = (text) => (shown += Buffer.from(text).toString());
  const { cell } = await repro({
    cwd,
    cacheDir: sharedCacheDir,
    sources: [testSource],
    scenario: '.',
    ...target,
    ...more,
    onOutput,
  });
  return { cell, shown };
}

test('error-prefix-in-message: a message that starts with "Error: " stays one error, and changes no status', async () => {
  const dir = copyFault('error-prefix-in-message');
  const statuses = [];
  for (const [folder, prefix] of [
    ['plain', ''],
    ['prefixed', 'Error: '],
  ]) {
    const [cell] = (await run(join(dir, folder), '.', '--terraform', '1.9.8')).cells;
    const watched = (await watch(join(dir, folder), { release: '1.9.8' })).cell;
    const error = {
      summary: 'Resource precondition failed',
      detail: `${prefix}the network is of the wrong tier.`,
      line: 13,
    };
    expect([errorsOf(cell), errorsOf(watched)]).toMatchObject([[error], [error]]);
    statuses.push(cell.status);
  }
  expect(statuses[1]).toBe(statuses[0]);
  expect(['pass', 'untested']).toContain(statuses[0]);
});

describe('JSON and text', () => {
  const MESSAGES = [
    'Error: first.',
    'Warning: first.\n\nError: second.\n\nWarning: third.',
    `${'Long '.repeat(14)}words Error: at the wrap.  Two spaces.\nError: on a line of its own.\n  1: indented.`,
  ];
  const rules = MESSAGES.map(
    (message, index) =>
      `variable "v${index}" {\n  default = "a"\n  validation {\n    condition = var.v${index} == "b"\n    error_message = ${JSON.stringify(message)}\n  }\n}\n`,
  );
  // This data source is deprecated.
  const warnings = ['b', 'a', 'c'].map((name) => `data "null_data_source" "${name}" {}\n`).join('');

  test.each(sample(['0.13.7', '1.3.9', '1.9.8', '1.15.5', 'tofu@1.11.5']))(
    'give the same diagnostics on %s',
    async (release) => {
      const [version, tool = 'terraform'] = release.split('@').reverse();
      const cwd = writeTree({ 'main.tf': rules.join('') + warnings });
      const [cell] = (await run(cwd, '.', `--${tool}`, version, '--no-probes')).cells;
      const { cell: watched, shown } = await watch(cwd, { release });
      expect(errorsOf(cell).map(({ summary }) => summary)).toEqual(Array(3).fill('Invalid value for variable'));
      expect(cell.diagnostics.find(({ severity }) => severity === 'warning').similar).toBeGreaterThanOrEqual(2);
      expect(watched.diagnostics).toEqual(cell.diagnostics);
      expect(cell.log).toMatch(/ -json[\s\S]*^Error: Invalid value for variable\n\n {2}on main\.tf line 1/m);
      expect(cell.log + shown).not.toMatch(/"@level"|"severity"/);
      expect(shown).toMatch(/^Error: Invalid value for variable$/m);
    },
  );
});

test("words about the machine in a module's error_message change no status, even where they are interpolated", async () => {
  const messages = [
    'It is wrong.',
    'write plan: no space ${lower("LEFT")} on device',
    'Failed to ${"download"} module',
    'x\\npanic: ${"boom"}\\nTERRAFORM CRASH',
    'See ${"/tm"}p and ${"/ru"}n: too many levels of ${"symbolic"} links',
  ];
  const files = messages.map((message, index) => [
    `m${index}/main.tf`,
    `output "a" {\n  value = 1\n  precondition {\n    condition = path.module == ""\n    error_message = "${message}"\n  }\n}\n`,
  ]);
  const folders = messages.map((_, index) => `m${index}`);
  const report = await run(writeTree(Object.fromEntries(files)), ...folders, '--terraform', '1.9.8', '--no-probes');
  expect(Object.values(verdicts(report))).toEqual(messages.map(() => 'fail at validate'));
});

test('upload-folder-to-tilde: from 1.1 scp refuses the files of a folder that go to "~/"', async () => {
  const flags = ['--apply', '--terraform', '0.13.7,1.3.9', '--provider', 'null=2.1.2', '--no-probes'];
  const report = await run(copyFault('upload-folder-to-tilde'), '.', ...flags);
  expect(Object.values(verdicts(report))).toEqual(['pass', 'fail at apply']);
  expect(errorsOf(report.cells[1])[0].detail).toContain('scp: ~/: Is a directory');
});

/** The words that run a command with a tmpfs of this size at `dir`, which no other process sees. */
const onSmallDisk = (dir, kilobytes) => [
  ...['unshare', '-rm', 'sh', '-c'],
  `mount -t tmpfs -o size=${kilobytes}k tmpfs "$0" && exec "$@"`,
  dir,
];
const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0;

describe.runIf(canMount)('full-disk-cached-as-failure', () => {
  test.each(['fail', 'continue'])('is untested and not cached, with on_failure = %s', async (onFailure) => {
    const cwd = copyFault('full-disk-cached-as-failure');
    const text = readFileSync(join(cwd, 'main.tf'), 'utf8');
    writeTree(
      { 'main.tf': text.replace('command = "echo hi"', `\ncommand = "echo hi"\non_failure = ${onFailure}\n`) },
      cwd,
    );
    const args = ['run', '.', '--terraform', '1.9.8', '--apply', '--no-probes'];
    const disk = temporaryDir();
    const full = await cliJson(args, { cwd, cache: true, env: { TMPDIR: disk }, wrapper: onSmallDisk(disk, 80) });
    expect(full.report.cells).toMatchObject([{ status: 'untested', step: 'apply', reason: { code: 'system' } }]);
    const again = await cliJson(args, { cwd, cache: true });
    expect(again.report.cells).toMatchObject([{ status: 'pass', cached: false }]);
  });
});

// conda-forge has no Terraform 0.14 to 1.2. test/execution/working-copy.test.ts checks the copy that those get.
test.for([
  ['move-into-remote-module', '1.1.0', 'fail at plan', /Cross-package move statement/],
  ['move-into-remote-module', '1.2.9', 'fail at plan', /Cross-package move statement/],
  ['move-into-remote-module', '1.3.9', 'pass', /^$/],
  ['stale-lock-entry', '1.0.11', 'pass', /^$/],
  ['stale-lock-entry', '1.1.0', 'fail at validate', /hashicorp\/random/],
  ['stale-lock-entry', '1.2.9', 'pass', /^$/],
  ['stale-lock-entry', '1.3.9', 'pass', /^$/],
])('%s: %s gives "%s"', async ([name, version, verdict, error], { skip }) => {
  skip(!(await isOnOffer(`terraform@${version}`)), `${testSource} has no Terraform ${version}`);
  const folders = name === 'stale-lock-entry' ? ['.'] : [];
  const report = await run(copyFault(name), ...folders, '--terraform', version, '--no-probes');
  expect(Object.values(verdicts(report))).toEqual([verdict]);
  expect(
    errorsOf(report.cells[0])
      .map(({ summary, detail }) => `${summary} ${detail}`)
      .join(),
  ).toMatch(error);
});
