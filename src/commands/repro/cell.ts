import { mayNeedValues } from '../../execution/job.js';
import type { OpenPhase } from '../../execution/open-phase.js';
import { createCellJob, FIRST_VALUES } from '../../matrix/cell-job.js';
import { combineProviders } from '../../matrix/expand.js';
import { resolveOne, splitSubject } from '../../matrix/releases.js';
import type { Cell } from '../../model/cell.js';
import type { CellJob } from '../../model/job.js';
import type { CellRecord } from '../../model/record.js';
import type { ScenarioInfo } from '../../model/scenario.js';
import { findValuesFor, settleAlone } from '../../questions/one-job.js';
import { ScenarioRuns } from '../../questions/scenario-runs.js';
import { UsageError } from '../../support/errors.js';
import { showsError } from '../../verdict/status.js';
import { isTool, type Tool } from '../../versions/version.js';
import { expandMatrix } from '../run.js';
import { type Session, withSession } from '../session.js';
import { findTarget } from '../target.js';
import {
  findEarlierCell,
  lockedVersions,
  optionsOfEarlier,
  passesBeside,
  type ReproTarget,
  warnOfChanges,
} from './earlier-run.js';

/** One cell, ready for a person to watch. */
export interface ReproCell {
  readonly session: Session;
  readonly job: CellJob;
  /** Says what differs from an earlier run. */
  onOpen(open: OpenPhase): void;
  /** Judges the cell as `run` would, with more runs out of sight where its error may come from a value of ours. */
  judge(record: CellRecord): Promise<Cell>;
}

/** Builds one cell as `run` builds it. */
export async function withCell<Result>(
  given: ReproTarget,
  work: (cell: ReproCell) => Promise<Result>,
): Promise<Result> {
  const { from } = given;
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

  const build = async (session: Session): Promise<Result> => {
    const job = await findCell(session, tool, selector, from && earlier && lockedVersions(from, earlier));
    const info = from?.report.scenarios.find(({ name }) => name === earlier?.scenario);
    const runs = await findValues(session, job, info);
    return work({
      session,
      job: { ...job, values: runs.values },
      onOpen: (open) => from && earlier && warnOfChanges(from, earlier, open, session.emit),
      async judge(record) {
        await session.engine.answer(settleAlone(runs, record));
        if (session.triesValues && showsError(runs.judge(record)) && runs.judge(record).reason) {
          const others = from && earlier ? passesBeside(from, earlier, job.scenario) : await endsOfMatrix(session, job);
          await session.engine.answer(settleAlone(runs, record, others));
        }
        return runs.judge(record);
      },
    });
  };
  return withSession(options, build, { loaded: matrix, keepsExcluded: true });
}

/** The values of the earlier run, or those that were stored last. Failing those, they are searched for out of sight. */
async function findValues(session: Session, job: CellJob, earlier: ScenarioInfo | undefined): Promise<ScenarioRuns> {
  const {
    engine,
    triesValues,
    scenarios: [prepared],
  } = session;
  const stored = triesValues ? engine.scenarios.loadValues(job.scenario)?.values : undefined;
  const values = earlier ? (earlier.solved ?? FIRST_VALUES) : stored;
  const runs = new ScenarioRuns(job.scenario, { ...session, values });
  if (!values && triesValues && prepared && mayNeedValues(prepared))
    await engine.answer(findValuesFor(runs, job, prepared.info.steps));
  return runs;
}

/** The newest and the oldest other cell of the scenario's own matrix. */
async function endsOfMatrix(session: Session, { id }: CellJob): Promise<CellJob[]> {
  const others = (await expandMatrix(session)).filter((job) => job.id !== id && !job.missing);
  return [...new Set([...others.slice(-1), ...others.slice(0, 1)])];
}

async function findCell(session: Session, tool: Tool, selector: string, locked: CellJob['locked']): Promise<CellJob> {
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
  const selectors = { ...listed.selectors, [tool]: [selector] };
  return createCellJob(prepared.scenario.name, { ...listed, tool, version, selectors, ...(locked && { locked }) });
}
