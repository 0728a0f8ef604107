import type { Emit } from '../model/events.js';
import type { Flags } from './flags.js';
import { interruption, watchSignals } from './interruption.js';
import { delayOptimizer } from './optimizer.js';
import { createProgress } from './progress/create.js';

export function usesColor(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb';
}

export interface Watch {
  readonly onEvent: Emit;
  readonly signal: AbortSignal;
}

/** Shows a job's progress on standard error, and lets signals end it. `stop` clears what is live. */
export async function withProgress<Result>(
  job: (watch: Watch, stop: () => void) => Promise<Result>,
  { verbose }: Pick<Flags, 'verbose'> = {},
): Promise<Result> {
  const { stderr, env } = process;
  const progress = createProgress(stderr, {
    live: stderr.isTTY === true && env.TERM !== 'dumb' && !env.CI,
    verbose,
    color: usesColor(stderr),
  });
  watchSignals();
  // Not sooner: once a flag is set, Node.js compiles its own modules afresh as they load.
  delayOptimizer();
  try {
    return await job({ onEvent: progress.emit, signal: interruption.signal }, () => progress.stop());
  } finally {
    progress.stop();
  }
}
