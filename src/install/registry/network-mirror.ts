import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { compareText } from '../../support/collections.js';
import { Trouble } from '../../support/errors.js';
import { sha256OfFile } from '../../support/files.js';
import { sha256 } from '../../support/hash.js';
import { isJsonObject, type JsonObject } from '../../support/json.js';
import { elementsOf } from '../../support/wire/cty.js';
import { extractExecutable } from '../archive/executable.js';
import { extractArchive } from '../archive/extract.js';
import { normalizeHost } from '../cli-config.js';
import { jsonOf } from '../http/body.js';
import { type HttpClient, HttpError, showStatus, showUrl } from '../http/types.js';
import { outageOf } from '../official/outage.js';
import { runnablePlatforms } from '../platform.js';
import { absent, type Fetched, isReleaseNumber, labelOf, nameOf, type SubjectSource } from '../source.js';
import type { CatalogOptions, ProviderAddress } from '../types.js';
import { authorize } from './credentials.js';

/** One provider on a `network_mirror`. Nothing there is signed, and hashes are checked where it gives them. */
export function openNetworkMirror(
  location: string,
  address: ProviderAddress,
  http: HttpClient,
  { env, signal }: CatalogOptions,
): SubjectSource {
  /** Undefined for a file that it lacks. */
  async function read(file: string): Promise<{ url: URL; json: JsonObject } | undefined> {
    if (!location.startsWith('https://') || !URL.canParse(location))
      throw new HttpError('a network_mirror must have an https URL');
    const url = new URL(`./${nameOf(address)}/${file}`, location.replace(/\/?$/, '/'));
    const reply = await http.get(url, await authorize(normalizeHost(url.host), env));
    if (reply.status === 404) return undefined;
    const json = jsonOf(reply);
    if (reply.status !== 200 || !isJsonObject(json))
      throw new HttpError(reply.status === 200 ? `${showUrl(url)} is not a JSON object` : showStatus(reply));
    return { url: reply.url, json };
  }

  async function download(url: URL, hashes: readonly string[], version: string, dir: string): Promise<Fetched> {
    const archive = join(dir, 'archive');
    const reply = await http.download(url, archive, { label: labelOf(address, version) });
    if (reply.status !== 200) throw new HttpError(showStatus(reply));
    // `zh:` is of the archive, and `h1:` of a list of the hashes of its files.
    const hashFiles = async (): Promise<string> => {
      const names = (await extractArchive(archive, join(dir, 'all'), { signal })).sort(compareText);
      const lines = await Promise.all(
        names.map(async (name) => `${await sha256OfFile(join(dir, 'all', name))}  ${name}\n`),
      );
      return `h1:${createHash('sha256').update(lines.join('')).digest('base64')}`;
    };
    if (
      hashes.length > 0 &&
      !hashes.includes(`zh:${await sha256OfFile(archive)}`) &&
      !hashes.includes(await hashFiles())
    )
      throw new Trouble('verification', `${showUrl(url)} matches none of the hashes that its mirror gives`);
    return extractExecutable(archive, address, join(dir, 'unpacked'), signal);
  }

  const rejectAsOutage = (error: unknown): Promise<never> => Promise.reject(outageOf(error));
  return {
    storePath: [`${address.host}+via-${sha256(showUrl(location)).slice(0, 12)}`, address.namespace, address.type],
    recall: () => undefined,
    async list() {
      const found = await read('index.json').catch(rejectAsOutage);
      const versions = Object.keys(found?.json.versions ?? {}).filter(isReleaseNumber);
      return { obtainable: versions, released: versions, partial: true, unknown: !found };
    },
    async find(version) {
      const found = await read(`${version}.json`).catch(rejectAsOutage);
      const [build] = runnablePlatforms()
        .map((platform) => (found?.json.archives as JsonObject | undefined)?.[platform])
        .filter(isJsonObject);
      if (!found || !build || !URL.canParse(String(build.url), found.url.href))
        return absent(`${showUrl(location)} has no such version for this platform`);
      const url = new URL(String(build.url), found.url);
      const hashes = elementsOf(build.hashes).map(String);
      return { kind: 'fetchable', size: async () => null, fetch: (dir) => download(url, hashes, version, dir) };
    },
  };
}

/** Terraform asks every method that serves a provider, and takes a version from the first that has it. */
export function joinSources(sources: readonly [SubjectSource, ...SubjectSource[]]): SubjectSource {
  return {
    storePath: sources[0].storePath,
    recall: () => undefined,
    async list() {
      const offers = await Promise.all(sources.map((source) => source.list()));
      return {
        obtainable: offers.flatMap(({ obtainable }) => obtainable),
        released: offers.flatMap(({ released = [] }) => released),
        ...(offers.every(({ partial, unknown }) => partial || unknown) && { partial: true }),
        protocols: Object.assign({}, ...offers.map(({ protocols }) => protocols)),
        unknown: offers.every(({ unknown }) => unknown),
      };
    },
    async find(version) {
      const answers: string[] = [];
      for (const source of sources) {
        const found = await source.find(version);
        if (found.kind !== 'absent') return found;
        answers.push(found.answer);
      }
      return absent(answers.join(', '));
    },
  };
}
