import { sha256 } from '../../support/hash.js';
import { normalizeHost, readCliConfig } from '../cli-config.js';
import { withNetrcLogin } from '../http/netrc.js';
import { type BufferedReply, type HttpClient, HttpError, showStatus, showUrl } from '../http/types.js';
import { outageOf } from '../official/outage.js';
import { fetchExecutable, sizeOfFirst } from '../official/signed-archive.js';
import { openStoredList } from '../official/stored-list.js';
import { PLATFORM, runnablePlatforms } from '../platform.js';
import { absent, type Lookup, labelOf, type Offer, type SubjectSource } from '../source.js';
import type { CatalogOptions, ProviderAddress } from '../types.js';
import type { Discover, Service } from './discovery.js';
import { correctProtocols } from './opentofu-protocols.js';
import { hintAtToken, isPublicRegistry } from './public.js';
import { type ProviderPackage, parsePackage, parseVersions } from './replies.js';
import { verifyPackage } from './verify-package.js';

interface RegistryAccess {
  readonly http: HttpClient;
  readonly discover: Discover;
  readonly options: CatalogOptions;
  notify(message: string): void;
}

/** It holds no key for many providers, and OpenTofu installs those by checksum alone. */
const KEYS_OPTIONAL_ON = 'registry.opentofu.org';

/** One provider in its registry, through the provider registry protocol. */
export function openProviderRegistry(
  address: ProviderAddress,
  { http, discover, options, notify }: RegistryAccess,
): SubjectSource {
  const { host, namespace, type } = address;
  const path = `${namespace}/${type}`;
  const override = readCliConfig(options.env).services.get(normalizeHost(host))?.['providers.v1'];
  // Cache what a `host` block's registry served apart, so that a later run does not take it for the real one's.
  const storePath = [
    override ? `${host}+via-${sha256(showUrl(String(override))).slice(0, 12)}` : host,
    namespace,
    type,
  ];
  const stored = openStoredList(options.cacheDir, storePath.join('/'));

  async function service(): Promise<Service> {
    const found = await discover(host, 'providers.v1');
    if (!found) throw new HttpError(`${host} offers no provider registry`);
    return found;
  }

  function refusal(reply: BufferedReply): HttpError {
    if (reply.status === 200) return new HttpError(`${showUrl(reply.url)} is not a list of versions`);
    return new HttpError(showStatus(reply) + ([401, 403].includes(reply.status) ? ` (${hintAtToken(host)})` : ''));
  }

  async function list(): Promise<Offer> {
    const { url, get } = await service();
    const { reply, offer } = await stored.refresh(
      showUrl(url),
      (request) => get(`${path}/versions`, request),
      parseVersions,
    );
    if (reply.status === 404) return { obtainable: [], unknown: true };
    if (!offer) throw refusal(reply);
    return correctProtocols(address, offer);
  }

  async function find(registry: Service, version: string): Promise<Lookup> {
    for (const platform of runnablePlatforms()) {
      const reply = await registry.get(`${path}/${version}/download/${platform.replace('_', '/')}`);
      if (reply.status === 200) return offerPackage(await withLogin(parsePackage(reply)), version);
      if (reply.status !== 404) throw refusal(reply);
    }
    return absent(
      `${host} has no such version for ${PLATFORM}${isPublicRegistry(host) ? '' : ` (${hintAtToken(host)})`}`,
    );
  }

  /** No file of a package gets the token, and only its archive gets a login from `.netrc`. */
  async function withLogin(found: ProviderPackage): Promise<ProviderPackage> {
    return { ...found, url: await withNetrcLogin(found.url.href, options.env) };
  }

  function offerPackage(found: ProviderPackage, version: string): Lookup {
    const fetch = async (dir: string) => {
      const signed = found.keys.length > 0 || host !== KEYS_OPTIONAL_ON;
      await verifyPackage(http, found, signed);
      if (!signed) notify(`${host} has no key for ${labelOf(address, version)}, so only its checksum is verified`);
      return fetchExecutable(http, [found], { subject: address, version, dir, signal: options.signal });
    };
    return { kind: 'fetchable', size: () => sizeOfFirst(http, [found]), fetch };
  }

  const rejectAsOutage = (error: unknown): Promise<never> => Promise.reject(outageOf(error));
  return {
    storePath,
    recall() {
      const offer = stored.recall();
      return offer && correctProtocols(address, offer);
    },
    list: () => list().catch(rejectAsOutage),
    async find(version) {
      return find(await service().catch(rejectAsOutage), version).catch((error: unknown) => {
        if (error instanceof HttpError && !error.unreachable) throw error;
        return rejectAsOutage(error);
      });
    },
  };
}
