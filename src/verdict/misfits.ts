import type { CellRecord, PhaseRecord } from '../model/record.js';
import { groupBy } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import { listOf } from '../support/words.js';
import { sortVersions } from '../versions/version.js';

/** A part of the user's `mocks:` or profile that some provider version has no place for. */
export interface MisfitUse {
  readonly part: PhaseRecord['misfits'][number];
  /** The runs that left it out. */
  readonly without: readonly CellRecord[];
  /** Whether another run had a place for it. */
  readonly fitsElsewhere: boolean;
}

export function findMisfits(records: readonly CellRecord[]): MisfitUse[] {
  const found = records.flatMap((record) => (record.phases[0]?.misfits ?? []).map((part) => ({ part, record })));
  return [...groupBy(found, ({ part }) => `${part.rule ?? part.provider} ${part.attribute}`).values()].map((alike) => {
    const [{ part }] = alike as [(typeof found)[number]];
    const without = alike.map(({ record }) => record);
    const hadRealSchema = ({ phases: [phase] }: CellRecord): boolean => {
      const provider = phase?.providers.find(({ name }) => name === part.provider);
      return Boolean(phase?.commands.length && provider?.sha256 && provider.mode !== 'real');
    };
    return {
      part,
      without,
      fitsElsewhere: records.some((record) => hadRealSchema(record) && !without.includes(record)),
    };
  });
}

/** A notice for each part that applied to some cells only. Throws `UsageError` for one that fits no version. */
export function judgeMisfits(records: readonly CellRecord[]): string[] {
  return findMisfits(records).flatMap(({ part, without, fitsElsewhere }) => {
    if (!fitsElsewhere) throw new UsageError(`${part.origin}: ${part.message}`);
    const versions = without
      .filter(({ job }) => !job.probe)
      .flatMap(({ phases: [phase] }) => phase?.providers.find(({ name }) => name === part.provider)?.version ?? []);
    // A profile's setting is meant only for the versions that have it.
    if (versions.length === 0 || part.rule === null) return [];
    const name = part.attribute === null ? 'This mock' : `The mock's "${part.attribute}"`;
    return `${part.origin}: ${name} does not fit ${part.provider} ${listOf(sortVersions(versions))}, and is left out there.`;
  });
}
