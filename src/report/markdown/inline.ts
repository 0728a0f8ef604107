import type { Phrase, Span } from '../summary/item.js';
import { oneLine, plainText } from '../text.js';

/** Text that stays text in a paragraph, a list item or a table cell. */
export function escapeText(text: string): string {
  return oneLine(text)
    .replace(/[\\`*[\]|~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replace(/[&<]/g, (character) => (character === '&' ? '&amp;' : '&lt;'))
    .replaceAll('::', ':\\:');
}

/** A phrase that may open a block, so its start must not read as a list, a quote or indented code. */
export function writePhrase(text: Phrase): string {
  return text
    .map(writeSpan)
    .join('')
    .trim()
    .replace(/^[-+>=]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

export function writeFenced(text: string, language: string): string[] {
  const fence = fenceFor(text, 3);
  return [`${fence}${language}`, ...plainText(text).split('\n'), fence];
}

function writeSpan(span: Span): string {
  if (typeof span === 'string') return escapeText(span);
  if ('link' in span) return /^https:\/\/[\w./#%?=~-]+$/.test(span.link) ? `<${span.link}>` : escapeText(span.link);
  const text = plainText(oneLine(span.code));
  const fence = fenceFor(text, 1);
  const space = text.includes('`') ? ' ' : '';
  return text === '' ? '' : `${fence}${space}${text}${space}${fence}`;
}

function fenceFor(text: string, shortest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}
