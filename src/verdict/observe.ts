import type { Diagnostic } from '../model/diagnostic.js';
import type { Values } from '../model/job.js';
import type { CellRecord, JobRecord } from '../model/record.js';
import type { Observations } from '../model/report.js';
import type { ProposedPins } from '../model/scenario.js';
import { isSameValues } from '../model/values.js';
import { uniqueBy } from '../support/collections.js';
import { judgeCell } from './cell/judge-cell.js';
import { judgeMisfits } from './misfits.js';
import { describeFallbacks } from './notices.js';
import { isProbe } from './status.js';

/** Everything that was run for one scenario. */
export interface ScenarioRecords {
  /** The values that it ended with. A run with others counts only as a retry. */
  readonly values: Values;
  readonly records: readonly JobRecord[];
  /** Absent where its inputs were not explored. */
  readonly exploration?: Exploration | undefined;
}

/** What was run with other inputs than a scenario's own. */
export interface Exploration {
  /** Each set of inputs that worked on some version, with its runs. */
  readonly sets: readonly ScenarioRecords[];
  /** By the id of a resource block: the last error of a set that was meant to reach it, and that worked nowhere. */
  readonly blockErrors: ReadonlyMap<string, Diagnostic>;
}

export function isCellRecord(record: JobRecord): record is CellRecord {
  return record.job.kind === 'cell';
}

/** The cells and probes of a scenario that have its final values, without the retries. */
export function currentCells({ values, records }: ScenarioRecords): CellRecord[] {
  return records
    .filter(isCellRecord)
    .filter(({ job }) => job.probe?.asks !== 'inputs' && isSameValues(job.values, values));
}

/** Judges each run, and gathers what a report keeps of them. Throws `UsageError` for a mock that fits no version. */
export function observe(
  scenarios: readonly ScenarioRecords[],
  proposed: ProposedPins,
): Pick<Observations, 'cells' | 'probes' | 'plans' | 'notices' | 'outages'> {
  const judged = scenarios.map((scenario) => {
    const shown = currentCells(scenario).filter(({ job }) => !job.hidden);
    const retries = scenario.records.filter(isCellRecord).filter(({ job }) => job.probe?.asks === 'inputs');
    const runs = [...retries, ...shown].map((record) => judgeCell(record, proposed, scenario.records));
    const explored = (scenario.exploration?.sets ?? []).flatMap((set) =>
      currentCells(set).map((record) => judgeCell(record, proposed, set.records)),
    );
    return { shown, runs: [...runs, ...uniqueBy(explored, ({ id }) => id)] };
  });
  const runs = judged.flatMap((some) => some.runs);
  const shown = judged.flatMap((some) => some.shown);
  const cells = shown.filter(({ job }) => !job.probe);
  return {
    cells: runs.filter((run) => !isProbe(run)),
    // Versions that share no plugin protocol started nothing, and show nothing.
    probes: runs.filter(isProbe).filter(({ status }) => status !== 'not-applicable'),
    plans: Object.fromEntries(cells.flatMap(({ job, phases: [phase] }) => (phase?.plan ? [[job.id, phase.plan]] : []))),
    notices: [
      ...judged.flatMap((some) => judgeMisfits(some.shown)),
      ...shown.flatMap(({ phases }) => phases.flatMap(describeFallbacks)),
    ],
    outages: cells.flatMap(({ phases }) =>
      phases.flatMap(({ providers }) => providers.flatMap(({ outage }) => outage ?? [])),
    ),
  };
}
