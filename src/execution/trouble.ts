import type { Reason } from '../model/parts.js';
import { messageOf, systemCodeOf, Trouble, UsageError } from '../support/errors.js';

/** Anything thrown while a job runs is trouble of ours, except bad config, which ends the run. */
export function reasonFor(error: unknown, signal: AbortSignal): Reason {
  if (error instanceof UsageError && !signal.aborted) throw error;
  const cause: unknown = signal.aborted ? signal.reason : error;
  if (cause instanceof Trouble) return { code: cause.code, message: cause.message };
  if (signal.aborted) return { code: 'interrupted', message: 'the run was interrupted' };
  return { code: systemCodeOf(error) ? 'system' : 'internal', message: messageOf(error) };
}
