import { posix } from 'node:path';

/** A source split the way Terraform splits it: `base//subdir?query`. */
export interface SourceParts {
  readonly base: string;
  readonly subdir: string;
  /** With its `?`, or empty. */
  readonly query: string;
}

export interface RegistryAddress {
  /** Undefined when the source leaves it to the tool's default registry. */
  readonly host: string | undefined;
  /** `namespace/name/system` */
  readonly path: string;
}

export function splitSource(source: string): SourceParts {
  const queryAt = source.includes('?') ? source.indexOf('?') : source.length;
  const path = source.slice(0, queryAt);
  const query = source.slice(queryAt);
  const subdirAt = path.indexOf('//', path.includes('://') ? path.indexOf('://') + 3 : 0);
  if (subdirAt < 0) return { base: path, subdir: '', query };
  return { base: path.slice(0, subdirAt), subdir: joinSubdirs(path.slice(subdirAt + 2)), query };
}

export function joinSubdirs(...subdirs: string[]): string {
  const joined = posix.join('.', ...subdirs).replace(/\/$/, '');
  return joined === '.' ? '' : joined;
}

const NAME = '[0-9a-z](?:[\\w-]{0,62}[0-9a-z])?';
const REGISTRY_ADDRESS = new RegExp(`^(?:([^/:@\\s]+(?::\\d+)?)/)?(${NAME}/${NAME}/[0-9a-z]{1,64})$`, 'i');

export function parseRegistryAddress({ base, query }: SourceParts): RegistryAddress | undefined {
  const [, written, path] = REGISTRY_ADDRESS.exec(base) ?? [];
  const host = written?.toLowerCase().replace(/:443$/, '');
  if (!path || query !== '' || host === 'github.com' || host === 'bitbucket.org') return undefined;
  return host === undefined || /^[^.]+\.[^.]/.test(host) ? { host, path } : undefined;
}

/** Expands the short forms of git sources, which may carry a subfolder of their own. */
export function expandShorthand(parts: SourceParts): SourceParts {
  const hosted = /^(?:git::)?((?:github\.com|bitbucket\.org)\/[^/]+\/[^/]+?)(?:\.git)?(?:\/(.*))?$/.exec(parts.base);
  if (hosted)
    return { ...parts, base: `git::https://${hosted[1]}.git`, subdir: joinSubdirs(hosted[2] ?? '', parts.subdir) };
  return /^git@[^/:]+:/.test(parts.base) ? { ...parts, base: `git::${parts.base}` } : parts;
}
