import { expect, test } from 'vitest';
import { groupBy } from '../../src/support/collections.js';
import rows from '../data/real-modules.json';
import { cliJson } from '../helpers/cli.js';
import { checkOut, clones, NO_CLONES } from '../helpers/clones.js';

const groups = [
  ...groupBy(rows, (row) => `${row.repo} at ${row.ref.slice(0, 8)}, pins ${row.pinLifted ? 'lifted' : 'kept'}`),
];

for (const [name, group] of groups) {
  test(`${name} gets the recorded results`, async ({ skip }) => {
    skip(!clones, NO_CLONES);
    const [{ repo, commit, dir, providers, pinLifted }] = group;
    const cwd = checkOut(repo, commit);
    const versions = group.map(({ version }) => version);
    const { report } = await cliJson(
      [
        ...['run', dir, '--steps', 'init,validate', ...(pinLifted ? [] : ['--keep-pins'])],
        ...['--terraform', versions.filter((version) => !version.startsWith('tofu-')).join()],
        ...['--tofu', versions.flatMap((version) => /^tofu-(.*)/.exec(version)?.[1] ?? []).join()],
        ...Object.entries(providers).flatMap(([provider, version]) => ['--provider', `${provider}=${version}`]),
      ],
      { cwd },
    );
    const found = report.cells.map(
      ({ tool, version, status, step }) => `${tool === 'tofu' ? 'tofu-' : ''}${version} ${status} ${step}`,
    );
    expect(found).toEqual(group.map(({ version, result, step }) => `${version} ${result} ${step}`));
  });
}
