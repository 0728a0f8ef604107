import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { createCatalog } from '../../src/install/catalog.js';
import { Replaced } from '../../src/install/faults.js';
import { sharedCacheDir, temporaryDir, testSource } from './environment.js';

const catalog = createCatalog({
  cacheDir: sharedCacheDir,
  sources: [testSource],
  offline: false,
  env: process.env,
  emit: () => {},
  signal: new AbortController().signal,
});

export const { hold } = catalog;

/** Tests run the file themselves, so it has to be there even if a run by hand has dropped it. */
async function present(get) {
  const lease = await hold(await get()).catch(async (error) => {
    // conda writes its folder into some old builds, so those differ with each download.
    if (error instanceof Replaced) return hold(await get());
    throw error;
  });
  await lease.release();
  return get();
}

/** A real Terraform or OpenTofu, from the cache that all tests share. Never change the file. */
export function realBinary(tool, version) {
  return present(() => catalog.getBinary({ tool, version }));
}

/** A real provider from the same cache. */
export function realProvider(type, version, namespace = 'hashicorp') {
  return present(() => catalog.getProvider({ host: 'registry.terraform.io', namespace, type }, version));
}

/** A cache that has just these Terraform releases and provider versions, and no answer or result. */
export async function coldCache(releases, providers) {
  const wanted = [
    ...releases.map((release) => () => realBinary('terraform', release)),
    ...Object.entries(providers).flatMap(([type, versions]) =>
      versions.map((version) => () => realProvider(type, version)),
    ),
  ];
  const dir = temporaryDir();
  for (const get of wanted) {
    const entry = dirname((await get()).path);
    const link = join(dir, relative(sharedCacheDir, entry));
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(entry, link);
  }
  return dir;
}

/** Whether the source has a binary, written `terraform@1.1.0`. Any other trouble, such as a failed download, is no reason to skip. */
export const isOnOffer = (binary) =>
  realBinary(...binary.split('@')).then(
    () => true,
    (error) => (error.code === 'unavailable' ? false : Promise.reject(error)),
  );
