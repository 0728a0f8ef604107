import type { FailOn } from '../model/names.js';
import type { Report } from '../model/report.js';
import { conclude } from '../verdict/conclude.js';
import { mergeObservations } from '../verdict/merge.js';
import type { BaselineOptions } from './run.js';

export interface MergeOptions extends BaselineOptions {
  /** These two replace what the runs were given. */
  readonly allowMissing?: boolean | undefined;
  readonly failOn?: readonly FailOn[] | undefined;
}

/** Joins shards or separate runs, and judges the pins on the whole. */
export function mergeReports(reports: readonly Report[], options: MergeOptions = {}): Report {
  const merged = mergeObservations(reports);
  const {
    baseline = null,
    onlyNew = false,
    allowMissing = merged.settings.allowMissing,
    failOn = merged.settings.failOn,
  } = options;
  return conclude({ ...merged, settings: { ...merged.settings, allowMissing, failOn } }, { baseline, onlyNew });
}
