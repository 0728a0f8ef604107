import { PUBLIC_REGISTRIES } from '../releases/source.js';
import { isAtLeast, type Release } from '../versions/version.js';

/** Everything that tfmatrix does differently from one release to another. */
export interface Capabilities {
  /** 0.11: HCL 1, errors without positions, variables known at validate. */
  readonly legacy: boolean;
  /** How a mocked provider is attached. */
  readonly transport: 'netrpc' | 'stub' | 'reattach';
  /** The plugin protocols of providers that it can install. */
  readonly protocols: readonly (4 | 5 | 6)[];
  /** Providers have a `source`, and the plugin folder is laid out by it. */
  readonly providerSources: boolean;
  readonly lockFile: boolean;
  readonly defaultRegistry: string;
}

export function capabilitiesOf({ tool, version }: Release): Capabilities {
  const since = (floor: string): boolean => isAtLeast(version, floor);
  return {
    legacy: !since('0.12.0'),
    transport: since('0.12.26') ? 'reattach' : since('0.12.0') ? 'stub' : 'netrpc',
    protocols: since('1.0.3') ? [5, 6] : since('0.12.0') ? [5] : [4],
    providerSources: since('0.13.0'),
    lockFile: since('0.14.0'),
    defaultRegistry: PUBLIC_REGISTRIES[tool],
  };
}
