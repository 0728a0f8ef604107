import { oneLine, plainText } from '../text.js';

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
