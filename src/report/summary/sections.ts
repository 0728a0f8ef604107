import type { Report } from '../../model/report.js';
import { failuresOf } from '../../verdict/blame.js';
import { type FailureKind, groupFailures } from '../failures.js';
import { changesSection } from './changes.js';
import { coverageItems } from './coverage.js';
import { blamedPins, failureItem } from './failures.js';
import { differenceItems, findingItems, hazardHeading, hazardItems, unplannedItems } from './findings.js';
import type { Item, Section } from './item.js';
import { limitItems } from './limits.js';
import { pinItems, suggestsChange } from './pins.js';
import { probeItems } from './probes.js';
import { profilesSection } from './profiles.js';
import { releasesSection } from './releases.js';
import { sandboxSection } from './sandbox.js';
import { outageItems, untestedItems } from './untested.js';
import { upgradeItems } from './upgrades.js';
import { warningItems } from './warnings.js';

export interface Depth {
  /** Every pin with its notes and every place of a hazard, not only what calls for a change. */
  readonly allPins: boolean;
  /** Also the most kinds of Terraform's warnings. */
  readonly mostDifferences: number;
}

/** What comes before the grid. */
export function buildOpening(report: Report): Section[] {
  return [sandboxSection(report), profilesSection(report), changesSection(report), releasesSection(report)].flatMap(
    (section) => section ?? [],
  );
}

/** Everything that follows the grid, most urgent first. Empty sections are left out. */
export function buildSections(report: Report, { allPins, mostDifferences }: Depth): Section[] {
  const groups = groupFailures(failuresOf(report));
  const failures = (kind: FailureKind): Item[] =>
    groups.filter((group) => group.kind === kind).map((group) => failureItem(group, report));
  const admitted = failures('admitted');
  const covered = groups
    .filter((group) => group.kind === 'admitted')
    .flatMap((group) => blamedPins(group, report))
    .filter(suggestsChange);
  return [
    { heading: 'Failures', items: [...findingItems(report, 'error'), ...admitted.filter((item) => !item.known)] },
    { heading: 'Upgrades', items: upgradeItems(report, mostDifferences) },
    { heading: 'Failures already in the baseline', items: admitted.filter((item) => item.known) },
    { heading: 'Expected failures', items: failures('expected') },
    { heading: 'Justified: the pin excludes these, and here is why', items: failures('justified') },
    { heading: 'Untested', items: [...unplannedItems(report), ...untestedItems(report), ...outageItems(report)] },
    { heading: 'Coverage', items: coverageItems(report) },
    { heading: 'Warnings', items: findingItems(report, 'warning') },
    { heading: "Terraform's warnings", items: warningItems(report, mostDifferences) },
    { heading: 'Plan differences', items: differenceItems(report, mostDifferences) },
    { heading: hazardHeading(report), items: hazardItems(report, allPins) },
    { heading: 'Probes', items: probeItems(report) },
    { heading: 'Pins', items: pinItems(report, allPins, covered) },
    { heading: 'Not tested', items: limitItems(report) },
  ].filter((section) => section.items.length > 0);
}
