import type { ErrorTrace, ValueChange } from '../../model/assumption.js';
import type { Reason } from '../../model/parts.js';
import type { PhaseRecord } from '../../model/record.js';
import { listOf } from '../../support/words.js';

/**
 * Whether a pass may rest on a change that cured an error. Our own values are ours to change. What the repository says
 * is not, unless the repository itself shows that it expects a value there. A root's defaults never get this far.
 */
export function mayKeep({ overrides }: ValueChange, { raisedBy }: ErrorTrace): boolean {
  switch (overrides?.kind) {
    case undefined:
      return true;
    case 'default':
      return overrides.isSetByExample || raisedBy !== 'terraform';
    case 'missing-file':
      return !overrides.belongsInRepository;
    case 'applied-value':
      // A value under `mocks:` is known at plan, so it could hide an error that another version has there.
      return false;
  }
}

/**
 * Why a pass of a root module does not count. Its variable files set a name that it does not declare, while we had to
 * generate one that it does: most likely the variable was renamed, and the files were not.
 */
export function findRenamedVariable({ assumptions, undeclaredVariables, commands }: PhaseRecord): Reason | undefined {
  const generated = assumptions.filter(({ kind }) => kind === 'variable').map(({ name }) => name);
  if (generated.length === 0 || undeclaredVariables.length === 0 || !commands.some(({ uses }) => uses.data))
    return undefined;
  const set = undeclaredVariables.map(({ name, file }) => `"${name}" (${file})`);
  const message = `the variable files set ${listOf(set)}, which the module does not declare, and leave the required ${listOf(generated)} unset. If the variable was renamed, rename it there too`;
  return { code: 'needs-input', message };
}
