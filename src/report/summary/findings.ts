import type { FailOn } from '../../model/names.js';
import type { Difference, Finding, Report } from '../../model/report.js';
import type { Hazard } from '../../model/scenario.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { FINDINGS } from '../../verdict/findings/kinds.js';
import { UNKNOWN_FUNCTION } from '../../verdict/hazards.js';
import type { Tool } from '../../versions/version.js';
import { TOOL_NAMES } from '../grid.js';
import type { Mark } from '../marks.js';
import { newsOf } from '../news.js';
import { describeReleases } from '../ranges.js';
import { count, shorten } from '../text.js';
import { otherPlaceDetails } from './errors.js';
import { code, type Detail, type Item, located, phrase, placeName, remark } from './item.js';

const LONGEST_VALUE = 160;

/** Findings of one severity. Those on a failure are told with it instead, and an untested scenario with the untested cells. */
export function findingItems(report: Report, severity: Finding['severity']): Item[] {
  return report.findings
    .filter((finding) => finding.severity === severity && !FINDINGS[finding.kind].isOnFailure && !isUnplanned(finding))
    .map((finding) => findingItem(finding, newsOf(report) !== null));
}

/** The scenarios that are untested, as none of their resources was planned. */
export function unplannedItems({ findings }: Report): Item[] {
  return findings.filter(isUnplanned).map((finding) => ({ ...findingItem(finding, false), tone: 'warn' }));
}

export function isUnplanned({ kind, severity }: Finding): boolean {
  return kind === 'no-resources' && severity === 'error';
}

function findingItem(finding: Finding, isOld: boolean): Item {
  const { kind, severity, scenario, message } = finding;
  const isNamed = scenario === null || finding.file !== null || (kind !== 'no-resources' && message.includes(scenario));
  const prefix = isNamed ? '' : `${scenario}: `;
  const isPlaced = finding.file === null || message.includes(placeName(finding));
  return {
    symbol: severity === 'warning' ? '·' : FINDINGS[kind].isIncomplete ? '?' : '✗',
    tone: severity === 'error' ? 'bad' : 'warn',
    title: isPlaced ? [prefix, message] : located(finding, `${prefix}${message}`),
    details: [],
    place: finding,
    // The reader has to hear of what would have failed the run, unless a baseline has told it before.
    minor: severity === 'warning' && (FINDINGS[kind].severity === 'warning' || isOld),
  };
}

export function differenceItems(report: Report, most: number): Item[] {
  const items = report.differences.slice(0, most).map((difference) => ({
    symbol: '≠',
    tone: toneOf('differences', report),
    title: phrase`${difference.scenario}: ${code(difference.address)}`,
    details: differenceDetails(difference, report),
  }));
  const rest = report.differences.length - items.length;
  return rest === 0 ? items : [...items, remark([`and ${count(rest, 'more difference')}, in the JSON report`])];
}

/** Each value with the releases that plan it. */
export function differenceDetails({ values }: Difference, report: Report): Detail[] {
  return values.map(({ cells, value, absent }) => {
    const side = report.cells.filter((cell) => cells.includes(cell.id));
    const shown = absent ? 'absent' : code(shorten(JSON.stringify(value), LONGEST_VALUE));
    return { label: '', text: phrase`${shown} on ${describeReleases(side, report.cells)}` };
  });
}

function toolOf({ tool = 'terraform' }: Hazard): Tool {
  return tool;
}

export function hazardHeading({ hazards }: Report): string {
  const isOfApply = hazards.every((hazard) => hazard.id !== UNKNOWN_FUNCTION && toolOf(hazard) === 'terraform');
  return isOfApply ? 'Hazards that show only at apply' : 'Hazards that this run does not reach';
}

/** One item for each rule or unknown function, with every place that it hits. */
export function hazardItems(report: Report): Item[] {
  const kindOf = (hazard: Hazard): string =>
    [hazard.id, toolOf(hazard), hazard.affects, hazard.id === UNKNOWN_FUNCTION && hazard.message].join(' ');
  const groups = groupBy(
    uniqueBy(report.hazards, (hazard) => `${kindOf(hazard)} ${placeName(hazard)}`),
    kindOf,
  );
  return [...groups.values()].flatMap((hazards): Item[] => {
    const [first] = hazards;
    if (!first) return [];
    const affects = phrase`${TOOL_NAMES[toolOf(first)]} ${code(first.affects)}`;
    const title = phrase`${located(first, first.message)} (${affects})`;
    const details: Detail[] = [
      ...otherPlaceDetails(first, hazards.slice(1)),
      { label: 'rule', text: [first.id], minor: true },
      ...(first.source === '' ? [] : [{ label: 'source', text: [{ link: first.source }], minor: true }]),
    ];
    return [{ symbol: '▲', tone: toneOf('hazards', report), title, details, place: first }];
  });
}

export function toneOf(topic: FailOn, report: Report): Mark['tone'] {
  return report.settings.failOn.includes(topic) ? 'bad' : 'warn';
}
