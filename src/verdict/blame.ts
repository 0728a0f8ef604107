import { groupBy, mapValues, uniqueBy } from '../support/collections.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import { runsTests } from '../terraform/steps/choice.js';
import { isLaterStep, runsProviders } from '../terraform/steps/step.js';
import { isTool } from '../versions/version.js';
import { type Cell, isFailure, type Probe } from './cell/cell.js';
import { type Coordinate, coordinatesOf, keyOf } from './cells.js';
import type { Observations } from './report.js';
import { showsError } from './symptoms.js';

/** The versions that can matter to a run's result: its release, and its providers unless it stopped before those ran. */
export function versionsOf(run: Cell): Coordinate[] {
  const all = runsProviders(run.step)
    ? mapValues(run.providers, (provider) => ({ ...provider, listed: true }))
    : run.providers;
  return coordinatesOf({ tool: run.tool, version: run.version, providers: all });
}

/** Those of a failure's versions that another run does not share. */
export function differencesOf(versions: readonly Coordinate[], other: Cell): Coordinate[] {
  return versions.filter(({ subject, version }) =>
    isTool(subject)
      ? subject !== other.tool || version !== other.version
      : (other.providers[subject]?.version ?? version) !== version,
  );
}

export function isProbe(run: Cell): run is Probe {
  return 'asks' in run;
}

/** A repeat tells only whether a failure is steady, and a try of a mock only whether it fits. */
export function isEvidence(run: Cell): boolean {
  return !isProbe(run) || run.asks === 'floor' || run.asks === 'blame';
}

/**
 * Whether a run is free of a failure: it passes, or gets past that step and stops only at something that we made up.
 * Only passing tests cure failing ones, as a release with no test command passes too.
 */
export function cures(run: Cell, failure: Cell): boolean {
  if (!isEvidence(run)) return false;
  if (runsTests([failure.step]))
    return (
      run.tests?.every(({ status }) => status === 'pass') === true &&
      !isFailure(run) &&
      !runsTests([run.reason && run.step])
    );
  const isOurs = /^(needs-input|inference|faked-state)$/.test(run.reason?.code ?? '');
  return run.status === 'pass' || (isOurs && isFailure(failure) && isLaterStep(run.step, failure.step));
}

export function repeatsOf({ id }: Cell, runs: readonly Cell[]): Cell[] {
  return runs.filter(
    (run) => isProbe(run) && run.asks === 'repeat' && run.of === id && (run.status === 'pass' || showsError(run)),
  );
}

export function isFlaky(failure: Cell, runs: readonly Cell[]): boolean {
  return repeatsOf(failure, runs).some(({ status }) => status === 'pass');
}

/**
 * Gives each failure among one scenario's cells and probes its `blame`: the version whose change alone cures it. That
 * also settles a doubt about an input, since the run that passes had the same ones.
 */
export function assignBlame<Run extends Cell>(runs: readonly Run[]): Run[] {
  const evidence = runs.filter(isEvidence);
  const passes = evidence.filter(({ status }) => status === 'pass');
  const cleared = new Set(passes.flatMap(versionsOf).map(keyOf));
  const changes = new Map(
    evidence.filter((run) => showsError(run) && !isFlaky(run, runs)).map((run) => [run, findCures(run, evidence)]),
  );
  const convicted = new Set([...changes.values()].flatMap((found) => (found.length === 1 ? found.map(keyOf) : [])));

  return runs.map((run) => {
    const cured = changes.get(run);
    if (!cured) return isFailure(run) ? { ...run, blame: [] } : run;
    const suspects = versionsOf(run).filter((at) => !cleared.has(keyOf(at)));
    // A version that is shown to fail in good company explains this failure too.
    const shown = cured.length > 0 ? cured : suspects.filter((at) => convicted.has(keyOf(at)));
    if (shown.length > 0)
      return {
        ...run,
        ...(run.reason && { status: 'fail', reason: null }),
        ...(run.reason &&
          run.tests &&
          runsTests([run.step]) && {
            tests: run.tests.map((some) => (some.status === 'untested' ? { ...some, status: 'fail' } : some)),
          }),
        blame: shown.map(({ subject }) => subject),
      };
    if (run.reason) return run;
    // Where the matrix moves several versions at once, none is safe to admit. 0.11 cannot have the others' providers.
    const axes = coordinatesOf(run);
    const isLegacy = run.version !== null && capabilitiesOf({ ...run, version: run.version }).legacy;
    const onAxes = (suspects.length > 0 ? suspects : axes).filter((at) =>
      axes.some((axis) => keyOf(axis) === keyOf(at)),
    );
    const isKnown =
      passes.some((pass) => cures(pass, run)) && !isProbe(run) && (isLegacy || onAxes.length >= suspects.length);
    return { ...run, blame: isKnown ? onAxes.map(({ subject }) => subject) : [] };
  });
}

/** The matrix's own cells say more than a probe, and of two probes, another provider is the smaller change. */
function findCures(failure: Cell, runs: readonly Cell[]): Coordinate[] {
  const versions = versionsOf(failure);
  const found = runs
    .filter((run) => cures(run, failure))
    .flatMap((pass) => {
      const [only, ...others] = differencesOf(versions, pass);
      return only && others.length === 0 ? { at: only, rank: !isProbe(pass) ? 0 : isTool(only.subject) ? 2 : 1 } : [];
    });
  const best = found.reduce((least, { rank }) => Math.min(least, rank), 2);
  return versions.filter((version) => found.some(({ at, rank }) => at === version && rank === best));
}

/** The failures to tell of: the cells', and for each floor that is too low, the one probe that shows it best. */
export function failuresOf({ cells, probes = [] }: Pick<Observations, 'cells' | 'probes'>): Cell[] {
  const floors = probes.filter((probe) => probe.asks === 'floor' && isFailure(probe));
  const told = [...groupBy(floors, ({ scenario }) => scenario).values()].flatMap((own) => {
    const alone = uniqueBy(
      own.filter(({ blame }) => blame?.length === 1),
      ({ blame }) => blame?.[0],
    );
    return alone.length > 0 ? alone : own.slice(0, 1);
  });
  return [...cells.filter(isFailure), ...told];
}

/** The versions that a failure counts against. A report of 0.1.0 has no blame, and counts it against every axis. */
export function culpritsOf(failure: Cell): Coordinate[] {
  const { blame } = failure;
  return blame ? versionsOf(failure).filter(({ subject }) => blame.includes(subject)) : coordinatesOf(failure);
}
