import type { Cell } from '../../model/cell.js';
import type { Finding, Observations } from '../../model/report.js';
import { uniqueBy } from '../../support/collections.js';
import { isProbe } from '../status.js';
import type { FindingKind } from './finding.js';
import { FINDINGS } from './kinds.js';

/** A finding, with what makes it the same one in a baseline. */
export interface IdentifiedFinding {
  readonly finding: Finding;
  readonly identities: readonly string[];
}

/** `runs` are the cells and probes with their blame, by scenario. `carried` are the findings of merged reports. */
export function findAll(
  observations: Observations,
  runs: ReadonlyMap<string, readonly Cell[]>,
  carried: readonly Finding[],
): IdentifiedFinding[] {
  const kept = carried.filter(({ kind }) => !FINDINGS[kind].find).map((finding) => ({ finding, identities: [] }));
  const isWhole = (observations.shard?.total ?? 1) === 1 && !carried.some(({ kind }) => kind === 'missing-shard');
  const kinds = Object.entries(FINDINGS) as [Finding['kind'], FindingKind][];
  const found = observations.scenarios.flatMap((scenario) => {
    const own = runs.get(scenario.name) ?? [];
    const context = { scenario, runs: own, cells: own.filter((run) => !isProbe(run)), observations, isWhole };
    return kinds.flatMap(([kind, { severity: usual, find }]) =>
      (find?.(context) ?? []).map(
        ({ message, severity = usual, cells = [], at, isGeneral, identities }): IdentifiedFinding => ({
          finding: {
            kind,
            severity,
            scenario: isGeneral ? null : scenario.name,
            message,
            cells: cells.map(({ id }) => id),
            file: at?.file ?? null,
            line: at?.line ?? null,
          },
          identities: identities.map((identity) => JSON.stringify([kind, identity])),
        }),
      ),
    );
  });
  // A module's bad pin is one finding, however many scenarios use the module.
  const distinct = uniqueBy(found, ({ finding, identities }) =>
    finding.cells.length > 0 ? finding : `${finding.line} ${identities}`,
  );
  return [...kept, ...distinct];
}
