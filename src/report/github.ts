import { posix } from 'node:path';
import type { Report } from '../model/report.js';
import { type MarkdownOptions, writeDocument } from './markdown/document.js';
import { type Item, type Place, textOf, textOfDetails } from './summary/item.js';
import { buildSections } from './summary/sections.js';
import { count, plainText, shorten } from './text.js';

/** GitHub drops all but the first ten of each level in a step, and cuts long messages. */
const MOST_ANNOTATIONS = 10;
const LONGEST_MESSAGE = 4000;
/** Under GitHub's 1 MiB, past which it shows no summary at all. */
const MOST_SUMMARY_BYTES = 1_000_000;
/** Under GitHub's 65,536 characters. */
const MOST_COMMENT_BYTES = 65_000;

export interface AnnotationOptions {
  /** The folder of matrix.yml, relative to the workspace. */
  readonly pathPrefix: string;
}

/** Workflow commands, one a line. Empty when there is nothing to look at. */
export function renderAnnotations(report: Report, { pathPrefix }: AnnotationOptions): string {
  const { alerts, news, causes, remarks } = buildSections(report, { most: Number.POSITIVE_INFINITY });
  const changes = news.flatMap(({ items }) => items).filter((item) => item.symbol !== '·');
  const once = [...alerts, ...causes, ...remarks]
    .flatMap((section) => section.items.map((item) => ({ heading: section.heading, item })))
    .filter(({ item }) => (item.tone === 'bad' || item.tone === 'warn') && !item.known && !item.repeats);
  // Each cause gets an annotation before any gets a second one.
  const items = [
    ...once,
    ...once.flatMap(({ heading, item }) =>
      (item.otherPlaces ?? []).map((place) => ({ heading, item: { ...item, place } })),
    ),
  ];
  const isError = ({ item }: { item: Item }): boolean => item.tone === 'bad' && report.exitCode !== 0;
  const write = (level: string, all: typeof items): string[] => {
    const shown = all.slice(0, all.length > MOST_ANNOTATIONS ? MOST_ANNOTATIONS - 1 : undefined);
    const rest = `${count(all.length - shown.length, `more ${level}`)}; see the job summary.`;
    return [
      ...shown.map(({ heading, item }) => {
        const message = [textOf(item.title), ...textOfDetails(item.details.filter(({ minor }) => !minor))].join('\n');
        return command(level, { title: `tfmatrix: ${heading}`, ...positionOf(item.place, pathPrefix) }, message);
      }),
      ...(shown.length < all.length ? [command(level, { title: 'tfmatrix' }, rest)] : []),
    ];
  };
  const changed = changes.map((item) => textOf(item.title)).join('\n');
  return [
    ...(changed === '' ? [] : [command('notice', { title: 'tfmatrix: Since the baseline' }, changed)]),
    ...write('error', items.filter(isError)),
    ...write(
      'warning',
      items.filter((entry) => !isError(entry)),
    ),
  ].join('');
}

/** Markdown for GITHUB_STEP_SUMMARY. A report that is too large loses whole rows and items, evenly, and says so. */
export function renderJobSummary(report: Report, options: MarkdownOptions = {}): string {
  return writeWithin(MOST_SUMMARY_BYTES, (most) => writeDocument(report, options, most));
}

/** The same for a pull request, where a module's text must not notify a person or link to an issue. */
export function renderComment(report: Report, options: MarkdownOptions = {}): string {
  const defuse = (text: string): string => (/^(@|\\#)$/.test(text) ? `${text}<!-- -->` : text);
  return writeWithin(MOST_COMMENT_BYTES, (most) =>
    writeDocument(report, options, most).replace(/\\.|(`+)[\s\S]*?(?<!`)\1(?!`)|@/g, defuse),
  );
}

function writeWithin(bytes: number, write: (most: number) => string): string {
  for (let most = 2048; ; most = Math.floor(most / 2)) {
    const text = write(most);
    if (most === 0 || Buffer.byteLength(text) <= bytes) return text;
  }
}

/** A file of a remote module, or one outside the workspace, has no place in the repository. */
function positionOf(place: Place | undefined, pathPrefix: string): Record<string, string> {
  if (!place?.file || place.file.includes('//') || posix.isAbsolute(place.file)) return {};
  const file = posix.join(pathPrefix, place.file);
  if (file.startsWith('../')) return {};
  return place.line === null ? { file } : { file, line: String(place.line) };
}

function command(level: string, properties: Readonly<Record<string, string>>, message: string): string {
  const encode = (text: string, special: RegExp): string => plainText(text).replace(special, encodeURIComponent);
  const pairs = Object.entries(properties).map(([key, value]) => `${key}=${encode(value, /[%\n:,]/g)}`);
  return `::${level} ${pairs.join(',')}::${encode(shorten(message, LONGEST_MESSAGE), /[%\n]/g)}\n`;
}
