import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runnablePlatforms } from '../install/platform.js';
import { isPublicRegistry, PUBLIC_REGISTRIES } from '../install/registry/public.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import type { Release } from '../versions/version.js';
import type { MockEndpoint } from './mock/types.js';
import { formatAddress } from './required.js';
import type { ResolvedProvider } from './resolve.js';

export function isMocked({ report, obstacle }: ResolvedProvider): boolean {
  return report.mode !== 'real' || obstacle !== null;
}

/**
 * Offers Terraform exactly one version of each provider, by a link in the plugin folder or by reattach, and gives
 * the variables for that. `endpoints` holds one entry for each mocked provider, in order. Terraform gives up on a
 * mock once it cannot signal `pid`. A state may know a provider by the other tool's registry, or by no source.
 */
export function wireProviders(
  providers: readonly ResolvedProvider[],
  endpoints: readonly MockEndpoint[],
  release: Release,
  pluginDir: string,
  pid: number,
  hasState = false,
): Record<string, string> {
  const { providerSources, readsLegacyProviders } = capabilitiesOf(release);
  const mocked = providers.filter(isMocked);
  const reattached: Record<string, unknown> = {};
  mkdirSync(pluginDir, { recursive: true });
  for (const provider of providers) {
    const { address, localName } = provider.required;
    const endpoint = endpoints[mocked.indexOf(provider)];
    if (endpoint?.kind === 'socket') {
      const legacy = `registry.terraform.io/-/${localName}`;
      const hosts = hasState && isPublicRegistry(address.host) ? Object.values(PUBLIC_REGISTRIES) : [address.host];
      const names = [
        ...(providerSources ? hosts.map((host) => formatAddress({ ...address, host })) : []),
        ...(!providerSources || (hasState && readsLegacyProviders) ? [legacy] : []),
      ];
      for (const name of names)
        reattached[name] = {
          Protocol: 'grpc',
          ProtocolVersion: endpoint.protocol,
          Pid: pid,
          // Without this, Terraform kills that process when it is done.
          Test: true,
          Addr: { Network: 'unix', String: endpoint.socket },
        };
      continue;
    }
    const executable = endpoint?.path ?? provider.binary?.path;
    if (executable === undefined) throw new Error(`provider ${provider.required.name} has neither a mock nor a binary`);
    // Under Rosetta, Terraform looks in the folder of another platform than ours.
    const dirs = providerSources
      ? runnablePlatforms().map((platform) => join(pluginDir, formatAddress(address), provider.offered, platform))
      : [pluginDir];
    for (const dir of dirs) {
      mkdirSync(dir, { recursive: true });
      symlinkSync(
        executable,
        join(dir, `terraform-provider-${providerSources ? address.type : localName}_v${provider.offered}`),
      );
    }
  }
  return Object.keys(reattached).length === 0 ? {} : { TF_REATTACH_PROVIDERS: JSON.stringify(reattached) };
}
