import type { ReasonCode } from './reason.js';

/** Something the user asked for cannot be done as written. Exit code 2; the message names the cause. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

/** Trouble of our own. It makes a cell `untested`, never a pass or a fail. */
export class Trouble extends Error {
  override readonly name = 'Trouble';
  readonly code: ReasonCode;

  constructor(code: ReasonCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node.js system error, such as `ENOENT`. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'syscall' in error && 'code' in error ? String(error.code) : undefined;
}
