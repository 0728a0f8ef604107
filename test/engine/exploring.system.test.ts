import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { run } from '../../src/index.js';
import { cliEnvironment } from '../helpers/cli.js';
import { writeTree } from '../helpers/tree.js';

const SECRET = 'canary-secret';

// No module is known to crash the predictor.
const bug = vi.hoisted(() => {
  const state = { in: undefined, calls: [] };
  const wrap = (name, real) =>
    function (...args) {
      state.calls.push(name);
      if (state.in === name) throw new TypeError('cannot read canary-secret');
      return real.apply(this, args);
    };
  return Object.assign(state, { wrap });
});
vi.mock('../../src/inputs/explore/choose-set.js', async (load) => {
  const { SetChooser } = await load();
  SetChooser.prototype.choose = bug.wrap('choose', SetChooser.prototype.choose);
  return { SetChooser };
});
vi.mock('../../src/inputs/explore/retreat.js', async (load) => ({
  retreat: bug.wrap('retreat', (await load()).retreat),
}));
vi.mock('../../src/inputs/explore/cures.js', async (load) => ({
  suggestExactCures: bug.wrap('cures', (await load()).suggestExactCures),
}));
vi.mock('../../src/inputs/explore/smaller.js', async (load) => ({
  listRemovable: bug.wrap('shrink', (await load()).listRemovable),
}));

/** The comment keeps the sets of an earlier test run from being found in the cache. */
const moduleWith = (input) =>
  writeTree({
    'main.tf': `# ${randomUUID()}
terraform { required_version = ">= 1.9.8" }
variable "token" { sensitive = true }
variable "on" {
  type    = bool
  default = false
}
resource "terraform_data" "always" {}
resource "terraform_data" "gated" {
  count = var.on ? 1 : 0
  input = [for _ in range(count.index + 1) : ${input}]
}
`,
  });
const FAILS_EVERYWHERE = '[][0]';
const FAILS_BEFORE_1_12 = 'true || [][0]';

function runWithBugIn(name, cwd, cache = false) {
  Object.assign(bug, { in: name, calls: [] });
  const options = { dirs: ['.'], terraform: ['1.9.8', '1.15.5'], vars: { token: SECRET } };
  return run({ ...options, cache, cwd, env: cliEnvironment() });
}

const crashNotices = ({ notices }) => notices.filter((notice) => notice.includes('cannot read'));
const failingSets = ({ probes }) =>
  probes.filter(({ asks, status }) => asks === 'explore' && status === 'fail').map(({ vars }) => vars);

test.each(['choose', 'cures', 'retreat'])('a crash in %s gives one notice, and no further set', async (name) => {
  const report = await runWithBugIn(name, moduleWith(FAILS_EVERYWHERE));
  expect([report.exitCode, report.cells.map(({ status }) => status)]).toEqual([0, ['pass', 'pass']]);
  expect(crashNotices(report)).toHaveLength(1);
  expect(JSON.stringify(report)).not.toContain(SECRET);
  expect(bug.calls.filter((some) => some === 'choose')).toHaveLength(1);
});

test('a crash in shrinking a set does not lose the fault that it shows', async () => {
  const report = await runWithBugIn('shrink', moduleWith(FAILS_BEFORE_1_12));
  expect([report.exitCode, failingSets(report), crashNotices(report).length]).toEqual([1, [{ on: true }], 1]);
});

test('a search that a crash cut short is not cached', async () => {
  const cwd = moduleWith(FAILS_BEFORE_1_12);
  expect(failingSets(await runWithBugIn('choose', cwd, true))).toEqual([]);
  const report = await runWithBugIn(undefined, cwd, true);
  expect([report.exitCode, failingSets(report), crashNotices(report)]).toEqual([1, [{ on: true }], []]);
});
