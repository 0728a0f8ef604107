import type { Report } from '../../model/report.js';
import { isPartlyCached } from '../marks.js';
import type { Detail, Item, Section } from '../summary/item.js';
import { buildOpening, buildSections } from '../summary/sections.js';
import { totalsOf, verdictOf } from '../summary/verdict.js';
import { count } from '../text.js';
import { escapeText, writeFenced, writePhrase } from './inline.js';
import { writeResults } from './results.js';

const MOST_DIFFERENCES = 25;

/** The whole report, with at most `most` rows in its table and `most` items in each section. */
export function writeDocument(report: Report, allPins: boolean, most: number): string {
  const { symbol, meaning, notes } = verdictOf(report);
  const results = writeResults(report.cells, isPartlyCached(report.cells), most);
  const sections = buildSections(report, { allPins, mostDifferences: MOST_DIFFERENCES });
  const repeat = report.command === '' || most === 0 ? [] : [writeFenced(report.command, 'sh').join('\n')];
  return joinBlocks([
    `## ${symbol} ${escapeText(meaning)}`,
    ...notes.map(escapeText),
    ...buildOpening(report).flatMap((section) => writeSection(section, most)),
    '### Results',
    ...results,
    `${totalsOf(report)}.`,
    ...sections.flatMap((section) => writeSection(section, most)),
    ...(repeat.length > 0 ? [`### Repeat this run with tfmatrix ${escapeText(report.tfmatrix)}`, ...repeat] : []),
  ]);
}

export function writeSection(section: Section | null, most: number): string[] {
  if (section === null) return [];
  const rest = section.items.length - most;
  const lines = section.items.slice(0, most).flatMap(writeItem);
  const cut = rest > 0 ? [`- ${count(rest, 'more item')} left out; the JSON report has them all.`] : [];
  return [`### ${section.heading}`, [...lines, ...cut].join('\n')];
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
  if ('text' in detail) return [`${continues ? '    ' : '  '}- ${`${label} ${writePhrase(detail.text)}`.trim()}`];
  const indent = label === '' && index === 0 ? '  ' : '    ';
  const block = writeFenced(detail.paste, detail.language).map((line) => indent + line);
  return label === '' ? block : [`  - ${label}`, ...block];
}
