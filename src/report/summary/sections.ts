import type { Report } from '../../model/report.js';
import { type Cause, findCauses } from '../causes.js';
import { isNewCause } from '../news.js';
import { baseSection } from './base.js';
import { causeItem, knownFailureItem } from './causes.js';
import { changesSection } from './changes.js';
import { coverageItems } from './coverage.js';
import { differenceItems, findingItems, hazardHeading, hazardItems, unplannedItems } from './findings.js';
import { blamedPins } from './fix.js';
import { asMinor, type Item, type Section } from './item.js';
import { limitItems } from './limits.js';
import { pinItems } from './pins.js';
import { probeItems } from './probes.js';
import { profilesSection } from './profiles.js';
import { releasesSection } from './releases.js';
import { sandboxSection } from './sandbox.js';
import { outageItems, untestedItems } from './untested.js';
import { blockerItems } from './upgrade-blockers.js';
import { pinsToChangeItems } from './upgrade-pins.js';
import { untestedUpgradeItems } from './upgrade-untested.js';
import { upgradeItems } from './upgrades.js';
import { warningItems } from './warnings.js';
import type { Topic } from './why-failed.js';

export interface Depth {
  /** Also the pins that are right, as `tfmatrix pin` shows them. */
  readonly allPins?: boolean;
  /** The most plan differences, kinds of Terraform's warnings, and changes of one kind in an upgrade. */
  readonly most: number;
}

/** All that a report says in words, most urgent first. Empty sections are left out. */
export interface Sections {
  /** What makes every result weaker. */
  readonly alerts: readonly Section[];
  /** For `check`: what the change moved. */
  readonly opening: readonly Section[];
  /** What differs from a baseline. */
  readonly news: readonly Section[];
  /** What needs attention. */
  readonly causes: readonly Section[];
  /** What is only good to know. */
  readonly remarks: readonly Section[];
}

export function buildSections(report: Report, { allPins = false, most }: Depth): Sections {
  const ofKind = (wanted: Cause['kind']): Cause[] => findCauses(report).filter(({ kind }) => kind === wanted);
  const failures = (isNew: boolean): Item[] =>
    ofKind('allowed').flatMap((cause) => (isNewCause(cause, report) === isNew ? causeItem(cause, report) : []));
  const known = (kind: Cause['kind']): Item[] => ofKind(kind).map((cause) => knownFailureItem(cause, report));
  const older = ofKind('allowed').flatMap((cause) =>
    isNewCause(cause, report) ? [] : knownFailureItem(cause, report),
  );
  const fixedPins = ofKind('allowed').flatMap((cause) => blamedPins(cause, report));
  const topics: Readonly<Record<Topic, Section>> = {
    hazards: { heading: hazardHeading(report), items: hazardItems(report) },
    differences: { heading: 'Plan differences', items: differenceItems(report, most) },
    warnings: { heading: "Terraform's warnings", items: warningItems(report, most) },
  };
  const failing = report.settings.failOn.flatMap((topic) =>
    topic !== 'changes' && report.exitCode === 1 ? topics[topic] : [],
  );
  const unlessFailing = (section: Section, isMinor: boolean): Section | null =>
    failing.includes(section) ? null : { ...section, items: asMinor(section.items, isMinor) };
  const byRelease = releasesSection(report);
  return {
    alerts: withItems([sandboxSection(report), profilesSection(report)]),
    opening: withItems([baseSection(report)]),
    news: withItems([changesSection(report)]),
    causes: withItems([
      { heading: 'Failures', items: [...findingItems(report, 'error'), ...failures(true)] },
      { heading: 'What blocks the upgrade', items: blockerItems(report) },
      { heading: 'Upgrades', items: upgradeItems(report, most) },
      ...failing,
      { heading: 'Failures already in the baseline', items: report.base ? [] : failures(false) },
      {
        heading: 'Untested',
        items: [
          ...unplannedItems(report),
          ...untestedItems(report),
          ...untestedUpgradeItems(report),
          ...outageItems(report),
        ],
      },
      { heading: 'Coverage', items: coverageItems(report) },
    ]),
    remarks: withItems([
      { heading: 'Failures that are older than the change', items: report.base ? older : [] },
      { heading: 'Pins and lock files to change', items: pinsToChangeItems(report) },
      { heading: 'Warnings', items: findingItems(report, 'warning') },
      unlessFailing(topics.hazards, false),
      { heading: 'Pins', items: pinItems(report, allPins, fixedPins) },
      { heading: 'Expected failures', items: known('expected') },
      { heading: 'Failures that a pin already excludes', items: known('excluded') },
      unlessFailing(topics.differences, true),
      unlessFailing(topics.warnings, true),
      byRelease && { ...byRelease, items: asMinor(byRelease.items) },
      { heading: 'Extra runs', items: asMinor(probeItems(report)) },
      { heading: 'Not tested', items: asMinor(limitItems(report)) },
    ]),
  };
}

function withItems(sections: readonly (Section | null)[]): Section[] {
  return sections.flatMap((section) => (section && section.items.length > 0 ? section : []));
}
