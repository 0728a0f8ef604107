import { remember } from '../support/collections.js';
import { readString } from './strings.js';
import type { Expression } from './syntax.js';
import { splitTemplate, type TemplatePiece } from './template.js';
import { MAX_DEPTH, type Token, tokenize } from './tokens.js';

/** An expression, taken apart in full. `text` is its source. */
export type Node = { readonly text: string } & (
  | { readonly kind: 'literal'; readonly value: string | number | boolean | null }
  | { readonly kind: 'template'; readonly items: readonly Node[] }
  | { readonly kind: 'name'; readonly name: string }
  /** An attribute or an index. */
  | { readonly kind: 'get'; readonly of: Node; readonly key: Node }
  /** An operator is a call of its symbol. With `spreads`, the last item is a list of arguments. */
  | { readonly kind: 'call'; readonly name: string; readonly items: readonly Node[]; readonly spreads?: boolean }
  | { readonly kind: 'conditional'; readonly test: Node; readonly ifTrue: Node; readonly ifFalse: Node }
  | { readonly kind: 'tuple'; readonly items: readonly Node[] }
  | { readonly kind: 'object'; readonly entries: readonly (readonly [key: Node, value: Node])[] }
  | Loop
  /** What could not be parsed. Terraform is the judge of syntax. */
  | { readonly kind: 'unparsed' }
);

/** A `for` expression or a splat. With `key` it makes an object. */
export interface Loop {
  readonly kind: 'for';
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Node;
  readonly key?: Node | undefined;
  readonly value: Node;
  readonly filter?: Node | undefined;
  readonly groups?: boolean;
}

type LoopHead = Pick<Loop, 'keyName' | 'valueName' | 'collection'>;

/** The function by which a splat makes a list of a single value, and the name of its element. */
export const SPLAT = '[*]';

/** The loosest first. */
const OPERATORS = [['||'], ['&&'], ['==', '!='], ['<', '<=', '>', '>='], ['+', '-'], ['*', '/', '%']];
const KEYWORDS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);

const MOST_NODES = 50_000;

class Unparsed extends Error {}

const nodes = new WeakMap<Expression, Node>();

/** Parses either dialect. It never throws, and no result is too large or too deep to walk by recursion. */
export function parseNode(text: string): Node {
  const node = orUnparsed(text, () => new ExpressionParser(text, 0).whole());
  let level = [node];
  let count = 0;
  for (let depth = 0; depth <= MAX_DEPTH && level.length > 0; depth++) {
    count += level.length;
    if (count > MOST_NODES) break;
    level = level.flatMap(childrenOf);
  }
  return level.length === 0 ? node : { kind: 'unparsed', text };
}

/** Parses what the scanner found, once. */
export function nodeOf(expression: Expression): Node {
  const { text } = expression;
  return remember(
    nodes,
    expression,
    (): Node => (expression.kind === 'literal' ? { kind: 'literal', value: expression.value, text } : parseNode(text)),
  );
}

/** The expressions directly inside one. */
export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case 'get':
      return [node.of, node.key];
    case 'conditional':
      return [node.test, node.ifTrue, node.ifFalse];
    case 'object':
      return node.entries.flat();
    case 'for':
      return [node.collection, node.key ?? [], node.value, node.filter ?? []].flat();
    default:
      return 'items' in node ? node.items : [];
  }
}

function orUnparsed(text: string, parse: () => Node): Node {
  try {
    return parse();
  } catch (error) {
    if (error instanceof Unparsed) return { kind: 'unparsed', text };
    throw error;
  }
}

export function literalNode(value: string | number | boolean | null): Node {
  return { kind: 'literal', value, text: JSON.stringify(value) };
}

class ExpressionParser {
  readonly #code: string;
  readonly #tokens: readonly Token[];
  #at = 0;
  #depth: number;
  /** Directly inside an object's braces, a line end ends the expression. */
  #endsAtLine = false;

  constructor(text: string, depth: number) {
    const { tokens, code } = tokenize(text, false);
    this.#code = code;
    this.#tokens = tokens;
    this.#depth = depth;
  }

