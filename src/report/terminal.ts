import type { Cell } from '../model/cell.js';
import type { Report } from '../model/report.js';
import { buildGrid } from './grid.js';
import { CACHED, isPartlyCached, legendOf, type Mark, markOf } from './marks.js';
import { listOutcomes } from './ranges.js';
import { code, type Detail, type Item, type Section } from './summary/item.js';
import { buildOpening, buildSections } from './summary/sections.js';
import { totalsOf, verdictOf } from './summary/verdict.js';
import { drawGrid } from './terminal/grid.js';
import { createPaint, fit, type Paint, pad, wrap } from './terminal/layout.js';
import { plainText } from './text.js';

export interface TerminalOptions {
  readonly columns: number;
  readonly color: boolean;
  /** Every pin with its notes, and not only those that call for a change. */
  readonly allPins: boolean;
}

interface Canvas {
  readonly columns: number;
  readonly paint: Paint;
}

/** Prose is hard to read in longer lines, however wide the window is. */
const WIDEST_PROSE = 120;
const NARROWEST = 40;
const LABEL_WIDTH = 9;
const MOST_DIFFERENCES = 10;

/** The summary of a run, ending in a line break. */
export function renderTerminal(report: Report, { columns, color, allPins }: TerminalOptions): string {
  const window: Canvas = { columns: Math.max(NARROWEST, columns || 80), paint: createPaint(color) };
  const prose: Canvas = { ...window, columns: Math.min(window.columns, WIDEST_PROSE) };
  const { symbol, tone, meaning, notes } = verdictOf(report);
  const blocks = [
    ...buildOpening(report).map((part) => drawSection(part, prose)),
    drawResults(report.cells, window),
    ...buildSections(report, { allPins, mostDifferences: MOST_DIFFERENCES }).map((part) => drawSection(part, prose)),
    [
      ...wrap([totalsOf(report)], prose.columns),
      ...hang(`${symbol} `, 2, wrap([meaning], prose.columns - 2)).map((line) =>
        prose.paint('bold', prose.paint(tone, line)),
      ),
      ...notes.flatMap((note) => hang('  ', 2, wrap([note], prose.columns - 2))),
    ],
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function drawResults(cells: readonly Cell[], canvas: Canvas): string[] {
  if (cells.length === 0) return [];
  const starred = isPartlyCached(cells);
  const starredMark = (cell: Cell): Mark => {
    const mark = markOf(cell);
    return starred && cell.cached ? { ...mark, symbol: mark.symbol + CACHED.symbol } : mark;
  };
  const grid = drawGrid(buildGrid(cells), { ...canvas, markOf: starredMark });
  const legend = legendOf(cells, starred && grid !== null).flatMap((mark) => [
    code(`${mark.symbol} ${mark.meaning}  `),
    ' ',
  ]);
  const lines = wrap(legend, canvas.columns).map((line) => canvas.paint('quiet', line.trimEnd()));
  return [...(grid ?? drawOutcomes(cells, canvas)), '', ...lines];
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
  const title = wrap([heading], canvas.columns).map((line) => canvas.paint('bold', line));
  const drawn = items.map((item) => drawItem(item, canvas));
  // Long items need air between them; a list of short ones reads better without.
  const gap = items.some((item) => item.details.length > 3) ? [''] : [];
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
