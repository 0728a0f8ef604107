import type { Emit } from '../model/events.js';
import { createPaint } from './terminal/layout.js';
import { createLiveProgress } from './terminal/live-progress.js';
import { createPlainProgress } from './terminal/plain-progress.js';

export interface Progress {
  readonly emit: Emit;
  /** Erases what is live. It may be called more than once, and notices are still shown afterwards. */
  stop(): void;
}

export interface ProgressOptions {
  /** Redraw a grid in place, which only a terminal can do. */
  readonly live: boolean;
  readonly color: boolean;
}

export function createProgress(stream: NodeJS.WriteStream, { live, color }: ProgressOptions): Progress {
  const paint = createPaint(color);
  return live ? createLiveProgress(stream, paint) : { emit: createPlainProgress(stream, paint), stop() {} };
}
