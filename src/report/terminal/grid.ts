import { groupBy } from '../../support/collections.js';
import type { Tool } from '../../versions/version.js';
import { type Column, type Grid, hasLongAxis, type Placed, type Row, TOOL_NAMES, versionsName } from '../grid.js';
import type { Mark } from '../marks.js';
import { fit, type Paint, pad, widthOf } from './layout.js';

export interface GridStyle<Entry> {
  readonly columns: number;
  readonly paint: Paint;
  readonly markOf: (entry: Entry) => Pick<Mark, 'symbol' | 'tone'>;
}

interface Heading {
  readonly index: number;
  readonly tool: Tool;
  readonly lines: readonly string[];
  /** With the gap that follows it. */
  readonly width: number;
}

const MOST_BANDS = 2;
const LONGEST_HEADING = 28;
/** `(✗)*` and a space. */
const NARROWEST_COLUMN = 5;

/**
 * Draws a grid within the window. When it is too wide, the patch numbers move to a line of their own, and then the
 * columns continue in a second band. Gives null when that is not enough.
 */
export function drawGrid<Entry extends Placed>(grid: Grid<Entry>, style: GridStyle<Entry>): string[] | null {
  if (hasLongAxis(grid)) return null;
  const [onlyTool, otherTool] = new Set(grid.columns.map(({ tool }) => tool));
  // One tool is named in the corner, which saves a line.
  const corner = onlyTool && !otherTool ? TOOL_NAMES[onlyTool] : '';
  const labels = [corner, ...grid.rows.flatMap((row) => [row.scenario, `  ${row.axis}`])];
  const longest = Math.max(...labels.map((label) => widthOf(fit(label, style.columns))));
  const full = grid.columns.map((column, index) => headingOf(column, index, false));
  const stacked = grid.columns.map((column, index) => headingOf(column, index, true));
  const spare = style.columns - widthOfAll(stacked) - 1;
  const labelWidth = Math.min(longest, Math.max(spare, Math.floor(style.columns * 0.35))) + 1;
  const room = style.columns - labelWidth;
  const bands = widthOfAll(full) <= room ? [full] : splitIntoBands(stacked, room);
  if (bands.length > MOST_BANDS || bands.some((band) => widthOfAll(band) > room)) return null;
  return bands.flatMap((band, index) => [
    ...(index === 0 ? [] : ['']),
    ...drawHeadings(band, style.paint)
      .slice(corner === '' ? 0 : 1)
      .map(
        (line, at) =>
          style.paint('quiet', at === 0 ? corner : '') +
          ' '.repeat(labelWidth + 1 - (at === 0 ? corner.length : 0)) +
          line,
      ),
    ...drawRows(grid.rows, band, labelWidth, style),
  ]);
}

function headingOf(column: Column, index: number, stack: boolean): Heading {
  const text = fit(versionsName(column), LONGEST_HEADING);
  const split = column.alike?.length ? /^(\S+) (.+)$/ : /^(\d+\.\d+)(\..+)$/;
  const lines = (stack && split.exec(text)?.slice(1)) || [text];
  return {
    index,
    tool: column.tool,
    lines,
    width: Math.max(NARROWEST_COLUMN, ...lines.map((line) => widthOf(line) + (stack ? 1 : 2))),
  };
}

function widthOfAll(headings: readonly Heading[]): number {
  return headings.reduce((sum, heading) => sum + heading.width, 0);
}

function splitIntoBands(headings: readonly Heading[], room: number): Heading[][] {
  const bands: Heading[][] = [];
  for (const heading of headings) {
    const band = bands.at(-1);
    if (band && widthOfAll(band) + heading.width <= room) band.push(heading);
    else bands.push([heading]);
  }
  return bands;
}

function drawHeadings(band: readonly Heading[], paint: Paint): string[] {
  const tools = [...groupBy(band, (heading) => heading.tool)].map(([tool, own]) => {
    const width = widthOfAll(own);
    const short = tool === 'tofu' ? tool : 'tf';
    return pad(TOOL_NAMES[tool].length < width || own.at(-1) === band.at(-1) ? TOOL_NAMES[tool] : short, width);
  });
  const depth = Math.max(...band.map((heading) => heading.lines.length));
  const versions = Array.from({ length: depth }, (_, line) =>
    band.map((heading) => pad(heading.lines[line] ?? '', heading.width)).join(''),
  );
  return [paint('quiet', tools.join('').trimEnd()), ...versions.map((line) => line.trimEnd())];
}

function drawRows<Entry>(
  rows: readonly Row<Entry>[],
  band: readonly Heading[],
  labelWidth: number,
  { paint, markOf }: GridStyle<Entry>,
): string[] {
  const shown = rows.filter((row) => band.some(({ index }) => row.entries[index] !== undefined));
  return shown.flatMap((row, position) => {
    const marks = band.map(({ index, width }) => {
      const entry = row.entries[index];
      if (entry === undefined) return ' '.repeat(width);
      const { symbol, tone } = markOf(entry);
      // Brackets hang to the left, so that the symbols of a column line up.
      const text = /^[([]/.test(symbol) ? symbol : ` ${symbol}`;
      return paint(tone, text) + ' '.repeat(width - widthOf(text));
    });
    const label = row.axis === '' ? fit(row.scenario, labelWidth - 1) : `  ${fit(row.axis, labelWidth - 3)}`;
    const line = (pad(label, labelWidth) + marks.join('')).trimEnd();
    const opensAxis = row.axis !== '' && shown[position - 1]?.scenario !== row.scenario;
    return opensAxis ? [fit(row.scenario, labelWidth + widthOfAll(band)), line] : [line];
  });
}
