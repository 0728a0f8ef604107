import type { Cell } from '../../model/cell.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { errorKey, wordsOf } from '../../verdict/same-error.js';
import { isFailure } from '../../verdict/status.js';
import { errorsOf } from '../failures.js';
import { buildGrid, TOOL_NAMES } from '../grid.js';
import { MARKS } from '../marks.js';
import { count, listSome, shorten } from '../text.js';
import { code, type Detail, type Item, phrase, placeName, type Section } from './item.js';

const MOST_CAUSES = 5;
const LONGEST_CAUSE = 160;

/** For several folders, the answer to "can we move to this release?". A failure counts inside the pins or not. */
export function releasesSection({ cells, scenarios, settings }: Report): Section | null {
  if (settings.searched || new Set(scenarios.map(({ dir }) => dir)).size < 2) return null;
  const { columns, rows } = buildGrid(cells);
  const told = new Map<string, string>();
  const items = columns.map(({ tool, label }, index): Item => {
    const own = rows.flatMap(({ entries }) => entries[index] ?? []).filter(({ status }) => status !== 'not-applicable');
    const name = `${TOOL_NAMES[tool]} ${label}`;
    const failing = own.filter(isFailure);
    const passing = own.filter(({ status }) => status === 'pass');
    const excluded = passing.filter(({ pin }) => pin === 'excludes').length;
    const untested = own.length - passing.length - failing.length;
    const parts = [
      `${passing.length} of ${own.length} pass${excluded > 0 ? ` (${excluded} outside their pins)` : ''}`,
      failing.length > 0 && `${failing.length} fail`,
      untested > 0 && `${untested} untested`,
    ];
    const causes = describeCauses(failing);
    const key = JSON.stringify(failing.map((cell) => [cell.scenario, errorsOf(cell).map(textKey)]));
    const details = causes.length > 0 && told.has(key) ? [{ label: '', text: [`as on ${told.get(key)}`] }] : causes;
    if (!told.has(key)) told.set(key, name);
    const { symbol, tone } =
      MARKS[
        failing.length > 0
          ? failing.some(({ pin }) => pin !== 'excludes')
            ? 'fail'
            : 'excluded-fail'
          : untested > 0
            ? 'untested'
            : 'pass'
      ];
    return { symbol, tone, title: [`${name}: ${parts.filter(Boolean).join(', ')}`], details, known: true };
  });
  return items.length > 0 ? { heading: 'By release', items } : null;
}

/** Equal only where the whole error is, since two releases are said to fail alike by it. */
function textKey(error: Diagnostic): string {
  return errorKey(error) + wordsOf(error, 'text');
}

/** One error in a shared module is one cause, however many scenarios call it. So is the same error in their own code. */
function describeCauses(failing: readonly Cell[]): Detail[] {
  const byPlace = groupBy(failing, (cell) =>
    JSON.stringify([errorsOf(cell)[0]?.file, errorsOf(cell)[0]?.line, errorsOf(cell)[0]?.summary]),
  );
  const isShared = (group: readonly Cell[]): boolean => new Set(group.map(({ scenario }) => scenario)).size > 1;
  const shared = [...byPlace.values()].filter(isShared);
  const own = [...byPlace.values()].filter((group) => !isShared(group)).flat();
  const groups = [...shared, ...groupBy(own, (cell) => errorsOf(cell)[0]?.summary).values()].sort(
    (a, b) => b.length - a.length,
  );
  const details = groups.slice(0, MOST_CAUSES).map((group): Detail => {
    const [error] = errorsOf(group[0] as Cell);
    const names = [...new Set(group.map(({ scenario }) => scenario))];
    const isOnePlace = error?.file && (shared.includes(group) || names.length === 1);
    const cause = shorten(error ? (isOnePlace ? headlineOf(error) : error.summary) : 'a crash', LONGEST_CAUSE);
    return {
      label: '',
      text: phrase`${cause}${isOnePlace ? phrase` at ${code(placeName(error))}` : ''}: ${names.length > 1 ? `${count(names.length, 'scenario')} (${listSome(names, 3)})` : names}`,
    };
  });
  return groups.length > MOST_CAUSES
    ? [...details, { label: '', text: [`and ${count(groups.length - MOST_CAUSES, 'more cause')}`] }]
    : details;
}
