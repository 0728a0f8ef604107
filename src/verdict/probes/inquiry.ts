import type { JobFacts } from '../../execution/facts.js';
import type { Listing } from '../../install/types.js';
import { type CellJob, createCellJob } from '../../matrix/cell-job.js';
import { compareText, mapValues } from '../../support/collections.js';
import type { Release } from '../../versions/version.js';
import { assignBlame, isEvidence } from '../blame.js';
import type { Cell, Probe } from '../cell/cell.js';
import { type CellContext, judgeCell } from '../cell/judge-cell.js';

/** A job whose facts would settle a question. */
export interface ProbeRequest extends Pick<Probe, 'asks' | 'of' | 'standsInFor'> {
  readonly job: CellJob;
}

/** A cell or a probe, with the facts behind it. */
export interface Run {
  readonly cell: Cell;
  readonly facts: JobFacts<CellJob>;
}

/** What to change in a run. */
export interface Change {
  readonly release?: Release;
  readonly providers?: Readonly<Record<string, string>>;
  /** Leave the other providers to the release, in place of keeping their versions. */
  readonly repick?: boolean;
  /** Counts the repeats of a run, each of which is a job of its own. */
  readonly attempt?: number;
  readonly standsInFor?: Probe['standsInFor'];
}

/** What probes have recorded, and which versions the sources have for more of them. */
export interface ProbeFacts {
  /** By the id of the job. */
  readonly ran: ReadonlyMap<string, JobFacts<CellJob>>;
  /** By tool, or by provider address. */
  readonly listings: ReadonlyMap<string, Listing>;
  /** Ask only which version cures each error, whether or not it is in doubt. */
  readonly blamesAll?: boolean;
}

/** Ends a line of questions that has to wait for a probe. */
class Pending {}

/**
 * Puts questions about one scenario. Each call of the verdict asks all of them anew, and gets as far as the facts go:
 * a probe that has run answers at once, and one that has not is requested.
 */
export class Inquiry {
  readonly requests = new Map<string, ProbeRequest>();
  /** The cells, then the probes that were asked for and have run. */
  readonly runs: Run[];
  readonly context: CellContext & ProbeFacts;

  constructor(cells: readonly Run[], context: CellContext & ProbeFacts) {
    this.runs = [...cells];
    this.context = context;
  }

  /** Follows lines of questions side by side, and goes on once all have their answers. */
  all<Item, Answer>(items: readonly Item[], line: (item: Item) => Answer): Answer[] {
    const answers = items.flatMap((item) => {
      try {
        return [line(item)];
      } catch (error) {
        if (error instanceof Pending) return [];
        throw error;
      }
    });
    if (answers.length < items.length) throw new Pending();
    return answers;
  }

  /** Like `all`, for the outermost questions. */
  pursue(questions: () => void): void {
    try {
      questions();
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
    }
  }

  /** What a run gives with a change. */
  ask(asks: Probe['asks'], from: Run, change: Change): Run {
    const job = changeJob(from, change);
    const wanted = { ...(change.repick ? {} : providerVersionsOf(from.cell)), ...job.providers };
    const known = this.runs.find(
      ({ cell }) =>
        cell.id === job.id ||
        (!change.attempt &&
          !change.repick &&
          isEvidence(cell) &&
          cell.tool === job.tool &&
          cell.version === job.version &&
          Object.entries(wanted).every(([name, version]) => cell.providers[name]?.version === version)),
    );
    if (known) return known;
    const request = { asks, of: from.cell.id, standsInFor: change.standsInFor ?? {} };
    const facts = this.context.ran.get(job.id);
    if (!facts) {
      this.requests.set(job.id, { ...request, job });
      throw new Pending();
    }
    const run = { facts, cell: { ...judgeCell(facts, this.context), ...request } };
    // Versions that cannot be paired started nothing, and show nothing.
    if (run.cell.status !== 'not-applicable') this.runs.push(run);
    return run;
  }

  /** Every run, as blamed on the evidence so far. */
  blamed(): Run[] {
    return assignBlame(this.runs.map(({ cell }) => cell)).map((cell, index) => ({
      ...(this.runs[index] as Run),
      cell,
    }));
  }
}

export function providerVersionsOf({ providers }: Cell): Record<string, string> {
  return Object.fromEntries(
    Object.entries(providers).flatMap(([name, { version }]) => (version === null ? [] : [[name, version]])),
  );
}

function changeJob({ cell, facts: { job } }: Run, { release, providers, repick, attempt }: Change): CellJob {
  // Another release might pick other providers.
  const kept = release && !repick ? providerVersionsOf(cell) : job.providers;
  const listed = Object.entries({ ...kept, ...providers }).sort(([a], [b]) => compareText(a, b));
  const selectors = {
    ...job.selectors,
    ...mapValues(providers, () => []),
    ...(release && { [release.tool]: [release.version] }),
  };
  const at = { tool: job.tool, version: job.version, ...release, providers: Object.fromEntries(listed), selectors };
  const changed = createCellJob(job.prepared, at);
  return { ...changed, id: changed.id + (attempt ? `#${attempt}` : ''), probe: attempt ?? 0 };
}
