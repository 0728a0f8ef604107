import { basename } from 'node:path';
import type { Phase, Supplied } from '../../execution/job.js';
import { createCellJob } from '../../matrix/cell-job.js';
import { splitSubject } from '../../matrix/releases.js';
import type { Cell } from '../../model/cell.js';
import { differInSource } from '../../model/digest.js';
import type { Emit } from '../../model/events.js';
import type { CellJob } from '../../model/job.js';
import type { Report } from '../../model/report.js';
import { UsageError } from '../../support/errors.js';
import { cures } from '../../verdict/blame.js';
import { coordinatesOf } from '../../verdict/cells.js';
import { isFailure, stepsIn } from '../../verdict/status.js';
import { turnsRed } from '../../verdict/upgrades/upgrade.js';
import { sourcesOf } from '../options.js';
import type { TargetOptions } from '../target.js';

export interface EarlierRun {
  readonly report: Report;
  /** What to call it in messages. */
  readonly file: string;
}

export interface ReproTarget extends TargetOptions {
  /** `1.10.0` or `tofu@1.9.1`. With `from` it may be left out, for that run's first failure. */
  readonly release?: string | undefined;
  /** Take the exact binary, provider versions and settings of an earlier run. */
  readonly from?: EarlierRun | undefined;
}

/** The cell that was asked for. Where several fit, the first that turned the run red. */
export function findEarlierCell({ report, file }: EarlierRun, { target, release, providers = {} }: ReproTarget): Cell {
  const folder = target?.replace(/^\.\/|\/+$/g, '');
  const named = (wanted: string | undefined): string[] =>
    report.scenarios.filter(({ name, dir }) => name === wanted || dir === wanted).map(({ name }) => name);
  const names =
    folder === undefined
      ? undefined
      : [named(folder), named(basename(folder)), [folder]].find((some) => some.length > 0);
  const { subject = 'terraform', selector } = splitSubject(release ?? '');
  const cells = report.cells.filter(
    (cell) =>
      cell.version !== null &&
      (names?.includes(cell.scenario) ?? true) &&
      (release === undefined ||
        (cell.tool === subject && [cell.version, cell.selector].includes(selector.replace(/^v/, '')))) &&
      Object.entries(providers).every(([name, versions]) => versions.includes(cell.providers[name]?.version ?? '')),
  );
  const cell =
    cells.find((some) => isFailure(some) && some.pin !== 'excludes' && !some.expected) ??
    cells.find(isFailure) ??
    (release === undefined ? undefined : cells[0]);
  if (cell) return cell;
  const upgrade = release === undefined && report.upgrades?.find((some) => turnsRed(some, false));
  if (upgrade) throw new UsageError(`${file} has no failing run. For its upgrade, run: ${upgrade.repro}`);
  throw new UsageError(
    `${file} has no ${release === undefined ? 'failing run' : `run on ${release}`}${target === undefined ? '' : ` for ${target}`}`,
  );
}

/** The options that rebuild a cell. Flags given now still win. */
export function optionsOfEarlier({ report }: EarlierRun, cell: Cell, target: ReproTarget): ReproTarget {
  const providers = Object.entries(cell.providers);
  const sources = sourcesOf(target);
  const { keepPins } = report.settings;
  return {
    ...target,
    target: target.target ?? cell.scenario,
    release: `${cell.tool}@${cell.version}`,
    // The same version from another source is another build.
    sources: sources.toSorted((a, b) => Number(b === cell.source) - Number(a === cell.source)),
    providers: Object.fromEntries(
      providers.flatMap(([name, { listed, version }]) => (listed && version !== null ? [[name, [version]]] : [])),
    ),
    providerModes: {
      ...Object.fromEntries(
        providers.flatMap(([name, { mode, realByDefault }]) => (realByDefault ? [] : [[name, mode]])),
      ),
      ...target.providerModes,
    },
    steps: target.steps ?? stepsIn(report, cell.scenario),
    keepPins: target.keepPins ?? keepPins,
  };
}

/** A run of the same report in which the cell's values passed, if there is one. */
export function passesBeside(earlier: EarlierRun, cell: Cell, scenario: string): CellJob[] {
  const { cells, probes } = earlier.report;
  const pass = [...cells, ...probes].find(
    (run) => run.scenario === cell.scenario && run.status === 'pass' && cures(run, cell),
  );
  if (!pass) return [];
  const listed = Object.fromEntries(
    coordinatesOf(pass)
      .slice(1)
      .map(({ subject, version }) => [subject, version]),
  );
  const { tool, version } = pass;
  return [
    createCellJob(scenario, { tool, version, providers: listed, selectors: {}, locked: lockedVersions(earlier, pass) }),
  ];
}

/** The provider versions that a cell had, to use in place of the lock file's. */
export function lockedVersions({ file }: EarlierRun, cell: Cell): CellJob['locked'] {
  return Object.fromEntries(
    Object.entries(cell.providers).flatMap(([name, { version }]) =>
      version === null ? [] : [[name, { version, file, line: 1 }]],
    ),
  );
}

export function warnOfChanges(
  { report, file }: EarlierRun,
  cell: Cell,
  { phase: { prepared }, binary, providers }: Supplied & { readonly phase: Phase },
  emit: Emit,
): void {
  const warn = (message: string): void => emit({ type: 'notice', message });
  const info = report.scenarios.find(({ name }) => name === cell.scenario);
  if (info && differInSource(info, prepared.info))
    warn(`The files or inputs of ${cell.scenario} have changed since ${file} was written, so the result may differ.`);
  if (cell.sha256 && cell.sha256 !== binary.sha256)
    warn(`This ${cell.tool} ${cell.version} is another build than the one in ${file}, which came from ${cell.source}.`);
  for (const { required, report: now } of providers) {
    const then = cell.providers[required.name];
    if (then?.sha256 && then.sha256 !== now.sha256)
      warn(`Provider ${required.name} is another build than the one in ${file}, which came from ${then.source}.`);
  }
}
