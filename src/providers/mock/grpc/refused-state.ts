// The real provider has refused to read a stored state. More calls show whether that could come from us.
import { isJsonObject, type Json } from '../../../support/json.js';
import type { Instance } from '../lifecycle.js';
import { providerCallOf } from './calls.js';
import type { ProviderClient } from './client.js';
import { pack } from './dynamic-value.js';
import { errorsOf, PlanRequest, PlanResponse, RawState, UpgradeRequest, ValueResponse } from './messages.js';

type Refusal = Parameters<typeof errorsOf>[0];

const isSame = (a: Refusal, b: Refusal): boolean => JSON.stringify(errorsOf(a)) === JSON.stringify(errorsOf(b));

/** Whether the provider gives the same error for a plan that does nothing, as one does that lacks its settings. */
export async function refusesEverything(
  instance: Instance<ProviderClient>,
  type: string,
  refusal: Refusal,
): Promise<boolean> {
  const request = PlanRequest.encode({ type, prior: pack(null), proposed: pack(null), config: pack(null) });
  const answer = await instance.tryUpgrader(providerCallOf('PlanResourceChange', request));
  return answer !== null && isSame(PlanResponse.decode(answer), refusal);
}

/** Whether the error may come from a value that our apply mocked. */
export async function mayRestOnMockedValues(
  instance: Instance<ProviderClient>,
  request: Uint8Array,
  stored: Json,
  refusal: Refusal,
): Promise<boolean> {
  const { type, version } = UpgradeRequest.decode(request);
  const mocked = instance.objects.mockedNames(type);
  if (mocked.length === 0) return false;
  if (!isJsonObject(stored)) return true;

  async function refusesAlike(state: string): Promise<boolean> {
    const other = UpgradeRequest.encode({ type, version, raw: RawState.encode({ json: Buffer.from(state) }) });
    const answer = await instance.tryUpgrader(providerCallOf('UpgradeResourceState', other));
    return answer !== null && isSame(ValueResponse.decode(answer), refusal);
  }

  // It did not even read the state, as when it has no upgrader for that schema version.
  if (await refusesAlike('not JSON')) return false;
  // Otherwise the error must stay without our values, and must not be one that a missing value gives.
  const written = Object.entries(stored).map(([name, value]) => [name, mocked.includes(name) ? null : value]);
  return !(await refusesAlike(JSON.stringify(Object.fromEntries(written)))) || refusesAlike('{}');
}
