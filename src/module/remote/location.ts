import { unescape as decodePercent } from 'node:querystring';
import { expandShorthand, splitSource } from '../../support/module-address.js';
import type { Tool } from '../../versions/version.js';
import { Unavailable } from './outcome.js';

export interface GitLocation {
  readonly kind: 'git';
  readonly url: string;
  /** Empty for the default branch. */
  readonly ref: string;
  readonly isShallow: boolean;
  /** A private key, in base64. */
  readonly sshKey: string | null;
}

export interface FileLocation {
  readonly kind: 'http' | 'path';
  /** A URL or an absolute path. */
  readonly address: string;
  /** The archive's format. Undefined for a folder, and for a page that names another source. */
  readonly archive: string | undefined;
  readonly checksum: string | null;
}

/** A package that Terraform or OpenTofu fetches for us. */
export interface OtherLocation {
  readonly kind: 'other';
  readonly tool: Tool;
  readonly base: string;
  readonly query: string;
}

export type Location = GitLocation | FileLocation | OtherLocation;

const ARCHIVE = /\.(zip|tgz|txz|tbz2|tar(?:\.(?:gz|xz|bz2|tbz2))?)$/;
// Terraform reads these with the cloud's own credentials when they have no scheme.
const BUCKET = /^[^/]*\.(?:amazonaws|googleapis)\.com\//;

/** Reads a source that is neither local nor in a registry. */
export function parseLocation(source: string): { location: Location; subdir: string } {
  const { base, subdir, query } = expandShorthand(splitSource(source));
  const [, forced, address = ''] = /^(?:([A-Za-z0-9]+)::)?(.*)$/s.exec(base) ?? [];
  const scheme = /^([a-z][a-z0-9+.-]*):\/\//i.exec(address)?.[1]?.toLowerCase();
  const getter = forced ?? scheme ?? (address.startsWith('/') ? 'file' : undefined);
  const parameters = new URLSearchParams(query);
  if (getter === 'git') return { location: toGit(address, parameters), subdir };

  const archive = parameters.get('archive') ?? ARCHIVE.exec(address)?.[1];
  const isBucket = getter === undefined && BUCKET.test(address);
  if (/^(s3|gcs|hg|oci)$/.test(getter ?? '') || isBucket || (getter !== undefined && /xz|bz2/.test(archive ?? '')))
    return { location: { kind: 'other', tool: getter === 'oci' ? 'tofu' : 'terraform', base, query }, subdir };
  const contents = { archive: archive === 'false' ? undefined : archive, checksum: parameters.get('checksum') };
  if ((getter === 'http' || getter === 'https') && scheme?.startsWith('http') && URL.canParse(address)) {
    // The other parameters stay byte for byte, since they may be signed.
    const kept = query
      .slice(1)
      .split('&')
      .filter((pair) => pair !== '' && !/^(?:archive|checksum)=/.test(pair));
    const url = kept.length > 0 ? `${address}?${kept.join('&')}` : address;
    return { location: { kind: 'http', address: url, ...contents }, subdir };
  }
  if (getter === 'file' && /^(?:file:\/\/)?\//.test(address)) {
    const path = scheme ? decodePercent(address.slice('file://'.length)) : address;
    return { location: { kind: 'path', address: path, ...contents }, subdir };
  }
  if (getter !== undefined) throw new Unavailable('this kind of source is not supported');
  throw new Unavailable('it is not a known kind of source, and a local path must start with ./ or ../');
}

function toGit(url: string, parameters: URLSearchParams): GitLocation {
  if (!/^(?:\/|[a-z][\w+.:-]*:\/\/|\w[\w.@-]*:(?!:))/i.test(url))
    throw new Unavailable('it is not the URL of a repository');
  return {
    kind: 'git',
    // Old Terraform also takes ssh://git@host:org/repo, where git would see a port.
    url: url.replace(/^ssh:\/\/([^/:]+@[^/:]+):(?!\d+\/)/, '$1:'),
    ref: parameters.get('ref') ?? '',
    isShallow: Number(parameters.get('depth')) > 0,
    sshKey: parameters.get('sshkey'),
  };
}
