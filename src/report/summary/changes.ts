import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { failsInsidePins } from '../../verdict/status.js';
import { MARKS, type Mark } from '../marks.js';
import { newsOf } from '../news.js';
import { describeCells, describeReleases } from '../ranges.js';
import { asMinor, type Item, remark, type Section } from './item.js';
import { tallyCells } from './totals.js';
import { nameUpgrade } from './upgrades.js';

const HEADING = 'Since the baseline';

export function changesSection(report: Report): Section | null {
  const { baselineMissing, cells: all, probes, upgrades = [] } = report;
  const changes = newsOf(report);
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
  const minimums = probes.filter(({ id, asks }) => asks === 'floor' && changes.newlyFailingProbes?.includes(id));
  const ofUpgrades = (label: string, { symbol, tone }: Mark, ids: readonly string[] = []): Item[] =>
    upgrades.flatMap((some) =>
      ids.includes(some.id)
        ? { symbol, tone, title: [`${label}: the upgrade of ${nameUpgrade(some)}`], details: [] }
        : [],
    );
  const failing = find(changes.newlyFailing);
  const items = [
    // The short report tells these with their causes.
    ...asMinor([
      ...describe('Newly failing', failing.filter(failsInsidePins), MARKS.fail),
      ...describe("Newly failing on a provider's minimum version", minimums, MARKS.fail),
      ...ofUpgrades('Newly failing', MARKS.fail, changes.newlyFailingUpgrades),
      ...ofUpgrades('Newly untested', MARKS.untested, changes.newlyUntestedUpgrades),
      ...describe('Newly untested', find(changes.newlyUntested), MARKS.untested),
    ]),
    ...describe(
      'Newly failing outside the pins',
      failing.filter((cell) => !failsInsidePins(cell)),
      MARKS['excluded-fail'],
    ),
    ...ofUpgrades('Fixed', MARKS.pass, changes.fixedUpgrades),
    ...describe('Fixed', find(changes.fixed), MARKS.pass),
    ...describeNewReleases(find(changes.newlyReleased), all),
  ];
  return { heading: HEADING, items: items.length > 0 ? items : asMinor([remark(['Nothing has changed.'])]) };
}

function describeNewReleases(cells: readonly Cell[], all: readonly Cell[]): Item[] {
  if (cells.length === 0) return [];
  const title = `Newly released: ${describeReleases(cells, all)} (${tallyCells(cells)})`;
  return [{ symbol: '+', tone: 'quiet', title: [title], details: [], cells }];
}
