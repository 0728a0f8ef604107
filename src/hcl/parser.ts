import { readString } from './strings.js';
import type { Attribute, Block, Body, Expression, HclFile, Span } from './syntax.js';
import { MAX_DEPTH, type Token, tokenize } from './tokens.js';

const OPENERS = '{[(';
const CLOSERS = '}])';
const KEYWORDS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);

/** Reads tokens into bodies and expressions. It takes the union of both dialects, and never gives up on a file. */
export class Parser {
  error: HclFile['error'] = null;
  readonly #tokens: readonly Token[];
  readonly #code: string;
  readonly #json: boolean;
  /** For each opening bracket, the index of the one that closes it. */
  readonly #closers = new Map<number, number>();

  constructor(text: string, json: boolean) {
    const { tokens, code } = tokenize(text, json);
    this.#tokens = tokens;
    this.#code = code;
    this.#json = json;
    const open: number[] = [];
    tokens.forEach(({ kind, text: symbol }, index) => {
      if (kind !== 'symbol') return;
      if (OPENERS.includes(symbol)) open.push(index);
      if (!CLOSERS.includes(symbol)) return;
      if (this.#text(open.at(-1) ?? -1) === OPENERS[CLOSERS.indexOf(symbol)]) this.#closers.set(open.pop() ?? 0, index);
      else this.#fail(index, `"${symbol}" closes nothing`);
    });
    for (const index of open) {
      this.#fail(index, `"${this.#text(index)}" is never closed`);
      this.#closers.set(index, tokens.length);
    }
  }

  wholeBody(): Body {
    return this.#body(0, this.#tokens.length, 0, false);
  }

  wholeExpression(): Expression | undefined {
    return this.#expression(0, this.#tokens.length, 0);
  }

  #body(from: number, to: number, depth: number, inObject: boolean): Body {
    const attributes: Attribute[] = [];
    const blocks: Block[] = [];
    let at = from;
    while (at < to && this.#isShallow(at, depth)) {
      if (this.#text(at) === '\n' || this.#text(at) === ',') {
        at++;
        continue;
      }
      let head = at;
      while (head < to && !['=', ':', '{', '\n', ','].includes(this.#text(head))) head = this.#next(head);
      // 0.11 allows the brace on a line of its own.
      while (this.#text(head) === '\n' && ['\n', '{'].includes(this.#text(head + 1))) head++;
      const opensBlock = this.#text(head) === '{';
      if (head >= to || head === at || !(opensBlock || '=:'.includes(this.#text(head)))) {
        this.#fail(at, 'expected an argument or a block');
        at = this.#next(head);
      } else if (opensBlock && !inObject) {
        blocks.push(this.#block(at, head, depth));
        at = this.#next(head);
      } else {
        let start = opensBlock ? head : head + 1;
        while (this.#text(start) === '\n') start++;
        const end = this.#endOfValue(start, to);
        const value = this.#expression(start, end, depth + 1);
        if (value) attributes.push({ ...this.#span(at, end), name: this.#name(at, head), value });
        else this.#fail(head, 'expected a value');
        at = end;
      }
    }
    return { attributes, blocks };
  }

  #block(from: number, brace: number, depth: number): Block {
    const words = this.#tokens
      .slice(from, brace)
      .flatMap((token, index) => (token.text === '\n' ? [] : this.#name(from + index, from + index + 1)));
    const close = this.#next(brace) - 1;
    return {
      ...this.#span(from, close + 1),
      ...this.#body(brace + 1, close, depth + 1, false),
      type: words[0] ?? '',
      labels: words.slice(1),
      bodyStart: this.#span(brace, brace + 1).end,
    };
  }

  #endOfValue(from: number, to: number): number {
    let at = from;
    // 0.11 allows several arguments on a line with nothing between them.
    while (at < to && this.#text(at) !== '\n' && this.#text(at) !== ',' && !(at > from && this.#text(at + 1) === '='))
      at = this.#next(at);
    return Math.min(at, to);
  }

  #expression(start: number, end: number, depth: number): Expression | undefined {
    let from = start;
    let to = end;
    while (from < to && this.#text(from) === '\n') from++;
    while (from < to && this.#text(to - 1) === '\n') to--;
    const first = this.#tokens[from];
    if (!first || from >= to) return undefined;
    const span = this.#span(from, to);
    const source = this.#code.slice(span.start, span.end);
    const base = { ...span, text: this.#json ? source.replace(/\\(["\\])/g, '$1') : source };
    if (to - from === 1 && (first.kind === 'string' || first.kind === 'heredoc'))
      return { ...base, ...readString(first) };
    if (to - from === 1 && KEYWORDS.has(first.text))
      return { ...base, kind: 'literal', value: KEYWORDS.get(first.text) ?? null };
    if (to - from === (first.text === '-' ? 2 : 1) && this.#tokens[to - 1]?.kind === 'number') {
      return { ...base, kind: 'literal', value: Number(source.replace(/\s/g, '')) };
    }
    const open = first.kind === 'word' ? from + 1 : from;
    if (this.#closers.get(open) !== to - 1 || this.#isLoop(open) || !this.#isShallow(from, depth))
      return { ...base, kind: 'other' };
    if (first.text === '{')
      return { ...base, kind: 'object', items: this.#body(from + 1, to - 1, depth + 1, true).attributes };
    const items = this.#items(open + 1, to - 1, depth + 1);
    if (first.text === '[') return { ...base, kind: 'tuple', items };
    if (first.kind === 'word' && this.#text(open) === '(') return { ...base, kind: 'call', name: first.text, items };
    return { ...base, kind: 'other' };
  }

  #items(from: number, to: number, depth: number): Expression[] {
    const items: Expression[] = [];
    for (let start = from, at = from; at <= to; at = this.#next(at)) {
      if (at < to && this.#text(at) !== ',') continue;
      const item = this.#expression(start, at, depth);
      if (item) items.push(item);
      start = at + 1;
    }
    return items;
  }

  #isLoop(open: number): boolean {
    let at = open + 1;
    while (this.#text(at) === '\n') at++;
    return this.#text(at) === 'for' && this.#tokens[at + 1]?.kind === 'word';
  }

  #name(from: number, to: number): string {
    const token = this.#tokens[from];
    if (token?.kind === 'string' && to - from === 1) return readString(token).value;
    const { start, end } = this.#span(from, to);
    return this.#code.slice(start, end).trim();
  }

  #span(from: number, to: number): Span {
    const first = this.#tokens[from];
    const last = this.#tokens[Math.min(to, this.#tokens.length) - 1];
    return { start: first?.start ?? 0, end: last?.end ?? 0, line: first?.line ?? 1, endLine: last?.endLine ?? 1 };
  }

  /** The index after a token, or after the whole group that it opens. */
  #next(at: number): number {
    return (this.#closers.get(at) ?? at) + 1;
  }

  #text(at: number): string {
    return this.#tokens[at]?.text ?? 'end of file';
  }

  #isShallow(at: number, depth: number): boolean {
    if (depth > MAX_DEPTH) this.#fail(at, `nested more than ${MAX_DEPTH} deep`);
    return depth <= MAX_DEPTH;
  }

  #fail(at: number, message: string): void {
    this.error ??= { line: this.#tokens[at]?.line ?? 1, message };
  }
}