  whole(): Node {
    const node = this.#expression();
    if (this.#peek() !== '') throw new Unparsed();
    return node;
  }

  /** What follows the word `for` in a template's directive. */
  wholeLoopHead(): LoopHead {
    const head = this.#loopHead();
    if (this.#peek() !== '') throw new Unparsed();
    return head;
  }

  #expression(): Node {
    if (++this.#depth > MAX_DEPTH) throw new Unparsed();
    const start = this.#start();
    const test = this.#binary(0);
    let node = test;
    if (this.#take('?')) {
      const ifTrue = this.#expression();
      this.#expect(':');
      node = { kind: 'conditional', test, ifTrue, ifFalse: this.#expression(), text: this.#since(start) };
    }
    this.#depth--;
    return node;
  }

  #binary(level: number): Node {
    const symbols = OPERATORS[level];
    if (!symbols) return this.#unary();
    const start = this.#start();
    let left = this.#binary(level + 1);
    for (;;) {
      const name = symbols.find((symbol) => this.#take(symbol));
      if (name === undefined) return left;
      left = { kind: 'call', name, items: [left, this.#binary(level + 1)], text: this.#since(start) };
    }
  }

  #unary(): Node {
    const start = this.#start();
    const name = ['!', '-'].find((symbol) => this.#take(symbol));
    if (name === undefined) return this.#steps(this.#term(), start);
    if (++this.#depth > MAX_DEPTH) throw new Unparsed();
    const operand = this.#unary();
    this.#depth--;
    if (name === '-' && operand.kind === 'literal' && typeof operand.value === 'number')
      return literalNode(-operand.value);
    const items = name === '-' ? [literalNode(0), operand] : [operand];
    return { kind: 'call', name, items, text: this.#since(start) };
  }

  /** Attributes, indexes and splats. The old splat `.*` takes only attributes with it. */
  #steps(first: Node, start: number, takesIndexes = true): Node {
    let node = first;
    const get = (key: Node): Node => ({ kind: 'get', of: node, key, text: this.#since(start) });
    const splat = (isFull: boolean): Node => {
      const collection: Node = { kind: 'call', name: SPLAT, items: [node], text: node.text };
      if (++this.#depth > MAX_DEPTH) throw new Unparsed();
      const value = this.#steps({ kind: 'name', name: SPLAT, text: node.text }, start, isFull);
      this.#depth--;
      return { kind: 'for', keyName: undefined, valueName: SPLAT, collection, value, text: this.#since(start) };
    };
    for (;;) {
      if (this.#sees('...')) return node;
      if (this.#take('.*')) node = splat(false);
      else if (takesIndexes && this.#take('[*]')) node = splat(true);
      else if (this.#take('.')) {
        const { kind, text } = this.#next();
        if (kind !== 'word' && kind !== 'number') throw new Unparsed();
        // `a.0.1` has one number token.
        for (const key of kind === 'number' ? text.split('.').map(Number) : [text]) node = get(literalNode(key));
      } else if (takesIndexes && this.#take('[')) node = get(this.#inside(']', () => this.#expression()));
      else return node;
    }
  }

  #term(): Node {
    const start = this.#start();
    const token = this.#next();
    const { kind, text } = token;
    if (kind === 'number') return { kind: 'literal', value: Number(text), text };
    if (kind === 'string' || kind === 'heredoc') return parseString(token, this.#depth);
    if (text === '(') return this.#inside(')', () => this.#expression());
    if (text === '[') return { ...this.#inside(']', () => this.#tuple()), text: this.#since(start) };
    if (text === '{') return { ...this.#inside('}', () => this.#object()), text: this.#since(start) };
    if (kind !== 'word') throw new Unparsed();
    let name = text;
    while (this.#take('::')) name += `::${this.#next().text}`;
    if (!this.#take('('))
      return KEYWORDS.has(name) ? literalNode(KEYWORDS.get(name) ?? null) : { kind: 'name', name, text };
    const { items, spreads } = this.#inside(')', () => ({ items: this.#items(')'), spreads: this.#take('...') }));
    return { kind: 'call', name, items, spreads, text: this.#since(start) };
  }

  #tuple(): Node {
    return this.#loop(false) ?? { kind: 'tuple', items: this.#items(']'), text: '' };
  }

  #items(closer: string): Node[] {
    const items: Node[] = [];
    while (this.#peek() !== closer) {
      items.push(this.#expression());
      if (!this.#take(',')) break;
    }
    return items;
  }

  #object(): Node {
    const loop = this.#loop(true);
    if (loop) return loop;
    const entries: [Node, Node][] = [];
    while (this.#peek() !== '}') {
      const isBare = this.#peek() !== '(';
      const key = this.#expression();
      if (!this.#take('=')) this.#expect(':');
      this.#peek();
      this.#endsAtLine = true;
      entries.push([isBare && key.kind === 'name' ? literalNode(key.name) : key, this.#expression()]);
      this.#endsAtLine = false;
      this.#take(',');
    }
    return { kind: 'object', entries, text: '' };
  }

  #loop(hasKey: boolean): Node | undefined {
    const start = this.#at;
    // 0.11 allows `for` as a key.
    if (!this.#take('for') || !/^[\p{L}_]/u.test(this.#peek())) {
      this.#at = start;
      return undefined;
    }
    const head = this.#loopHead();
    this.#expect(':');
    const key = hasKey ? this.#expression() : undefined;
    if (hasKey) this.#expect('=>');
    const value = this.#expression();
    const groups = this.#take('...');
    const filter = this.#take('if') ? this.#expression() : undefined;
    return { kind: 'for', ...head, key, value, groups, filter, text: '' };
  }

  #loopHead(): LoopHead {
    const first = this.#next().text;
    const second = this.#take(',') ? this.#next().text : undefined;
    this.#expect('in');
    return {
      keyName: second === undefined ? undefined : first,
      valueName: second ?? first,
      collection: this.#expression(),
    };
  }

  /** Reads what stands between an opening bracket, which has been taken, and its closer. */
  #inside<Result>(closer: string, read: () => Result): Result {
    const outer = this.#endsAtLine;
    this.#endsAtLine = false;
    const result = read();
    this.#expect(closer);
    this.#endsAtLine = outer;
    return result;
  }

  #peek(): string {
    while (!this.#endsAtLine && this.#tokens[this.#at]?.text === '\n') this.#at++;
    return this.#tokens[this.#at]?.text ?? '';
  }

  /** The number of tokens that spell these symbols here, or 0. `&&` and `...` are several. */
  #sees(symbols: string): number {
    if (this.#peek() === symbols) return 1;
    return [...symbols].every((symbol, index) => this.#tokens[this.#at + index]?.text === symbol) ? symbols.length : 0;
  }

  #take(symbols: string): boolean {
    const count = this.#sees(symbols);
    this.#at += count;
    return count > 0;
  }

  #expect(symbols: string): void {
    if (!this.#take(symbols)) throw new Unparsed();
  }

  #next(): Token {
    this.#peek();
    const token = this.#tokens[this.#at++];
    if (!token) throw new Unparsed();
    return token;
  }

  #start(): number {
    this.#peek();
    return this.#tokens[this.#at]?.start ?? 0;
  }

  #since(start: number): string {
    return this.#code.slice(start, this.#tokens[this.#at - 1]?.end).trimEnd();
  }
}

/** A string that is nothing but one `${}` is the expression in it. */
function parseString(token: Token, depth: number): Node {
  const { text } = token;
  const read = readString(token);
  if (read.kind === 'literal') return { kind: 'literal', value: read.value, text };
  const pieces = splitTemplate(token, depth);
  const isWrapper = pieces.length === 1 && pieces[0]?.kind === 'value';
  return orUnparsed(text, () => {
    const rest = pieces.toReversed();
    const items = parseTemplateItems(rest, depth + 1);
    if (rest.length > 0) throw new Unparsed();
    return isWrapper && items[0] ? items[0] : { kind: 'template', items, text };
  });
}

/** Takes pieces off the end of `rest`, up to a directive that closes something. `if` becomes a conditional, and `for` a `join`. */
function parseTemplateItems(rest: TemplatePiece[], depth: number): Node[] {
  if (depth > MAX_DEPTH) throw new Unparsed();
  const take = (...kinds: TemplatePiece['kind'][]): TemplatePiece | undefined =>
    kinds.some((kind) => kind === rest.at(-1)?.kind) ? rest.pop() : undefined;
  const parse = (text: string): Node => orUnparsed(text, () => new ExpressionParser(text, depth).whole());
  const body = (): Node => {
    const items = parseTemplateItems(rest, depth + 1);
    return items.length > 0 ? { kind: 'template', items, text: '' } : literalNode('');
  };
  const items: Node[] = [];
  for (;;) {
    const piece = take('text', 'value', 'if', 'for');
    if (!piece) return items;
    const { kind, text } = piece;
    if (kind === 'text') items.push(literalNode(text));
    else if (kind === 'value') items.push(parse(text));
    else if (kind === 'if') {
      const ifTrue = body();
      const ifFalse = take('else') ? body() : literalNode('');
      if (!take('endif')) throw new Unparsed();
      items.push({ kind: 'conditional', test: parse(text), ifTrue, ifFalse, text: '' });
    } else {
      const loop: Node = { kind: 'for', ...new ExpressionParser(text, depth).wholeLoopHead(), value: body(), text: '' };
      if (!take('endfor')) throw new Unparsed();
      items.push({ kind: 'call', name: 'join', items: [literalNode(''), loop], text: '' });
    }
  }
}
