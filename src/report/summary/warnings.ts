import type { Report } from '../../model/report.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import type { Coordinate } from '../../verdict/cells.js';
import { countWarnings, findOnset, findWarnings, type Warning } from '../../verdict/warnings.js';
import { subjectName } from '../grid.js';
import { describeCells } from '../ranges.js';
import { count, listSome, shorten } from '../text.js';
import { toneOf } from './findings.js';
import { type Detail, type Item, located, placeName, remark } from './item.js';
import { runsOfScenarios } from './scenario-runs.js';

const MOST_PLACES = 3;
const LONGEST_MESSAGE = 240;

/** One item for each summary, which is how Terraform groups them too. */
export function warningItems(report: Report, most: number): Item[] {
  const groups = [...groupBy(findWarnings(report), ({ summary }) => summary)];
  const items = groups.slice(0, most).map(([summary, alike]): Item => {
    const places = uniqueBy(alike, placeName);
    const shown = places.slice(0, MOST_PLACES);
    const more = Math.max(places.length, countWarnings(alike)) - shown.length;
    const cells = [...new Set(alike.map(({ cell }) => cell))];
    const details: Detail[] = [
      ...shown.flatMap((warning) => placeDetails(warning, shown, report)),
      ...(more > 0 ? [{ label: 'more', text: [`${count(more, 'similar warning')} elsewhere`] }] : []),
      { label: 'seen in', text: [listSome(describeCells(cells, report.cells), MOST_PLACES)] },
    ];
    const title = [shorten(summary, LONGEST_MESSAGE)];
    return { symbol: '▲', tone: toneOf('warnings', report), title, details, place: places[0] };
  });
  const rest = groups.length - items.length;
  return rest === 0 ? items : [...items, remark([`and ${count(rest, 'more warning')}, in the JSON report`])];
}

function placeDetails(warning: Warning, shown: readonly Warning[], report: Report): Detail[] {
  const runs = runsOfScenarios([warning.cell], report);
  const { from, after } = findOnset(warning, runs);
  const name = (versions: readonly Coordinate[]): string =>
    listOf(versions.map(({ subject, version }) => `${subjectName(subject)} ${version}`));
  const isNewText = warning.detail !== '' && shown.find(({ detail }) => detail === warning.detail) === warning;
  return [
    ...(warning.file === null
      ? []
      : [{ label: 'where', text: located(warning, headlineOf({ ...warning, summary: '' }).trim()) }]),
    ...(isNewText ? [{ label: 'says', text: [shorten(warning.detail, LONGEST_MESSAGE)] }] : []),
    {
      label: 'starts',
      text: [
        after.length > 0 ? `after ${name(after)}, by ${name(from)}` : `by ${name(from)}; no older run rules it out`,
      ],
    },
  ];
}
