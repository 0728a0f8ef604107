import type { Job } from '../model/job.js';

/** Whether the user asked for a job, and so sees it as a cell or an upgrade. The others were added by a question. */
export function isShown({ probe, hidden }: Job): boolean {
  return !probe && !hidden;
}
