import { isPublicRegistry } from '../install/registry/public.js';
import type { ProviderAddress } from '../install/types.js';

/**
 * The last release of each closed major version, by `namespace/type`. Take it from the provider's tags, since the
 * changelog of its main branch may lack a backport. Backports have come nine months after the next major, so wait
 * before you add one.
 */
const LAST_RELEASES: ReadonlyMap<string, readonly string[]> = new Map([
  ['hashicorp/aws', ['3.76.1', '4.67.0', '5.100.0']],
  ['hashicorp/azuread', ['1.6.0', '2.53.1']],
  ['hashicorp/azurerm', ['1.44.0', '2.99.0', '3.117.1']],
  ['hashicorp/google', ['1.20.0', '2.20.3', '3.90.1', '4.85.0', '5.45.2', '6.50.0']],
  ['hashicorp/google-beta', ['1.20.0', '2.20.3', '3.90.1', '4.85.0', '5.45.2', '6.50.0']],
  ['hashicorp/helm', ['1.3.2', '2.17.0']],
  ['hashicorp/kubernetes', ['1.13.4', '2.38.0']],
  ['hashicorp/local', ['1.4.0']],
  ['hashicorp/null', ['1.0.0', '2.1.2']],
  ['hashicorp/random', ['1.3.1', '2.3.1']],
  ['hashicorp/tls', ['1.2.0', '2.2.0', '3.4.0']],
]);

/** The releases that are known to end their major version. None for a fork, or for a provider of a private registry. */
export function lastReleasesOf({ host, namespace, type }: ProviderAddress): readonly string[] {
  return (isPublicRegistry(host) && LAST_RELEASES.get(`${namespace}/${type}`)) || [];
}
