import type { PublicKey } from 'openpgp';
import { Trouble } from '../../support/errors.js';
import { sha256 } from '../../support/hash.js';
import type { Tool } from '../../versions/version.js';
import { type BufferedReply, type HttpClient, HttpError, showStatus, showUrl } from '../http/types.js';
import { PLATFORM } from '../platform.js';
import { absent, type Lookup, type Offer, type SubjectSource, Unreachable } from '../source.js';
import type { CatalogOptions } from '../types.js';
import { outageOf } from './outage.js';
import { verifySignature } from './signature.js';
import { fetchExecutable, fetchSignature, parseSums, sizeOfFirst } from './signed-archive.js';
import { pickArchives, siteOf } from './sites.js';
import { openStoredList } from './stored-list.js';
import { keysInFile, publisherKeys, readKeyFile } from './trust.js';

/** The release site of Terraform or OpenTofu, or its mirror. */
export function openReleaseSite(
  tool: Tool,
  http: HttpClient,
  options: CatalogOptions,
  notify: (message: string) => void,
): SubjectSource {
  const { cacheDir, env, signal } = options;
  const site = siteOf(tool, env);
  const stored = openStoredList(cacheDir, site.lists.map(({ url }) => showUrl(url)).join(' '));
  const keyFile = options.sources.includes('official') ? readKeyFile(tool, env) : undefined;
  if (keyFile)
    notify(`${tool} releases are verified with ${keyFile.path} (${keyFile.variable}), not with the publisher's key`);
  let listing: Promise<Offer> | undefined;
  let keys: Promise<PublicKey[]> | undefined;
  let givenUp: Unreachable | undefined;

  function list(): Promise<Offer> {
    listing ??= readList().catch((error: unknown) => {
      const outage = outageOf(error);
      if (error instanceof HttpError && error.unreachable) givenUp ??= outage;
      throw givenUp ?? outage;
    });
    return listing;
  }

  async function readList(): Promise<Offer> {
    if (givenUp) throw givenUp;
    const answers: string[] = [];
    for (const { url, parse } of site.lists) {
      const { reply, offer } = await stored.refresh(showUrl(url), (request) => http.get(url, request), parse);
      if (offer) return offer;
      answers.push(reply.status === 200 ? `${showUrl(url)} is not a list of releases` : showStatus(reply));
    }
    throw new HttpError(answers.join(', '));
  }

  /** The list is needed only to explain a failure, so a mirror without one still serves exact versions. */
  async function find(version: string): Promise<Lookup> {
    if (givenUp) throw givenUp;
    let refusal: BufferedReply | undefined;
    try {
      for (const folder of site.folders(version)) {
        const sums = await http.get(`${folder}${tool}_${version}_SHA256SUMS`);
        if (sums.status === 200) return offerRelease(version, folder, sums.body);
        if (![404, 410].includes(sums.status)) refusal ??= sums;
      }
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      if (error.unreachable) givenUp ??= outageOf(error);
      await list().catch((outage: unknown) => {
        if (outage instanceof Unreachable) givenUp ??= outage;
        throw outage;
      });
      throw givenUp ?? error;
    }
    if (refusal && (await list()).obtainable.includes(version)) throw new Trouble('download', showStatus(refusal));
    return absent(`${showUrl(site.folders(version)[0] ?? '')} has no such release`);
  }

  function offerRelease(version: string, folder: string, content: Buffer): Lookup {
    const sums = parseSums(content);
    const names = pickArchives(tool, version, sums.keys());
    const archives = names.map((name) => ({ url: folder + name, sha256: sums.get(name) ?? '' }));
    const sumsUrl = `${folder}${tool}_${version}_SHA256SUMS`;
    const fetch = async (dir: string) => {
      // A mirror that signs again may still carry HashiCorp's own suffixed signature.
      const suffixes = keyFile ? site.signatureSuffixes.toReversed() : site.signatureSuffixes;
      const name = showUrl(sumsUrl);
      const signatureUrls = suffixes.map((suffix) => sumsUrl + suffix);
      const signature = await fetchSignature(http, signatureUrls, name);
      keys ??= keyFile ? keysInFile(keyFile) : publisherKeys(tool, site.keyUrls, http, cacheDir);
      await verifySignature({ name, content, signature }, await keys);
      // Only signed checksums may say "not here", which lets the next source in.
      if (archives.length > 0) return fetchExecutable(http, archives, { subject: tool, version, dir, signal });
      if ([...sums.keys()].some((file) => file.startsWith(`${tool}_${version}_`)))
        return absent(`it has no build for ${PLATFORM}`);
      throw new Trouble('verification', `${name} holds the checksums of another release`);
    };
    return { kind: 'fetchable', size: () => sizeOfFirst(http, archives), fetch };
  }

  // Cache what another key verified apart, so that a later run does not take it for the publisher's.
  const storePath = [keyFile ? `${tool}+key-${sha256(keyFile.content).slice(0, 12)}` : tool];
  return { storePath, recall: stored.recall, list, find };
}
