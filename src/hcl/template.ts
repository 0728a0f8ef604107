import { decodeEscapes, readString } from './strings.js';
import { endOfInterpolation, type Token } from './tokens.js';

/** Decoded text, the source inside a `${}`, or a directive with the source that follows its word. */
export interface TemplatePiece {
  readonly kind: 'text' | 'value' | 'if' | 'else' | 'endif' | 'for' | 'endfor';
  readonly text: string;
}

/** The pieces of a string or heredoc that interpolates. In 0.11 a `%{` that starts no directive is plain text. */
export function splitTemplate(token: Token, depth: number): TemplatePiece[] {
  const isHeredoc = token.kind === 'heredoc';
  const body = isHeredoc ? readString(token).value : token.text.slice(1, -1);
  const pieces: TemplatePiece[] = [];
  let done = 0;
  let stripsStart = false;
  const addText = (written: string, stripsEnd: boolean): void => {
    if (written === '') return;
    const unescaped = written.replace(/([$%])\1\{/g, '$1{');
    const text = isHeredoc ? unescaped : decodeEscapes(unescaped);
    // In a heredoc, `~` strips no further than the nearest line.
    const lines = isHeredoc ? text.split(/(?<=\n)/) : [text];
    if (stripsStart) lines.unshift(lines.shift()?.trimStart() ?? '');
    if (stripsEnd) lines.push(lines.pop()?.trimEnd() ?? '');
    pieces.push({ kind: 'text', text: lines.join('') });
  };
  const opening = /(?<!\$)\$\{~?|(?<!%)%\{~?\s*(if|else|endif|for|endfor)\b/g;
  for (let found = opening.exec(body); found; found = opening.exec(body)) {
    addText(body.slice(done, found.index), found[0].includes('~'));
    done = endOfInterpolation(body, opening.lastIndex, depth);
    stripsStart = body[done - 2] === '~';
    const source = body.slice(opening.lastIndex, done - (stripsStart ? 2 : 1));
    // 0.11 allows escaped quotes inside `${}`.
    const text = /^[^"]*\\"/.test(source) ? source.replaceAll('\\"', '"') : source;
    pieces.push({ kind: (found[1] as TemplatePiece['kind'] | undefined) ?? 'value', text });
    opening.lastIndex = done;
  }
  addText(body.slice(done), false);
  return pieces;
}
