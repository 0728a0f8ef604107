import type { Cell } from '../model/cell.js';
import type { Diagnostic } from '../model/diagnostic.js';
import type { Observations } from '../model/report.js';
import { groupBy } from '../support/collections.js';
import { compareVersions } from '../versions/version.js';
import type { Coordinate } from './cells.js';
import { isSameError, isSamePlace, wordsOf } from './same-error.js';
import { hasVerdict, planKindOf } from './status.js';

/** One of Terraform's own warnings, in a cell that printed it. */
export interface Warning extends Diagnostic {
  readonly cell: Cell;
}

type Run = Pick<Observations, 'cells' | 'scenarios'>;

/** About the plugin folder and the lock file, both of which are ours. */
const OF_OUR_SETUP = /\block file\b|^Provider development overrides/i;

/** The warnings that the module would get without tfmatrix too. */
export function findWarnings({ cells, scenarios }: Run): Warning[] {
  const withOurValues = new Set(
    scenarios.filter((some) => some.madeUp.length + some.redirected.length > 0).map(({ name }) => name),
  );
  return cells.filter(hasVerdict).flatMap((cell) => {
    const modes = Object.values(cell.providers).map(({ mode }) => mode);
    const hasMocks =
      withOurValues.has(cell.scenario) ||
      Object.values(cell.providers).some((provider) => provider.faked || planKindOf(provider) !== 'real');
    const mayBeOurs = ({ incidental, summary }: Diagnostic): boolean =>
      incidental ||
      OF_OUR_SETUP.test(summary) ||
      (hasMocks && summary.startsWith('Check block assertion')) ||
      (modes.includes('inferred') && summary.startsWith('Redundant ignore_changes'));
    return cell.diagnostics.flatMap((some) =>
      some.severity === 'warning' && !mayBeOurs(some) ? { ...some, cell } : [],
    );
  });
}

/** Terraform prints one warning of a kind and counts the rest, so a new one may show only as a higher count. */
export function newWarnings(warnings: readonly Warning[], baseline: Run): Warning[] {
  const kindOf = ({ cell, summary }: Warning): string =>
    `${cell.scenario}\0${wordsOf({ summary, detail: '' }, 'heading')}`;
  const known = groupBy(findWarnings(baseline), kindOf);
  return [...groupBy(warnings, kindOf)].flatMap(([kind, now]) => {
    const before = known.get(kind) ?? [];
    if (countWarnings(now) > countWarnings(before)) return now;
    if (before.some(({ similar }) => similar)) return [];
    return now.filter((warning) => !before.some((old) => isSamePlace(old, warning)));
  });
}

/** The most that one cell has of some warnings that share a summary. */
export function countWarnings(alike: readonly Warning[]): number {
  return [...groupBy(alike, ({ cell }) => cell).values()].reduce(
    (most, own) =>
      Math.max(
        most,
        new Set(own.map(({ file, line }) => `${file}:${line}`)).size,
        ...own.map(({ similar = 0 }) => similar + 1),
      ),
    0,
  );
}

/** The oldest versions that print a warning, and the nearest older ones that were seen not to. */
export interface Onset {
  readonly from: readonly Coordinate[];
  /** Empty where no run shows that. Otherwise both name only what differs between the two runs. */
  readonly after: readonly Coordinate[];
}

/** `runs` are the cells and probes of the warning's scenario. */
export function findOnset(warning: Warning, runs: readonly Cell[]): Onset {
  const alikeIn = ({ diagnostics }: Cell): Diagnostic[] =>
    diagnostics.filter(({ summary }) => summary === warning.summary);
  // A provider's warnings about two arguments of one block may differ in nothing but the detail.
  const prints = (run: Cell): boolean => alikeIn(run).some((some) => isSameError(some, warning, 'text'));
  // A run that stopped early, or that counted warnings without printing them, does not show that this one is absent.
  const isQuiet = (run: Cell): boolean =>
    run.status === 'pass' && !alikeIn(run).some((some) => some.similar || isSamePlace(some, warning));
  const own = runs.filter(({ tool }) => tool === warning.cell.tool);
  const first = own.filter(prints).reduce((oldest, run) => (isOlder(run, oldest) ? run : oldest), warning.cell);
  const differing = (run: Cell, other: Cell): Coordinate[] =>
    versionsOf(run).filter(({ subject, version }) => versionIn(other, subject) !== version);
  const [before] = own
    .filter((run) => isQuiet(run) && isOlder(run, first))
    .sort(
      (a, b) =>
        differing(a, first).length - differing(b, first).length || Number(isOlder(a, b)) - Number(isOlder(b, a)),
    );
  return before
    ? { from: differing(first, before), after: differing(before, first) }
    : { from: versionsOf(first), after: [] };
}

/** Unlike a cell's coordinates, with the providers that its pins chose. */
function versionsOf({ tool, version, providers }: Cell): Coordinate[] {
  return Object.entries({ [tool]: { version }, ...providers }).flatMap(([subject, { version: own }]) =>
    own === null ? [] : { subject, version: own },
  );
}

function versionIn(run: Cell, subject: string): string | undefined {
  return versionsOf(run).find((at) => at.subject === subject)?.version;
}

/** Older in something, and newer in nothing. */
function isOlder(run: Cell, other: Cell): boolean {
  const orders = versionsOf(run).map(({ subject, version }) =>
    compareVersions(version, versionIn(other, subject) ?? version),
  );
  return orders.some((order) => order < 0) && orders.every((order) => order <= 0);
}
