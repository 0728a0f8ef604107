import { writeHclValue } from '../../hcl/strings.js';
import type { Cell } from '../../model/cell.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import type { Report } from '../../model/report.js';
import type { Upgrade } from '../../model/upgrade.js';
import type { JsonObject } from '../../support/json.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { explainingLine } from '../../verdict/why/explain.js';
import { writeAdvice } from '../advice.js';
import { errorsOf } from '../failures.js';
import { count, shorten } from '../text.js';
import { code, type Detail, joinPhrases, located, type Phrase, type Place, phrase, placeName } from './item.js';

export const MOST_ERRORS = 3;
const LONGEST_SUMMARY = 240;
const LONGEST_DETAIL = 600;

/** Where an error is, and the line that explains it. */
export function describeError(error: Diagnostic): Phrase {
  const summary = shorten(error.summary, LONGEST_SUMMARY);
  const line = explainingLine(error);
  const text = line === '' ? headlineOf({ ...error, summary }) : `${summary.replace(/[.:]$/, '')}: ${line}`;
  return located(error, error.test ? `${text} (in run "${error.test.run}")` : text);
}

/** For the full report: all that Terraform says of an error, where that is more than its explaining line. */
export function wholeErrorDetails(error: Diagnostic): Detail[] {
  const detail = error.detail.trim();
  if (detail.replace(/\.$/, '') === explainingLine(error).replace(/\.$/, '')) return [];
  return [{ label: 'says', text: [shorten(detail, LONGEST_DETAIL)], minor: true }];
}

/** Terraform's first few errors, or in brief only the first. */
export function errorDetails(cell: Pick<Cell, 'diagnostics'>, brief: boolean): Detail[] {
  const errors = errorsOf(cell);
  const shown = errors.slice(0, brief ? 1 : MOST_ERRORS);
  const details = shown.flatMap((error): Detail[] => [
    { label: 'error', text: describeError(error) },
    ...(brief ? [] : wholeErrorDetails(error)),
  ]);
  const rest = errors.length - shown.length;
  return brief || rest === 0 ? details : [...details, { label: '', text: [`and ${count(rest, 'more error')}`] }];
}

/** The values of ours that an error may come from, and the lines that replace them. */
export function suspectDetails(
  { suspects, scenario, reason, dir }: Pick<Cell, 'suspects' | 'scenario' | 'reason'> & Pick<Upgrade, 'dir'>,
  { scenarios }: Report,
): Detail[] {
  if (suspects.length === 0) return [];
  const kinds = { variable: 'generated', unset: 'not set', mock: 'mocked', file: 'missing' };
  const names = suspects.map(({ kind, name }) => phrase`${code(name)} (${kinds[kind]})`);
  // The reason of an untested result has named them already.
  const what = reason ? ['real values'] : phrase`a real value for ${joinPhrases(names, ', ')},`;
  return [
    { label: 'fix', text: phrase`Give ${what} in matrix.yml:` },
    {
      label: '',
      paste: writeAdvice(dir ?? scenarios.find(({ name }) => name === scenario)?.dir, suspects),
      language: 'yaml',
    },
  ];
}

export function reproDetails({ repro }: Cell): Detail[] {
  return repro === null ? [] : [{ label: 'try', paste: repro, language: 'sh' }];
}

const MOST_INPUTS = 8;

/** The explored inputs with which something happens. The JSON report has them all. */
export function inputDetails(vars: JsonObject = {}): Detail[] {
  const lines = Object.entries(vars).map(([name, value]) => `${name} = ${writeHclValue(value, false)}`);
  const rest = lines.length > MOST_INPUTS ? [`# and ${lines.length - MOST_INPUTS} more`] : [];
  const paste = [...lines.slice(0, MOST_INPUTS), ...rest].join('\n');
  return lines.length > 0 ? [{ label: 'with', paste, language: 'hcl' }] : [];
}

const MOST_PLACES = 3;

/** The other places with the same trouble as `first`. The full report names them all. */
export function otherPlaceDetails(first: Place, places: readonly Place[]): Detail[] {
  if (places.length === 0) return [];
  const isOneFile = places.every(({ file, line }) => file === first.file && line !== null);
  const names = places.map((place): Phrase => [isOneFile ? String(place.line) : code(placeName(place))]);
  const rest = names.splice(isOneFile ? 2 * MOST_PLACES : MOST_PLACES);
  const lines = isOneFile ? `${places.length === 1 ? 'line' : 'lines'} ` : '';
  const more = rest.length > 0 ? ` and ${rest.length} more` : '';
  return [
    { label: 'also', text: phrase`at ${lines}${joinPhrases(names, ', ')}${more}` },
    ...(rest.length > 0 ? [{ label: '', text: joinPhrases(rest, ', '), minor: true }] : []),
  ];
}
