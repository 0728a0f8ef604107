import type { Json, JsonObject } from '../support/json.js';
import { quoteHcl, writeHclValue } from './strings.js';
import type { Attribute, Block, Expression, HclFile, Span } from './syntax.js';
import { countLineEnds } from './tokens.js';

export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Applies edits that do not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = '';
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

/** The line that one of an edited text had before. A line that was added counts as the one that it was added to. */
export function originalLine(text: string, edits: readonly Edit[], line: number): number {
  let added = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    const at = countLineEnds(text.slice(0, edit.start)) + 1;
    if (line - added <= at) break;
    added += Math.min(line - added - at, countLineEnds(edit.text) - countLineEnds(text.slice(edit.start, edit.end)));
  }
  return line - added;
}

/** Every later line keeps its number. */
export function replaceWith(file: HclFile, { start, end }: Span, text: string): Edit {
  return { start, end, text: text + lineEndsOf(file, start, end) };
}

/** Puts a string in the place of an expression. */
export function replaceWithString(file: HclFile, expression: Expression, value: string): Edit {
  return replaceWith(file, expression, file.json ? JSON.stringify(value) : quoteHcl(value));
}

/** Gives a block these arguments, in place of any of their names in any case, and adds these nested blocks. */
export function setArguments(
  file: HclFile,
  block: Block,
  values: JsonObject,
  blocks: Readonly<Record<string, JsonObject>> = {},
): Edit[] {
  const write = (value: Json): string => (file.json ? JSON.stringify(value) : writeHclValue(value, false));
  const linesOf = (body: JsonObject): string[] =>
    Object.entries(body).map(([name, value]) => `${name} = ${write(value)}`);
  const lacking: Record<string, Json> = {};
  const edits = Object.entries(values).flatMap(([name, value]) => {
    const written = block.attributes.filter((attribute) => attribute.name.toLowerCase() === name.toLowerCase());
    if (written.length === 0) lacking[name] = value;
    return written.map((attribute) => replaceWith(file, attribute.value, write(value)));
  });
  const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });
  if (file.json) {
    const members = JSON.stringify({ ...lacking, ...blocks }).slice(1, -1);
    const isEmpty = /^\s*\}/.test(file.text.slice(block.bodyStart));
    return [insert(block.bodyStart, members && (isEmpty ? members : `${members},`)), ...edits];
  }
  const nested = Object.entries(blocks).flatMap(([type, body]) => [`${type} {`, ...linesOf(body), '}']);
  // A block on one line has to become one of several.
  return [
    insert(block.bodyStart, ['', ...linesOf(lacking), ...nested, ''].join('\n')),
    ...edits,
    insert(block.end - 1, '\n'),
  ];
}

/** Takes an argument out. Every later line keeps its number. */
export function removeAttribute(file: HclFile, { start, end }: Attribute): Edit {
  // In JSON the commas around it must stay valid, so it becomes a comment property.
  if (file.json) return { start, end, text: `"//": ""${lineEndsOf(file, start, end)}` };
  const comma = /^[ \t]*,/.exec(file.text.slice(end, end + 80))?.[0] ?? '';
  return { start, end: end + comma.length, text: lineEndsOf(file, start, end) };
}

function lineEndsOf(file: HclFile, start: number, end: number): string {
  return file.text.slice(start, end).match(/\r?\n/g)?.join('') ?? '';
}
