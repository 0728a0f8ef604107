import { realpathSync } from 'node:fs';
import { remember } from '../../support/collections.js';
import { fingerprintOf } from '../../support/disk.js';
import { messageOf, Trouble } from '../../support/errors.js';
import { sha256OfFile } from '../../support/files.js';
import { sha256 } from '../../support/hash.js';
import type { Tool } from '../../versions/version.js';
import { extractExecutable } from '../archive/executable.js';
import { absent, type Lookup, type Source, type SubjectSource } from '../source.js';
import { openNote } from '../store/notes.js';
import type { CatalogOptions, ProviderAddress } from '../types.js';
import { identify } from './identify.js';
import { findLocalProviders } from './provider-locations.js';
import { type Candidate, findCandidates } from './tool-locations.js';

/** What the user already has. Those files are only ever read and run. */
export function createInstalledSource({ cacheDir, env, signal }: CatalogOptions): Source {
  const facts = new Map<string, Promise<unknown>>();

  /** Works out a fact about a file once, and again only after the file changes. */
  function learn<Fact>(kind: string, path: string, workOut: () => Promise<Fact>): Promise<Fact> {
    return remember(facts, `${kind} ${path}`, async () => {
      const note = openNote<{ fingerprint: string | undefined; fact: Fact }>(cacheDir, kind, path);
      const kept = note.read();
      const fingerprint = fingerprintOf(path);
      if (kept && kept.fingerprint === fingerprint) return kept.fact;
      const fact = await workOut();
      note.write({ fingerprint, fact });
      return fact;
    }) as Promise<Fact>;
  }

  /** The real path is kept, since a link on PATH may be switched to another version in the middle of a run. */
  async function confirm(tool: Tool, candidate: Candidate): Promise<{ path: string; version: string } | undefined> {
    try {
      const path = realpathSync(candidate.path);
      const release = await learn('identity', path, () => identify(path, signal));
      const fits = release?.tool === tool && release.version === (candidate.claimed ?? release.version);
      return fits ? { path, version: release.version } : undefined;
    } catch {
      signal.throwIfAborted();
      return undefined;
    }
  }

  async function ready(path: string): Promise<Lookup> {
    const hash = await learn('hash', path, () => sha256OfFile(path)).catch((error: unknown) => {
      throw new Trouble('download', messageOf(error));
    });
    return { kind: 'ready', binary: { path, source: 'installed', sha256: hash } };
  }

  const openTool = (tool: Tool): SubjectSource => ({
    storePath: [tool],
    recall: () => undefined,
    async list() {
      const obtainable: string[] = [];
      for (const candidate of findCandidates(tool, env)) {
        const found = await confirm(tool, candidate);
        if (found) obtainable.push(found.version);
      }
      return { obtainable };
    },
    async find(version) {
      for (const candidate of findCandidates(tool, env).filter(({ claimed = version }) => claimed === version)) {
        const found = await confirm(tool, candidate);
        if (found?.version === version) return ready(found.path);
      }
      return absent('no version manager has it, and it is not on PATH');
    },
  });

  function openProvider(address: ProviderAddress): SubjectSource {
    const locals = findLocalProviders(address, env);
    // A provider under development is rebuilt under one version, so what was unpacked lasts only as long as its zip.
    const zips = locals.filter(({ packed }) => packed).map(({ path }) => `${path} ${fingerprintOf(path)}`);
    return {
      storePath: [address.host, address.namespace, `${address.type}+zips-${sha256(zips.join('\n')).slice(0, 12)}`],
      recall: () => undefined,
      list: async () => ({ obtainable: locals.map(({ version }) => version) }),
      async find(version) {
        const found = locals.find((local) => local.version === version);
        if (!found) return absent('no filesystem mirror or plugin cache has it');
        if (!found.packed) return ready(found.path);
        const fetch = (dir: string) => extractExecutable(found.path, address, dir, signal);
        return { kind: 'fetchable', size: async () => 0, fetch };
      },
    };
  }

  return (subject) => (typeof subject === 'string' ? openTool(subject) : openProvider(subject));
}
