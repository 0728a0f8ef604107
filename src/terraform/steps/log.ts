import type { Printed } from './printed.js';
import type { StepOutput } from './step.js';

const LOG_CHARACTERS = 12_000;

/**
 * What a cell's log keeps of one step. The listing of a plan or an apply is left out: it is long, and may show
 * secrets.
 */
export function logOf(printed: Printed): string {
  const { exitCode, stdout } = printed;
  const stderr = `${printed.errorText}\n${printed.stderr}`;
  const summary =
    printed.summary ??
    stdout.match(/^(Plan: .*|No changes\..*|Success!.*|\w+ complete! .*|.* successfully initialized!)$/gm)?.at(-1);
  const beforeListing = stdout.split(
    /^.*(?:will perform the following actions|planned the following actions|Changes to Outputs|: Creating\.\.\.|: Destroying\.\.\.)/m,
  )[0];
  const text = (
    exitCode === 0 || (summary && !stderr.trim()) ? (summary ?? '') : `${beforeListing?.trim()}\n${stderr.trim()}`
  ).trim();
  // The addresses in a Go stack would make two runs of one cell differ.
  return text && `${text.replace(/\b0x[0-9a-f]{6,}/g, '0x…').replace(/(goroutine\s)\d+/g, '$1…')}\n`;
}

/** What it keeps of a check: the errors, without the source lines that Terraform quotes. */
export function logOfCheck(subject: string, output: StepOutput | null): string {
  const errors = output?.diagnostics ?? [];
  const ending = !output || output.trouble ? 'not checked' : errors.length > 0 ? 'refused' : 'accepted';
  const lines = errors.map(({ file, line, summary, detail }) =>
    `Error: ${summary} (${file}:${line})\n${detail}`.trim(),
  );
  return `${[`# ${subject}: ${ending}`, ...lines].join('\n')}\n`;
}

export function shortenLog(log: string): string {
  return log.length <= LOG_CHARACTERS
    ? log
    : `${log.slice(0, LOG_CHARACTERS / 2)}\n[...]\n${log.slice(-LOG_CHARACTERS / 2)}`;
}
