import { existsSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Attendant } from '../../execution/executor.js';
import { troubleOf } from '../../execution/facts.js';
import type { Phase } from '../../execution/job.js';
import type { OpenPhase } from '../../execution/open-phase.js';
import { type CellJob, createCellJob } from '../../matrix/cell-job.js';
import { combineProviders } from '../../matrix/expand.js';
import { Trouble, UsageError } from '../../support/errors.js';
import { shellCommand } from '../../support/shell.js';
import type { Cell } from '../../verdict/cell/cell.js';
import { describeStandIns } from '../../verdict/cell/faked.js';
import { judgeCell } from '../../verdict/cell/judge-cell.js';
import { isTool, type Tool } from '../../versions/version.js';
import { checkChoice } from '../options.js';
import { resolveOne, splitSubject } from '../releases.js';
import { type Session, withSession } from '../session.js';
import { findTarget } from '../target.js';
import { findEarlierCell, optionsOfEarlier, type ReproTarget, repeatedVersions, warnOfChanges } from './earlier-run.js';

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error'] as const;
const MOST_CHUNKS = 4096;

export interface AttendOptions extends ReproTarget {
  /** Save Terraform's own log at this level. */
  readonly log?: string | undefined;
  /** Gets each exact command, then Terraform's own output. */
  readonly onOutput?: ((text: string | Uint8Array, stream: 'stdout' | 'stderr') => void) | undefined;
}

/** A cell whose steps have run. Its mocks are still there only where it is handed over. */
export interface Attended {
  readonly session: Session;
  readonly open: OpenPhase;
  readonly cell: Cell;
  /** Terraform's log and a crash's stack, so far, by file name. Secrets are masked. */
  logs(): Record<string, string>;
}

/** Runs one cell in the open, built as `run` builds it. With `handOver`, only the first step of its last phase. Rejects with `Trouble` when it cannot be built. */
export async function attendCell<Result>(
  given: AttendOptions,
  handOver: boolean,
  afterwards: (attended: Attended) => Promise<Result>,
  beforehand?: (job: CellJob) => void,
): Promise<Result> {
  const { from, onOutput, keep = false } = given;
  const level = given.log === undefined ? undefined : checkChoice('--log', given.log, LOG_LEVELS).toUpperCase();
  const earlier = from && findEarlierCell(from, given);
  const target = from && earlier ? optionsOfEarlier(from, earlier, given) : given;
  if (target.release === undefined)
    throw new UsageError('name a release, such as 1.10.0 or tofu@1.9.1, or a report with --from');
  const { subject: tool = 'terraform', selector } = splitSubject(target.release);
  if (!isTool(tool))
    throw new UsageError(
      `"${target.release}" is not a Terraform or OpenTofu release. For a provider, use --provider ${tool}=${selector}.`,
    );
  const folder =
    given.target === undefined ? from?.report.scenarios.find(({ name }) => name === earlier?.scenario)?.dir : undefined;
  const { matrix, options } = await findTarget(target, 'one', folder);

  const attend = async (session: Session): Promise<Result> => {
    const whole = await findCell(session, tool, selector, from && earlier && repeatedVersions(from, earlier));
    const job = handOver ? { ...whole, phases: whole.phases.slice(-1) } : whole;
    beforehand?.(job);
    const { mask } = job.prepared;
    const show = (words: readonly string[]): void => onOutput?.(`$ ${mask(shellCommand(words))}\n`, 'stdout');
    let [binary, chunks]: [string, Uint8Array[]] = ['', []];
    let result: Promise<Result> | undefined;
    let last: OpenPhase | undefined;
    const saved: Record<string, string> = {};
    const attendant: Attendant = {
      dir: keep ? createKeptDir('repro') : undefined,
      handedOver: handOver || keep,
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
        if (from && earlier) warnOfChanges(from, earlier, open, session.emit);
        if (keep)
          session.emit({
            type: 'notice',
            message: `The working copy is kept in ${open.copy.cwd}. Its mocks end with this command.`,
          });
        for (const { rule, message } of open.misfits)
          session.emit({ type: 'notice', message: `${job.prepared.rules[rule]?.origin} is left out: ${message}` });
        if (open.sandbox) session.emit({ type: 'notice', message: 'Terraform runs in a sandbox (see --sandbox).' });
        show(['cd', open.copy.cwd]);
        show([
          'export',
          ...Object.entries(open.env).flatMap(([name, value]) => (name === 'PATH' ? [] : `${name}=${value}`)),
        ]);
        const steps = open.phase.steps.slice(0, handOver ? 1 : undefined);
        const phase = await runSteps({ ...open, phase: { ...open.phase, steps } });
        for (const message of describeStandIns(open, phase)) session.emit({ type: 'notice', message });
        const logs = (): Record<string, string> => ({
          ...saved,
          ...(existsSync(logFile) && {
            'terraform.log': (saved['terraform.log'] ?? '') + mask(readFileSync(logFile, 'utf8')),
          }),
          ...((phase.steps.at(-1)?.exitCode ?? 0) > 1 && { 'crash.log': mask(Buffer.concat(chunks).toString()) }),
        });
        last = open;
        if (!handOver) Object.assign(saved, logs());
        else {
          const cell = judgeCell(
            { job, supplied: [open], phases: [phase], trouble: troubleOf([phase]), runs: 1 },
            session,
          );
          result = afterwards({ session, open, cell, logs });
          await result;
        }
        return phase;
      },
    };
    const cell = judgeCell(await session.executor.run(job, { attendant }), session);
    if (result) return result;
    if (last && cell.step !== null) return afterwards({ session, open: last, cell, logs: () => saved });
    const { reason, diagnostics } = cell;
    session.signal.throwIfAborted();
    throw new Trouble(
      reason?.code ?? 'module-unavailable',
      reason?.message ?? diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`).join('\n'),
    );
  };
  return withSession(options, attend, matrix);
}

async function findCell(session: Session, tool: Tool, selector: string, repeated: Phase['repeated']): Promise<CellJob> {
  const [prepared] = session.scenarios;
  if (!prepared) throw new UsageError('there is no scenario to run');
  const version = await resolveOne(session, tool, selector);
  const [listed, ...others] = await combineProviders(prepared, session);
  if (!listed || others.length > 0) {
    const example = Object.entries(listed?.providers ?? {}).map((pair) => `--provider ${pair.join('=')}`);
    throw new UsageError(
      `${prepared.scenario.name} lists several provider versions. Pick one, such as ${example.join(' ')}`,
    );
  }
  return createCellJob(
    prepared,
    { ...listed, tool, version, selectors: { ...listed.selectors, [tool]: [selector] } },
    repeated,
  );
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
