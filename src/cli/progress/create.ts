import { createPaint } from '../../report/terminal/layout.js';
import { createBriefProgress } from './brief.js';
import { createDetailedProgress } from './detailed.js';
import { createLiveProgress } from './live.js';
import type { Progress } from './progress.js';

export interface ProgressOptions {
  /** Redraw a grid in place, which only a terminal can do. */
  readonly live: boolean;
  /** Show minor notices too, and in a log a line for each run and download. */
  readonly verbose?: boolean | undefined;
  readonly color: boolean;
}

/** Shows each notice once, however often it is sent. */
export function createProgress(stream: NodeJS.WriteStream, { live, verbose, color }: ProgressOptions): Progress {
  const create = live ? createLiveProgress : verbose ? createDetailedProgress : createBriefProgress;
  const { emit, stop } = create(stream, createPaint(color));
  const shown = new Set<string>();
  return {
    emit(event) {
      if (event.type === 'notice') {
        if (shown.has(event.message) || (event.minor && !verbose)) return;
        shown.add(event.message);
      }
      emit(event);
    },
    stop,
  };
}
