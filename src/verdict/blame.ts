import type { Cell, Probe } from '../model/cell.js';
import type { Observations } from '../model/report.js';
import { groupBy, mapValues, uniqueBy } from '../support/collections.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import { runsTests } from '../terraform/steps/choice.js';
import { isLaterStep, runsProviders } from '../terraform/steps/step.js';
import { isTool } from '../versions/version.js';
import type { Coordinate } from './cells.js';
import { coordinatesOf, keyOf } from './cells.js';
import { findNewErrors } from './same-error.js';
import { errorsIn, failsInsidePins, isFailure, isProbe, passesWhole, showsError } from './status.js';

/** The versions that can matter to a run's result: its release, and its providers unless it stopped before those ran. */
export function versionsOf(run: Cell): Coordinate[] {
  const providers = runsProviders(run.step)
    ? mapValues(run.providers, (provider) => ({ ...provider, listed: true }))
    : run.providers;
  return coordinatesOf({ tool: run.tool, version: run.version, providers });
}

/** Those of a failure's versions that another run does not share. */
export function differencesOf(versions: readonly Coordinate[], other: Cell): Coordinate[] {
  return versions.filter(({ subject, version }) =>
    isTool(subject)
      ? subject !== other.tool || version !== other.version
      : (other.providers[subject]?.version ?? version) !== version,
  );
}

/** Whether a run says something about its versions. The other probes tell only of a failure, a mock or a value. */
export function isEvidence(run: Cell): boolean {
  return !isProbe(run) || isAboutVersions(run.asks);
}

export function isAboutVersions(asks: Probe['asks']): boolean {
  return asks === 'floor' || asks === 'blame' || asks === 'explore';
}

/** Equal for runs with the same inputs. Empty for the scenario's own. */
export function inputsOf(run: Cell): string {
  return isProbe(run) && run.vars ? JSON.stringify(run.vars) : '';
}

/**
 * Whether a run is free of a failure: it passes that step, and does not fail at a later one.
 * Only passing tests cure failing ones, as a release with no test command passes too.
 */
export function cures(run: Cell, failure: Cell): boolean {
  if (!isEvidence(run) || isFailure(run) || inputsOf(run) !== inputsOf(failure)) return false;
  if (runsTests([failure.step]))
    return run.tests?.every(({ status }) => status === 'pass') === true && !(run.reason && runsTests([run.step]));
  if (run.status === 'pass') return passesWhole(run) || !isLaterStep(failure.step, run.step);
  return isFailure(failure) && run.status === 'untested' && isLaterStep(run.step, failure.step);
}

export function repeatsOf({ id }: Cell, runs: readonly Cell[]): Cell[] {
  return runs.filter(
    (run) => isProbe(run) && run.asks === 'repeat' && run.of === id && (run.status === 'pass' || showsError(run)),
  );
}

export function isFlaky(failure: Cell, runs: readonly Cell[]): boolean {
  return repeatsOf(failure, runs).some(({ status }) => status === 'pass');
}

/** Gives each failure among one scenario's cells and probes its `blame`: the versions whose change alone cures it. */
export function assignBlame<Run extends Cell>(runs: readonly Run[]): Run[] {
  return [...groupBy(runs, inputsOf).values()].flatMap(blameWithSameInputs);
}

function blameWithSameInputs<Run extends Cell>(runs: readonly Run[]): Run[] {
  const evidence = runs.filter(isEvidence);
  const passes = evidence.filter(passesWhole);
  const seenToPass = new Set(passes.flatMap(versionsOf).map(keyOf));
  const steadyFailures = evidence.filter((run) => isFailure(run) && !isFlaky(run, runs));
  const curedBy = new Map(steadyFailures.map((run) => [run, findCuringChanges(run, evidence)]));
  const seenToFailAlone = new Set(
    [...curedBy.values()].flatMap((found) => (found.length === 1 ? found.map(keyOf) : [])),
  );

  const blameOf = (failure: Cell, curing: readonly Coordinate[]): readonly Coordinate[] => {
    if (curing.length > 0) return curing;
    const neverPassed = versionsOf(failure).filter((at) => !seenToPass.has(keyOf(at)));
    // A version that fails where all the others are good explains this failure too.
    const failAlone = neverPassed.filter((at) => seenToFailAlone.has(keyOf(at)));
    if (failAlone.length > 0) return failAlone;
    if (isProbe(failure) || !passes.some((pass) => cures(pass, failure))) return [];
    // Where the matrix moves several versions at once, none of them is safe to allow.
    const chosen = coordinatesOf(failure);
    const candidates = neverPassed.length > 0 ? chosen.filter((at) => !seenToPass.has(keyOf(at))) : chosen;
    // 0.11 cannot have the providers of later releases, so its own are a part of the release.
    const isLegacy = failure.version !== null && capabilitiesOf({ ...failure, version: failure.version }).legacy;
    return isLegacy || candidates.length >= neverPassed.length ? candidates : [];
  };

  return runs.map((run) => {
    if (!isFailure(run)) return run;
    const curing = curedBy.get(run);
    return { ...run, blame: curing ? blameOf(run, curing).map(({ subject }) => subject) : [] };
  });
}

/** The matrix's own cells say more than a probe. Of two probes, another provider is a smaller change than another release. */
function findCuringChanges(failure: Cell, runs: readonly Cell[]): Coordinate[] {
  const versions = versionsOf(failure);
  const found = runs
    .filter((run) => cures(run, failure))
    .flatMap((pass) => {
      const [only, ...others] = differencesOf(versions, pass);
      return only && others.length === 0 ? { at: only, rank: !isProbe(pass) ? 0 : isTool(only.subject) ? 2 : 1 } : [];
    });
  const best = Math.min(...found.map(({ rank }) => rank));
  return versions.filter((version) => found.some(({ at, rank }) => at === version && rank === best));
}

/**
 * The failures that a report tells of: those of the cells, each minimum version that fails, each version that fails
 * with explored inputs, and any other probe that counts against a pin with an error of its own, since that error moves a bound of the suggested pin.
 */
export function failuresOf({ cells, probes }: Pick<Observations, 'cells' | 'probes'>): Cell[] {
  const told = cells.filter(isFailure);
  for (const [scenario, own] of groupBy(probes.filter(isEvidence).filter(isFailure), (probe) => probe.scenario)) {
    const minimums = own.filter(({ asks }) => asks === 'floor');
    const alone = uniqueBy(
      minimums.filter(({ blame }) => blame?.length === 1),
      ({ blame }) => blame?.[0],
    );
    // Where no one provider is to blame, the probe of them all together shows it best.
    told.push(...(alone.length > 0 ? alone : minimums.slice(0, 1)));
    const explored = own.filter(({ vars, blame }) => vars && blame?.length);
    told.push(...uniqueBy(explored, (probe) => inputsOf(probe) + blamedVersionsOf(probe).map(keyOf)));
    for (const probe of own.filter((some) => !some.vars && failsInsidePins(some) && some.blame?.length === 1)) {
      const known = told.filter((run) => run.scenario === scenario && failsInsidePins(run)).flatMap(errorsIn);
      if (findNewErrors(errorsIn(probe), known, 'heading').length > 0) told.push(probe);
    }
  }
  return told;
}

/** The versions that a failure counts against. */
export function blamedVersionsOf(failure: Cell): Coordinate[] {
  return versionsOf(failure).filter(({ subject }) => failure.blame?.includes(subject));
}
