import type { PlannedCell } from '../../model/cell.js';
import type { SourceName } from '../../model/names.js';
import type { Reason } from '../../model/parts.js';
import { groupBy } from '../../support/collections.js';
import { axisOf, columnOf, releaseName } from '../grid.js';
import { count, oneLine } from '../text.js';
import { alignColumns, joinLines } from './lines.js';

export function renderCellList(cells: readonly PlannedCell[]): string {
  const nameOf = (cell: PlannedCell): string => {
    const note =
      cell.version === null ? ' (no such release)' : cell.version === cell.selector ? '' : ` (${cell.selector})`;
    return `${releaseName(columnOf(cell))}${note}`;
  };
  const rows = [...groupBy(cells, (cell) => oneLine([cell.scenario, axisOf(cell)].filter(Boolean).join(' with ')))];
  const alike = [...groupBy(rows, ([, own]) => own.map(nameOf).join(', '))];
  const scenarios = new Set(cells.map(({ scenario }) => scenario)).size;
  return joinLines([
    ...alike.flatMap(([releases, group]) => [...group.map(([name]) => name), `    ${releases}`]),
    `${count(cells.length, 'cell')} in ${count(scenarios, 'scenario')}.`,
  ]);
}

export function renderFetched(items: readonly Fetched[]): string {
  const missing = items.filter(({ reason }) => reason !== null).length;
  return joinLines([
    ...alignColumns(
      items.map(({ name, source, reason }) => [reason ? '?' : '✓', name, reason?.message ?? source ?? '']),
    ),
    `${items.length - missing} at hand${missing > 0 ? `, ${missing} not to be had` : ''}.`,
  ]);
}

/** One thing that a matrix needs, and whether it could be had. */
export interface Fetched {
  /** `terraform 1.5.7`, `provider aws 5.100.0`, `modules of complete`. */
  readonly name: string;
  readonly source: SourceName | null;
  /** Null when it is now in the cache. */
  readonly reason: Reason | null;
}
