import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { realBinary } from '../helpers/binaries.js';
import { cliJson } from '../helpers/cli.js';
import { sharedCacheDir, temporaryDir, testSource } from '../helpers/environment.js';
import { startFileServer } from '../helpers/loopback.js';
import { startProviderRegistry } from '../helpers/provider-registry.js';
import { writeTree } from '../helpers/tree.js';

// 2.1.0 is the first that speaks protocol 5. Like OpenTofu's registry, the one here says that they all do.
const VERSIONS = ['1.1.0', '1.2.0', '1.3.0', '1.3.1', '2.0.0', '2.1.0', '2.3.0'];

test.each([
  ['hashicorp', ['2.1.0', '2.3.0']],
  ['acme', ['1.1.0', '1.3.1', '2.0.0', '2.1.0', '2.3.0']],
])(
  'with wrong protocols in the list, the minimum of %s/random is found by downloading %j',
  async (namespace, downloaded) => {
    const registry = await startProviderRegistry();
    const empty = await startFileServer();
    onTestFinished(() => Promise.all([registry.close(), empty.close()]));
    const archives = new Map();
    for (const version of VERSIONS)
      archives.set(version, (await registry.add('random', version, { namespace })).archive);
    await realBinary('tofu', '1.11.5');
    const cache = temporaryDir();
    mkdirSync(join(cache, 'tfmatrix-v1'));
    symlinkSync(join(sharedCacheDir, 'tfmatrix-v1/binaries'), join(cache, 'tfmatrix-v1/binaries'));
    const env = {
      TF_CLI_CONFIG_FILE: join(writeTree({ rc: registry.cliConfig() }), 'rc'),
      TFMATRIX_TERRAFORM_MIRROR: empty.url,
      TFMATRIX_TOFU_MIRROR: empty.url,
      TFMATRIX_CACHE_DIR: cache,
      TFMATRIX_SOURCE: `official,${testSource}`,
    };
    const cwd = writeTree({
      'main.tf': `terraform {
      required_providers { random = { source = "${namespace}/random", version = ">= 1.0" } }
    }
    resource "random_pet" "a" {}`,
    });
    const { report } = await cliJson(['run', '.', '--tofu', '1.11.5'], { cwd, env });
    expect(report.probes.map(({ asks, status, providers }) => [asks, providers.random.version, status])).toEqual([
      ['floor', '2.1.0', 'pass'],
    ]);
    expect(VERSIONS.filter((version) => registry.count(archives.get(version)) > 0)).toEqual(downloaded);
  },
);
