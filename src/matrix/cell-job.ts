import type { PlannedCell } from '../model/cell.js';
import type { CellJob, Values } from '../model/job.js';

/** The versions of a cell, and the selectors that chose them. */
export type CellVersions = Pick<CellJob, 'tool' | 'version' | 'providers' | 'selectors' | 'missing' | 'locked'>;

/** The values that tfmatrix uses until a run shows that others are needed. */
export const FIRST_VALUES: Values = { vars: {}, mocks: {}, files: {} };

export function createCellJob(scenario: string, versions: CellVersions): CellJob {
  const { tool, version, selectors, providers } = versions;
  const parts = Object.entries({ [tool]: version ?? selectors[tool]?.[0], ...providers }).map((pair) => pair.join('@'));
  return { kind: 'cell', id: [scenario, ...parts].join('/'), scenario, values: FIRST_VALUES, ...versions };
}

export function describeCell({ id, scenario, tool, selectors, version, providers }: CellJob): PlannedCell {
  return { id, scenario, tool, selector: selectors[tool]?.[0] ?? '', version, providers };
}
