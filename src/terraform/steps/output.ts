import type { Reason } from '../../model/parts.js';
import { isFromRule, type RawDiagnostic } from '../diagnostics.js';
import { type Printed, warningsOf } from './printed.js';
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

/** `isOwnText` tells whether the user wrote some words, in the module, its inputs or a file that it reads. */
export function readOutput(printed: Printed, isOwnText: (words: string) => boolean): StepOutput {
  const { exitCode, signal, stdout, stderr, diagnostics, legacy } = printed;
  const troubled = (trouble: Reason): StepOutput => ({ exitCode, diagnostics: [], trouble });
  if (exitCode === 0) return { exitCode, diagnostics: warningsOf(printed), trouble: null };
  if (exitCode === null) return troubled({ code: 'system', message: `the process was killed by ${signal}` });

  const errors = exitCode === 1 ? diagnostics.filter(({ severity }) => severity === 'error') : [];
  // A module can put any words in its `error_message`, so those are never searched.
  const searched = errors.filter((error) => !isFromRule(error));
  for (const { summary, detail, file } of errors.length > 0 ? searched : [plainError(stderr)]) {
    const message = `${summary} ${detail}`.replace(/\s+/g, ' ');
    for (const [pattern, code] of NOT_THE_MODULE) {
      const found = pattern.exec(message);
      // Any other error in the module's code can quote one of its values. 0.11 does not say where an error lies.
      if (found && !((legacy || file !== null) && isOwnText(found[0])))
        return troubled({ code, message: message.slice(found.index, found.index + 300).trim() });
    }
  }

  // A check block's message is printed as a warning.
  const output = `${stderr}\n${stdout.split(/^Warning: /m)[0]}`;
  if (exitCode === 1) {
    const unexplained = errors.length > 0 ? [] : [plainError(firstLine(output))];
    return { exitCode, diagnostics: [...unexplained, ...diagnostics], trouble: null };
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
