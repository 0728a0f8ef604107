import type { Cell } from '../../model/cell.js';
import type { Tone } from '../marks.js';

/** Nothing here is escaped yet: each format does that for itself. */
export type Span = string | { readonly code: string } | { readonly link: string };
export type Phrase = readonly Span[];

export interface Place {
  readonly file: string | null;
  readonly line: number | null;
}

/** A line under an item: a phrase, or text to paste, which no format may wrap. */
export type Detail = {
  readonly label: string;
  /** The short report leaves it out. */
  readonly minor?: boolean;
} & ({ readonly text: Phrase } | { readonly paste: string; readonly language: 'sh' | 'yaml' | 'hcl' });

/** One thing to tell the reader, worded once for every format. */
export interface Item {
  readonly symbol: string;
  readonly tone: Tone;
  readonly title: Phrase;
  readonly details: readonly Detail[];
  readonly place?: Place;
  /** Other lines that have the same trouble. */
  readonly otherPlaces?: readonly Place[];
  /** The cells and probes that it explains. */
  readonly cells?: readonly Cell[];
  /** Of a job that has no cell, for the formats that have room. */
  readonly log?: string;
  /** Known, accepted or told elsewhere, so CI should not call attention to it. */
  readonly known?: boolean;
  /** Another item has its cause, and the annotation for it. */
  readonly repeats?: boolean;
  /** The short report leaves it out. */
  readonly minor?: boolean;
}

export interface Section {
  readonly heading: string;
  readonly items: readonly Item[];
}

/** A template whose slots take text, spans and other phrases. */
export function phrase(strings: TemplateStringsArray, ...slots: (Span | Phrase)[]): Phrase {
  return strings.flatMap((text, index) => [text, slots[index] ?? ''].flat()).filter((span) => span !== '');
}

export function code(text: string): Span {
  return { code: text };
}

export function joinPhrases(phrases: readonly Phrase[], separator: string): Phrase {
  return phrases.flatMap((part, index) => (index === 0 ? part : [separator, ...part]));
}

export function textOfSpan(span: Span): string {
  if (typeof span === 'string') return span;
  return 'code' in span ? span.code : span.link;
}

export function textOf(text: Phrase): string {
  return text.map(textOfSpan).join('');
}

/** An item's details as unstyled lines, for formats that hold only text. */
export function textOfDetails(details: readonly Detail[]): string[] {
  return details.map((detail) => {
    const text = 'text' in detail ? textOf(detail.text) : detail.paste.trimEnd();
    if (detail.label === '') return text;
    return `${detail.label}:${text.includes('\n') ? '\n' : ' '}${text}`;
  });
}

/** `main.tf:7`, or nothing without a file. */
export function placeName({ file, line }: Place): string {
  return file === null ? '' : `${file}${line === null ? '' : `:${line}`}`;
}

/** A message, after its position if it has one. */
export function located(place: Place, message: string): Phrase {
  return place.file === null ? [message] : phrase`${code(placeName(place))} ${message}`;
}

export function remark(title: Phrase, details: readonly Detail[] = []): Item {
  return { symbol: '·', tone: 'quiet', title, details };
}

/** The same items or details, for the full report only. */
export function asMinor<Part extends Item | Detail>(parts: readonly Part[], minor = true): Part[] {
  return parts.map((part) => (minor ? { ...part, minor } : part));
}

/** With a capital letter, unless it starts with code. */
export function asSentence([first, ...rest]: Phrase): Phrase {
  if (first === undefined) return [];
  return [typeof first === 'string' ? first.charAt(0).toUpperCase() + first.slice(1) : first, ...rest];
}
