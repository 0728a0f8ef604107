import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { effectivePins, proposedConstraints } from '../../pins/allows.js';
import { groupBy } from '../../support/collections.js';
import { buildGrid, type Column, cellName, listedProviders, type Row, TOOL_NAMES } from '../grid.js';
import { CACHED, groupByMark, isPartlyCached, legendOf, markNameOf, markOf } from '../marks.js';
import { html, type Markup } from './markup.js';

/** Past this many columns, versions are written upright to keep the columns narrow. */
const MOST_LEVEL_COLUMNS = 14;

/** The filters, the grid with a band over the cells that the pin admits, and the legend. */
export function writeGrid(report: Report): Markup {
  const { columns, rows } = buildGrid(report.cells);
  const starred = isPartlyCached(report.cells);
  const indexes = new Map(report.cells.map((cell, index) => [cell, index]));
  const news = new Set(report.changes?.newlyFailing);
  const hasNews = ({ entries }: Row<Cell>): number => Number(entries.some((cell) => cell && news.has(cell.id)));
  const writeButton = (cell: Cell): Markup => {
    const { symbol, tone, meaning } = markOf(cell);
    const label = `${cell.scenario} on ${cellName(cell)}: ${meaning}${news.has(cell.id) ? ', newly' : ''}${cell.cached ? ', cached' : ''}`;
    const marks = [markNameOf(cell), tone === 'bad' && 'failing', news.has(cell.id) && 'new'];
    const star = starred && cell.cached && html`<sup>${CACHED.symbol}</sup>`;
    return html`<button type="button" class="cell ${tone}${news.has(cell.id) && ' new'}" data-cell="${indexes.get(cell)}" data-id="${cell.id}" data-marks="${marks.filter(Boolean).join(' ')}" aria-label="${label}" title="${label}">${symbol}${star}</button>`;
  };
  const tools = [...groupBy(columns, (column) => column.tool)];
  const legend = legendOf(report.cells, starred).map(
    ({ symbol, tone, meaning }) => html`<li><span class="${tone}">${symbol}</span> ${meaning}</li>`,
  );
  return html`<section id="results"><h2>Results</h2>
${writeFilters(report.cells, news.size)}
<p id="of-line" role="status" hidden>These are the cells of one line of the summary. <a href="#">Show all</a></p>
<div class="scroll"><table class="${columns.length > MOST_LEVEL_COLUMNS ? 'dense' : 'level'}">
<thead>
<tr><td></td>${tools.map(([tool, own]) => html`<th scope="colgroup" colspan="${own.length}" data-tool="${tool}">${TOOL_NAMES[tool]}</th>`)}</tr>
<tr><td></td>${columns.map(({ tool, label }) => html`<th scope="col" data-tool="${tool}"><span>${label}</span></th>`)}</tr>
</thead>
<tbody>
${rows.toSorted((a, b) => hasNews(b) - hasNews(a)).map((row) => writeRow(row, columns, report, writeButton))}</tbody>
</table></div>
<p id="no-match" role="status" hidden>No cell matches these filters.</p>
<ul class="legend"><li><span class="swatch"></span> the pin admits these</li>${news.size > 0 && html`<li><span class="dot"></span> new since the baseline</li>`}${legend}</ul>
<p class="hint quiet">Click a cell for its diagnostics and log, or move with the arrow keys and press Enter.</p>
</section>`;
}

function writeFilters(cells: readonly Cell[], news: number): Markup {
  const failing = cells.filter((cell) => markOf(cell).tone === 'bad').length;
  const tools = [...new Set(cells.map((cell) => cell.tool))];
  const results = groupByMark(cells).map(
    (group) => html`<option value="${group.name}">${group.mark.meaning} (${group.cells.length})</option>`,
  );
  return html`<div class="filters" role="search">
<label>Scenario <input id="by-name" type="search" placeholder="any"></label>
<label>Result <select id="by-mark"><option value="">any</option>${news > 0 && html`<option value="new">newly failing (${news})</option>`}${failing > 0 && html`<option value="failing">fails or crashes (${failing})</option>`}${results}</select></label>
<label>Tool <select id="by-tool"><option value="">any</option>${tools.map((tool) => html`<option value="${tool}">${TOOL_NAMES[tool]}</option>`)}</select></label>
</div>`;
}

function writeRow(row: Row<Cell>, columns: readonly Column[], report: Report, button: (cell: Cell) => Markup): Markup {
  const cells = columns.map(({ tool }, index) => {
    const isAdmitted = (at: number): boolean => {
      const cell = row.entries[at];
      return cell?.tool === tool && cell.pin === 'allows' && cell.version !== null;
    };
    const band = isAdmitted(index) ? ['in', !isAdmitted(index - 1) && 'from', !isAdmitted(index + 1) && 'to'] : [];
    const cell = row.entries[index];
    return html`<td data-tool="${tool}" class="${band.filter(Boolean).join(' ')}">${cell && button(cell)}</td>`;
  });
  const name = row.axis === '' ? row.scenario : `${row.scenario} with ${row.axis}`;
  return html`<tr><th scope="row"><span class="name">${name}</span><small>${pinOf(row, report)}</small></th>${cells}</tr>\n`;
}

/** The pins of the scenario's own folder, as the row's newest release of its first tool reads them, and what is suggested. */
function pinOf(row: Row<Cell>, report: Report): string {
  const scenario = report.scenarios.find(({ name }) => name === row.scenario);
  const cells = row.entries.filter((entry) => entry !== undefined);
  const cell = cells.findLast((entry) => entry.tool === cells[0]?.tool && entry.version !== null);
  if (!scenario || !cell?.version) return '';
  const release = { tool: cell.tool, version: cell.version };
  const pins = [cell.tool, ...listedProviders(cell).map(([name]) => name)].flatMap((subject) => {
    const constraints =
      proposedConstraints(report.settings.proposed, subject, release) ??
      effectivePins(scenario.folders, scenario.dir, subject, release).map((pin) => pin.constraint);
    const text = [...new Set(constraints)].join(', ');
    const suggested = report.pins.find((pin) => pin.dir === scenario.dir && pin.subject === subject)?.suggested;
    const both = suggested && suggested !== text ? `${text || 'no pin'} → ${suggested}` : text;
    return both === '' ? [] : [subject === cell.tool ? both : `${subject} ${both}`];
  });
  return pins.join('; ') || 'no pin';
}
