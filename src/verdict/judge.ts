import type { JobFacts } from '../execution/facts.js';
import type { CellJob } from '../matrix/cell-job.js';
import { groupBy, uniqueBy } from '../support/collections.js';
import { isProbe } from './blame.js';
import { isFailure } from './cell/cell.js';
import { describeStandIns } from './cell/faked.js';
import { type CellContext, judgeCell } from './cell/judge-cell.js';
import { type ConcludeOptions, conclude } from './conclude.js';
import { askBlame } from './probes/cure.js';
import { askFloors } from './probes/floor.js';
import { Inquiry, type ProbeFacts, type ProbeRequest, type Run } from './probes/inquiry.js';
import { askMocks, judgeMisfits } from './probes/misfits.js';
import type { Observations, Report } from './report.js';
import { showsError } from './symptoms.js';

/** Everything that a run recorded. */
export interface RunFacts extends Omit<Observations, 'cells' | 'probes' | 'plans'>, Pick<CellContext, 'reproCommand'> {
  readonly jobs: readonly JobFacts<CellJob>[];
  /** Null where no probe may be asked for. */
  readonly probing: ProbeFacts | null;
}

/** A report, or what has to run first: probes, and cells afresh, whose facts then replace those they had. */
export type Verdict =
  { readonly report: Report } | { readonly probes: readonly ProbeRequest[]; readonly again: readonly CellJob[] };

/** Turns facts into statuses, pins, findings and the exit code. Where it asks for more, it is called again with those. */
export function judge({ jobs, probing, reproCommand, ...facts }: RunFacts, options: ConcludeOptions = {}): Verdict {
  const { proposed, searched = false } = facts.settings;
  const context = { proposed, reproCommand, ran: new Map(), listings: new Map(), ...probing };
  const judged = jobs.map((some): Run => ({ facts: some, cell: judgeCell(some, context) }));
  const inquiries = [...groupBy(judged, ({ cell }) => cell.scenario).values()].map((cells) => {
    const inquiry = new Inquiry(cells, context);
    if (probing)
      inquiry.pursue(() => (probing.blamesAll ? askBlame(inquiry, cells) : inquire(inquiry, cells, searched)));
    return inquiry;
  });
  const probes = inquiries.flatMap(({ requests }) => [...requests.values()]);
  if (probes.length > 0) return { probes, again: [] };

  const misfits = inquiries.flatMap((inquiry) => judgeMisfits(inquiry.runs));
  const fallbacks = inquiries
    .flatMap((inquiry) => inquiry.runs)
    .flatMap(({ facts: { supplied, phases } }) =>
      phases.flatMap((phase, index) => describeStandIns(supplied[index], phase)),
    );
  const notices = [...new Set([...facts.notices, ...misfits, ...fallbacks])];
  const runs = inquiries.flatMap((inquiry) => inquiry.blamed());
  // What is untested is never taken from the cache, and a fault of a mock is not taken from one run.
  const again = runs.flatMap(({ cell, facts: { job, runs: count } }) =>
    !isProbe(cell) && cell.status === 'untested' && count < (cell.reason?.code === 'mock-fault' ? 2 : 1) ? job : [],
  );
  if (again.length > 0) return { probes, again };

  const plans = Object.fromEntries(
    jobs.flatMap(({ job, phases }) => (phases[0]?.plan ? [[job.id, phases[0].plan]] : [])),
  );
  const ofProviders = jobs.flatMap(({ supplied }) =>
    supplied.flatMap(({ providers }) => providers.flatMap(({ outage }) => outage ?? [])),
  );
  const outages = uniqueBy([...facts.outages, ...ofProviders], ({ subject, selector }) => `${subject} ${selector}`);
  const [cells, asked] = [judged.map(({ cell }) => cell), runs.map(({ cell }) => cell).filter(isProbe)];
  return { report: conclude({ ...facts, cells, probes: asked, plans, outages, notices }, options) };
}

/** A search needs the cause of every failure, as it moves the pins. A matrix needs it only where the pins admit one. */
function inquire(inquiry: Inquiry, cells: readonly Run[], searched: boolean): void {
  askMocks(inquiry);
  // A slip in the mocks ends the run before any other probe is spent on it.
  judgeMisfits(inquiry.runs);
  const passes = cells.some(({ cell }) => cell.status === 'pass');
  const failures = cells.filter(
    ({ cell }) =>
      (isFailure(cell) || (passes && showsError(cell))) && (searched || (cell.pin === 'allows' && !cell.expected)),
  );
  inquiry.all([() => askBlame(inquiry, failures), () => searched || askFloors(inquiry, cells)], (line) => line());
}
