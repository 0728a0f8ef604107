import type { FailOn } from '../../model/names.js';
import type { Report } from '../../model/report.js';
import { listOf } from '../../support/words.js';
import { isNoneReached, isReached } from '../../verdict/coverage.js';
import { FINDINGS } from '../../verdict/findings/kinds.js';
import { findCauses } from '../causes.js';
import { buildMigrationTable, type MigrationTable } from '../migration/table.js';
import { isNewCause, isUnchanged, newsOf } from '../news.js';
import { buildOverview, type Overview } from '../overview.js';
import { count } from '../text.js';
import { closingOf } from './closing.js';
import { measuredBlocks } from './coverage.js';
import type { Item, Section } from './item.js';
import { buildSections, type Depth } from './sections.js';
import { totalsOf } from './totals.js';
import { redUpgrades } from './upgrades.js';
import { type Conclusion, verdictOf } from './verdict.js';

export interface SummaryOptions extends Depth {
  /** Every section and detail, under headings. */
  readonly verbose?: boolean;
}

/** A report for a person, in the order in which it is read. In the short report, sections have no heading. */
export interface Summary {
  readonly verdict: Conclusion;
  readonly beforeGrid: readonly Section[];
  readonly grid: Overview;
  /** In place of the grid. */
  readonly migration: MigrationTable | null;
  readonly afterGrid: readonly Section[];
  /** Sentences on how far the verdict reaches. */
  readonly closing: readonly string[];
}

const MOST_CAUSES = 20;
const MOST_REMARKS = 8;

export function buildSummary(report: Report, { verbose = false, ...depth }: SummaryOptions): Summary {
  const { alerts, opening, news, causes, remarks } = buildSections(report, depth);
  const verdict = verdictOf(report);
  const grid = buildOverview(report, verbose);
  const migration = isUnchanged(report) && !verbose ? null : buildMigrationTable(report, verbose);
  if (verbose) {
    const closing = [`${totalsOf(report)}.`, ...closingOf(report)];
    return {
      verdict,
      beforeGrid: [...alerts, ...opening, ...news, ...causes],
      grid,
      migration,
      afterGrid: remarks,
      closing,
    };
  }

  const urgent = majorItems(causes);
  // With a baseline, all that is not new is only counted.
  const others = newsOf(report) === null || depth.allPins ? majorItems(remarks) : [];
  const shown = depth.allPins ? others : others.slice(0, MOST_REMARKS);
  const failsOn = (topic: FailOn): boolean => report.exitCode === 1 && report.settings.failOn.includes(topic);
  const leftOut = Object.entries({
    'more cause': urgent.length - MOST_CAUSES,
    'known problem': countKnownProblems(report),
    'resource block error': countBlockErrors(report),
    'more remark': others.length - shown.length,
    hazard: others.length > 0 || failsOn('hazards') ? 0 : report.hazards.length,
    'plan difference': failsOn('differences') ? 0 : report.differences.length,
  }).flatMap(([noun, number]) => (number > 0 ? count(number, noun) : []));
  return {
    verdict,
    beforeGrid: withoutHeadings([majorItems([...alerts, ...opening]), urgent.slice(0, MOST_CAUSES), majorItems(news)]),
    grid,
    migration,
    afterGrid: withoutHeadings([shown]),
    closing: [
      ...(isUnchanged(report) ? [] : closingOf(report)),
      ...(leftOut.length > 0 ? [`--verbose also shows ${listOf(leftOut)}.`] : []),
    ],
  };
}

function majorItems(sections: readonly Section[]): Item[] {
  return sections
    .flatMap(({ items }) => items.filter(({ minor }) => !minor))
    .map((item) => ({ ...item, details: item.details.filter(({ minor }) => !minor) }));
}

function withoutHeadings(groups: readonly (readonly Item[])[]): Section[] {
  return groups.flatMap((items) => (items.length > 0 ? { heading: '', items } : []));
}

/** The causes, upgrades and findings that would fail the run, and that the baseline already had. */
function countKnownProblems(report: Report): number {
  const { findings } = report;
  const changes = newsOf(report);
  if (changes === null) return 0;
  return [
    ...findCauses(report).filter((cause) => cause.kind === 'allowed' && !isNewCause(cause, report)),
    ...redUpgrades(report).filter(({ id }) => !changes.newlyFailingUpgrades?.includes(id)),
    ...findings.filter(({ kind, severity }) => severity !== FINDINGS[kind].severity && !FINDINGS[kind].isOnFailure),
  ].length;
}

/** The blocks that failed under every set of inputs. Where all did, the short report lists them itself. */
function countBlockErrors(report: Report): number {
  const blocks = measuredBlocks(report);
  return isNoneReached(blocks) ? 0 : blocks.filter((block) => block.error && !isReached(block)).length;
}
