// Control characters but tab and line feed, marks that hide or reorder text, and code points that XML forbids.
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\ufeff\ufffe\uffff]/gu;

/** Spells out what a terminal would obey or hide, as `\x1b` or `\u202e`. Line breaks stay. */
function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNPRINTABLE, (character) => {
    const hex = character.charCodeAt(0).toString(16);
    return hex.length <= 2 ? `\\x${hex.padStart(2, '0')}` : `\\u${hex.padStart(4, '0')}`;
  });
}

/**
 * Makes users' text safe for a terminal and a CI log. Runners obey `::` at the start of a line, even an indented
 * one, and `##[` or `##vso[` anywhere in it.
 */
export function plainText(text: string): string {
  return printable(text)
    .replace(/^([^\S\n]*)::/gm, '$1\\::')
    .replace(/(##\w*)\[/g, '$1\\[');
}

/** Printable text for a place that holds one line. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, (space) => (/[\n\t]/.test(space) ? ' ' : space));
}

/** At most `length` characters, with an ellipsis where some were cut. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** `1 cell`, `2 cells`. */
export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** `a, b, c and 4 more`. */
export function listSome(names: readonly string[], most: number): string {
  if (names.length <= most + 1) return names.join(', ');
  return `${names.slice(0, most).join(', ')} and ${names.length - most} more`;
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 10) return `${(milliseconds / 1000).toFixed(1)} s`;
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Text for an element or a quoted attribute of HTML or XML, which may also be printed into a CI log. */
export function escapeMarkup(text: string): string {
  return printable(text).replace(/[&<>"']|:(?=:)|#(?=#)/g, (sign) => ENTITIES[sign] ?? `&#${sign.charCodeAt(0)};`);
}
