import type { Solution } from '../../config/matrix.js';
import type { Phase } from '../../execution/job.js';
import type { OpenPhase } from '../../execution/open-phase.js';
import type { ScenarioInfo } from '../../execution/scenario-info.js';
import { type CellJob, createCellJob } from '../../matrix/cell-job.js';
import { combineProviders } from '../../matrix/expand.js';
import { UsageError } from '../../support/errors.js';
import { isTool, type Tool } from '../../versions/version.js';
import { resolveOne, splitSubject } from '../releases.js';
import { type Session, withSession } from '../session.js';
import { withSolution, withSolvedInputs } from '../solve.js';
import { findTarget } from '../target.js';
import { findEarlierCell, optionsOfEarlier, type ReproTarget, repeatedVersions, warnOfChanges } from './earlier-run.js';

/** Builds one cell as `run` builds it. `onOpen` says what differs from an earlier run. */
export async function withCell<Result>(
  given: ReproTarget,
  work: (session: Session, job: CellJob, onOpen: (open: OpenPhase) => void) => Promise<Result>,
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

  const cellIn = (session: Session): Promise<CellJob> =>
    findCell(session, tool, selector, from && earlier && repeatedVersions(from, earlier));
  const build = async (opened: Session): Promise<Result> => {
    const session = await withInputs(
      opened,
      from?.report.scenarios.find(({ name }) => name === earlier?.scenario),
      cellIn,
    );
    return work(session, await cellIn(session), (open) => {
      if (from && earlier) warnOfChanges(from, earlier, open, session.emit);
    });
  };
  return withSession(options, build, matrix);
}

/** The solution of the earlier run, or the cached one. Failing those, made-up variables are solved for, out of sight. */
async function withInputs(
  opened: Session,
  earlier: ScenarioInfo | undefined,
  cellIn: (session: Session) => Promise<CellJob>,
): Promise<Session> {
  const [prepared] = opened.scenarios;
  if (prepared && earlier?.solved)
    return { ...opened, scenarios: [await withSolution(opened, prepared, earlier.solved as Solution)] };
  if (earlier) return opened;
  const { session } = await withSolvedInputs(opened, {}, async (now) =>
    now.scenarios.some(({ info }) => info.madeUp.length > 0 && !info.solved)
      ? [await now.executor.run(await cellIn(now))]
      : [],
  );
  return session;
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
