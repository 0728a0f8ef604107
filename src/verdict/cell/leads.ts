import type { JobFacts } from '../../execution/facts.js';
import type { Lead } from '../../inputs/propose.js';
import type { CellJob } from '../../matrix/cell-job.js';
import { compareVersions } from '../../versions/version.js';
import { findLead } from './doubts.js';
import { type CellContext, judgeCell } from './judge-cell.js';
import { judgePhase, readPhase } from './outcome.js';

/** The errors of a plan, each with the inputs that it may come from. Null for trouble, or a failure after the plan. */
export function findLeads(facts: JobFacts): Lead[] | null {
  if (facts.phases.length === 0) return null;
  const [{ status, reason }, failure] = [judgePhase(facts, 0), readPhase(facts, 0)];
  if (status === 'pass') return [];
  if (
    !failure ||
    failure.context.uses.objects ||
    !(status === 'fail' || /^(needs-input|inference)$/.test(reason?.code ?? ''))
  )
    return null;
  return failure.placed
    .filter(({ diagnostic }) => diagnostic.severity === 'error')
    .map((error) => findLead(error, failure.context));
}

export function maySolve(facts: JobFacts): boolean {
  return (
    findLeads(facts)?.some(
      ({ origins, missingFile }) => missingFile !== undefined || origins.some(({ kind }) => kind !== 'expression'),
    ) ?? false
  );
}

/**
 * The cell on which to solve for a scenario's inputs: the newest that the pins admit. There is none once a cell has
 * planned, as the inputs are then good, and what fails with them has failed.
 */
export function chooseOracle(cells: readonly JobFacts<CellJob>[], context: CellContext): JobFacts<CellJob> | undefined {
  if (cells.some((facts) => facts.phases[0]?.plan || judgeCell(facts, context).status === 'pass')) return undefined;
  const rankOf = (facts: JobFacts<CellJob>): number => Number(judgeCell(facts, context).pin === 'allows');
  return cells
    .filter((facts) => maySolve(facts) && !judgeCell(facts, context).expected)
    .sort(
      (a, b) =>
        rankOf(b) - rankOf(a) ||
        compareVersions(b.job.version ?? '', a.job.version ?? '') ||
        b.job.id.localeCompare(a.job.id, 'en', { numeric: true }),
    )[0];
}
