import { expect } from 'vitest';
import { stringify } from 'yaml';
import { cliJson } from '../helpers/cli.js';
import { checkOut, clones, NO_CLONES } from '../helpers/clones.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const aws = '5.100.0';
const dns = '3.5.0';

/**
 * The roots under terraform/ whose providers conda-forge has in the pinned major version, with the versions to use in
 * place of the locked ones. The other six need github 6, fastly or datadog 4.
 */
const ROOTS = {
  'assets-backup-prod': { google: '7.33.0' },
  'assets-backup-staging': { google: '7.33.0' },
  bastion: { aws, dns },
  bors: { aws },
  crater: { aws, dns },
  'dev-desktops': { aws, dns },
  dns: { aws },
  'dns-delegation': { aws },
  'domain-redirects': { aws },
  'fastly-exporter': { aws },
  'google-workspace': { google: '7.33.0' },
  playground: { aws, dns },
  'rds-databases': { aws, postgresql: '1.26.0' },
  releases: { aws, external: '2.4.0' },
  'rust-forge': { aws },
  'rust-lang-org': { aws: '6.46.0' },
  'rustc-perf': { aws },
  shared: { aws, dns, tls: '4.0.6' },
  'team-members-access': { aws },
};

slowTest(
  "at least 80% of rust-lang/simpleinfra's roots get through the old side's apply",
  { timeout: 3_600_000 },
  async ({ skip }) => {
    skip(!clones, NO_CLONES);
    const scenarios = Object.entries(ROOTS).map(([name, versions]) => ({
      path: `terraform/${name}`,
      upgrades: { from: { terraform: '1.14.9', ...versions }, to: { terraform: '1.15.5' } },
    }));
    const cwd = writeTree(
      { 'matrix.yml': stringify({ scenarios }) },
      checkOut('rust-lang/simpleinfra', 'a1a8a4edba9e'),
    );
    const { report } = await cliJson(['upgrade'], { cwd });
    const stopped = report.upgrades.filter(({ status }) => status === 'untested' || status === 'fail');
    expect(report.upgrades).toHaveLength(scenarios.length);
    expect(stopped.length, stopped.map(({ id, reason }) => `${id}: ${reason?.message}`).join('\n')).toBeLessThanOrEqual(
      scenarios.length * 0.2,
    );
  },
);
