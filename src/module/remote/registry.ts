import { normalizeHost, readCliConfig } from '../../install/cli-config.js';
import { jsonOf } from '../../install/http/body.js';
import { type BufferedReply, type HttpClient, showStatus } from '../../install/http/types.js';
import { createDiscovery } from '../../install/registry/discovery.js';
import { hintAtToken, isPublicRegistry } from '../../install/registry/public.js';
import { openNote } from '../../install/store/notes.js';
import type { CatalogOptions } from '../../install/types.js';
import { remember } from '../../support/collections.js';
import { isJsonObject } from '../../support/json.js';
import { parseConstraint, satisfiesTerms, type Term } from '../../versions/constraint.js';
import { isPrerelease, parseVersion, sortVersions, toVersion } from '../../versions/version.js';
import { Refusal, Unavailable } from './outcome.js';
import type { GetPackage } from './packages.js';
import type { Package, PackageStore } from './store.js';
import { resolveSource } from './web.js';

export interface RegistryModule {
  readonly host: string;
  /** `namespace/name/system` */
  readonly path: string;
}

export type GetRelease = (
  module: RegistryModule,
  constraint: string | undefined,
) => Promise<Package & { version: string }>;

export function createRegistry(
  options: CatalogOptions,
  store: PackageStore,
  http: HttpClient,
  getPackage: GetPackage,
): GetRelease {
  const discover = createDiscovery(http, options.env);
  const lists = new Map<string, Promise<string[]>>();
  const overrideOf = (host: string): unknown =>
    readCliConfig(options.env).services.get(normalizeHost(host))?.['modules.v1'];
  const isLeftOut = (host: string): boolean =>
    isPublicRegistry(host) && !options.sources.includes('official') && !overrideOf(host);

  /** The CLI configuration can redirect a host, so a registry is identified by where its host leads. */
  function keyOf({ host, path }: RegistryModule): string {
    const override = String(overrideOf(host));
    return `${URL.canParse(override) ? override : host} ${path.toLowerCase()}`;
  }

  async function ask({ host, path }: RegistryModule, question: string): Promise<BufferedReply> {
    if (isLeftOut(host)) throw new Unavailable(`${host} is not contacted, since "official" is not among the sources`);
    const service = await discover(host, 'modules.v1');
    if (!service) throw new Unavailable(`${host} offers no module registry`);
    const reply = await service.get(`${path}/${question}`);
    if (reply.status === 401 || reply.status === 403) {
      throw new Unavailable(`${showStatus(reply)}; check the token for ${host} (TF_TOKEN_* or "terraform login")`);
    }
    return reply;
  }

  async function listVersions(module: RegistryModule): Promise<string[]> {
    const reply = await ask(module, 'versions');
    if (reply.status === 404 && !isPublicRegistry(module.host))
      throw new Unavailable(`${module.host} says that it has no such module (${hintAtToken(module.host)})`);
    if (reply.status === 404) throw new Refusal(`${module.host} has no such module`);
    if (reply.status !== 200) throw new Unavailable(showStatus(reply));
    const body = jsonOf(reply);
    const first: unknown = isJsonObject(body) && Array.isArray(body.modules) ? body.modules[0] : undefined;
    if (!isJsonObject(first) || !Array.isArray(first.versions))
      throw new Unavailable(`${module.host} sent no version list`);
    const versions = first.versions.filter(isJsonObject).map(({ version }) => String(version));
    return sortVersions(versions.filter((version) => parseVersion(version)));
  }

  async function pickVersion(module: RegistryModule, terms: readonly Term[]): Promise<string> {
    const key = keyOf(module);
    const note = openNote<string[]>(options.cacheDir, 'module-versions', key);
    // An exact version that was listed once needs no new list.
    if (options.offline || isExact(terms)) {
      const remembered = newestAllowed(note.read() ?? [], terms);
      if (remembered) return remembered;
      if (options.offline) throw new Unavailable('it is not in the cache, and --offline is given');
    }
    const versions = await remember(lists, key, async () => {
      const listed = await listVersions(module);
      note.write(listed);
      return listed;
    });
    const version = newestAllowed(versions, terms);
    if (version) return version;
    const newest = newestAllowed(versions, []);
    if (!newest) throw new Refusal(`${module.host} has no stable version of it`);
    throw new Refusal(`no version matches "${terms.map(({ text }) => text).join(', ')}"; the newest is ${newest}`);
  }

  async function download(module: RegistryModule, version: string): Promise<Package> {
    const reply = await ask(module, `${version}/download`);
    if (reply.status !== 200 && reply.status !== 204) throw new Unavailable(showStatus(reply));
    const body = jsonOf(reply);
    const source = (isJsonObject(body) && body.location) || reply.headers['x-terraform-get'];
    if (typeof source !== 'string') throw new Unavailable(`${module.host} gave no location for version ${version}`);
    return { ...(await getPackage(resolveSource(source, reply.url))), stability: 'fixed' };
  }

  return async (module, constraint) => {
    const terms = constraint ? parseConstraint(constraint) : [];
    if (!terms) throw new Refusal(`the version constraint ${JSON.stringify(constraint)} is malformed`);
    const listed = await pickVersion(module, terms);
    // Terraform asks for the version in its normalized form.
    const { segments, prerelease, metadata } = toVersion(listed);
    const version = `${segments.join('.')}${prerelease && `-${prerelease}`}${metadata && `+${metadata}`}`;
    return { ...(await store.keep(`${keyOf(module)} ${version}`, () => download(module, version))), version };
  };
}

function isExact(terms: readonly Term[]): boolean {
  return terms.some(({ operator }) => operator === '=');
}

/** A prerelease is taken only when it is asked for by name. */
function newestAllowed(versions: readonly string[], terms: readonly Term[]): string | undefined {
  return versions.findLast(
    (version) => (isExact(terms) || !isPrerelease(version)) && satisfiesTerms(terms, toVersion(version)),
  );
}
