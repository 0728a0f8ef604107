import { quoteHcl } from './strings.js';
import type { Attribute, Expression, HclFile } from './syntax.js';

export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Applies edits that do not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let [result, copied] = ['', 0];
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

/** Puts a string in the place of an expression. Every later line keeps its number. */
export function replaceWithString(file: HclFile, { start, end }: Expression, value: string): Edit {
  return { start, end, text: (file.json ? JSON.stringify(value) : quoteHcl(value)) + lineEndsOf(file, start, end) };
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
