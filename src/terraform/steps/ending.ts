import type { CommandRecord } from '../../model/record.js';

export type Ending = 'succeeded' | 'failed' | 'crashed';

/**
 * What a step's record means. The exit code is the process's own, so it needs the rest of the record to be read
 * rightly.
 */
export function endingOf({
  step,
  exitCode,
  diagnostics,
  trouble,
  changed,
  check,
}: Omit<CommandRecord, 'uses'>): Ending {
  // A check is made to stop early, so it exits 1 when all is well. Its record keeps only the module's errors.
  if (check !== undefined && !trouble) return diagnostics.length > 0 ? 'failed' : 'succeeded';
  // With `-detailed-exitcode`, a plan that has changes exits 2. Only the plan after apply must have none.
  if (changed !== undefined) return step === 'replan' && changed.length > 0 ? 'failed' : 'succeeded';
  return exitCode === 0 ? 'succeeded' : exitCode === 1 ? 'failed' : 'crashed';
}
