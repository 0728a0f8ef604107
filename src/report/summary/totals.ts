import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { failureKindOf } from '../failures.js';
import { count, formatDuration } from '../text.js';
import { tallyUpgrades } from './upgrades.js';

const TALLIES = {
  pass: 'passed',
  allowed: 'failed',
  expected: 'failed as expected',
  excluded: 'failed outside the pins',
  untested: 'untested',
  'not-applicable': 'not applicable',
};

/** `12 runs in 8.1 s: 9 passed, 1 failed, 2 untested (sandboxed)`. */
export function totalsOf(report: Report): string {
  const { cells, durationMs, upgrades } = report;
  if (upgrades && cells.length === 0) return tallyUpgrades(report).replace(':', ` in ${formatDuration(durationMs)}:`);
  const cached = cells.filter((cell) => cell.cached).length;
  const head = `${count(cells.length, 'run')}${cached > 0 ? ` (${cached} cached)` : ''} in ${formatDuration(durationMs)}`;
  const [first, other] = new Set(cells.flatMap(({ sandboxed }) => sandboxed ?? []));
  const sandbox = other !== undefined ? ' (some sandboxed)' : first ? ' (sandboxed)' : ' (no sandbox)';
  return cells.length === 0
    ? head
    : `${head}: ${tallyCells(cells)}${first === undefined ? '' : sandbox}${upgrades ? `; ${tallyUpgrades(report)}` : ''}`;
}

/** `9 passed, 1 failed`. */
export function tallyCells(cells: readonly Cell[]): string {
  const groups = groupBy(cells, (cell): string => failureKindOf(cell) ?? cell.status);
  return Object.entries(TALLIES)
    .flatMap(([key, label]) => (groups.has(key) ? [`${groups.get(key)?.length} ${label}`] : []))
    .join(', ');
}
