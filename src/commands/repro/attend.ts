import { existsSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Attendant } from '../../execution/executor.js';
import { type JobFacts, troubleOf } from '../../execution/facts.js';
import type { Job } from '../../execution/job.js';
import type { OpenPhase } from '../../execution/open-phase.js';
import { Trouble } from '../../support/errors.js';
import { shellCommand } from '../../support/shell.js';
import { endingOf } from '../../terraform/steps/ending.js';
import { describeStandIns } from '../../verdict/cell/faked.js';
import { judgePhase, type Outcome } from '../../verdict/cell/outcome.js';
import { checkChoice, type WatchOptions } from '../options.js';
import type { Session } from '../session.js';

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error'] as const;
const MOST_CHUNKS = 4096;

/** The last phase that ran. Its mocks are still there only where it is handed over. */
export interface Attended {
  readonly session: Session;
  readonly open: OpenPhase;
  /** Terraform's log and a crash's stack, so far, by file name. Secrets are masked. */
  logs(): Record<string, string>;
}

/** Gets the last phase of a job after its first step. */
export type HandOver = (attended: Attended, first: Outcome) => Promise<void>;

/** Runs a job in the open. `onOpen` sees each phase before its steps. */
export async function attendJob<Ran extends Job>(
  session: Session,
  job: Ran,
  { log, onOutput, keep = false }: WatchOptions,
  { handOver, onOpen }: { readonly handOver?: HandOver | undefined; onOpen?(open: OpenPhase): void },
): Promise<{ facts: JobFacts<Ran>; attended: Attended | undefined }> {
  const level = log === undefined ? undefined : checkChoice('--log', log, LOG_LEVELS).toUpperCase();
  const masks = new Set(job.phases.map(({ prepared }) => prepared.mask));
  const mask = (text: string): string => [...masks].reduce((some, own) => own(some), text);
  const show = (words: readonly string[]): void => onOutput?.(`$ ${mask(shellCommand(words))}\n`, 'stdout');
  const notice = (message: string): void => session.emit({ type: 'notice', message });
  let [binary, chunks]: [string, Uint8Array[]] = ['', []];
  let attended: Attended | undefined;
  let handedOver: Promise<void> | undefined;
  const saved: Record<string, string> = {};
  const attendant: Attendant = {
    dir: keep ? createKeptDir('repro') : undefined,
    handedOver: handOver !== undefined || keep,
    onStep(_step, args) {
      chunks = [];
      show([binary, ...args]);
    },
    onOutput(chunk, stream) {
      if (chunks.length < MOST_CHUNKS) chunks.push(chunk);
      onOutput?.(chunk, stream);
    },
    async around(built, runSteps) {
      const logFile = join(built.copy.home, 'terraform.log');
      const open = level ? { ...built, env: { ...built.env, TF_LOG: level, TF_LOG_PATH: logFile } } : built;
      binary = open.binary.path;
      masks.add(open.secrets.mask);
      onOpen?.(open);
      if (keep) notice(`The working copy is kept in ${open.copy.cwd}. Its mocks end with this command.`);
      for (const { rule, message } of open.misfits)
        notice(`${open.phase.prepared.rules[rule]?.origin} is left out: ${message}`);
      if (open.sandbox) notice('Terraform runs in a sandbox (see --sandbox).');
      show(['cd', open.copy.cwd]);
      show([
        'export',
        ...Object.entries(open.env).flatMap(([name, value]) => (name === 'PATH' ? [] : `${name}=${value}`)),
      ]);
      const receiver = open.phase === job.phases.at(-1) ? handOver : undefined;
      const phase = await runSteps({
        ...open,
        phase: { ...open.phase, steps: open.phase.steps.slice(0, receiver && 1) },
      });
      describeStandIns(open, phase).forEach(notice);
      const logs = (): Record<string, string> => ({
        ...saved,
        ...(existsSync(logFile) && {
          'terraform.log': (saved['terraform.log'] ?? '') + mask(readFileSync(logFile, 'utf8')),
        }),
        ...(phase.steps.some((step) => endingOf(step) === 'crashed' && !step.trouble) && {
          'crash.log': mask(Buffer.concat(chunks).toString()),
        }),
      });
      attended = { session, open, logs: () => saved };
      const alone = {
        job: { ...job, phases: [open.phase] },
        supplied: [open],
        phases: [phase],
        trouble: troubleOf([phase]),
        runs: 1,
      };
      handedOver = receiver?.({ session, open, logs }, judgePhase(alone, 0));
      await handedOver;
      Object.assign(saved, logs());
      return phase;
    },
  };
  const facts = await session.executor.run(job, { attendant });
  // The executor takes an error in there for trouble of the job.
  await handedOver;
  return { facts, attended };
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
