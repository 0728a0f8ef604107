import { join } from 'node:path';
import { isExecutableFile, namesIn } from '../../support/disk.js';
import type { Environment } from '../../support/environment.js';
import { readCliConfig } from '../cli-config.js';
import { serves } from '../mirror-patterns.js';
import { runnablePlatforms } from '../platform.js';
import { isExecutableName, isReleaseNumber } from '../source.js';
import type { ProviderAddress } from '../types.js';

export interface LocalProvider {
  readonly version: string;
  /** A zip when packed, else the executable. */
  readonly path: string;
  readonly packed: boolean;
}

/** What the user's filesystem mirrors and plugin caches hold of a provider, best first. */
export function findLocalProviders(address: ProviderAddress, env: Environment): LocalProvider[] {
  const { filesystemMirrors, pluginCaches } = readCliConfig(env);
  const roots =
    filesystemMirrors?.filter((mirror) => serves(mirror, address)).map(({ location }) => location) ??
    impliedMirrors(env);
  const dirs = [...roots, ...pluginCaches].map((root) => join(root, address.host, address.namespace, address.type));
  return runnablePlatforms().flatMap((platform) =>
    dirs.flatMap((dir) => namesIn(dir).flatMap((name) => readEntry(address, dir, name, platform))),
  );
}

function readEntry(address: ProviderAddress, dir: string, name: string, platform: string): LocalProvider[] {
  if (isReleaseNumber(name)) {
    return namesIn(join(dir, name, platform))
      .filter((file) => isExecutableName(address, file))
      .map((file) => ({ version: name, path: join(dir, name, platform, file), packed: false }))
      .filter(({ path }) => isExecutableFile(path));
  }
  const start = `terraform-provider-${address.type}_`;
  const end = `_${platform}.zip`;
  const version = name.startsWith(start) && name.endsWith(end) ? name.slice(start.length, -end.length) : undefined;
  return isReleaseNumber(version) ? [{ version, path: join(dir, name), packed: true }] : [];
}

/** The folders that Terraform and OpenTofu search when the CLI configuration names none. */
function impliedMirrors(env: Environment): string[] {
  const home = (path: string): string[] => (env.HOME ? [join(env.HOME, path)] : []);
  const support = [...home('Library/Application Support'), '/Library/Application Support'];
  const data = [
    ...(env.XDG_DATA_HOME ? [env.XDG_DATA_HOME] : home('.local/share')),
    ...(env.XDG_DATA_DIRS || '/usr/local/share:/usr/share').split(':').filter(Boolean),
  ];
  return [
    ...home('.terraform.d/plugins'),
    ...(process.platform === 'darwin' ? support.map((dir) => join(dir, 'io.terraform/plugins')) : []),
    ...data.flatMap((dir) => [join(dir, 'terraform/plugins'), join(dir, 'opentofu/plugins')]),
  ];
}
