import { UsageError } from './errors.js';

/** macOS's EBADARCH, which Node.js only knows as "Unknown system error -86". */
const BAD_CPU_TYPE = -86;

/** tfmatrix needs Unix sockets, process groups and symlinks. */
export function refuseWindows(): void {
  if (process.platform === 'win32')
    throw new UsageError(
      'Windows is supported only through WSL. Run "wsl --install", then install Node.js and tfmatrix inside it.',
    );
}

/**
 * Variables for Terraform and for providers, which are Go programs. On Apple silicon an old one runs under Rosetta,
 * where Go's signals for preemption make it hang or crash. A native one loses nothing by it.
 */
export function goEnvironment(): Record<string, string> {
  return process.platform === 'darwin' ? { GODEBUG: 'asyncpreemptoff=1' } : {};
}

/** Whether a program did not start because it is built for Intel, and this Mac cannot translate it. */
export function needsRosetta(error: unknown): boolean {
  return process.platform === 'darwin' && error instanceof Error && 'errno' in error && error.errno === BAD_CPU_TYPE;
}
