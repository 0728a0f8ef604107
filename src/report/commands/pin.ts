import type { DeclaredPin, Hazard } from '../../model/scenario.js';
import { citePin } from '../../pins/pin.js';
import { isTool } from '../../versions/version.js';
import { TOOL_NAMES } from '../grid.js';
import { MARKS, type Mark } from '../marks.js';
import { count, formatBytes, oneLine } from '../text.js';
import { joinLines } from './lines.js';

export interface FirstRound {
  readonly subject: string;
  /** How many releases the search may choose from. */
  readonly all: number;
  readonly first: number;
  /** Whether it may stop before it has run all of those. */
  readonly mayStop?: boolean;
  /** The bytes to download for each release of the first round, where they can be known. */
  readonly sizes: readonly (number | null)[] | null;
}

export function describeDownloads({ subject, all, first, mayStop, sizes }: FirstRound): string {
  const name = nameOf(subject);
  if (all === 0) return `No release of ${name} is available in the range to search.`;
  const start = `Searching ${count(all, 'release')} of ${name}, ${mayStop ? 'newest first, with up to' : 'starting with'} ${first}`;
  const later = first < all ? ' Finding where a result changes takes a few more.' : '';
  if (sizes === null) return `${start}: up to ${count(first, 'download')}.${later}`;
  const needed = sizes.filter((size) => size !== 0);
  const bytes = needed.reduce<number>((sum, size) => sum + (size ?? 0), 0);
  const amount = bytes === 0 ? '' : `, ${needed.includes(null) ? 'at least ' : ''}${formatBytes(bytes)}`;
  return `${start}: ${needed.length === 0 ? 'nothing to download' : `${count(needed.length, 'download')}${amount}`}.${later}`;
}

export function describeEarlyStop({ subject, oldest }: { readonly subject: string; readonly oldest: string }): string {
  const flag = isTool(subject) ? `--${subject} '>= 0.0'` : `--provider '${subject}=>= 0.0'`;
  return `Releases of ${nameOf(subject)} before ${oldest} were not run, as two minors in a row fail at init or validate. To search them too, add ${flag}.`;
}

function nameOf(subject: string): string {
  return isTool(subject) ? TOOL_NAMES[subject] : `provider ${subject}`;
}

export function renderPinDiff(edits: readonly { readonly diff: string }[]): string {
  return joinLines(edits.flatMap(({ diff }) => ['', ...diff.trimEnd().split(/\r?\n/)]));
}

/** The verdict of a `pin --write` after which no run fails inside the pins. */
export function describePinsWritten(files: number): Mark {
  return { ...MARKS.pass, meaning: `Wrote new pins to ${count(files, 'file')}. No run fails inside them.` };
}

export function renderPinsWritten(files: readonly string[]): string {
  return joinLines([
    '',
    files.length === 0 ? 'The pins already say this. Nothing was written.' : `Wrote ${count(files.length, 'file')}.`,
  ]);
}

export function renderPinsRefused(hazards: readonly Hazard[]): string {
  const ids = [...new Set(hazards.map(({ id }) => id))].join(', ');
  const places = hazards.map(({ file, line }) => `    ${oneLine(file)}:${line}`);
  return joinLines([
    '',
    `Nothing was written: the new range has a known problem that a plan cannot show (${ids}).`,
    ...places,
    'Fix these, or add --force.',
  ]);
}

export function renderLeftBehind(left: readonly { readonly pin: DeclaredPin; readonly why: string }[]): string {
  return joinLines(left.map(({ pin, why }) => oneLine(`Not changed: ${citePin(pin)}, because ${why}.`)));
}
