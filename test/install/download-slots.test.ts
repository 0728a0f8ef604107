import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { DOWNLOADS_AT_ONCE } from '../../src/install/download-slots.js';
import { PLATFORM } from '../../src/install/platform.js';
import { createPackageStore } from '../../src/module/remote/store.js';
import { temporaryDir } from '../helpers/environment.js';
import { startProviderRegistry } from '../helpers/provider-registry.js';
import { writeTree } from '../helpers/tree.js';
import { closing, NULL, openCatalog } from './support.js';

const MANY = Array.from({ length: 2 * DOWNLOADS_AT_ONCE }, (_, index) => `3.2.${index}`);

/** Holds downloads back until the slots are full and any further one has had time to start. */
function createGate() {
  const waiting = [];
  let isOpen = false;
  return {
    pass: () => new Promise((resolve) => (isOpen ? resolve() : waiting.push(resolve))),
    async countAndOpen() {
      await vi.waitUntil(() => waiting.length >= DOWNLOADS_AT_ONCE, 60_000);
      await sleep(500);
      isOpen = true;
      return waiting.map((resolve) => resolve()).length;
    },
  };
}

test('only a few providers are downloaded at once', async () => {
  const registry = await closing(startProviderRegistry());
  const { archive } = await registry.add('null', '3.2.0');
  const pathOf = (version) => `/v1/providers/hashicorp/null/${version}/download/${PLATFORM.replace('_', '/')}`;
  for (const version of MANY) registry.files.set(pathOf(version), registry.files.get(pathOf('3.2.0')));
  const gate = createGate();
  registry.fail(archive, (_, response) => gate.pass().then(() => response.writeHead(404).end()));
  const catalog = openCatalog({ TF_CLI_CONFIG_FILE: join(writeTree({ rc: registry.cliConfig() }), 'rc') });
  const downloads = Promise.allSettled(MANY.map((version) => catalog.getProvider(NULL, version)));
  expect(await gate.countAndOpen()).toBe(DOWNLOADS_AT_ONCE);
  await downloads;
  expect(registry.count(archive)).toBe(MANY.length);
});

test('only a few modules are downloaded at once', async () => {
  const store = createPackageStore({ cacheDir: temporaryDir(), signal: new AbortController().signal });
  const gate = createGate();
  const downloads = Promise.all(MANY.map(() => store.add(() => gate.pass().then(() => ({})))));
  expect(await gate.countAndOpen()).toBe(DOWNLOADS_AT_ONCE);
  expect(await downloads).toHaveLength(MANY.length);
});
