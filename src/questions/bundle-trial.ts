import type { JobRecord, PhaseRecord } from '../model/record.js';
import { failedCommandOf } from '../verdict/commands.js';
import { findNewErrors } from '../verdict/same-error.js';
import type { Question } from './question.js';
import { runJob } from './question.js';

/** A computed path may lead anywhere. One more run tells whether the files that the module names give the same result. */
export function* areNamedFilesEnough(record: JobRecord): Question<boolean> {
  const trial = yield* runJob({ ...record.job, namedFilesOnly: true, hidden: true });
  return record.phases.every((phase, index) => {
    const other = trial.phases[index];
    return other !== undefined && isSameResult(phase, other);
  });
}

function isSameResult(a: PhaseRecord, b: PhaseRecord): boolean {
  const endings = ({ commands, plan }: PhaseRecord): string =>
    JSON.stringify([plan, commands.map(({ step, exitCode, changed }) => [step, exitCode, changed])]);
  const before = failedCommandOf(a)?.errors ?? [];
  const after = failedCommandOf(b)?.errors ?? [];
  return (
    endings(a) === endings(b) && before.length === after.length && findNewErrors(after, before, 'text').length === 0
  );
}
