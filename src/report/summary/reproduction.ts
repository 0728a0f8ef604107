import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { matchFailure } from '../../verdict/reproduction.js';
import { showsError } from '../../verdict/status.js';
import { describeReleases } from '../ranges.js';
import { shorten } from '../text.js';

const LONGEST_ERROR = 160;

/** Whether a bundle's failure happened again. Null for any other run, and where nothing could be tried. */
export function describeReproduction({
  scenarios,
  cells,
  settings,
}: Report): { happened: boolean; text: string } | null {
  const [scenario, ...others] = scenarios;
  const failure = others.length === 0 && scenario?.reproduces;
  const tried = cells.filter((cell) => cell.status === 'pass' || showsError(cell));
  if (!failure || tried.length === 0) return null;
  const error = headlineOf({ ...failure, summary: shorten(failure.summary, LONGEST_ERROR).replace(/\.$/, '') });
  const on = (verb: string, some: readonly Cell[]): string[] =>
    some.length === 0 ? [] : [`${verb} on ${describeReleases(some, cells)}`];
  const again = tried.filter((cell) => matchFailure(cell, failure));
  const rest = tried.filter((cell) => !again.includes(cell));
  const outcomes = [
    ...on(`fails at ${failure.step}`, again),
    ...on('fails in another way', rest.filter(showsError)),
    ...on(
      `passes ${settings.steps.at(-1)}`,
      rest.filter((cell) => !showsError(cell)),
    ),
  ].join(', and ');
  if (again.length === 0) {
    const text = `Failure not reproduced: ${scenario.name} ${outcomes}. The bundle's error, at ${failure.step}: ${error}.`;
    return { happened: false, text };
  }
  const caveat = again.some((cell) => matchFailure(cell, failure) === 'same') ? '' : ', though with other details';
  return { happened: true, text: `Failure reproduced: ${error}${caveat}. ${scenario.name} ${outcomes}.` };
}
