import type { Solution } from '../config/matrix.js';
import type { JobFacts } from '../execution/facts.js';
import type { PreparedScenario } from '../execution/job.js';
import type { Trial } from '../inputs/solve.js';
import { type CellJob, createCellJob } from '../matrix/cell-job.js';
import { expandScenario } from '../matrix/expand.js';
import { createPrepareContext, prepareScenario } from '../matrix/prepare.js';
import { sha256 } from '../support/hash.js';
import { DEFAULT_STEPS } from '../terraform/steps/choice.js';
import type { Probe } from '../verdict/cell/cell.js';
import { judgeCell } from '../verdict/cell/judge-cell.js';
import { chooseOracle, findLeads } from '../verdict/cell/leads.js';
import { reachVerdict } from './run-cells.js';
import type { Session } from './session.js';

type Facts = JobFacts<CellJob>;

export interface Solving {
  /** What chooses the cells beside the scenario. Without it, the solution that was stored last is taken. */
  readonly asked?: string;
  /** The work runs only a share of the cells, and the rest have their say before any input is changed. */
  readonly isShard?: boolean;
}

/**
 * Does some work that runs cells. Where none of a scenario's cells plans, it solves for the inputs, and does the work
 * again. The session that it gives has the scenarios as they ran last.
 */
export async function withSolvedInputs(
  opened: Session,
  solving: Solving,
  work: (session: Session) => Promise<readonly Facts[]>,
): Promise<{ session: Session; facts: readonly Facts[] }> {
  if (!opened.solves) return { session: opened, facts: await work(opened) };
  const session = await recallInputs(opened, solving);
  const facts = await work(session);
  const tries: Probe[] = [];
  const scenarios = await Promise.all(
    session.scenarios.map((prepared) =>
      solveScenario(
        session,
        prepared,
        facts.filter(({ job }) => job.prepared === prepared),
        solving,
        tries,
      ),
    ),
  );
  const solved = {
    ...session,
    scenarios,
    tries: tries.sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true })),
  };
  return {
    session: solved,
    facts: scenarios.some((prepared) => !session.scenarios.includes(prepared)) ? await work(solved) : facts,
  };
}

/** With the solutions that are cached. */
export async function recallInputs(session: Session, solving: Solving): Promise<Session> {
  const recall = (prepared: PreparedScenario): PreparedScenario | Promise<PreparedScenario> => {
    const stored =
      session.reuse || solving.asked === undefined ? session.executor.cache.loadSolution(prepared) : undefined;
    const fits = stored && (solving.asked === undefined || stored.asked === askedOf(prepared, solving));
    return fits ? withSolution(session, prepared, stored.solution) : prepared;
  };
  return { ...session, scenarios: await Promise.all(session.scenarios.map(recall)) };
}

function askedOf({ scenario: { terraform, tofu, providers } }: PreparedScenario, { asked }: Solving): string {
  return sha256(JSON.stringify([asked, terraform, tofu, providers]));
}

/** Its digest stays, as the source is the same. */
export async function withSolution(
  session: Session,
  { scenario, baseDir, info }: PreparedScenario,
  solved: Solution | undefined,
  steps = info.steps,
): Promise<PreparedScenario> {
  const prepared = await prepareScenario({ ...scenario, solved }, createPrepareContext(baseDir, session), steps);
  return { ...prepared, info: { ...prepared.info, digest: info.digest } };
}

async function solveScenario(
  session: Session,
  prepared: PreparedScenario,
  own: readonly Facts[],
  solving: Solving,
  tries: Probe[],
): Promise<PreparedScenario> {
  const { executor, emit } = session;
  if (!chooseOracle(own, session)) return prepared;
  const rest = solving.isShard
    ? (await expandScenario(prepared, session)).filter(({ id }) => !own.some(({ job }) => job.id === id))
    : [];
  const first = chooseOracle([...own, ...(await Promise.all(rest.map((job) => executor.run(job))))], session);
  if (!first) return prepared;

  const { solve, NO_SOLUTION } = await import('../inputs/solve.js');
  const steps = DEFAULT_STEPS.filter((step) => prepared.info.steps?.includes(step));
  const viewOf = ({ phases: [phase], prepared: some }: CellJob): Trial['view'] =>
    phase ? some.viewFor(phase.release) : some.whole;
  const trialOf = (facts: Facts): Trial & { facts: Facts } => ({
    facts,
    view: viewOf(facts.job),
    leads: findLeads(facts),
  });
  const jobWith = async (solution: Solution): Promise<CellJob> =>
    createCellJob(await withSolution(session, prepared, solution, steps), first.job, first.job.phases[0]?.repeated);
  const start = prepared.scenario.solved ?? NO_SOLUTION;
  let count = 0;
  const { solution, last } = await solve(trialOf(first), start, {
    viewOf: async (some) => viewOf(await jobWith(some)),
    async plan(some) {
      const facts = await executor.run({ ...(await jobWith(some)), id: `${first.job.id}#inputs-${++count}` });
      const probe: Probe = { ...judgeCell(facts, session), asks: 'inputs', of: first.job.id, standsInFor: {} };
      tries.push(probe);
      emit({ type: 'probe', probe });
      return trialOf(facts);
    },
    async passesElsewhere({ facts }) {
      const { probes = [] } = await reachVerdict({ ...session, scenarios: [facts.job.prepared], blamesAll: true }, [
        facts,
      ]);
      return probes.some(({ status }) => status === 'pass');
    },
  });
  // What gave up starts afresh next time, so that it always ends alike.
  if (last.leads && (!judgeCell(last.facts, session).reason || solution.settled))
    executor.cache.saveSolution(prepared, { asked: askedOf(prepared, solving), solution });
  return solution === start ? prepared : withSolution(session, prepared, solution);
}
