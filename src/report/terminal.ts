import type { Cell } from '../model/cell.js';
import type { Report } from '../model/report.js';
import { CACHED, isObvious, isPartlyCached, legendOf, type Mark, markOf } from './marks.js';
import type { Overview } from './overview.js';
import { listOutcomes } from './ranges.js';
import { code, type Detail, type Item, type Section } from './summary/item.js';
import { buildSummary } from './summary/summary.js';
import { drawGrid } from './terminal/grid.js';
import { createPaint, fit, type Paint, pad, wrap } from './terminal/layout.js';
import { drawMigrationTable } from './terminal/migration-table.js';
import { plainText } from './text.js';

export interface TerminalOptions {
  readonly columns: number;
  readonly color: boolean;
  /** Also the pins that are right, and not only those that call for a change. */
  readonly allPins?: boolean;
  /** Every section that the short report leaves out. */
  readonly verbose?: boolean;
  /** In place of the report's own verdict, where a command has acted on it. */
  readonly verdict?: Mark | undefined;
}

interface Canvas {
  readonly columns: number;
  readonly paint: Paint;
}

/** Prose is hard to read in longer lines, however wide the window is. */
const WIDEST_PROSE = 120;
const NARROWEST = 40;
const LABEL_WIDTH = 7;
const MOST_DIFFERENCES = 10;
/** The first line of a longer report has scrolled out of view by its end. */
const ONE_SCREEN = 25;
/** More items than this go without blank lines between them. */
const MOST_SPACED = 10;

/** The report of a run, ending in a line break. */
export function renderTerminal(report: Report, options: TerminalOptions): string {
  const { columns, color, allPins = false, verbose = false } = options;
  const window: Canvas = { columns: Math.max(NARROWEST, columns || 80), paint: createPaint(color) };
  const prose: Canvas = { ...window, columns: Math.min(window.columns, WIDEST_PROSE) };
  const summary = buildSummary(report, { allPins, verbose, most: verbose ? 5 * MOST_DIFFERENCES : MOST_DIFFERENCES });
  const verdict = drawVerdict(options.verdict ?? summary.verdict, prose);
  const notes = summary.verdict.notes.flatMap((note) => hang('  ', 2, wrap([note], prose.columns - 2)));
  const blocks = [
    [...verdict, ...notes],
    ...summary.beforeGrid.map((section) => drawSection(section, prose)),
    drawResults(summary.grid, verbose, window),
    summary.migration ? drawMigrationTable(summary.migration, window.columns, window.paint) : [],
    ...summary.afterGrid.map((section) => drawSection(section, prose)),
    summary.closing.length > 0 ? wrap([summary.closing.join(' ')], prose.columns) : [],
  ].filter((block) => block.length > 0);
  const lines = blocks.flatMap((block, index) => (index === 0 ? block : ['', ...block]));
  return `${[...lines, ...(lines.length > ONE_SCREEN ? ['', ...verdict] : [])].join('\n')}\n`;
}

function drawVerdict({ symbol, tone, meaning }: Mark, { columns, paint }: Canvas): string[] {
  return hang(`${symbol} `, 2, wrap([meaning], columns - 2)).map((line) => paint('bold', paint(tone, line)));
}

function drawResults({ grid, runs, note }: Overview, verbose: boolean, canvas: Canvas): string[] {
  if (runs.length === 0) return [];
  const starred = verbose && isPartlyCached(runs);
  const starredMark = (cell: Cell): Mark => {
    const mark = markOf(cell);
    return starred && cell.cached ? { ...mark, symbol: mark.symbol + CACHED.symbol } : mark;
  };
  const drawn = drawGrid(grid, { ...canvas, markOf: starredMark });
  const marks = legendOf(runs, starred && drawn !== null);
  const legend = isObvious(marks) ? [] : marks.flatMap((mark) => [code(`${mark.symbol} ${mark.meaning}  `), ' ']);
  const foot = [legend, [note]].flatMap((text) => wrap(text, canvas.columns)).filter((line) => line !== '');
  return [...(drawn ?? drawOutcomes(runs, canvas)), ...foot.map((line) => canvas.paint('quiet', line.trimEnd()))];
}

function drawOutcomes(cells: readonly Cell[], { columns, paint }: Canvas): string[] {
  return listOutcomes(cells).flatMap(({ scenario, outcomes }) => [
    fit(scenario, columns),
    ...outcomes.flatMap(({ mark: { symbol, tone }, where }) =>
      hang(`  ${paint(tone, symbol.length === 1 ? ` ${symbol} ` : symbol)} `, 6, wrap([where], columns - 6)),
    ),
  ]);
}

function drawSection({ heading, items }: Section, canvas: Canvas): string[] {
  const title = (heading === '' ? [] : wrap([heading], canvas.columns)).map((line) => canvas.paint('bold', line));
  const drawn = items.map((item) => drawItem(item, canvas));
  // Long items need air between them; a list of short ones reads better without.
  const gap = items.length <= MOST_SPACED && items.some((item) => item.details.length > 2) ? [''] : [];
  return [...title, ...drawn.flatMap((lines, index) => (index === 0 ? lines : [...gap, ...lines]))];
}

function drawItem({ symbol, tone, title, details }: Item, canvas: Canvas): string[] {
  const indent = symbol.length + 1;
  const longest = Math.max(0, ...details.map(({ label }) => label.length));
  const labelWidth = longest > 0 ? Math.max(LABEL_WIDTH, longest + 1) : 0;
  return [
    ...hang(`${canvas.paint(tone, symbol)} `, indent, wrap(title, canvas.columns - indent)),
    ...details.flatMap((detail) => drawDetail(detail, labelWidth, canvas)),
  ];
}

function drawDetail(detail: Detail, labelWidth: number, { columns, paint }: Canvas): string[] {
  const indent = 4 + labelWidth;
  const lines = 'text' in detail ? wrap(detail.text, columns - indent) : plainText(detail.paste).split('\n');
  return hang(`    ${paint('quiet', pad(detail.label, labelWidth))}`, indent, lines);
}

function hang(first: string, indent: number, lines: readonly string[]): string[] {
  return lines.map((line, index) => (index === 0 ? first : ' '.repeat(indent)) + line);
}
