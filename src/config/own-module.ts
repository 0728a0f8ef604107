import { basename } from 'node:path';
import { groupBy } from '../support/collections.js';
import { parseRegistryAddress, splitSource } from '../support/module-address.js';

/** The module calls of one folder, by their `source`. */
export interface Caller {
  readonly isExample: boolean;
  readonly sources: readonly string[];
}

/**
 * The registry addresses by which examples call the repository's own module. `repository` is `OWNER/NAME`, or only its
 * folder. A registry publishes `terraform-PROVIDER-NAME` as `NAMESPACE/NAME/PROVIDER`.
 */
export function findOwnAddresses(repository: string, callers: readonly Caller[]): string[] {
  const [, provider, name] = /^terraform-([a-z\d]+)-(.+)$/.exec(basename(repository).toLowerCase()) ?? [];
  const addressesIn = ({ sources }: Caller): { address: string; namespace: string }[] =>
    sources.flatMap((source) => {
      const parts = splitSource(source.toLowerCase());
      const [namespace = '', ...rest] = parseRegistryAddress(parts)?.path.split('/') ?? [];
      return String(rest) === `${name},${provider}` ? { address: parts.base, namespace } : [];
    });
  const examples = callers.filter(({ isExample }) => isExample);
  // A module that wraps another of the same name depends on it, and is not it.
  const wrapped = callers.flatMap((caller) => (caller.isExample ? [] : addressesIn(caller)));
  const found = examples
    .flatMap(addressesIn)
    .filter(({ address }) => wrapped.every((some) => some.address !== address));
  const owner = repository.includes('/') ? repository.toLowerCase().split('/')[0] : undefined;
  const byNamespace = groupBy(found, ({ namespace }) => namespace);
  // A fork has another owner. There the name must do, unless the examples show another way to call this module.
  const callsByPath = examples.some(({ sources }) => sources.some((source) => source.startsWith('..')));
  const own = byNamespace.get(owner ?? '') ?? (byNamespace.size === 1 && !callsByPath ? found : []);
  return [...new Set(own.map(({ address }) => address))];
}
