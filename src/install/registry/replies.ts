import { isJsonObject } from '../../support/json.js';
import { jsonOf } from '../http/body.js';
import { type BufferedReply, HttpError, showUrl } from '../http/types.js';
import { runnablePlatforms } from '../platform.js';
import { isReleaseNumber, type Offer } from '../source.js';

/** A registry's answer to "where is this version for this platform?". */
export interface ProviderPackage {
  readonly filename: string;
  readonly sha256: string;
  readonly url: URL;
  readonly sumsUrl: URL | undefined;
  readonly signatureUrl: URL | undefined;
  /** Armored. */
  readonly keys: readonly string[];
}

export function parseVersions(body: Buffer): Offer | undefined {
  const list = jsonOf({ body });
  if (!isJsonObject(list) || !(list.versions === null || Array.isArray(list.versions))) return undefined;
  const released: string[] = [];
  const obtainable: string[] = [];
  const protocolsByVersion: Record<string, number[]> = {};
  for (const { version: written, protocols, platforms } of (list.versions ?? []).filter(isJsonObject)) {
    const version = String(written).replace(/^v/, '');
    if (!isReleaseNumber(version)) continue;
    released.push(version);
    const builds = Array.isArray(platforms)
      ? platforms.filter(isJsonObject).map(({ os, arch }) => `${os}_${arch}`)
      : [];
    if (builds.length === 0 || runnablePlatforms().some((platform) => builds.includes(platform)))
      obtainable.push(version);
    const majors = [protocols]
      .flat()
      .map((protocol) => Number.parseInt(String(protocol), 10))
      .filter(Number.isInteger);
    if (majors.length > 0) protocolsByVersion[version] = [...new Set(majors)];
  }
  return { released, obtainable, protocols: protocolsByVersion };
}

export function parsePackage(reply: BufferedReply): ProviderPackage {
  const json = jsonOf(reply);
  const fields = isJsonObject(json) ? json : {};
  const urlOf = (text: unknown): URL | undefined =>
    typeof text === 'string' && text !== '' && URL.canParse(text, reply.url.href)
      ? new URL(text, reply.url)
      : undefined;
  const { filename, shasum, signing_keys: signingKeys } = fields;
  const url = urlOf(fields.download_url);
  if (!url || typeof filename !== 'string' || typeof shasum !== 'string') {
    throw new HttpError(`${showUrl(reply.url)} does not describe a provider package`);
  }
  const keys = isJsonObject(signingKeys) ? [signingKeys.gpg_public_keys].flat().filter(isJsonObject) : [];
  return {
    filename,
    sha256: shasum.toLowerCase(),
    url,
    sumsUrl: urlOf(fields.shasums_url),
    signatureUrl: urlOf(fields.shasums_signature_url),
    keys: keys.map((key) => String(key.ascii_armor)),
  };
}
