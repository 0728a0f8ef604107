import type { Step, StepOutput } from './step.js';

/** What a command's exit code means. */
export function endingOf({ exitCode }: StepOutput & { readonly step: Step }): 'succeeded' | 'failed' | 'crashed' {
  return exitCode === 0 ? 'succeeded' : exitCode === 1 ? 'failed' : 'crashed';
}
