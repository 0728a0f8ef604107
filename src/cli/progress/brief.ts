import type { Paint } from '../../report/terminal/layout.js';
import { count, formatBytes, listSome, oneLine, plainText } from '../../report/text.js';
import { drawNotice, type Progress } from './progress.js';

const TICK_SECONDS = 30;
/** Some CI services end a job that prints nothing for ten minutes. */
const LONGEST_SILENCE_SECONDS = 300;
const MOST_NAMES = 3;

interface Tally {
  readonly planned: Set<string>;
  readonly finished: Set<string>;
  readonly upgrades: Set<string>;
  extraRuns: number;
  /** Bytes by label, under way and done. */
  readonly downloading: Map<string, number>;
  readonly downloaded: Map<string, number>;
  readonly failed: Set<string>;
}

/** For a CI log: notices, a line when Terraform first runs, a sign of life ever more rarely, and a sum of the downloads. */
export function createBriefProgress(stream: NodeJS.WriteStream, paint: Paint): Progress {
  const tally: Tally = {
    planned: new Set(),
    finished: new Set(),
    upgrades: new Set(),
    extraRuns: 0,
    downloading: new Map(),
    downloaded: new Map(),
    failed: new Set(),
  };
  const write = (line: string): void => void stream.write(`${paint('quiet', plainText(oneLine(line)))}\n`);
  let started = false;
  let stopped = false;
  let seconds = 0;
  let due = TICK_SECONDS;
  const timer = setInterval(() => {
    seconds += TICK_SECONDS;
    if (seconds < due) return;
    due += Math.min(due, LONGEST_SILENCE_SECONDS);
    write(describeTally(tally, seconds));
  }, TICK_SECONDS * 1000).unref();

  return {
    emit(event) {
      switch (event.type) {
        case 'notice':
          return void stream.write(`${drawNotice(event.message, paint)}\n`);
        case 'download':
          return void tally.downloading.set(event.label, event.total ?? event.received);
        case 'download-end':
          return endDownload(tally, event.label, event.ok);
        case 'planned':
          for (const { id } of event.cells) tally.planned.add(id);
          return;
        // A cached result has no steps.
        case 'step':
          if (!started && !stopped)
            write(tally.planned.has(event.id) ? `Starting ${count(tally.planned.size, 'run')}.` : 'Starting upgrades.');
          started = true;
          return;
        case 'cell':
          tally.planned.add(event.cell.id);
          return void tally.finished.add(event.cell.id);
        case 'probe':
          return void tally.extraRuns++;
        case 'upgrade':
          return void tally.upgrades.add(event.upgrade.id);
      }
    },
    stop() {
      clearInterval(timer);
      if (!stopped) describeDownloads(tally).forEach(write);
      stopped = true;
    },
  };
}

/** A download that fails may still come from the next source. */
function endDownload({ downloading, downloaded, failed }: Tally, label: string, ok: boolean): void {
  if (ok) {
    downloaded.set(label, downloading.get(label) ?? 0);
    failed.delete(label);
  } else if (!downloaded.has(label)) failed.add(label);
  downloading.delete(label);
}

function describeTally({ planned, finished, upgrades, extraRuns, downloading }: Tally, seconds: number): string {
  const parts = [
    planned.size > 0 && `${finished.size} of ${count(planned.size, 'run')} done`,
    extraRuns > 0 && `${count(extraRuns, 'extra run')} done`,
    upgrades.size > 0 && `${count(upgrades.size, 'upgrade')} done`,
    downloading.size > 0 && `downloading ${listSome([...downloading.keys()], MOST_NAMES)}`,
  ].filter(Boolean);
  const time = seconds < 60 ? `${seconds} s` : `${seconds / 60} min`;
  return `Still running after ${time}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}.`;
}

function describeDownloads({ downloaded, failed }: Tally): string[] {
  const bytes = [...downloaded.values()].reduce((sum, size) => sum + size, 0);
  const size = bytes > 0 ? ` (${formatBytes(bytes)})` : '';
  return [
    ...(downloaded.size > 0 ? [`Downloaded ${listSome([...downloaded.keys()], MOST_NAMES)}${size}.`] : []),
    ...(failed.size > 0 ? [`Could not download ${listSome([...failed], MOST_NAMES)}.`] : []),
  ];
}
