import type { MigrationTable } from '../migration/table.js';
import { breakable, html, type Markup } from './markup.js';

export function writeMigrationTable({ columns, rows, note }: MigrationTable): Markup {
  const lines = rows.map(
    ({ name, results }) =>
      html`<tr><th scope="row"><div>${breakable(name)}</div></th>${results.map((result) => html`<td class="${result?.tone}">${result?.text}</td>`)}</tr>\n`,
  );
  return html`<section><h2>Results</h2><div class="migration"><table>
<thead><tr><td></td>${columns.map((label) => html`<th scope="col">${label}</th>`)}</tr></thead>
<tbody>
${lines}</tbody>
</table></div>${note && html`<p class="quiet">${note}</p>`}</section>\n`;
}
