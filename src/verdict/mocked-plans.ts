import type { Reason } from '../model/parts.js';
import type { CellRecord, JobRecord, PhaseRecord, ProviderRecord } from '../model/record.js';
import type { Upgrade } from '../model/upgrade.js';
import { isSameValues } from '../model/values.js';
import { failedCommandOf } from './commands.js';

/** Why a provider's profile did not configure it. Undefined if it did, or if there is no profile. */
export function profileErrorOf({ hasProfile, mock }: ProviderRecord): string | undefined {
  return hasProfile ? mock?.fallbacks.find(({ type }) => type === null)?.why : undefined;
}

export function listProfileErrors(phases: readonly PhaseRecord[]): Pick<Upgrade, 'profileErrors'> {
  const profileErrors = phases
    .flatMap(({ providers }) => providers)
    .flatMap((provider) => {
      const error = profileErrorOf(provider);
      return error === undefined ? [] : { provider: provider.name, version: provider.version, error };
    });
  return profileErrors.length > 0 ? { profileErrors } : {};
}

/** The type, if any, that the real provider refused in one phase, and that another phase had to mock. */
export function findMockedRefusal(
  refusing: PhaseRecord,
  mocking: PhaseRecord,
): { type: string; provider: string } | undefined {
  if (!failedCommandOf(refusing)) return undefined;
  return refusing.providers.flatMap(({ name, version, mock }) => {
    const other = mocking.providers.find((some) => some.name === name)?.mock;
    const hadToMock = (type: string): boolean =>
      other?.fallbacks.some((fallback) => fallback.type === null || fallback.type === type) ?? false;
    return (mock?.refused ?? []).filter(hadToMock).map((type) => ({ type, provider: `${name} ${version}` }));
  })[0];
}

/**
 * A mock accepts any plan. So where another version of the provider refuses the same code and values, a mocked pass
 * does not show that this version is better, and must not get the other one blamed.
 */
export function explainMockedPass({ job, phases }: CellRecord, others: readonly JobRecord[]): Reason | undefined {
  const hadToMock = phases.some(({ providers }) => providers.some(({ mock }) => mock?.fallbacks.length));
  if (!hadToMock) return undefined;
  const [found] = others
    .filter((other) => other.job.kind === 'cell' && isSameValues(other.job.values, job.values))
    .flatMap((other) => other.phases)
    .flatMap((refusing) => phases.flatMap((phase) => findMockedRefusal(refusing, phase) ?? []));
  return (
    found && {
      code: 'faked-plan',
      message: `${found.provider} refuses ${found.type}, which had to be mocked here. Check it with "terraform plan" against a real account`,
    }
  );
}
