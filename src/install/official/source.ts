import { remember } from '../../support/collections.js';
import { readCliConfig } from '../cli-config.js';
import { createHttpClient } from '../http/client.js';
import { serves } from '../mirror-patterns.js';
import { createDiscovery } from '../registry/discovery.js';
import { joinSources, openNetworkMirror } from '../registry/network-mirror.js';
import { openProviderRegistry } from '../registry/provider.js';
import { nameOf, type Source, type SubjectSource } from '../source.js';
import type { CatalogOptions, ProviderAddress } from '../types.js';
import { openReleaseSite } from './release-site.js';

/** A subject's official home is a release site or a provider's registry and the network mirrors that stand for it. */
export function createOfficialSource(options: CatalogOptions, notify: (message: string) => void): Source {
  const http = createHttpClient(options);
  const discover = createDiscovery(http, options.env);
  const homes = new Map<string, SubjectSource>();
  const openProvider = (address: ProviderAddress): SubjectSource => {
    const { networkMirrors, direct } = readCliConfig(options.env);
    const [first, ...others] = networkMirrors
      .filter((mirror) => serves(mirror, address))
      .map(({ location }) => openNetworkMirror(location, address, http, options));
    const registry = openProviderRegistry(address, { http, discover, options, notify });
    return first
      ? joinSources([first, ...others, ...(direct?.some((method) => serves(method, address)) ? [registry] : [])])
      : registry;
  };
  return (subject) =>
    remember(homes, nameOf(subject), () =>
      typeof subject === 'string' ? openReleaseSite(subject, http, options, notify) : openProvider(subject),
    );
}
