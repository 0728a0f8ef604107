import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { effectivePins, proposedConstraints } from '../../pins/allows.js';
import { groupBy } from '../../support/collections.js';
import { buildGrid, type Column, cellName, listedProviders, type Row, TOOL_NAMES } from '../grid.js';
import { CACHED, groupByMark, isPartlyCached, legendOf, markNameOf, markOf } from '../marks.js';
import { breakable, html, type Markup } from './markup.js';
import { NEW_TAG } from './news.js';

/** Past this many columns, versions are written upright to keep the columns narrow. */
const MOST_LEVEL_COLUMNS = { phone: 3, desktop: 14 };

/** The filters, the grid with a band over the versions that the pin allows, and the legend. */
export function writeGrid(report: Report, news: ReadonlySet<string>): Markup {
  const { columns, rows } = buildGrid(report.cells);
  const starred = isPartlyCached(report.cells);
  const indexes = new Map(report.cells.map((cell, index) => [cell, index]));
  const newCells = report.cells.filter(({ id }) => news.has(id));
  const newScenarios = new Set(newCells.map(({ scenario }) => scenario));
  // A scenario's rows stay together, so that its provider versions can be compared.
  const rank = ({ scenario }: Row<Cell>): number => Number(newScenarios.has(scenario));
  const upright = Object.entries(MOST_LEVEL_COLUMNS).flatMap(([screen, most]) =>
    columns.length > most ? `upright-on-${screen}` : [],
  );
  const writeButton = (cell: Cell): Markup => {
    const { symbol, tone, meaning } = markOf(cell);
    const label = `${cell.scenario} on ${cellName(cell)}: ${meaning}${news.has(cell.id) ? ', new since the baseline' : ''}${cell.cached ? ', cached' : ''}`;
    const marks = [markNameOf(cell), tone === 'bad' && 'failing', news.has(cell.id) && 'new'];
    const star = starred && cell.cached && html`<sup>${CACHED.symbol}</sup>`;
    return html`<button type="button" class="cell ${tone}" data-cell="${indexes.get(cell)}" data-id="${cell.id}" data-marks="${marks.filter(Boolean).join(' ')}" aria-label="${label}" title="${label}">${symbol}${star}${news.has(cell.id) && NEW_TAG}</button>`;
  };
  const tools = [...groupBy(columns, (column) => column.tool)];
  const legend = legendOf(report.cells, starred).map(
    ({ symbol, tone, meaning }) => html`<li><span class="${tone}">${symbol}</span> ${meaning}</li>`,
  );
  return html`<section id="results" aria-label="Results">
${writeFilters(report.cells, newCells.length)}
<p id="of-line" role="status" hidden>Showing only the runs of the item that you chose. <a href="#">Show all</a></p>
<div class="scroll"><table class="${upright.join(' ')}">
<thead>
<tr><td></td>${tools.map(([tool, own]) => html`<th scope="colgroup" colspan="${own.length}" data-tool="${tool}"><span>${TOOL_NAMES[tool]}</span></th>`)}</tr>
<tr><td></td>${columns.map(({ tool, label }) => html`<th scope="col" data-tool="${tool}"><span>${label}</span></th>`)}</tr>
</thead>
<tbody>
${rows.toSorted((a, b) => rank(b) - rank(a)).map((row) => html`<tr>${writeRowName(row, report, news)}${writeResults(row, columns, writeButton)}</tr>\n`)}</tbody>
</table></div>
<p id="no-match" role="status" hidden>No result matches these filters.</p>
<ul class="legend"><li><span class="swatch"></span> the pin allows these</li>${newCells.length > 0 && html`<li>${NEW_TAG} a new failure since the baseline</li>`}${legend}</ul>
<p class="hint quiet">Click a result for its errors and log, or move with the arrow keys and press Enter.</p>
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
<label>Result <select id="by-mark"><option value="">any</option>${news > 0 && html`<option value="new">new failures (${news})</option>`}${failing > 0 && html`<option value="failing">fails or crashes (${failing})</option>`}${results}</select></label>
<label>Tool <select id="by-tool"><option value="">any</option>${tools.map((tool) => html`<option value="${tool}">${TOOL_NAMES[tool]}</option>`)}</select></label>
</div>`;
}

function writeRowName(row: Row<Cell>, report: Report, news: ReadonlySet<string>): Markup {
  const axis = row.axis !== '' && html` <span class="axis">with ${row.axis}</span>`;
  const tag = row.entries.some((cell) => cell && news.has(cell.id)) && html` ${NEW_TAG}`;
  return html`<th scope="row"><div><span class="name">${breakable(row.scenario)}${axis}</span>${tag}</div><small>${pinOf(row, report)}</small></th>`;
}

function writeResults(row: Row<Cell>, columns: readonly Column[], button: (cell: Cell) => Markup): Markup[] {
  return columns.map(({ tool }, index) => {
    const isAllowed = (at: number): boolean => {
      const cell = row.entries[at];
      return cell?.tool === tool && cell.pin === 'allows' && cell.version !== null;
    };
    const band = isAllowed(index) ? ['in', !isAllowed(index - 1) && 'from', !isAllowed(index + 1) && 'to'] : [];
    const cell = row.entries[index];
    return html`<td data-tool="${tool}" class="${band.filter(Boolean).join(' ')}">${cell && button(cell)}</td>`;
  });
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
    const both = suggested && suggested !== text ? `${text || 'no pin'} (suggested: ${suggested})` : text;
    return both === '' ? [] : [subject === cell.tool ? both : `${subject} ${both}`];
  });
  return pins.join('; ') || 'no pin';
}
