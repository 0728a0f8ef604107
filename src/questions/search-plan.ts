import { createCellJob } from '../matrix/cell-job.js';
import type { ProviderChoice } from '../matrix/expand.js';
import type { Cell } from '../model/cell.js';
import type { CellJob } from '../model/job.js';
import type { CellRecord } from '../model/record.js';
import type { Release } from '../versions/version.js';
import { isTool } from '../versions/version.js';
import type { Question } from './question.js';
import type { ScenarioRuns } from './scenario-runs.js';
import { runAndRetry } from './values/working-values.js';

/** How to run one version of a tool or a provider on every scenario that uses it. */
export interface SearchPlan {
  readonly subject: string;
  /** For each such scenario, every combination of the versions that it lists for its other providers. */
  readonly choices: readonly (ProviderChoice & { readonly scenario: string })[];
  /** For a provider: the releases to run it on. */
  readonly releases: readonly Release[];
  /** By scenario: provider versions to hold, where nothing passes with those that a release picks. */
  readonly held?: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

export function jobsFor({ subject, choices, releases, held }: SearchPlan, version: string): CellJob[] {
  const hosts = isTool(subject) ? [{ tool: subject, version }] : releases;
  return choices.flatMap(({ scenario, ...choice }) =>
    hosts.map((release) =>
      createCellJob(scenario, {
        ...choice,
        ...release,
        selectors: { ...choice.selectors, [release.tool]: [release.version] },
        providers: { ...choice.providers, ...held?.[scenario], ...(!isTool(subject) && { [subject]: version }) },
      }),
    ),
  );
}

/** Runs some versions side by side, with their retries. Gives the records of each version. */
export function* runVersions(
  scenarios: readonly ScenarioRuns[],
  plan: SearchPlan,
  versions: readonly string[],
): Question<CellRecord[][]> {
  const jobs = versions.map((version) => jobsFor(plan, version));
  const records = yield* runAndRetry(scenarios, jobs.flat());
  return jobs.map((own) => records.splice(0, own.length));
}

export function judgeIn(scenarios: readonly ScenarioRuns[], record: CellRecord): Cell {
  return (scenarios.find(({ name }) => name === record.job.scenario) as ScenarioRuns).judge(record);
}
