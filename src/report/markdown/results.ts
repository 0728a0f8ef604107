import { hasLongAxis, releaseName } from '../grid.js';
import { CACHED, isObvious, legendOf, markOf } from '../marks.js';
import type { MigrationTable } from '../migration/table.js';
import type { Overview } from '../overview.js';
import { listOutcomes } from '../ranges.js';
import { count } from '../text.js';
import { escapeText } from './inline.js';

/** A wider table scrolls sideways on a pull request. */
const MOST_COLUMNS = 14;

/** The grid with its legend, or for a large one a table of ranges. */
export function writeResults({ grid, runs: cells, note }: Overview, markCached: boolean, mostRows: number): string[] {
  if (cells.length === 0) return [];
  if (grid.columns.length > MOST_COLUMNS || hasLongAxis(grid)) {
    const rows = listOutcomes(cells).flatMap(({ scenario, outcomes }) =>
      outcomes.map(({ mark, where }, index) => [index === 0 ? scenario : '', `${mark.symbol} ${mark.meaning}`, where]),
    );
    return writeTable(['Scenario', 'Result', 'Releases'], '---', rows, mostRows);
  }
  const rows = grid.rows.map(({ scenario, axis, entries }) => [
    axis === '' ? scenario : `${scenario} with ${axis.replace(/^with /, '')}`,
    ...entries.map((cell) => (cell ? markOf(cell).symbol + (markCached && cell.cached ? CACHED.symbol : '') : '')),
  ]);
  const marks = legendOf(cells, markCached);
  const legend = isObvious(marks) ? [] : marks.map(({ symbol, meaning }) => `${symbol} ${meaning}`);
  const foot = [...legend, note].filter(Boolean).join(' · ');
  return [
    ...writeTable(['Scenario', ...grid.columns.map(releaseName)], ':-:', rows, mostRows),
    ...(foot === '' ? [] : [escapeText(foot)]),
  ];
}

export function writeMigrationTable({ columns, rows, note }: MigrationTable, mostRows: number): string[] {
  const lines = rows.map(({ name, results }) => [name, ...results.map((result) => result?.text ?? '')]);
  return [...writeTable(['Scenario', ...columns], '---', lines, mostRows), ...(note === '' ? [] : [escapeText(note)])];
}

function writeTable(head: readonly string[], align: string, rows: readonly string[][], mostRows: number): string[] {
  const line = (texts: readonly string[]): string => `| ${texts.join(' | ')} |`;
  const table = [
    line(head.map(escapeText)),
    line(head.map((_, index) => (index === 0 ? '---' : align))),
    ...rows.slice(0, mostRows).map((row) => line(row.map(escapeText))),
  ].join('\n');
  return rows.length > mostRows ? [table, `${count(rows.length - mostRows, 'more row')} left out.`] : [table];
}
