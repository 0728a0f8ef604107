import { posix } from 'node:path';
import type { Diagnostic } from '../model/diagnostic.js';
import type { RecordedDiagnostic } from '../model/record.js';

/**
 * How closely two errors have to agree, besides lying in the same place. Releases word their explanations differently,
 * and an explanation may quote the value that was refused.
 */
export type Closeness =
  /** Only in the heading. */
  | 'heading'
  /** Also in the names that the explanation quotes. */
  | 'names'
  /** In all their words, apart from the values that they quote. */
  | 'wording'
  /** In all their text. */
  | 'text';

type Comparable = Pick<Diagnostic, 'summary' | 'detail' | 'file' | 'block' | 'argument'>;

/** Positions, times, memory addresses and ids, which change while the error stays. */
const UNSTEADY =
  /\d{4}-\d\d-\d\dT[\d:.]+|\b0x[\da-f]+\b|\b[\da-f]{8,}(?:-[\da-f]+)*\b|(?<=[\w)]:|\bline )\d+(?:[,:-]\d+)*|\b\d+:\d+/g;

/** What a message quotes, apart from the name of an attribute or of a missing file. */
const QUOTED_VALUE =
  /(?<=attribute named |file exists at )"([^"]+)"|"(?:[^"\\]|\\.)*"|\([^()]*\)|\b(?:got|but have):? .*|\S*\d\S*/g;

/** The one definition of "the same error". It holds wherever the lines of the code have moved. */
export function isSameError(a: Comparable, b: Comparable, closeness: Closeness): boolean {
  return isSamePlace(a, b) && wordsOf(a, closeness) === wordsOf(b, closeness);
}

/** The same for two runs of the same code. There the line counts too, and a module's own `error_message` does not. */
export function isSameErrorInSameCode(a: RecordedDiagnostic, b: RecordedDiagnostic, closeness: Closeness): boolean {
  const isSameLine = a.file === b.file && a.line === b.line && a.trace?.rule === b.trace?.rule;
  return isSameLine && isSameError(a, b, a.trace?.raisedBy === 'rule' ? 'heading' : closeness);
}

/** The errors that an earlier list lacks. Each earlier error accounts for one. */
export function findNewErrors(
  errors: readonly Diagnostic[],
  earlier: readonly Diagnostic[],
  closeness: Closeness,
): Diagnostic[] {
  const unclaimed = [...earlier];
  return errors.filter((error) => {
    const index = unclaimed.findIndex((known) => isSameError(known, error, closeness));
    if (index >= 0) unclaimed.splice(index, 1);
    return index < 0;
  });
}

/** To group by: equal for errors on one line of the same code with the same heading. */
export function errorKey(error: Diagnostic): string {
  return JSON.stringify([error.file, error.line, error.argument, wordsOf(error, 'heading')]);
}

/** What a diagnostic leaves out of its place is taken to agree. */
export function isSamePlace(a: Comparable, b: Comparable): boolean {
  const agree = (x: string | null | undefined, y: string | null | undefined): boolean => !x || !y || x === y;
  if (a.block === undefined || b.block === undefined) return agree(a.file, b.file);
  // A block may move to another file of its module.
  const folderOf = ({ file }: Comparable): string | null => file && posix.dirname(file);
  return a.block === b.block && agree(a.argument, b.argument) && agree(folderOf(a), folderOf(b));
}

/** The part of a diagnostic's text that has to be equal. */
export function wordsOf({ summary, detail }: Pick<Diagnostic, 'summary' | 'detail'>, closeness: Closeness): string {
  switch (closeness) {
    case 'heading':
      return steady(summary);
    case 'names':
      return `${steady(summary)}\n${steady(detail).match(/"[^"]*"/g) ?? ''}`;
    case 'wording':
      return `${summary} ${detail}`.replace(QUOTED_VALUE, '$1');
    case 'text':
      return `${steady(summary)}\n${steady(detail)}`;
  }
}

function steady(text: string): string {
  return text
    .replace(/Did you mean [^?]*\?/g, '')
    .replace(UNSTEADY, '')
    .replaceAll('OpenTofu', 'Terraform')
    .replace(/\s+/g, ' ')
    .trim();
}
