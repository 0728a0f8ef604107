import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { MARKS, type Mark } from '../marks.js';
import { describeCells, describeReleases } from '../ranges.js';
import { type Item, remark, type Section } from './item.js';
import { nameUpgrade } from './upgrades.js';
import { tallyCells } from './verdict.js';

const HEADING = 'Since the baseline';

export function changesSection({
  changes,
  baselineMissing,
  cells: all,
  probes,
  upgrades = [],
}: Report): Section | null {
  const missing = 'There is no baseline, so nothing is known of what is new, and every failure counts.';
  if (changes === null)
    return baselineMissing ? { heading: HEADING, items: [{ ...remark([missing]), symbol: '?', tone: 'warn' }] } : null;
  const find = (ids: readonly string[]): Cell[] => all.filter((cell) => ids.includes(cell.id));
  const describe = (label: string, cells: readonly Cell[], { symbol, tone }: Mark): Item[] =>
    [...groupBy(cells, ({ scenario }) => scenario).values()].flatMap((own) =>
      describeCells(own, all).map((where) => ({
        symbol,
        tone,
        title: [`${label}: ${where}`],
        details: [],
        cells: own,
      })),
    );
  const floors = probes.filter(({ id, asks }) => asks === 'floor' && changes.newlyFailingProbes?.includes(id));
  const ofUpgrades = (label: string, { symbol, tone }: Mark, ids: readonly string[] = []): Item[] =>
    upgrades.flatMap((some) =>
      ids.includes(some.id)
        ? { symbol, tone, title: [`${label}: the upgrade of ${nameUpgrade(some)}`], details: [] }
        : [],
    );
  const items = [
    ...describe('Newly failing', find(changes.newlyFailing), MARKS.fail),
    ...describe('Newly failing at a provider floor', floors, MARKS.fail),
    ...ofUpgrades('Newly failing', MARKS.fail, changes.newlyFailingUpgrades),
    ...ofUpgrades('Fixed', MARKS.pass, changes.fixedUpgrades),
    ...ofUpgrades('Newly untested', MARKS.untested, changes.newlyUntestedUpgrades),
    ...describe('Fixed', find(changes.fixed), MARKS.pass),
    ...describeNewReleases(find(changes.newlyReleased), all),
    ...describe('Newly untested', find(changes.newlyUntested), MARKS.untested),
  ];
  return { heading: HEADING, items: items.length > 0 ? items : [remark(['Nothing has changed.'])] };
}

function describeNewReleases(cells: readonly Cell[], all: readonly Cell[]): Item[] {
  if (cells.length === 0) return [];
  const title = `Newly released: ${describeReleases(cells, all)} (${tallyCells(cells)})`;
  return [{ symbol: '+', tone: 'quiet', title: [title], details: [], cells }];
}
