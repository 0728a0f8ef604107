import type { Cell } from '../model/cell.js';
import type { ScenarioInfo } from '../model/scenario.js';
import { compareText, uniqueBy } from '../support/collections.js';
import { pinRulesOf } from '../terraform/capabilities.js';
import { compareVersions, type Release, TOOLS } from '../versions/version.js';

/** A cell's place on one axis of the matrix: its tool or a listed provider. */
export interface Coordinate {
  readonly subject: string;
  readonly version: string;
}

/** The tool first, then the listed providers by name. What was not resolved is left out. */
export function coordinatesOf(cell: Pick<Cell, 'tool' | 'version' | 'providers'>): Coordinate[] {
  const coordinates: Coordinate[] = cell.version === null ? [] : [{ subject: cell.tool, version: cell.version }];
  for (const subject of Object.keys(cell.providers).sort()) {
    const provider = cell.providers[subject];
    if (provider?.listed && provider.version !== null) coordinates.push({ subject, version: provider.version });
  }
  return coordinates;
}

export function keyOf({ subject, version }: Coordinate): string {
  return `${subject}@${version}`;
}

/** By scenario, tool, release and provider versions, whatever the order in which the cells finished. */
export function sortCells(cells: readonly Cell[], scenarios: readonly ScenarioInfo[]): Cell[] {
  const ranks = new Map(scenarios.map(({ name }, index) => [name, index]));
  return cells
    .map((cell) => ({ cell, rank: ranks.get(cell.scenario) ?? ranks.size, at: coordinatesOf(cell) }))
    .sort(
      (a, b) =>
        a.rank - b.rank ||
        TOOLS.indexOf(a.cell.tool) - TOOLS.indexOf(b.cell.tool) ||
        Number(a.cell.version === null) - Number(b.cell.version === null) ||
        compareCoordinates(a.at, b.at) ||
        compareText(a.cell.id, b.cell.id),
    )
    .map(({ cell }) => cell);
}

function compareCoordinates(a: readonly Coordinate[], b: readonly Coordinate[]): number {
  for (const [index, left] of a.entries()) {
    const right = b[index];
    if (!right) return 1;
    const order = compareText(left.subject, right.subject) || compareVersions(left.version, right.version);
    if (order !== 0) return order;
  }
  return a.length - b.length;
}

/** Equal for releases that read pins by the same rules. */
export function pinRulesKey(release: Release): string {
  return release.tool + Object.values(pinRulesOf(release)).join();
}

/** One of the cells' releases for each way of reading pins, in the cells' order. */
export function pinReaders(cells: readonly Cell[]): Release[] {
  const resolved = cells.filter((cell): cell is Cell & Release => cell.version !== null);
  return uniqueBy(resolved, pinRulesKey).map(({ tool, version }) => ({ tool, version }));
}
