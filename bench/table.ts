export type Row = readonly string[];

/** Prints each row as it is measured, so that a long benchmark can be followed. */
export async function printTable(heading: Row, rows: AsyncIterable<Row> | Iterable<Row>): Promise<void> {
  const line = (row: Row): string => `| ${row.join(' | ')} |`;
  console.log(`\n${line(heading)}\n|${'---|'.repeat(heading.length)}`);
  for await (const row of rows) console.log(line(row));
}

export function judgeAtMost(figure: number, most: number): string {
  return `${most}: ${figure <= most ? 'met' : '**missed**'}`;
}

export function formatSeconds(value: number): string {
  return `${value >= 100 ? Math.round(value) : value.toPrecision(3)} s`;
}
