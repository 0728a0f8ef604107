import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { realBinary, realProvider } from '../helpers/binaries.js';
import { cliJson, firstError, verdicts } from '../helpers/cli.js';
import { checkOut, clones, NO_CLONES } from '../helpers/clones.js';
import { temporaryDir } from '../helpers/environment.js';
import { canIsolate, ISOLATED } from '../helpers/isolated.js';
import { writeTree } from '../helpers/tree.js';

const OCP_MATRIX = `
terraform: [0.13.7, 1.3.9]
apply: true
providers:
  openstack: { mode: inferred }
  ignition: { mode: inferred }
scenarios:
  - path: .
    files: { data/id_rsa: key, data/id_rsa.pub: key, data/pull-secret.txt: "{}" }
    mocks:
      openstack_networking_port_v2: { all_fixed_ips: [10.0.0.5] }
      data.openstack_networking_subnet_v2: { allocation_pools: [{ start: 10.0.0.10, end: 10.0.0.99 }] }
`;

test('ocp4-upi-powervm fails on its $HOME upload from 1.1, until the commit that fixed it', async ({ skip }) => {
  skip(!clones, NO_CLONES);
  const at = async (commit) => {
    const cwd = writeTree({ 'matrix.yml': OCP_MATRIX }, checkOut('ocp-power-automation/ocp4-upi-powervm', commit));
    return (await cliJson(['run', '--no-probes'], { cwd })).report;
  };
  const [before, after] = [await at('bace4934'), await at('e52052c0')];
  expect([before, after].map((report) => Object.values(verdicts(report)))).toEqual([
    ['pass', 'fail at apply'],
    ['pass', 'pass'],
  ]);
  expect(firstError(before.cells[1]).detail).toBe('Upload failed: scp: $HOME/.ssh: No such file or directory');
});

for (const [repo, commit, providers] of [
  ['aluki/terraform-certificate-selfsigned', '1fe247188336', { tls: '4.3.0' }],
  ['drape-io/terraform-null-context', 'd1d684d0312d', { random: '3.6.1' }],
  ['equinor/terraform-azurerm-sql', 'ea42aec0a3c7', { azurerm: '4.74.0', random: '3.6.1' }],
]) {
  test(`the tests of ${repo} give what terraform test gives with the real providers`, async ({ skip }) => {
    skip(!clones || !canIsolate, NO_CLONES);
    const [cwd, home] = [checkOut(repo, commit), temporaryDir()];
    const flags = Object.entries(providers).flatMap((pair) => ['--provider', pair.join('=')]);
    const { report } = await cliJson(
      ['run', '.', '--steps', 'test', '--no-probes', '--terraform', '1.15.5', ...flags],
      { cwd },
    );

    for (const [name, version] of Object.entries(providers)) {
      const dir = join(
        home,
        'registry.terraform.io/hashicorp',
        name,
        version,
        `linux_${process.arch.replace('x64', 'amd64')}`,
      );
      mkdirSync(dir, { recursive: true });
      symlinkSync((await realProvider(name, version)).path, join(dir, `terraform-provider-${name}_v${version}`));
    }
    const { path } = await realBinary('terraform', '1.15.5');
    const env = { HOME: home, PATH: process.env.PATH, CHECKPOINT_DISABLE: '1' };
    const bare = (...args) =>
      spawnSync(ISOLATED[0], [...ISOLATED.slice(1), path, ...args, '-no-color'], { cwd, env, encoding: 'utf8' });
    expect(bare('init', `-plugin-dir=${home}`)).toMatchObject({ status: 0 });
    const { status, stdout } = bare('test');
    const rows = [...stdout.matchAll(/^ {2}run "(.*)"\.\.\. (\w+)$/gm)].map(([, run, word]) => `${run} ${word}`);
    expect(rows.length).toBeGreaterThan(0);
    expect(report.cells[0].tests.map((row) => `${row.run} ${row.status}`)).toEqual(rows);
    expect(report.exitCode).toBe(status);
  });
}
