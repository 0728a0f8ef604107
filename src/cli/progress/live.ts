import type { RunEvent } from '../../model/events.js';
import { type Paint, widthOf, wrap } from '../../report/terminal/layout.js';
import { drawFrame, type RunState } from '../../report/terminal/live-frame.js';
import { drawNotice, type Progress } from './progress.js';

const FRAME_MS = 120;

/** Keeps a picture of the run at the foot of the terminal. Notices scroll away above it and stay. */
export function createLiveProgress(stream: NodeJS.WriteStream, paint: Paint): Progress {
  const state: RunState = { cells: new Map(), running: new Map(), downloads: new Map() };
  let shown: readonly string[] = [];
  let tick = 0;
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;
  let hasNotices = false;

  const show = (lines: readonly string[], kept = ''): void => {
    if (kept === '' && lines.join('\n') === shown.join('\n')) return;
    // A window that has shrunk has folded the old lines.
    const columns = stream.columns || 80;
    const height = shown.reduce((sum, line) => sum + Math.max(1, Math.ceil(widthOf(line) / columns)), 0);
    const erase = height === 0 ? '' : `\r\x1b[${height}A\x1b[J`;
    // The cursor is hidden only within one write, so it is back however the process ends.
    stream.write(`\x1b[?25l${erase}${kept}${lines.map((line) => `${line}\n`).join('')}\x1b[?25h`);
    shown = lines;
  };

  const redraw = (): void => {
    // The last column stays free, as some terminals wrap on reaching it. The last row holds the cursor.
    show(drawFrame(state, { columns: (stream.columns || 80) - 1, rows: (stream.rows || 24) - 1, paint, tick: tick++ }));
  };

  return {
    emit(event) {
      if (event.type === 'notice') {
        const lines = event.message.split('\n').flatMap((line) => wrap([line], (stream.columns || 80) - 7));
        hasNotices = true;
        return show(shown, `${drawNotice(lines.join('\n      '), paint)}\n`);
      }
      record(state, event);
      if (!stopped) timer ??= setInterval(redraw, FRAME_MS).unref();
    },
    stop() {
      clearInterval(timer);
      // A blank line sets the notices apart from what is printed next.
      show([], hasNotices && !stopped ? '\n' : '');
      stopped = true;
    },
  };
}

function record({ cells, running, downloads }: RunState, event: RunEvent): void {
  if (event.type === 'download') downloads.set(event.label, event);
  if (event.type === 'download-end') downloads.delete(event.label);
  if (event.type === 'step') running.set(event.id, event.step);
  if (event.type === 'upgrade') running.delete(event.upgrade.scenario);
  if (event.type === 'planned') for (const cell of event.cells) cells.set(cell.id, cell);
  if (event.type === 'cell') {
    cells.set(event.cell.id, event.cell);
    running.delete(event.cell.id);
  }
}
