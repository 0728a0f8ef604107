import type { Reason } from '../model/parts.js';
import { Trouble } from '../support/errors.js';
import { listOf } from '../support/words.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import { namePaths } from './copy/path-names.js';
import type { OpenPhase } from './open-phase.js';

export const ARMED = 'provisioners would run for real. Add --apply or --test, which make them harmless';

/**
 * Prepares an initialised copy for apply, destroy or test. Returns a reason if that could still change something real.
 */
export async function makeSafe(open: OpenPhase): Promise<Reason | null> {
  const real = open.providers.filter(({ report }) => report.mode === 'real').map(({ required }) => required.name);
  if (real.length > 0) {
    const message = `${listOf(real)} ${real.length > 1 ? 'are' : 'is'} set to real, and would act for real. Use the mode mock`;
    return { code: 'unsafe', message };
  }
  if (!open.provisioners) return { code: 'unsafe', message: ARMED };
  const { label } = namePaths(open);
  try {
    await open.provisioners.disarm(capabilitiesOf(open.phase.release).legacy, (path) => label(path) ?? path);
    return null;
  } catch (error) {
    if (error instanceof Trouble) return { code: error.code, message: error.message };
    throw error;
  }
}
