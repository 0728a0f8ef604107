import { countLineEnds, endOfInterpolation, tokenize } from './tokens.js';

export interface Call {
  readonly name: string;
  readonly line: number;
  /** The code that follows its opening parenthesis. */
  readonly rest: string;
}

/** In 0.11 any other `%{` is plain text. */
const OPENING = /\$\$\{|%%\{|(\$\{|%\{(?=~?\s*(?:if|for)\b))/g;
const NO_FUNCTION = /^(?:for|in|if|set|object|tuple|optional)$/;
/** `list(string)` is a type, and `list("a")` a call. */
const TYPE = /^(?:list|map)\s*\(\s*(?:(?:string|number|bool|any)\s*,?\s*\)|(?:list|map|set|object|tuple)\s*\()/;

/** The calls of built-in functions in an expression of either dialect that starts on `line`. */
export function findCalls(expression: string, line: number): Call[] {
  if (!expression.includes('(')) return [];
  const { tokens, code } = tokenize(expression, false);
  return tokens.flatMap(({ kind, text, start, line: own }, index): Call[] => {
    if (kind === 'string' || kind === 'heredoc') return findTemplateCalls(text, line + own - 1);
    const next = tokens[index + 1];
    if (kind !== 'word' || next?.text !== '(' || NO_FUNCTION.test(text) || TYPE.test(code.slice(start))) return [];
    const [before, space, outer] = [1, 2, 3].map((back) => tokens[index - back]?.text);
    if (before === '.' || (before === '::' && (space !== 'core' || outer === '::'))) return [];
    return [{ name: text, line: line + own - 1, rest: code.slice(next.end).trimStart() }];
  });
}

/** The same for a template, where only interpolations and directives are code. */
export function findTemplateCalls(template: string, line: number): Call[] {
  const calls: Call[] = [];
  let end = 0;
  let counted = 0;
  for (const { 1: opening, index } of template.matchAll(OPENING)) {
    if (!opening || index < end) continue;
    line += countLineEnds(template.slice(counted, index));
    end = endOfInterpolation(template, index + 2, 1);
    counted = index;
    calls.push(...findCalls(template.slice(index + 2, end), line));
  }
  return calls;
}
