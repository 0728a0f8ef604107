import type { Report } from '../../model/report.js';
import { isPartlyCached } from '../marks.js';
import { code, type Detail, type Item, type Phrase, phrase, type Section } from '../summary/item.js';
import { buildSummary } from '../summary/summary.js';
import { count } from '../text.js';
import { escapeText, writeFenced, writePhrase } from './inline.js';
import { writeMigrationTable, writeResults } from './results.js';

const MOST_DIFFERENCES = 25;

export interface MarkdownOptions {
  /** Every section that the short report leaves out. */
  readonly verbose?: boolean;
}

/** The report, with at most `most` rows in its table and `most` items in each section. */
export function writeDocument(report: Report, { verbose = false }: MarkdownOptions, most: number): string {
  const allPins = report.settings.searched ?? false;
  const summary = buildSummary(report, { verbose, allPins, most: MOST_DIFFERENCES });
  const { symbol, meaning, notes } = summary.verdict;
  const repeat =
    report.command === '' || most === 0
      ? []
      : phrase` Repeat with tfmatrix ${report.tfmatrix}: ${code(report.command)}`;
  const closing = writePhrase([summary.closing.join(' '), ...repeat]);
  return joinBlocks([
    `## ${symbol} ${escapeText(meaning)}`,
    ...notes.map(escapeText),
    ...summary.beforeGrid.flatMap((section) => writeSection(section, most)),
    ...writeResults(summary.grid, verbose && isPartlyCached(report.cells), most),
    ...(summary.migration ? writeMigrationTable(summary.migration, most) : []),
    ...summary.afterGrid.flatMap((section) => writeSection(section, most)),
    ...(closing === '' ? [] : [closing]),
  ]);
}

export function writeSection(section: Section | null, most: number): string[] {
  if (section === null) return [];
  const rest = section.items.length - most;
  const lines = section.items.slice(0, most).flatMap(writeItem);
  const cut = rest > 0 ? [`- ${count(rest, 'more item')} left out; the JSON report has them all.`] : [];
  return [...(section.heading === '' ? [] : [`### ${section.heading}`]), [...lines, ...cut].join('\n')];
}

export function joinBlocks(blocks: readonly string[]): string {
  return `${blocks.join('\n\n')}\n`;
}

function writeItem({ symbol, title, details }: Item): string[] {
  return [`- ${writePhrase(symbol === '·' ? title : [`${symbol} `, ...title])}`, ...details.flatMap(writeDetail)];
}

function writeDetail(detail: Detail, index: number, details: readonly Detail[]): string[] {
  const label = detail.label === '' ? '' : `**${detail.label}:**`;
  // A detail without a label continues the labelled one before it.
  const continues = label === '' && details.slice(0, index).some((earlier) => earlier.label !== '');
  const inline = (text: Phrase): string[] => [
    `${continues ? '    ' : '  '}- ${`${label} ${writePhrase(text)}`.trim()}`,
  ];
  if ('text' in detail) return inline(detail.text);
  if (!/[\n\t]/.test(detail.paste)) return inline([code(detail.paste)]);
  const indent = label === '' && index === 0 ? '  ' : '    ';
  const block = writeFenced(detail.paste, detail.language).map((line) => indent + line);
  return label === '' ? block : [`  - ${label}`, ...block];
}
