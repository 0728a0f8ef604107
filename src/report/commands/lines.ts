import type { Diagnostic } from '../../model/diagnostic.js';
import { describeError } from '../summary/errors.js';
import { textOf } from '../summary/item.js';
import { oneLine, plainText } from '../text.js';

/** Where an error is and what it says, indented under a verdict. */
export function errorLine(error: Diagnostic): string {
  return `  ${oneLine(textOf(describeError(error)))}`;
}

/** Lines as terminal text, with users' text made harmless. */
export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${plainText(line)}\n`).join('');
}

/** Rows with their columns lined up. */
export function alignColumns(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, oneLine(row[column] ?? '').length), 0),
  );
  return rows.map((row) =>
    row
      .map((text, column) => oneLine(text).padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
