import { lstatSync, statfsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { LimitFunction } from 'p-limit';
import { remember } from '../../support/collections.js';
import { Trouble } from '../../support/errors.js';
import { sortVersions } from '../../versions/version.js';
import { PLATFORM } from '../platform.js';
import { isPublicRegistry } from '../registry/public.js';
import { absent, labelOf, type Source, type Subject, Unreachable } from '../source.js';
import { openNote } from '../store/notes.js';
import { withWorkDir } from '../store/work-area.js';
import type { CatalogOptions, ProviderAddress } from '../types.js';
import { createPrefix, findClient, foldersIn, type PackageList, searchPackage } from './client.js';
import { canonicalNamespace, KNOWN_OWNERS, ownerInLayout } from './namespaces.js';
import { findInPrefix } from './prefix.js';

/** A search costs seconds. */
const LIST_LIFE_MS = 60 * 60 * 1000;
const NO_CLIENT = 'no micromamba, mamba or conda is on PATH';

function packageOf(subject: Subject): string {
  if (typeof subject !== 'string') return `terraform-provider-${subject.type}`;
  return subject === 'tofu' ? 'opentofu' : 'terraform';
}

function storePathOf(subject: Subject): string[] {
  if (typeof subject === 'string') return [subject];
  return [isPublicRegistry(subject.host) ? 'public' : subject.host, canonicalNamespace(subject), subject.type];
}

function isKnownToBePackaged(subject: Subject): boolean {
  if (typeof subject === 'string') return true;
  return (
    isPublicRegistry(subject.host) && canonicalNamespace(subject) === (KNOWN_OWNERS.get(subject.type) ?? 'hashicorp')
  );
}

export function createCondaSource(options: CatalogOptions, inTurn: LimitFunction): Source {
  const { cacheDir, emit } = options;
  const searches = new Map<string, Promise<PackageList>>();
  const owners = new Map<string, Promise<string>>();
  let outage: Unreachable | undefined;

  const noteOf = (client: string, name: string) =>
    openNote<{ time: number } & Partial<PackageList>>(cacheDir, 'conda', `${client} ${PLATFORM} ${name}`);

  async function search(client: string, name: string): Promise<PackageList> {
    const note = noteOf(client, name);
    const kept = note.read();
    if (outage) throw outage;
    if (kept?.sizes && kept.urls && Math.abs(Date.now() - kept.time) < LIST_LIFE_MS)
      return { sizes: kept.sizes, urls: kept.urls };
    try {
      const list = await searchPackage(client, name, options);
      note.write({ time: Date.now(), ...list });
      return list;
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      outage ??= error;
      throw outage;
    }
  }

  async function unpack(client: string, subject: Subject, version: string, dir: string, list: PackageList) {
    const size = list.sizes[version] ?? null;
    const label = labelOf(subject, version);
    const { prefix, packages } = foldersIn(dir);
    let ok = false;
    emit({ type: 'download', label, received: 0, total: size });
    try {
      await createPrefix(client, { spec: `${packageOf(subject)}==${version}`, url: list.urls[version], dir }, options);
      ok = true;
    } catch (error) {
      // The client does not say so when it runs out of room.
      const { bavail, bsize } = statfsSync(dir);
      if (bavail * bsize >= (size ?? 1)) throw error;
      throw new Trouble('system', `Cannot write to the cache folder ${cacheDir}: the disk is full`, { cause: error });
    } finally {
      emit({ type: 'download-end', label, ok });
    }
    const { file, sha256 } = findInPrefix(prefix, subject);
    const path = join(prefix, file);
    // Without its second hard link, the store can move the file and need not copy it.
    if (lstatSync(path).isFile()) await rm(packages, { recursive: true, force: true });
    return { path, file, sha256 };
  }

  /** Only the package itself says whose provider it is, and the newest one is the most likely to. */
  async function readOwner(client: string, address: ProviderAddress, list: PackageList): Promise<string> {
    const newest = sortVersions(Object.keys(list.sizes)).at(-1);
    if (newest === undefined) return canonicalNamespace(address);
    const note = openNote<string>(cacheDir, 'conda-owner', `${address.type} ${newest}`);
    const kept = note.read();
    if (kept) return kept;
    try {
      const { file } = await withWorkDir(cacheDir, (dir) => inTurn(() => unpack(client, address, newest, dir, list)));
      note.write(ownerInLayout(file));
      return ownerInLayout(file);
    } catch (error) {
      if (!(error instanceof Trouble) || error.code !== 'download') throw error;
      throw new Unreachable(`conda-forge cannot supply ${packageOf(address)}: ${error.message}`);
    }
  }

  /** The package's versions, or why this source has none for the subject. */
  async function look(subject: Subject): Promise<{ client: string; list: PackageList } | string> {
    const provider = typeof subject === 'string' ? undefined : subject;
    if (provider && !isPublicRegistry(provider.host)) return 'it has providers of the public registries only';
    const client = findClient(options.env);
    // Most users have no client and lose nothing by it. Without `official` it was their only way to download.
    if (!client && options.sources.includes('official')) return NO_CLIENT;
    if (!client) throw new Unreachable(`conda-forge cannot be reached: ${NO_CLIENT}`);
    const name = packageOf(subject);
    const list = () => remember(searches, name, () => search(client, name));
    if (provider) {
      const owner =
        KNOWN_OWNERS.get(provider.type) ??
        (await remember(owners, name, async () => readOwner(client, provider, await list())));
      if (owner !== canonicalNamespace(provider)) return `its ${name} is not the provider of ${provider.namespace}`;
    }
    return { client, list: await list() };
  }

  return (subject) => ({
    storePath: storePathOf(subject),
    recall() {
      const client = findClient(options.env);
      const sizes =
        client && isKnownToBePackaged(subject) ? noteOf(client, packageOf(subject)).read()?.sizes : undefined;
      return sizes && { obtainable: Object.keys(sizes) };
    },
    async list() {
      const found = await look(subject);
      return { obtainable: typeof found === 'string' ? [] : Object.keys(found.list.sizes) };
    },
    async find(version) {
      const found = await look(subject);
      if (typeof found === 'string') return absent(found);
      const size = found.list.sizes[version];
      if (size === undefined) return absent(`it has no ${packageOf(subject)} ${version}`);
      return {
        kind: 'fetchable',
        size: async () => size,
        fetch: (dir) => unpack(found.client, subject, version, dir, found.list),
      };
    },
  });
}
