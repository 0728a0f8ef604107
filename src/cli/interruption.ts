/** Aborted by Ctrl-C, SIGTERM or a closed terminal, so that children end and reports are still written. */
export const interruption = new AbortController();

const LAST_RESORT_MS = 4500;
let childHasTerminal = false;

export function watchSignals(): void {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      if ((name === 'SIGINT' && childHasTerminal) || interruption.signal.aborted) return;
      interruption.abort();
      // A second signal changes nothing, since npm forwards each one and every Ctrl-C would count twice.
      setTimeout(() => process.exit(130), LAST_RESORT_MS).unref();
    });
  }
}

/** From now on Ctrl-C is meant for a child in the foreground, and we wait for it. */
export function leaveCtrlCToChild(): void {
  childHasTerminal = true;
}
