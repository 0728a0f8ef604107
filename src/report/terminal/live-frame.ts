import type { Step } from '../../model/names.js';
import { failureKindOf } from '../failures.js';
import { buildGrid, cellName, type Placed } from '../grid.js';
import { type Mark, markOf } from '../marks.js';
import { formatBytes } from '../text.js';
import { drawGrid } from './grid.js';
import { fit, type Paint, pad } from './layout.js';

interface Download {
  readonly label: string;
  readonly received: number;
  readonly total: number | null;
}

export interface RunState {
  readonly cells: Map<string, Placed>;
  /** The step that each running cell is at, by id, and each upgrade, by scenario. */
  readonly running: Map<string, Step>;
  readonly downloads: Map<string, Download>;
}

interface Frame {
  readonly columns: number;
  readonly rows: number;
  readonly paint: Paint;
  readonly tick: number;
}

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const MOST_DOWNLOADS = 4;
const BAR_WIDTH = 20;

/** The grid when it fits the window, or else the cells that are running; then downloads and a count. */
export function drawFrame({ cells, running, downloads }: RunState, { columns, rows, paint, tick }: Frame): string[] {
  const entries = [...cells.values()];
  const spinner = SPINNER.charAt(tick % SPINNER.length);
  const foot = [
    ...[...downloads.values()].slice(0, MOST_DOWNLOADS).map((download) => fit(drawDownload(download), columns)),
    ...(entries.length === 0 ? [] : [paint('quiet', fit(drawCount(entries, running.size), columns))]),
  ];
  const liveMark = (entry: Placed): Pick<Mark, 'symbol' | 'tone'> => {
    if ('status' in entry) return markOf(entry);
    return running.has(entry.id) ? { symbol: spinner, tone: 'warn' } : { symbol: '·', tone: 'quiet' };
  };
  const fitsHeight = (height: number): boolean => height + 1 + foot.length <= rows;
  const grid = buildGrid(entries);
  const drawn =
    entries.length > 0 && fitsHeight(grid.rows.length) && drawGrid(grid, { columns, paint, markOf: liveMark });
  if (drawn && fitsHeight(drawn.length)) return [...drawn, '', ...foot];
  const active = [...running].map(([id, step]) => {
    const entry = cells.get(id);
    return fit(
      `${spinner} ${entry ? `${entry.scenario} on ${cellName(entry)}` : `upgrade of ${id}`}: ${step}`,
      columns,
    );
  });
  return rows < 1 ? [] : [...active, ...foot].slice(-rows);
}

function drawCount(entries: readonly Placed[], running: number): string {
  const done = entries.filter((entry) => 'status' in entry);
  const failed = done.filter((cell) => failureKindOf(cell) === 'allowed').length;
  const parts = [`${done.length} of ${entries.length} done`, running > 0 && `${running} running`];
  return [...parts, failed > 0 && `${failed} failed`].filter(Boolean).join(', ');
}

function drawDownload({ label, received, total }: Download): string {
  const name = `↓ ${pad(fit(label, 30), 20)}`;
  if (!total) return received === 0 ? name.trimEnd() : `${name} ${formatBytes(received)}`;
  const filled = Math.round(Math.min(1, received / total) * BAR_WIDTH);
  return `${name} ${'█'.repeat(filled).padEnd(BAR_WIDTH, '░')} ${formatBytes(received)} of ${formatBytes(total)}`;
}
