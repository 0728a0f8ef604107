import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cli, cliJson, startCli } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';
import { COMMANDS, flagsInHelp, JSON_COMMANDS } from './command-line.mjs';
import { writeFeatures } from './features.mjs';
import { BUILDS, fixture, lostFields, resultsOf, stored } from './support.js';

let cwd = '';
beforeAll(() => {
  cwd = writeFeatures(realpathSync(mkdtempSync(join(tmpdir(), 'tfm-test-'))));
});
afterAll(() => rmSync(cwd, { recursive: true, force: true }));

const outputs = stored('08f4655/outputs.json');
/** The folder that a build's stored reports were made in. */
const projectOf = (build) => (build === '413294e' ? fixture('project') : cwd);

test.each(COMMANDS)('%s keeps its flags', async (command) => {
  const { stdout } = await cli([...command.split(' '), '--help']);
  expect(flagsInHelp(stdout)).toMatchObject(stored('08f4655/flags.json')[command]);
});

/** A pass never had `blame` or errors, which a stored output cannot show if all of its probes fail. */
function withErrorsOnPasses(output) {
  const { diagnostics, errorDirs } = output.cells?.find(({ status }) => status === 'fail') ?? {};
  const probes = output.probes?.map((probe) =>
    probe.status === 'pass'
      ? {
          blame: [],
          ...probe,
          diagnostics: probe.diagnostics.concat(diagnostics ?? []),
          errorDirs: probe.errorDirs.concat(errorDirs ?? []),
        }
      : probe,
  );
  return probes ? { ...output, probes } : output;
}

test.each(JSON_COMMANDS)('"%s" keeps its JSON fields', async (line) => {
  const { stdout } = await cli(line.split(' '), { cwd });
  expect(lostFields([outputs[line]], [withErrorsOnPasses(JSON.parse(stdout))])).toEqual([]);
});

describe.each(BUILDS)('the matrix.yml of %s, run against its report', (build) => {
  const old = stored(`${build}/report.json`);
  let run = { code: null, report: null };
  beforeAll(async () => {
    const args = ['run', '--baseline', fixture(build, 'report.json'), '--only-new'];
    run = await cliJson(args, { cwd: projectOf(build), cache: true });
  });

  test('gives the same cells, upgrades and results', () => {
    const upgradesOf = ({ upgrades = [] }) => upgrades.map(({ id, status }) => [id, status]);
    expect([resultsOf(run.report), upgradesOf(run.report)]).toEqual([resultsOf(old), upgradesOf(old)]);
  });

  test.runIf(build === '08f4655')('keeps every JSON field', () => {
    // `run` no longer tries the oldest release of a provider with no lower bound, so that probe is gone with its fields.
    const probes = old.probes.filter(({ id }) => id !== 'applied:dev/terraform@1.9.8/null@2.0.0');
    expect([run.report.schemaVersion, lostFields([{ ...old, probes }], [run.report])]).toEqual([1, []]);
  });

  test('finds nothing new', () => {
    expect([run.code, Object.values(run.report.changes).flat()]).toEqual([0, []]);
  });
});

test.each([
  ['run --scenario differs', 0],
  ['run --scenario differs --fail-on differences', 1],
  ['run --scenario too-loose', 1],
  ['run --scenario too-loose --terraform 1.10.0 --fail-on hazards', 1],
  ['run --scenario applied:dev', 0],
  ['run --scenario applied:dev --fail-on warnings', 1],
  ['run --scenario absent', 2],
  ['run --scenario needs-input', 3],
  ['run --scenario solved --no-probes', 3],
  ['run --scenario minimum --no-probes', 0],
  ['run replaced --terraform 1.9.8 --apply', 0],
  ['upgrade replaced --from terraform=1.9.8', 0],
  ['upgrade --scenario released', 1],
  ['repro too-loose 1.10.0', 0],
  ['repro too-loose 1.9.8', 1],
  ['fetch --scenario differs', 0],
])('"%s" exits with %i', async (line, code) => {
  expect((await cli(line.split(' '), { cwd })).code).toBe(code);
});

test.each([
  ['report shard-1.json shard-2.json', 1],
  ['report shard-2.json', 3],
  ['report baseline.json', 0],
])('"%s" exits with %i', async (line, code) => {
  expect((await cli(line.split(' '), { cwd: fixture('08f4655') })).code).toBe(code);
});

test('an interrupted run exits with 130', async () => {
  const { child, done } = startCli(['run', '--no-cache', '--jobs', '1'], { cwd });
  child.stderr.once('data', () => child.kill('SIGINT'));
  expect((await done).code).toBe(130);
});

test.each(BUILDS)('repro --from takes the first failure of a report of %s', async (build) => {
  const { code, text } = await cli(['repro', '--from', fixture(build, 'report.json')], { cwd: projectOf(build) });
  expect([code, text]).toEqual([1, expect.stringMatching(/Unsupported argument.*ephemeral/)]);
});

test.each(BUILDS)('report writes a report of %s in every format', async (build) => {
  const dir = temporaryDir();
  const formats = ['json', 'junit', 'markdown', 'html', 'table'];
  const flags = formats.flatMap((name) => [`--${name}`, name]);
  const { code } = await cli(['report', fixture(build, 'report.json'), ...flags], { cwd: dir });
  expect([code, formats.filter((name) => existsSync(join(dir, name)))]).toEqual([1, formats]);
});

test('a job of an old GitHub matrix lists its share of the cells', async () => {
  const ids = [];
  for (const { shard, resolved } of outputs['list --github-matrix --shards 2'].include) {
    const { stdout } = await cli(['list', '--shard', shard, '--resolved', resolved, '--json'], { cwd });
    ids.push(...JSON.parse(stdout).cells.map(({ id }) => id));
  }
  const { cells } = stored('08f4655/report.json');
  expect(ids.sort()).toEqual(cells.map(({ id }) => id).sort());
});

test('init writes matrix.yml', async () => {
  const dir = writeTree({ 'main.tf': '' });
  expect([(await cli(['init'], { cwd: dir })).code, existsSync(join(dir, 'matrix.yml'))]).toEqual([0, true]);
});
