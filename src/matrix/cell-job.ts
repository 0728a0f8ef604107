import type { Job, Phase, PreparedScenario } from '../execution/job.js';
import type { Reason } from '../support/reason.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import type { PlannedCell } from './planned-cell.js';

/** A place in the matrix. */
export interface Coordinates extends Pick<PlannedCell, 'tool' | 'version' | 'providers'> {
  /** By tool or provider: every selector that led to its version, in the order given. */
  readonly selectors: Readonly<Record<string, readonly string[]>>;
  /** Why it cannot run, where that is known before it starts. */
  readonly missing?: Reason;
}

/** A job that the matrix asks for: one phase, and a second for its tests. It has none where something is missing. */
export interface CellJob extends Job, Coordinates {
  readonly prepared: PreparedScenario;
}

export function createCellJob(prepared: PreparedScenario, at: Coordinates, repeated?: Phase['repeated']): CellJob {
  const { tool, version, selectors, providers, missing } = at;
  const versions = Object.entries({ [tool]: version ?? selectors[tool]?.[0], ...providers }).map((pair) =>
    pair.join('@'),
  );
  return {
    ...at,
    id: [prepared.scenario.name, ...versions].join('/'),
    prepared,
    phases:
      missing || version === null
        ? []
        : phasesOf(prepared, { release: { tool, version }, listed: providers, repeated }),
  };
}

function phasesOf(prepared: PreparedScenario, versions: Omit<Phase, 'prepared' | 'steps'>): Phase[] {
  const { withTests } = prepared;
  const phases: Phase[] = [{ prepared, steps: prepared.steps, ...versions }];
  if (withTests && capabilitiesOf(versions.release).readsTests)
    phases.push({ prepared: withTests, steps: withTests.steps, apart: true, ...versions });
  return phases;
}

export function describeCell({ id, prepared, tool, selectors, version, providers }: CellJob): PlannedCell {
  return { id, scenario: prepared.scenario.name, tool, selector: selectors[tool]?.[0] ?? '', version, providers };
}
