import type { ProcessResult } from '../../support/process-result.js';
import type { Reason } from '../../support/reason.js';
import { type RawDiagnostic, readDiagnostics } from '../diagnostics.js';
import { readLegacyErrors, readLegacyWarnings } from '../legacy-diagnostics.js';
import type { StepOutput } from './step.js';

/** Terraform exits 1 for these too, though they say nothing about the module. */
const NOT_THE_MODULE: readonly (readonly [RegExp, Reason['code']])[] = [
  [/no space left on device|disk quota exceeded|too many open files|cannot allocate memory/i, 'system'],
  [/(?:runtime|fatal error): out of memory/, 'system'],
  [/fork\/exec |text file busy|failed to create new OS thread|exec format error|bind: invalid argument/, 'system'],
  [
    /timeout while waiting for plugin to start|plugin exited before we could connect|Unrecognized remote plugin message/,
    'system',
  ],
  [
    /Failed to download module(?!.*download not supported for scheme)|Error accessing remote module registry|[Ee]rror downloading '(?!file:|oci:)|Failed to retrieve available versions for module/,
    'module-unavailable',
  ],
  [/Unable to fetch encryption key data/, 'needs-input'],
];

/** From 1.16, the warning that attaching our mocks brings. */
const OF_ATTACHING = /^Unmanaged providers are in effect/;

/** `isOwnText` tells whether the user wrote some words, in the module, its inputs or a file that it reads. */
export function readOutput(
  { exitCode, signal, stdout, stderr }: ProcessResult,
  legacy: boolean,
  isOwnText: (words: string) => boolean,
  given: readonly RawDiagnostic[] = [],
): StepOutput {
  const troubled = (trouble: Reason): StepOutput => ({ exitCode, diagnostics: [], trouble });
  const warnings = legacy
    ? readLegacyWarnings(stdout)
    : [...readDiagnostics(stdout), ...given].filter(
        ({ severity, summary }) => severity === 'warning' && !OF_ATTACHING.test(summary),
      );
  if (exitCode === 0) return { exitCode, diagnostics: warnings, trouble: null };
  if (exitCode === null) return troubled({ code: 'system', message: `the process was killed by ${signal}` });

  const printed = exitCode !== 1 ? [] : legacy ? readLegacyErrors(stderr) : [...readDiagnostics(stderr), ...given];
  const errors = printed.filter(({ severity }) => severity === 'error');
  for (const { summary, detail, file } of errors.length > 0 ? errors : [plainError(stderr)]) {
    const message = `${summary} ${detail}`.replace(/\s+/g, ' ');
    for (const [pattern, code] of NOT_THE_MODULE) {
      const found = pattern.exec(message);
      // An error in the module's code can quote anything. 0.11 does not say where an error lies.
      if (found && !((legacy || file !== null) && isOwnText(found[0])))
        return troubled({ code, message: message.slice(found.index, found.index + 300).trim() });
    }
  }

  const output = `${stderr}\n${stdout}`;
  if (exitCode === 1) {
    const unexplained = errors.length > 0 ? [] : [plainError(firstLine(output))];
    return {
      exitCode,
      diagnostics: [...unexplained, ...printed.filter(({ summary }) => !OF_ATTACHING.test(summary)), ...warnings],
      trouble: null,
    };
  }
  // 1.1.0 prints no line break between the message and the stack.
  const panic = /^(?:panic: |fatal error: )(.*)/m.exec(output) ?? /!{10,}\n\n(.+?)\n?goroutine \d+ \[/.exec(output);
  if (panic || /(TERRAFORM|OPENTOFU) CRASH/.test(output))
    return { exitCode, diagnostics: [plainError(`panic: ${panic?.[1] ?? 'see the log'}`)], trouble: null };
  return troubled({ code: 'system', message: `unexpected exit code ${exitCode}: ${firstLine(output)}` });
}

function firstLine(output: string): string {
  return output.trim().split('\n')[0] || 'no output';
}

export function plainError(summary: string): RawDiagnostic {
  return { severity: 'error', summary, detail: '', file: null, line: null, address: null };
}
