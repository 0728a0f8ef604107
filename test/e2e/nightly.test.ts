import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, onTestFinished, test } from 'vitest';
import { cli, cliJson } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { startReleaseSite } from '../helpers/release-site.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

function withCases(names, matrix) {
  const cwd = writeTree({ 'matrix.yml': `${matrix}\nscenarios: [${names}]\n` });
  for (const name of names) cpSync(join(projectDir, 'test/cases', name), join(cwd, name), { recursive: true });
  return cwd;
}

test('the night after a breaking release runs only the new cells, names it and fails; an outage is not green', async () => {
  const site = await startReleaseSite({ terraform: ['1.9.8'] });
  onTestFinished(() => site.close());
  const cwd = withCases(['templatefile-unknown-map'], 'terraform: [1.9, latest]');
  const env = { ...site.env, TFMATRIX_CACHE_DIR: temporaryDir() };
  const night = () => cli(['run', '--baseline', 'last.json', '--only-new', '--json', 'last.json'], { cwd, env });

  const first = await night();
  expect(first.code).toBe(0);
  expect(first.stderr).toContain('no baseline');
  await site.add('terraform', '1.10.0');
  const second = await night();
  const { cells, changes } = JSON.parse(readFileSync(join(cwd, 'last.json'), 'utf8'));
  expect(second.code).toBe(1);
  expect(cells.map(({ version, cached, source }) => [version, cached, source])).toEqual([
    ['1.9.8', true, 'official'],
    ['1.10.0', false, 'official'],
  ]);
  expect(changes.newlyFailing).toEqual(['templatefile-unknown-map/terraform@1.10.0']);
  expect(second.stdout.split('\n').slice(0, 4).join()).toContain('1.10.0');
  expect((await night()).code).toBe(0);

  site.fail('', 503);
  const outage = await cliJson(['run', '--terraform', '1.9'], { cwd, env, cache: true });
  expect([outage.code, outage.report.cells[0].status, outage.report.outages.length]).toEqual([3, 'pass', 1]);
  expect((await cli(['run', '--terraform', '1.9', '--offline'], { cwd, env })).code).toBe(0);
});

slowTest('three merged shards equal one run, and a missing shard is exit 3', async () => {
  const cwd = withCases(
    ['templatefile-unknown-map', 'yamldecode-underscore-number'],
    'terraform: [0.12.31, 1.9, 1.10.0]\ntofu: 1.11.5',
  );
  const whole = await cliJson(['run'], { cwd });
  const { include } = JSON.parse((await cli(['list', '--github-matrix', '--shards', '3'], { cwd })).stdout);
  const files = include.map((_job, index) => `${index}.json`);
  for (const [index, { shard, resolved }] of include.entries())
    await cli(['run', '--no-cache', '--shard', shard, '--resolved', resolved, '--json', files[index]], { cwd });
  const merged = await cli(['report', ...files, '--json', '-'], { cwd });
  const essence = ({ cells, differences, pins }) => ({
    cells: cells.map(({ durationMs: _, ...cell }) => cell),
    differences,
    pins,
  });
  expect(files).toHaveLength(3);
  expect(whole.report.differences).toHaveLength(1);
  expect([merged.code, essence(JSON.parse(merged.stdout))]).toEqual([whole.code, essence(whole.report)]);

  const passing = files.filter((file) => JSON.parse(readFileSync(join(cwd, file), 'utf8')).exitCode === 0);
  expect((await cli(['report', ...passing, '--allow-missing'], { cwd })).code).toBe(3);

  const validate = new Ajv({ strict: false }).compile(
    JSON.parse(readFileSync(join(projectDir, 'schemas/report.schema.json'), 'utf8')),
  );
  expect([validate(whole.report), validate.errors]).toEqual([true, null]);
});
