import { readFile } from 'node:fs/promises';
import type { PlanSnapshot } from '../../model/plan.js';
import { messageOf, Trouble } from '../../support/errors.js';
import type { Masking } from './masking.js';
import type { Plan } from './planned.js';
import { takeSnapshot } from './snapshot.js';

const LEGACY_MAGIC = 'tfplan\x02';
const ZIP_MAGIC = 'PK';

/**
 * Reads the file that `plan -out` wrote, on any release. That spares each cell a `show -json` process, which 0.11
 * does not have and which can panic on 0.12.0.
 */
export async function readPlan(file: string, masking: Masking): Promise<PlanSnapshot> {
  return takeSnapshot(await openPlan(file), masking);
}

export function openPlan(file: string): Promise<Plan> {
  return readFile(file)
    .then(decodePlan)
    .catch((error: unknown) => {
      throw new Trouble('internal', `The plan file cannot be read. ${messageOf(error)}`, { cause: error });
    });
}

async function decodePlan(data: Buffer): Promise<Plan> {
  const start = data.toString('latin1', 0, LEGACY_MAGIC.length);
  if (start.startsWith(ZIP_MAGIC)) return (await import('./modern-plan.js')).readModernPlan(data);
  if (start === LEGACY_MAGIC) return (await import('./legacy-plan.js')).readLegacyPlan(data.subarray(start.length));
  throw new Error('It is in no known format; it may be encrypted.');
}
