import type { Cell, PlannedCell } from '../model/cell.js';
import { groupBy, uniqueBy } from '../support/collections.js';
import { compareVersions, isTool, parseVersion, TOOLS, type Tool } from '../versions/version.js';

/** Anything that has a place in the grid: a finished cell, or one that is yet to run. */
export type Placed = Cell | PlannedCell;

export interface Column {
  readonly tool: Tool;
  /** The version, or the selector that matched none. */
  readonly label: string;
  /** The releases after it that behave alike, and share its column. */
  readonly alike?: readonly string[];
}

export interface Row<Entry> {
  readonly scenario: string;
  /** The listed providers, as `aws 5.1.0`. Empty without a provider axis. */
  readonly axis: string;
  /** One for each column; undefined where the scenario does not run on that release. */
  readonly entries: readonly (Entry | undefined)[];
}

export interface Grid<Entry> {
  readonly columns: readonly Column[];
  readonly rows: readonly Row<Entry>[];
}

export const TOOL_NAMES: Readonly<Record<Tool, string>> = { terraform: 'Terraform', tofu: 'OpenTofu' };

/** A tool's or a provider's name, as prose has it. */
export function subjectName(subject: string): string {
  return isTool(subject) ? TOOL_NAMES[subject] : subject;
}

/** Past this many versions of its providers, a scenario reads better as ranges than as rows. */
const MOST_AXIS_ROWS = 16;

export function buildGrid<Entry extends Placed>(
  entries: readonly Entry[],
  labelOf: (entry: Entry) => string = axisOf,
): Grid<Entry> {
  const columns = uniqueBy(entries.map(columnOf), releaseName).sort(
    (a, b) => TOOLS.indexOf(a.tool) - TOOLS.indexOf(b.tool) || compareLabels(a.label, b.label),
  );
  const rows = [...groupBy(entries, (entry) => entry.scenario)].flatMap(([scenario, ofScenario]) =>
    [...groupBy(ofScenario.toSorted(compareAxes), labelOf)].map(([axis, ofRow]) => {
      const byRelease = new Map(ofRow.map((entry) => [releaseName(columnOf(entry)), entry]));
      return { scenario, axis, entries: columns.map((column) => byRelease.get(releaseName(column))) };
    }),
  );
  return { columns, rows };
}

export function hasLongAxis(grid: Grid<Placed>): boolean {
  return [...groupBy(grid.rows, (row) => row.scenario).values()].some((rows) => rows.length > MOST_AXIS_ROWS);
}

export function columnOf(entry: Placed): Column {
  return { tool: entry.tool, label: entry.version ?? entry.selector };
}

/** `1.5.7`, `1.5.7, 1.9.8`, or with more releases `1.5.7 to 1.15.5 (4)`. */
export function versionsName({ label, alike = [] }: Column): string {
  return alike.length < 2 ? [label, ...alike].join(', ') : `${label} to ${alike.at(-1)} (${alike.length + 1})`;
}

/** `1.5.7` or `tofu 1.9.1`. */
export function releaseName(column: Column): string {
  return `${column.tool === 'tofu' ? 'tofu ' : ''}${versionsName(column)}`;
}

/** The names and versions on a cell's provider axis. */
export function listedProviders(entry: Placed): [string, string][] {
  if (!('status' in entry)) return Object.entries(entry.providers);
  return Object.entries(entry.providers)
    .filter(([, provider]) => provider.listed)
    .map(([name, provider]) => [name, provider.version ?? '(no match)']);
}

export function axisOf(entry: Placed): string {
  return listedProviders(entry)
    .map((provider) => provider.join(' '))
    .join(', ');
}

/** `Terraform 1.5.7 with aws 5.1.0`. */
export function cellName(entry: Placed): string {
  const axis = axisOf(entry);
  return `${TOOL_NAMES[entry.tool]} ${columnOf(entry).label}${axis && ` with ${axis}`}`;
}

/** Versions in order, then selectors that matched none. */
export function compareLabels(a: string, b: string): number {
  if (parseVersion(a) && parseVersion(b)) return compareVersions(a, b);
  return Number(!parseVersion(a)) - Number(!parseVersion(b));
}

function compareAxes(a: Placed, b: Placed): number {
  const others = listedProviders(b);
  if (others.length !== listedProviders(a).length) return listedProviders(a).length - others.length;
  const orders = listedProviders(a).map(([, version], index) => compareLabels(version, others[index]?.[1] ?? ''));
  return orders.find((order) => order !== 0) ?? 0;
}
