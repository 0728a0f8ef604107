import type { ProcessResult } from '../../support/process-result.js';
import type { RawDiagnostic } from '../diagnostics.js';
import { type JsonMessage, readJsonOutput } from '../json-output.js';
import { readLegacyErrors, readLegacyWarnings } from '../legacy-diagnostics.js';
import { readTextDiagnostics } from '../text-diagnostics.js';

/** What a command printed, in one form whether or not it ran with `-json`. */
export interface Printed extends Pick<ProcessResult, 'exitCode' | 'signal' | 'stdout' | 'stderr'> {
  readonly diagnostics: readonly RawDiagnostic[];
  /** Empty without `-json`. `stdout` and `stderr` hold only what was not JSON. */
  readonly messages: readonly JsonMessage[];
  /** The errors that came as JSON, laid out as text. */
  readonly errorText: string;
  /** The line that sums up the command, where it came as JSON. */
  readonly summary?: string | undefined;
  readonly legacy: boolean;
}

/** JSON is several times as long as text, and cannot be read once its middle is cut out. */
export const MOST_JSON_BYTES = 128 * 1024 * 1024;

/** From 1.16, the warning that attaching our mocks brings. */
const ABOUT_OUR_MOCKS = /^Unmanaged providers are in effect/;

/** Reads the output of a command that ran with these arguments. With `-json` too, some errors come as text. */
export function readPrinted(result: ProcessResult, args: readonly string[], legacy: boolean): Printed {
  const { exitCode, signal } = result;
  const json = args.includes('-json') ? readJsonOutput(result.stdout) : undefined;
  const stdout = json ? json.plainText : result.stdout;
  const stderr = (json?.plainErrors ?? '') + result.stderr;
  const diagnostics = legacy
    ? [...readLegacyErrors(stderr), ...readLegacyWarnings(stdout)]
    : [
        ...readTextDiagnostics(stderr),
        ...(json?.diagnostics ?? []),
        ...readTextDiagnostics(stdout).filter(({ severity }) => severity === 'warning'),
      ];
  return {
    exitCode,
    signal,
    stdout,
    stderr,
    legacy,
    diagnostics: diagnostics.filter(({ summary }) => !ABOUT_OUR_MOCKS.test(summary)),
    messages: json?.messages ?? [],
    errorText: json?.errorText ?? '',
    summary: json?.summary,
  };
}

export function warningsOf({ diagnostics }: Printed): RawDiagnostic[] {
  return diagnostics.filter(({ severity }) => severity === 'warning');
}

/**
 * Whether Terraform itself reported an error. If not, exit code 1 may mean that the binary does not run here at all.
 */
export function reportsError({ exitCode, errorText, stderr }: Printed): boolean {
  // Terraform's own heading has the word, whatever the message under it says.
  return exitCode === 1 && (errorText !== '' || /\bError\b/.test(stderr));
}
