import { existsSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Watching } from '../../engine/context.js';
import type { JobWatcher } from '../../execution/executor.js';
import type { OpenPhase } from '../../execution/open-phase.js';
import type { Job } from '../../model/job.js';
import type { RecordOf } from '../../model/record.js';
import { originOfMisfit } from '../../providers/mock/rules.js';
import { Trouble } from '../../support/errors.js';
import type { Mask } from '../../support/secrets.js';
import { endingOf } from '../../terraform/steps/ending.js';
import { describeFallbacks } from '../../verdict/notices.js';
import { judgePhase, type Outcome } from '../../verdict/phase.js';
import { checkChoice, type WatchOptions } from '../options.js';
import type { Session } from '../session.js';
import { echoCommand, echoStart } from './echo.js';

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error'] as const;
const MOST_CHUNKS = 4096;

/** The last phase that ran. Its mocks are still there only where it is handed over. */
export interface WatchedPhase {
  readonly session: Session;
  readonly open: OpenPhase;
  /** Terraform's log and a crash's stack, so far, by file name. Secrets are masked. */
  logs(): Record<string, string>;
}

/** Gets the last phase of a job after its first step. */
export type HandOver = (watched: WatchedPhase, first: Outcome) => Promise<void>;

export interface VerboseHooks extends Pick<Watching, 'selectPhases'> {
  readonly handOver?: HandOver | undefined;
  /** Sees each phase before its steps. */
  onOpen?(open: OpenPhase): void;
}

/** Runs a job, and shows each command with Terraform's own output. */
export async function runVerbose<Ran extends Job>(
  session: Session,
  job: Ran,
  { log, onOutput, keep = false, verbose = false }: WatchOptions,
  { handOver, onOpen, selectPhases }: VerboseHooks,
): Promise<{ record: RecordOf<Ran>; watched: WatchedPhase | undefined }> {
  const level = log === undefined ? undefined : checkChoice('--log', log, LOG_LEVELS).toUpperCase();
  const masks = new Set<Mask>();
  const mask = (text: string): string => [...masks].reduce((some, own) => own(some), text);
  const show = (text: string): void => onOutput?.(mask(text), 'stdout');
  const printerFor = (stream: 'stdout' | 'stderr'): LinePrinter =>
    createLinePrinter((lines) => onOutput?.(mask(lines), stream));
  const printers = { stdout: printerFor('stdout'), stderr: printerFor('stderr') };
  const flush = (): void => {
    for (const printer of Object.values(printers)) printer.flush();
  };
  const notice = (message: string): void => session.emit({ type: 'notice', message });
  let current: OpenPhase | undefined;
  let chunks: Uint8Array[] = [];
  let watched: WatchedPhase | undefined;
  let handedOver: Promise<void> | undefined;
  const saved: Record<string, string> = {};
  const watcher: JobWatcher = {
    dir: keep ? createKeptDir('repro') : undefined,
    handedOver: handOver !== undefined || keep,
    onStep(_step, args) {
      flush();
      chunks = [];
      if (current) show(echoCommand(current, args, verbose));
    },
    onOutput(chunk, stream) {
      if (chunks.length < MOST_CHUNKS) chunks.push(chunk);
      printers[stream].write(chunk);
    },
    async around(built, runSteps, isLast) {
      const logFile = join(built.copy.home, 'terraform.log');
      const open = level ? { ...built, env: { ...built.env, TF_LOG: level, TF_LOG_PATH: logFile } } : built;
      current = open;
      masks.add(open.secrets.mask);
      onOpen?.(open);
      if (keep)
        notice(
          `The working copy is kept in ${open.copy.cwd}. Its mocked providers stop with this command: use --shell to work with them.`,
        );
      for (const part of open.misfits)
        notice(`A part of ${originOfMisfit(part, open.phase.prepared.rules)} is left out: ${part.message}`);
      show(echoStart(open, verbose));
      const receiver = isLast ? handOver : undefined;
      const phase = await runSteps({
        ...open,
        phase: { ...open.phase, steps: open.phase.steps.slice(0, receiver && 1) },
      });
      flush();
      const recorded = session.engine.recordPhase(open, phase);
      describeFallbacks(recorded).forEach(notice);
      const logs = (): Record<string, string> => ({
        ...saved,
        ...(existsSync(logFile) && {
          'terraform.log': (saved['terraform.log'] ?? '') + mask(readFileSync(logFile, 'utf8')),
        }),
        ...(phase.steps.some((step) => endingOf(step) === 'crashed' && !step.trouble) && {
          'crash.log': mask(Buffer.concat(chunks).toString()),
        }),
      });
      watched = { session, open, logs: () => saved };
      handedOver = receiver?.({ session, open, logs }, judgePhase(recorded));
      await handedOver;
      Object.assign(saved, logs());
      return phase;
    },
  };
  const record = await session.engine.watch(job, { watcher, ...(selectPhases && { selectPhases }) });
  // The executor takes an error in there for trouble of the job.
  await handedOver;
  return { record, watched };
}

interface LinePrinter {
  write(chunk: Uint8Array): void;
  /** Prints a last line that has no line end. */
  flush(): void;
}

/** Prints whole lines, since a secret that is split between two chunks would not be found. */
function createLinePrinter(print: (lines: string) => void): LinePrinter {
  const decoder = new StringDecoder();
  let pending = '';
  const printUpTo = (end: number): void => {
    if (end > 0) print(pending.slice(0, end));
    pending = pending.slice(end);
  };
  return {
    write(chunk) {
      pending += decoder.write(chunk);
      printUpTo(pending.lastIndexOf('\n') + 1);
    },
    flush: () => printUpTo(pending.length),
  };
}

/** For a job that did not get as far as was asked. */
export function giveUp({ signal }: Session, { reason, diagnostics }: Pick<Outcome, 'reason' | 'diagnostics'>): never {
  signal.throwIfAborted();
  const errors = diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`);
  throw new Trouble(reason?.code ?? 'module-unavailable', reason?.message ?? errors.join('\n'));
}

/** A private folder that outlives the command, outside the user's tree. */
function createKeptDir(purpose: string): string {
  return realpathSync(mkdtempSync(join(tmpdir(), `tfmatrix-${purpose}-`)));
}

export function saveLogs(logs: Readonly<Record<string, string>>): string[] {
  const dir = Object.keys(logs).length > 0 ? createKeptDir('logs') : '';
  return Object.entries(logs).map(([name, text]) => {
    writeFileSync(join(dir, name), text);
    return join(dir, name);
  });
}
