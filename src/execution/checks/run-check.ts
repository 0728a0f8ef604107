import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, runProcess } from '../../support/process.js';
import { createMasker } from '../../support/secrets.js';
import type { RawDiagnostic } from '../../terraform/diagnostics.js';
import { sortDiagnostics } from '../../terraform/place-diagnostics.js';
import { SAVED_BACKEND } from '../../terraform/steps/checks.js';
import { readOutput } from '../../terraform/steps/output.js';
import { readPrinted } from '../../terraform/steps/printed.js';
import type { StepOutput } from '../../terraform/steps/step.js';
import type { PathNames } from '../copy/path-names.js';
import type { ExecutionOptions } from '../options.js';
import type { Check } from './check.js';

/**
 * Runs a check, and keeps only the errors that are the module's. Null where it did not get as far as checking. Its
 * output is never shown or logged, as it quotes the lines of a backend block.
 */
export async function runCheck(
  check: Check,
  program: Omit<Command, 'cwd'>,
  { timeoutMs, signal }: ExecutionOptions,
  legacy: boolean,
  names: PathNames,
): Promise<StepOutput | null> {
  const { cwd, files, definition } = check;
  mkdirSync(cwd, { recursive: true });
  // Only ever creates, so no write goes through a link.
  for (const [path, content] of files) writeFileSync(path, content, { flag: 'wx' });
  const saved = join(cwd, SAVED_BACKEND);
  const hasSaved = existsSync(saved);
  if (hasSaved) renameSync(saved, `${saved}.aside`);
  const command = { ...program, cwd, env: { ...program.env, TF_LOG: '', TF_LOG_PATH: '' } };
  const result = await runProcess(command, { timeoutMs, signal }).finally(() => {
    for (const path of files.keys()) rmSync(path);
    if (hasSaved) renameSync(`${saved}.aside`, saved);
  });
  const mask = createMasker(check.secrets ?? []);
  const { exitCode, diagnostics, trouble } = readOutput(readPrinted(result, command.args, legacy), () => true);
  if (result.timedOut) {
    const message = `checking ${check.subject} took more than ${timeoutMs / 1000} s (see --timeout)`;
    return { exitCode, diagnostics: [], trouble: { code: 'timeout', message } };
  }
  if (trouble)
    return { exitCode, diagnostics: [], trouble: { ...trouble, message: names.tidy(mask(trouble.message)) } };
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  // A crash may come from what we added or left out.
  const refusals = exitCode === 0 || exitCode === 1 ? definition.read(errors, result.stderr) : null;
  const place = (error: RawDiagnostic): RawDiagnostic => {
    const placed = names.place({ ...error, summary: mask(error.summary), detail: mask(error.detail), address: null });
    const { file: path, line } = check.locate?.(error) ?? placed;
    return { ...placed, file: path, line };
  };
  return (
    refusals && {
      exitCode,
      diagnostics: sortDiagnostics(refusals.map(place)),
      trouble: null,
    }
  );
}
