import type { MigrationTable } from '../migration/table.js';
import { fit, type Paint, pad, widthOf, wrap } from './layout.js';

const GAP = 2;

/** Columns that do not fit the window continue in another band. */
export function drawMigrationTable({ columns, rows, note }: MigrationTable, window: number, paint: Paint): string[] {
  const names = rows.map(({ name }) => fit(name, Math.floor(window / 2)));
  const nameWidth = Math.max(...names.map(widthOf)) + GAP;
  const room = window - nameWidth;
  const bands: { index: number; heading: string; width: number }[][] = [];
  for (const [index, label] of columns.entries()) {
    const heading = fit(label, room);
    const width = Math.max(widthOf(heading), ...rows.map(({ results }) => results[index]?.text.length ?? 0)) + GAP;
    const band = bands.at(-1);
    if (band && band.reduce((sum, column) => sum + column.width, width - GAP) <= room)
      band.push({ index, heading, width });
    else bands.push([{ index, heading, width }]);
  }
  const lines = bands.flatMap((band, position) => [
    ...(position === 0 ? [] : ['']),
    ' '.repeat(nameWidth) + band.map(({ heading, width }) => pad(heading, width)).join(''),
    ...rows.map(({ results }, row) => {
      const texts = band.map(({ index, width }) => {
        const { text = '', tone = 'quiet' } = results[index] ?? {};
        return paint(tone, text) + ' '.repeat(width - text.length);
      });
      return pad(names[row] ?? '', nameWidth) + texts.join('');
    }),
  ]);
  const foot = note === '' ? [] : wrap([note], window).map((line) => paint('quiet', line));
  return [...lines.map((line) => line.trimEnd()), ...foot];
}
