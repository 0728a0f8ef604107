import { basename } from 'node:path';
import type { Phase, Supplied } from '../../execution/job.js';
import { differInSource } from '../../execution/scenario-info.js';
import type { LockedVersion } from '../../module/lock-file.js';
import { UTILITY_PROFILES } from '../../providers/profiles/utility.js';
import type { Emit } from '../../report/events.js';
import { UsageError } from '../../support/errors.js';
import { type Cell, isFailure } from '../../verdict/cell/cell.js';
import { type Report, stepsIn } from '../../verdict/report.js';
import { turnsRed } from '../../verdict/upgrades/upgrade.js';
import { sourcesOf } from '../options.js';
import { splitSubject } from '../releases.js';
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
  if (upgrade) throw new UsageError(`${file} has no failing cell. For its upgrade, run: ${upgrade.repro}`);
  throw new UsageError(
    `${file} has no ${release === undefined ? 'failing cell' : `cell on ${release}`}${target === undefined ? '' : ` for ${target}`}`,
  );
}

/** The options that rebuild a cell. Flags given now still win. */
export function optionsOfEarlier({ report }: EarlierRun, cell: Cell, target: ReproTarget): ReproTarget {
  const providers = Object.entries(cell.providers);
  const sources = sourcesOf(target);
  const { keepPins } = report.settings;
  // 0.1.0, which knew no sandbox, ran these for real unasked.
  const wasDefault = (name: string, mode: string): boolean =>
    cell.sandboxed === undefined && mode === 'real' && Object.hasOwn(UTILITY_PROFILES, name);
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
      ...Object.fromEntries(providers.flatMap(([name, { mode }]) => (wasDefault(name, mode) ? [] : [[name, mode]]))),
      ...target.providerModes,
    },
    steps: target.steps ?? stepsIn(report, cell.scenario),
    keepPins: target.keepPins ?? keepPins,
  };
}

export function repeatedVersions({ file }: EarlierRun, cell: Cell): Map<string, LockedVersion> {
  return new Map(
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
