import type { PlannedCell } from '../../model/cell.js';
import type { SourceName } from '../../model/names.js';
import type { Reason } from '../../model/parts.js';
import { groupBy } from '../../support/collections.js';
import { axisOf, columnOf, releaseName } from '../grid.js';
import { count, oneLine } from '../text.js';
import { alignColumns, joinLines } from './lines.js';

export function renderCellList(cells: readonly PlannedCell[]): string {
  const rows = [...groupBy(cells, (cell) => oneLine([cell.scenario, axisOf(cell)].filter(Boolean).join(' with ')))];
  const alike = [...groupBy(rows, ([, own]) => nameReleases(own))];
  const scenarios = new Set(cells.map(({ scenario }) => scenario)).size;
  return joinLines([
    `${count(cells.length, 'run')} of ${count(scenarios, 'scenario')}.`,
    ...alike.flatMap(([releases, group]) => ['', ...group.map(([name]) => name), `  on ${releases}`]),
  ]);
}

/** A selector is named beside the one release that it chose, but not beside each release of a range. */
function nameReleases(cells: readonly PlannedCell[]): string {
  const bySelector = groupBy(cells, ({ tool, selector }) => `${tool} ${selector}`);
  const noteOf = ({ tool, version, selector }: PlannedCell): string => {
    if (version === null) return ' (no such release)';
    return version === selector || bySelector.get(`${tool} ${selector}`)?.length !== 1 ? '' : ` (${selector})`;
  };
  return cells.map((cell) => `${releaseName(columnOf(cell))}${noteOf(cell)}`).join(', ');
}

export function renderFetched(items: readonly Fetched[]): string {
  const missing = items.filter(({ reason }) => reason !== null).length;
  return joinLines([
    missing > 0
      ? `? ${items.length - missing} cached, ${missing} unavailable. Runs that need ${missing === 1 ? 'it' : 'those'} will be untested.`
      : `✓ ${items.length} cached. The matrix can now run with --offline.`,
    '',
    ...alignColumns(
      items.map(({ name, source, reason }) => [
        reason ? '?' : '✓',
        name,
        reason?.message ?? (source ? `from ${source}` : ''),
      ]),
    ).map((row) => `  ${row}`),
  ]);
}

/** One thing that a matrix needs, and whether it is available. */
export interface Fetched {
  /** `terraform 1.5.7`, `provider aws 5.100.0`, `modules of complete`. */
  readonly name: string;
  readonly source: SourceName | null;
  /** Null when it is now in the cache. */
  readonly reason: Reason | null;
}
