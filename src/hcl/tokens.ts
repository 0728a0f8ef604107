import type { Span } from './syntax.js';

export interface Token extends Span {
  /** `symbol` is punctuation, an operator or a line end. */
  readonly kind: 'word' | 'number' | 'string' | 'heredoc' | 'symbol';
  readonly text: string;
}

export interface Tokens {
  readonly tokens: readonly Token[];
  /** The text with comments blanked out, at the same offsets. */
  readonly code: string;
}

export const MAX_DEPTH = 200;

const SPACE = /[^\S\n]+/y;
const COMMENT = /(?:#|\/\/)[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/y;
const WORD = /[\p{L}_][\p{L}\p{M}\p{N}_-]*/uy;
const NUMBER = /\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const HEREDOC = /<<-?([\p{L}\p{N}_-]+)\r?\n/uy;
const SYMBOL = /[=!<>]=|=>|::|[\s\S]/y;

function endOf(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** Splits HCL of either dialect, or JSON, into tokens. A string is one token, whatever it interpolates. */
export function tokenize(text: string, json: boolean): Tokens {
  const tokens: Token[] = [];
  const code: string[] = [];
  let at = 0;
  let copied = 0;
  let line = 1;
  while (at < text.length) {
    at = endOf(SPACE, text, at) ?? at;
    if (at >= text.length) break;
    const commentEnd = endOf(COMMENT, text, at);
    const [kind, end] = commentEnd === undefined ? readToken(text, at, json) : [undefined, commentEnd];
    const piece = text.slice(at, end);
    const endLine = line + countLineEnds(piece);
    if (kind === undefined) {
      code.push(text.slice(copied, at), piece.replace(/[^\n]/g, ' '));
      copied = end;
    } else if (!json || piece !== '\n') {
      tokens.push({ kind, text: piece, start: at, end, line, endLine });
    }
    at = end;
    line = endLine;
  }
  return { tokens, code: code.join('') + text.slice(copied) };
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

function readToken(text: string, at: number, json: boolean): [Token['kind'], number] {
  if (text[at] === '"') return ['string', endOfString(text, at, json ? MAX_DEPTH : 0)];
  const word = endOf(WORD, text, at);
  if (word !== undefined) return ['word', word];
  const number = endOf(NUMBER, text, at);
  if (number !== undefined) return ['number', number];
  const heredoc = endOfHeredoc(text, at);
  return heredoc === undefined ? ['symbol', endOf(SYMBOL, text, at) ?? at + 1] : ['heredoc', heredoc];
}

/** At the greatest depth, interpolations are not followed. That is also how a JSON string is read. */
function endOfString(text: string, start: number, depth: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '\n') {
    const char = text[at];
    if (char === '"') return at + 1;
    if (char === '\\') at += 2;
    else if ((char !== '$' && char !== '%') || depth >= MAX_DEPTH) at++;
    else if (text[at + 1] === char && text[at + 2] === '{') at += 3;
    else if (text[at + 1] === '{' && (char === '$' || opensDirective(text, at)))
      at = endOfInterpolation(text, at + 2, depth + 1);
    else at++;
  }
  return Math.min(at, text.length);
}

// In 0.11 `%{` is plain text, and log formats are full of it.
const DIRECTIVE = /%\{~?\s*(?:if|for|else|endif|endfor)\b/y;

function opensDirective(text: string, at: number): boolean {
  return endOf(DIRECTIVE, text, at) !== undefined;
}

export function endOfInterpolation(text: string, start: number, depth: number): number {
  let at = start;
  let braces = 1;
  while (at < text.length && braces > 0) {
    const char = text[at];
    if (char === '{') braces++;
    if (char === '}') braces--;
    if (char === '"') at = endOfString(text, at, depth);
    else at = endOf(COMMENT, text, at) ?? endOfHeredoc(text, at) ?? at + (char === '\\' ? 2 : 1);
  }
  return at;
}

function endOfHeredoc(text: string, start: number): number | undefined {
  HEREDOC.lastIndex = start;
  const marker = HEREDOC.exec(text)?.[1];
  if (marker === undefined) return undefined;
  for (let at = HEREDOC.lastIndex; at < text.length; ) {
    const lineEnd = text.indexOf('\n', at);
    const content = text.slice(at, lineEnd === -1 ? text.length : lineEnd);
    if (content.trim() === marker) return at + content.trimEnd().length;
    at += content.length + 1;
  }
  return text.length;
}
