import type { JobFacts } from '../../execution/facts.js';
import { type CellJob, describeCell } from '../../matrix/cell-job.js';
import { measureCoverage } from '../../module/coverage.js';
import type { ProposedPins } from '../../pins/pin.js';
import type { CellProvider } from '../../providers/resolve.js';
import { mapValues, remember } from '../../support/collections.js';
import { parseVersion } from '../../versions/version.js';
import { judgePins } from '../pins/admission.js';
import { type Cell, isFailure } from './cell.js';
import { judgeExpectations } from './expectations.js';
import { answeringOf, describeAnswers } from './faked.js';
import { judgeOutcome } from './outcome.js';

export interface CellContext {
  readonly proposed: ProposedPins;
  readonly reproCommand: (job: CellJob) => string | null;
}

const judged = new WeakMap<JobFacts<CellJob>, Cell>();

/** Joins a job's outcome with what the pins and expectations say of it. Other cells may still settle a doubt. */
export function judgeCell(facts: JobFacts<CellJob>, context: CellContext): Cell {
  return remember(judged, facts, () => toCell(facts, context));
}

function toCell(facts: JobFacts<CellJob>, { proposed, reproCommand }: CellContext): Cell {
  const {
    job,
    supplied: [supplied],
    phases,
  } = facts;
  const [phase] = phases;
  const { scenario, info } = job.prepared;
  const listed = mapValues(
    job.providers,
    (text, name): CellProvider => ({
      version: parseVersion(text)?.written === 3 ? text : null,
      mode: scenario.providers[name]?.mode ?? scenario.providers['*']?.mode ?? 'mock',
      listed: true,
      source: null,
      sha256: null,
    }),
  );
  const hasPlanned = phase?.steps.some(({ uses }) => uses.data);
  const providers = {
    ...listed,
    ...Object.fromEntries(
      answeringOf(supplied?.providers, phase?.mocks).map((provider) => [
        provider.required.name,
        { ...provider.report, ...(hasPlanned && describeAnswers(provider)) },
      ]),
    ),
  };
  const outcome = judgeOutcome(facts);
  const tree = job.phases[0] && job.prepared.viewFor(job.phases[0].release).tree;
  // A literal that starts with a spread would give each cell a shape of its own, which slows all that reads them.
  return Object.assign(describeCell(job), {
    source: supplied?.binary.source ?? null,
    sha256: supplied?.binary.sha256 ?? null,
    providers,
    ...outcome,
    ...judgeExpectations(job, providers, outcome),
    ...judgePins({ ...job, providers, errorDirs: outcome.errorDirs }, info, proposed),
    ...(facts.unknownFunctions?.length ? { unknownFunctions: facts.unknownFunctions } : {}),
    ...(job.prepared.withTests &&
      job.phases.length === 1 &&
      !job.phases[0]?.apart && { testsSkipped: 'has no test command' }),
    resources: phase?.plan ? Object.keys(phase.plan.resources).length : null,
    coverage: tree && phase?.plan ? measureCoverage(tree, Object.keys(phase.plan.resources)) : null,
    latest: Object.keys(job.selectors).filter((subject) => job.selectors[subject]?.includes('latest')),
    ...(phase && { sandboxed: phase.sandboxed }),
    cached: facts.runs === 0,
    durationMs: phases.reduce((sum, { durationMs }) => sum + durationMs, 0),
    log: phases.map(({ log }) => log).join(''),
    repro: reproCommand(job),
  });
}

export function turnsRunRed(cell: Cell): boolean {
  return (
    cell.status !== 'untested' &&
    (cell.unmetExpect !== null || (isFailure(cell) && cell.pin !== 'excludes' && !cell.expected))
  );
}
