import type { FailOn } from '../model/names.js';
import type { Report } from '../model/report.js';
import { conclude } from '../verdict/conclude.js';
import { mergeObservations } from '../verdict/merge.js';
import { checkMinCoverage } from './options.js';
import type { BaselineOptions } from './run.js';

export interface MergeOptions extends BaselineOptions {
  /** These three replace what the runs were given. */
  readonly allowMissing?: boolean | undefined;
  readonly failOn?: readonly FailOn[] | undefined;
  readonly minCoverage?: number | undefined;
}

/** Joins shards or separate runs, and judges the pins on the whole. */
export function mergeReports(reports: readonly Report[], options: MergeOptions = {}): Report {
  const merged = mergeObservations(reports);
  const {
    baseline = null,
    onlyNew = false,
    allowMissing = merged.settings.allowMissing,
    failOn = merged.settings.failOn,
    minCoverage = merged.settings.minCoverage,
  } = options;
  const isMeasured = merged.scenarios.some(({ blocks }) => blocks) || merged.cells.length === 0;
  checkMinCoverage(options.minCoverage, isMeasured);
  const settings = { ...merged.settings, allowMissing, failOn, ...(minCoverage !== undefined && { minCoverage }) };
  return conclude({ ...merged, settings }, { baseline, onlyNew });
}
