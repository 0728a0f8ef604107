import type { Cell } from '../../model/cell.js';
import type { Finding, Observations } from '../../model/report.js';
import type { ScenarioInfo } from '../../model/scenario.js';
import type { Json } from '../../support/json.js';

/** What the finders look at: one scenario's runs, within the whole. */
export interface FindingContext {
  readonly scenario: ScenarioInfo;
  /** Its cells and probes, with their blame. */
  readonly runs: readonly Cell[];
  readonly cells: readonly Cell[];
  readonly observations: Observations;
  /** False for one shard of several, or where a shard is missing. */
  readonly isWhole: boolean;
}

/** One case of a kind of finding. */
export interface Found {
  readonly message: string;
  /** In place of its kind's. */
  readonly severity?: Finding['severity'];
  readonly cells?: readonly Pick<Cell, 'id'>[];
  readonly at?: Pick<Finding, 'file' | 'line'> | undefined;
  /** Set where it is about the command line, and no scenario. */
  readonly isGeneral?: boolean;
  /**
   * What makes it the same finding in a baseline: it is new if the baseline lacks one of these. They hold no message,
   * line number or version that moves by itself. A failure has none, as its errors are compared.
   */
  readonly identities: readonly Json[];
}

/** All that tfmatrix knows about one kind of finding. */
export interface FindingKind {
  readonly severity: Finding['severity'];
  /** Why the run failed, for its first line. */
  readonly headline?: string;
  /** As an error, it says that something was not tested: exit code 3, and not 1. */
  readonly isIncomplete?: boolean;
  /** It is about failures that the pins allow, and a report tells it with those. */
  readonly isOnFailure?: boolean;
  /** Without one, it cannot be worked out from the runs, and is carried over from the reports that are merged. */
  find?(context: FindingContext): Found[];
}
