import { isPublicRegistry } from '../../install/registry/public.js';
import { expandShorthand, parseRegistryAddress, type SourceParts, splitSource } from '../../support/module-address.js';

/** Whether Terraform reads the module in place, as a part of its caller's package. */
export function isLocalSource(source: string): boolean {
  return /^\.\.?[/\\]/.test(source);
}

/** Applies the `modules:` map. Of the keys that match, the most specific one wins. */
export function mapSource(
  source: string,
  modules: Readonly<Record<string, string>>,
): { packageDir: string; subdir: string } | undefined {
  const wanted = normalize(source);
  const matches = Object.entries(modules).flatMap(([written, packageDir]) => {
    const key = normalize(written);
    const coversSubdir = key.subdir === '' || `${wanted.subdir}/`.startsWith(`${key.subdir}/`);
    if (key.base !== wanted.base || !coversSubdir || (key.query !== '' && key.query !== wanted.query)) return [];
    const rank = written === source ? Number.MAX_SAFE_INTEGER : key.subdir.length * 2 + Math.sign(key.query.length);
    return [{ rank, packageDir, subdir: wanted.subdir.slice(key.subdir.length).replace(/^\//, '') }];
  });
  const [best] = matches.sort((a, b) => b.rank - a.rank);
  return best && { packageDir: best.packageDir, subdir: best.subdir };
}

function normalize(source: string): SourceParts {
  const parts = expandShorthand(splitSource(source));
  const address = parseRegistryAddress(parts);
  if (!address) return { ...parts, base: parts.base.replace(/(?:\.git)?\/?$/, '') };
  const host = address.host === undefined || isPublicRegistry(address.host) ? '' : `${address.host}/`;
  return { ...parts, base: `${host}${address.path.toLowerCase()}` };
}

export function withoutSubdirAndSecrets(source: string): string {
  return source.replace(/(?<=:\/\/)[^/@]*@/, '').replace(/(?<![:/])\/\/.*|\?.*/, '');
}
