import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repro } from '../../src/index.js';
import { cliJson, verdicts } from '../helpers/cli.js';
import { sharedCacheDir, testSource } from '../helpers/environment.js';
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
    source: testSource,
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
