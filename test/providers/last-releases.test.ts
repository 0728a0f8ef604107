import { expect, test } from 'vitest';
import { PUBLIC_REGISTRIES } from '../../src/install/registry/public.js';
import { lastReleasesOf } from '../../src/providers/last-releases.js';

const AZURERM = { host: PUBLIC_REGISTRIES.terraform, namespace: 'hashicorp', type: 'azurerm' };

test.each(Object.values(PUBLIC_REGISTRIES))('azurerm 2 ends with 2.99.0 on %s', (host) => {
  expect(lastReleasesOf({ ...AZURERM, host })).toContain('2.99.0');
});

test.each([{ namespace: 'acme' }, { type: 'azurestack' }, { host: 'registry.example.com' }])(
  'nothing is known of the provider that differs in %j',
  (other) => expect(lastReleasesOf({ ...AZURERM, ...other })).toEqual([]),
);
