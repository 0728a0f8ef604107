import type { Cell, Probe } from '../../model/cell.js';
import type { Emit } from '../../model/events.js';
import { cellName } from '../../report/grid.js';
import { markOf } from '../../report/marks.js';
import { shownStatusOf } from '../../report/summary/upgrade-sides.js';
import { nameUpgrade } from '../../report/summary/upgrades.js';
import type { Paint } from '../../report/terminal/layout.js';
import { formatBytes, formatDuration, oneLine, plainText } from '../../report/text.js';
import { drawNotice, type Progress } from './progress.js';

/** Why an extra run was made. */
const PURPOSES: Readonly<Record<Probe['asks'], string>> = {
  floor: 'minimum version',
  blame: 'find the cause',
  repeat: 'repeat',
  mocks: 'other mocked values',
  inputs: 'other inputs',
  explore: 'explore',
};

/** For a log under `--verbose`: one line for each notice, download, and finished cell, probe or upgrade. */
export function createDetailedProgress(stream: NodeJS.WriteStream, paint: Paint): Progress {
  const planned = new Set<string>();
  const finished = new Set<string>();
  const downloads = new Set<string>();
  const write = (line: string): void => void stream.write(`${line}\n`);
  const emit: Emit = (event) => {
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
        return write(`${paint('quiet', `[${PURPOSES[event.probe.asks]}]`)} ${drawCell(event.probe, paint)}`);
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
  return { emit, stop() {} };
}

function drawCell(cell: Cell, paint: Paint): string {
  const { tone, meaning } = markOf(cell);
  const note = cell.reason?.code ?? (cell.cached ? 'cached' : formatDuration(cell.durationMs));
  return `${plainText(oneLine(`${cell.scenario} on ${cellName(cell)}`))}: ${paint(tone, meaning)} (${note})`;
}
