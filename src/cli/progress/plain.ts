import type { Cell } from '../../model/cell.js';
import type { Emit } from '../../model/events.js';
import { cellName } from '../../report/grid.js';
import { markOf } from '../../report/marks.js';
import { shownStatusOf } from '../../report/summary/upgrade-sides.js';
import { nameUpgrade } from '../../report/summary/upgrades.js';
import type { Paint } from '../../report/terminal/layout.js';
import { formatBytes, formatDuration, oneLine, plainText } from '../../report/text.js';

/** One line for each notice, download, and finished cell, probe or upgrade, for logs. */
export function createPlainProgress(stream: NodeJS.WriteStream, paint: Paint): Emit {
  const planned = new Set<string>();
  const finished = new Set<string>();
  const downloads = new Set<string>();
  const write = (line: string): void => void stream.write(`${line}\n`);
  return (event) => {
    switch (event.type) {
      case 'notice':
        return write(drawNotice(event.message, paint));
      case 'download': {
        const size = event.total === null ? '' : ` (${formatBytes(event.total)})`;
        if (!downloads.has(event.label)) write(plainText(oneLine(`Downloading ${event.label}${size}`)));
        return void downloads.add(event.label);
      }
      case 'download-end':
        if (downloads.delete(event.label) && !event.ok) write(plainText(oneLine(`Could not download ${event.label}`)));
        return;
      case 'planned':
        for (const cell of event.cells) planned.add(cell.id);
        return;
      case 'probe':
        // Finding and shrinking a set of inputs takes many runs that tell a reader nothing.
        if (event.probe.vars && event.probe.asks !== 'explore') return;
        return write(`${paint('quiet', `[${event.probe.asks}]`)} ${drawCell(event.probe, paint)}`);
      case 'upgrade':
        return write(
          `${paint('quiet', '[upgrade]')} ${plainText(oneLine(`${nameUpgrade(event.upgrade)}: ${shownStatusOf(event.upgrade)}`))}`,
        );
      case 'cell': {
        const total = String(planned.add(event.cell.id).size);
        const done = String(finished.add(event.cell.id).size).padStart(total.length);
        return write(`${paint('quiet', `[${done}/${total}]`)} ${drawCell(event.cell, paint)}`);
      }
    }
  };
}

export function drawNotice(message: string, paint: Paint): string {
  return `${paint('warn', 'Note:')} ${plainText(message)}`;
}

function drawCell(cell: Cell, paint: Paint): string {
  const { tone, meaning } = markOf(cell);
  const note = cell.reason?.code ?? (cell.cached ? 'cached' : formatDuration(cell.durationMs));
  return `${plainText(oneLine(`${cell.scenario} on ${cellName(cell)}`))}: ${paint(tone, meaning)} (${note})`;
}
