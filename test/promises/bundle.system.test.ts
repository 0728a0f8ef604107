import { basename, join } from 'node:path';
import { extract } from 'tar';
import { expect, test } from 'vitest';
import { cliJson, firstError } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { BUILDS, fixture, resultsOf } from './support.js';

async function runBundle(path) {
  const dir = temporaryDir();
  await extract({ file: fixture(path), cwd: dir });
  return cliJson(['run'], { cwd: join(dir, basename(path, '.tgz')) });
}

test.each(BUILDS)('a bundle of %s fails as it did, with its variables, files, mocks and module', async (build) => {
  const { report } = await runBundle(`${build}/bundle.tgz`);
  expect(resultsOf(report)).toEqual([['app/terraform@1.9.8', 'fail', 'plan']]);
  expect(firstError(report.cells[0])).toMatchObject({
    file: 'module/app/main.tf',
    line: 13,
    detail: expect.stringContaining('"DEMO a img-1 not a key"'),
  });
});

test("the pin of a bundle's remote module still refuses the release", async () => {
  const { code, report } = await runBundle('08f4655/refused.tgz');
  expect([code, resultsOf(report)]).toEqual([1, [['refused/terraform@1.3.9', 'fail', 'init']]]);
  expect(firstError(report.cells[0]).summary).toBe(report.scenarios[0].reproduces.summary);
});

test('a bundle of an upgrade replaces what it replaced', async () => {
  const { code, report } = await runBundle('08f4655/upgrade.tgz');
  expect([code, report.upgrades]).toMatchObject([
    1,
    [{ status: 'destroys', changes: [{ action: 'replace', address: 'terraform_data.a' }] }],
  ]);
});
