import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';

/** Every cell and probe of the scenarios that these runs belong to. */
export function runsOfScenarios(runs: readonly Cell[], { cells, probes }: Report): Cell[] {
  const names = new Set(runs.map(({ scenario }) => scenario));
  return [...cells, ...probes].filter(({ scenario }) => names.has(scenario));
}
