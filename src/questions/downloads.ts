import type { CellJob } from '../model/job.js';
import type { CellRecord, ProviderRecord } from '../model/record.js';
import type { ProposedPins } from '../model/scenario.js';
import { uniqueBy } from '../support/collections.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import type { Question } from './question.js';
import { askAll, runJobs } from './question.js';
import { downloadMinimum, findProviderChoices } from './versions/provider-choices.js';

/** Downloads what some cells need, and with `probes` the minimum versions that a run would try. Runs nothing. */
export function* downloadForCells(
  jobs: readonly CellJob[],
  proposed: ProposedPins,
  probes: boolean,
): Question<{ cells: CellRecord[]; minimums: ProviderRecord[] }> {
  const cells = yield* runJobs(jobs.map((job): CellJob => ({ ...job, steps: [], hidden: true })));
  // 0.11 has providers of its own.
  const starts = uniqueBy(
    cells,
    ({ job, phases }) => job.scenario + phases.map(({ release }) => capabilitiesOf(release).legacy),
  );
  const minimums = probes ? yield* askAll(starts.map((record) => downloadMinimums(record, proposed))) : [];
  return { cells, minimums: minimums.flat() };
}

function* downloadMinimums(record: CellRecord, proposed: ProposedPins): Question<ProviderRecord[]> {
  const choices = (yield* findProviderChoices(record, proposed)).filter(({ name }) => !(name in record.job.providers));
  const providers = yield* askAll(choices.map((some) => downloadMinimum(record, some)));
  return providers.flatMap((provider) => provider ?? []);
}
