import type { CellJob } from '../model/job.js';
import type { CellRecord } from '../model/record.js';
import { repeatsAt } from '../terraform/steps/choice.js';
import type { Question } from './question.js';
import type { ScenarioRuns } from './scenario-runs.js';

/** Once a repeat has passed, so that the count in the report says something. */
const LEAST_FOR_FLAKY = 4;

/** Runs failures again, two repeats at a time, and gives those that fail every time. */
export function* keepSteady(runs: ScenarioRuns, failures: readonly CellRecord[]): Question<CellRecord[]> {
  const flaky = new Set<CellRecord>();
  const needs = (failure: CellRecord): number => {
    const { step, status } = runs.judge(failure);
    return flaky.has(failure) ? LEAST_FOR_FLAKY : repeatsAt(step, status === 'crash');
  };
  for (let done = 0; failures.some((failure) => done < needs(failure)); done += 2) {
    const due = failures.filter((failure) => done < needs(failure));
    const repeats = yield* runs.run(
      due.flatMap((failure) => [repeatOf(failure, done + 1), repeatOf(failure, done + 2)]),
    );
    for (const failure of due)
      if (repeats.some((repeat) => repeat.job.probe?.of === failure.job.id && runs.judge(repeat).status === 'pass'))
        flaky.add(failure);
  }
  return failures.filter((failure) => !flaky.has(failure));
}

function repeatOf({ job }: CellRecord, repeat: number): CellJob {
  return { ...job, id: `${job.id}#${repeat}`, repeat, fresh: false, probe: { asks: 'repeat', of: job.id } };
}
