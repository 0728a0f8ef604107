import { writeHclValue } from '../../hcl/strings.js';
import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import type { JsonObject } from '../../support/json.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { writeAdvice } from '../advice.js';
import { errorsOf } from '../failures.js';
import { count, shorten } from '../text.js';
import { code, type Detail, joinPhrases, located, phrase } from './item.js';

const MOST_ERRORS = 3;
const LONGEST_MESSAGE = 320;

/** Terraform's errors: the first few with their explanations, or in brief only the first one's summary. */
export function errorDetails(cell: Pick<Cell, 'diagnostics'>, brief: boolean): Detail[] {
  const errors = errorsOf(cell);
  const shown = errors.slice(0, brief ? 1 : MOST_ERRORS);
  const details = shown.flatMap((error, index): Detail[] => {
    const summary = {
      label: 'error',
      text: located(error, headlineOf({ ...error, summary: shorten(error.summary, LONGEST_MESSAGE) })),
    };
    if (error.test) summary.text = [...summary.text, ` in run "${error.test.run}"`];
    const repeated = shown.findIndex((other) => other.detail === error.detail) < index;
    if (brief || repeated || error.detail.trim() === '') return [summary];
    return [summary, { label: '', text: [shorten(error.detail.trim(), LONGEST_MESSAGE)] }];
  });
  const rest = errors.length - shown.length;
  return brief || rest === 0 ? details : [...details, { label: '', text: [`and ${count(rest, 'more error')}`] }];
}

/** The invented inputs that an error may come from, and the lines that replace them. */
export function suspectDetails(
  { suspects, scenario }: Pick<Cell, 'suspects' | 'scenario'>,
  { scenarios }: Report,
): Detail[] {
  if (suspects.length === 0) return [];
  const kinds = { variable: 'made up', unset: 'not set', mock: 'mocked', file: 'missing' };
  const names = suspects.map(({ kind, name }) => phrase`${code(name)} (${kinds[kind]})`);
  return [
    { label: 'suspect', text: joinPhrases(names, ', ') },
    { label: 'supply', text: ['in matrix.yml:'] },
    { label: '', paste: writeAdvice(scenarios.find(({ name }) => name === scenario)?.dir, suspects), language: 'yaml' },
  ];
}

export function reproDetails({ repro }: Cell): Detail[] {
  return repro === null ? [] : [{ label: 'see it', paste: repro, language: 'sh' }];
}

const MOST_INPUTS = 8;

/** The explored inputs with which something happens. The JSON report has them all. */
export function inputDetails(vars: JsonObject = {}): Detail[] {
  const lines = Object.entries(vars).map(([name, value]) => `${name} = ${writeHclValue(value, false)}`);
  const rest = lines.length > MOST_INPUTS ? [`# and ${lines.length - MOST_INPUTS} more`] : [];
  const paste = [...lines.slice(0, MOST_INPUTS), ...rest].join('\n');
  return lines.length > 0 ? [{ label: 'with', paste, language: 'hcl' }] : [];
}
