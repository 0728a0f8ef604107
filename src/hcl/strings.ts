import { isJsonObject, type Json } from '../support/json.js';
import type { Token } from './tokens.js';

export interface StringValue {
  readonly kind: 'literal' | 'template';
  readonly value: string;
}

const ESCAPES: Readonly<Record<string, string>> = {
  n: '\n',
  r: '\r',
  t: '\t',
  b: '\b',
  f: '\f',
  '"': '"',
  '\\': '\\',
  '/': '/',
};

/** The value of a string or heredoc token. */
export function readString({ kind, text }: Pick<Token, 'kind' | 'text'>): StringValue {
  const written = kind === 'heredoc' ? heredocBody(text) : text.replace(/^"|"$/g, '');
  const decode = kind === 'heredoc' ? String : decodeEscapes;
  if (/(?<!\$)\$\{|(?<!%)%\{/.test(written)) return { kind: 'template', value: decode(written) };
  return { kind: 'literal', value: decode(written.replace(/([$%])\1\{/g, '$1{')) };
}

export function decodeEscapes(text: string): string {
  return text.replace(
    /\\(?:u([0-9a-fA-F]{4})|U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|(.))/g,
    (whole, short, long, char) =>
      char === undefined ? String.fromCodePoint(Number.parseInt(short ?? long, 16)) : (ESCAPES[char] ?? whole),
  );
}

function heredocBody(text: string): string {
  const lines = text.split('\n').slice(1, -1);
  const indent = text.startsWith('<<-')
    ? lines.reduce(
        (least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least),
        Number.POSITIVE_INFINITY,
      )
    : 0;
  return lines.map((line) => `${line.trim() ? line.slice(indent) : line}\n`).join('');
}

/** Text as a string literal that both dialects read back unchanged. */
export function quoteHcl(text: string): string {
  const codeOf = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `"${text.replace(/["\\\p{Cc}]|[$%](?=\{)/gu, codeOf)}"`;
}

/** A value as one line that both dialects read. 0.11 has no null, and misreads lists in JSON. */
export function writeHclValue(value: Json, legacy: boolean): string {
  if (value === null) return legacy ? '""' : 'null';
  if (typeof value !== 'object') return typeof value === 'string' ? quoteHcl(value) : String(value);
  if (!isJsonObject(value)) return `[${value.map((item) => writeHclValue(item, legacy)).join(', ')}]`;
  if (Object.keys(value).length === 0) return '{}';
  return `{ ${Object.entries(value)
    .map(
      ([key, item]) =>
        `${/^(?!(for|null|true|false)$)[a-z_]\w*$/i.test(key) ? key : quoteHcl(key)} = ${writeHclValue(item, legacy)}`,
    )
    .join(', ')} }`;
}
