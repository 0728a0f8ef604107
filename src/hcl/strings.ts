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
export function readString({ kind, text }: Token): StringValue {
  const inside = kind === 'heredoc' ? heredocBody(text) : decodeEscapes(text.replace(/^"|"$/g, ''));
  if (/(?<!\$)\$\{|(?<!%)%\{/.test(inside)) return { kind: 'template', value: inside };
  return { kind: 'literal', value: inside.replace(/([$%])\1\{/g, '$1{') };
}

function decodeEscapes(text: string): string {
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
  return JSON.stringify(text).replace(/\$\{/g, '$$$${').replace(/%\{/g, '\\u0025{');
}
