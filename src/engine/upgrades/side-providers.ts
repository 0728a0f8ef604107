import type { PreparedScenario } from '../../execution/job.js';
import type { LockedVersion } from '../../module/lock-file.js';
import { checkConstraints } from '../../pins/allows.js';
import { findRequiredProviders } from '../../providers/required.js';
import { findLockEntry } from '../../providers/resolve.js';
import type { Release } from '../../versions/version.js';
import { providerVersions, type Source, type Stage } from './prepared-job.js';

/** What a side's own files say of one provider. */
interface ProviderRequest {
  readonly locked: LockedVersion | undefined;
  readonly pins: readonly string[];
}

/**
 * The provider versions that a side takes over from the side before. One is left out, and so is chosen by the side's
 * own lock file and pins, where those differ from what the side before had. With `readsAfresh`, a version that the
 * user named gives way to them even where they are the same.
 */
export function carryProviders(
  { prepared }: Source,
  release: Release,
  old: Stage,
  readsAfresh: boolean,
): { listed: Record<string, string>; repeated: Map<string, LockedVersion> } {
  const requests = findRequests(prepared, release);
  const oldRequests = findRequests(old.prepared, release);
  const listed: Record<string, string> = {};
  const repeated = new Map<string, LockedVersion>();
  for (const [name, version] of Object.entries({ ...providerVersions(old), ...old.listed })) {
    const now = requests.get(name);
    const before = oldRequests.get(name);
    const hasOtherLock = now?.locked?.version !== before?.locked?.version;
    if (name in old.listed) {
      const isAllowedBy = (request: ProviderRequest | undefined): boolean =>
        checkConstraints(request?.pins ?? [], name, version, release) === 'allows';
      const isRelocked = now?.locked !== undefined && now.locked.version !== version && (readsAfresh || hasOtherLock);
      const isNewlyExcluded = !isAllowedBy(now) && (readsAfresh || isAllowedBy(before));
      if (!isRelocked && !isNewlyExcluded) listed[name] = version;
    } else if (!now || (!hasOtherLock && now.pins.join() === before?.pins.join())) {
      // A provider that this side no longer uses is still needed, to destroy its objects.
      repeated.set(name, { version, file: 'the old version', line: 1 });
    }
  }
  return { listed, repeated };
}

/** The old version of each provider that moved only because a side with no lock file has wider pins. */
export function findKeptProviders(old: Stage, stage: Stage): Record<string, string> {
  const requests = findRequests(stage.prepared, stage.release);
  const now = providerVersions(stage);
  return Object.fromEntries(
    Object.entries(providerVersions(old)).filter(([name, version]) => {
      const request = requests.get(name);
      if (!request || request.locked || name in stage.listed || (now[name] ?? version) === version) return false;
      return checkConstraints(request.pins, name, version, stage.release) === 'allows';
    }),
  );
}

/** A lock file that was not written for this side's code holds only where that code's pins allow it. */
export function withoutRefusedLocks(prepared: PreparedScenario, release: Release): PreparedScenario {
  const refused = [...findRequests(prepared, release)].flatMap(([name, { locked, pins }]) =>
    locked && checkConstraints(pins, name, locked.version, release) !== 'allows' ? locked : [],
  );
  if (refused.length === 0) return prepared;
  const versions = new Map([...prepared.lockFile.versions].filter(([, entry]) => !refused.includes(entry)));
  return { ...prepared, lockFile: { versions, unusual: null } };
}

/** A provider's entry in a side's lock file. */
export function findLockedVersion({ prepared, release }: Stage, name: string): LockedVersion | undefined {
  return findRequests(prepared, release).get(name)?.locked;
}

function findRequests(prepared: PreparedScenario, release: Release): Map<string, ProviderRequest> {
  return new Map(
    findRequiredProviders(prepared.viewFor(release).tree, release).map(({ name, address, pins }) => [
      name,
      {
        locked: findLockEntry(prepared.lockFile.versions, address, release),
        pins: [...new Set(pins.map(({ pin }) => pin.constraint))].sort(),
      },
    ]),
  );
}
