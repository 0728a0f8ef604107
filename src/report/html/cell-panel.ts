import type { Cell, CellProvider } from '../../model/cell.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import { DEFAULT_STEPS, type PlanKind, type ProviderMode } from '../../model/names.js';
import type { Report } from '../../model/report.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { stepsIn } from '../../verdict/status.js';
import { errorsOfRun } from '../failures.js';
import { cellName } from '../grid.js';
import { MARKS, markOf } from '../marks.js';
import { reproDetails, suspectDetails } from '../summary/errors.js';
import { differenceDetails } from '../summary/findings.js';
import { type Detail, placeName } from '../summary/item.js';
import { PURPOSES } from '../summary/probes.js';
import { count, formatDuration } from '../text.js';
import { breakable, html, type Markup } from './markup.js';
import { writeNewTag } from './news.js';
import { writeDetails } from './sections.js';

const MOST_DIFFERENCES = 20;

const PIN_WORDS: Readonly<Record<Cell['pin'], string>> = {
  allows: 'allows these versions',
  excludes: 'excludes these versions',
  malformed: 'is malformed',
};

const MODE_WORDS: Readonly<Record<ProviderMode, string>> = {
  mock: 'mocked',
  faked: 'mocked',
  inferred: 'mocked, with a schema inferred from the code',
  real: 'real',
};

const PLAN_WORDS: Readonly<Record<PlanKind, string>> = {
  real: 'real plan, mocked cloud',
  faked: 'mocked plan',
  mixed: 'partly mocked plan',
};

/** All that is known of one cell. */
export function writeCellPanel(cell: Cell, report: Report, news: ReadonlySet<string>): Markup {
  const { symbol, tone, meaning } = markOf(cell);
  return html`<p class="quiet">${cellName(cell)}</p>
<h2 id="panel-title">${breakable(cell.scenario)}</h2>
<p class="outcome ${tone}">${symbol} ${meaning}${news.has(cell.id) && html` <span class="new">new since the baseline</span>`}</p>
${writeDetails([...factsOf(cell, stepsIn(report, cell.scenario)), ...suspectDetails(cell, report), ...reproDetails(cell)])}
${cell.diagnostics.length > 0 && html`<h3>Errors and warnings</h3>${cell.diagnostics.map(writeDiagnostic)}`}
${writeTests(cell)}
${writeProbes(cell, report, news)}
${writeDifferences(cell, report)}
${cell.log && html`<h3>Log</h3><pre class="log">${cell.log}</pre>`}`;
}

function factsOf(cell: Cell, steps: readonly string[]): Detail[] {
  const providers = Object.entries(cell.providers).map(([name, provider]) => describeProvider(name, provider));
  const excluders = cell.excludedBy.length > 0 ? ` (${cell.excludedBy.join(', ')})` : '';
  const facts = {
    why: cell.reason?.message,
    'last step': cell.step && `${cell.step}, ${cell.cached ? 'cached' : `after ${formatDuration(cell.durationMs)}`}`,
    steps: steps.length > DEFAULT_STEPS.length && steps.join(', '),
    pin: cell.version && `${PIN_WORDS[cell.pin]}${excluders}`,
    plan: cell.resources !== null && count(cell.resources, 'resource'),
    coverage:
      cell.coverage?.declared && `${cell.coverage.planned} of ${count(cell.coverage.declared, 'resource block')}`,
    tests: cell.testsSkipped && `not run: this release ${cell.testsSkipped}`,
    providers: providers.join(', '),
    binary: cell.source && `${cell.source}${cell.sha256 === null ? '' : `, sha256 ${cell.sha256.slice(0, 12)}`}`,
  };
  return Object.entries(facts).flatMap(([label, text]) => (text ? [{ label, text: [text] }] : []));
}

function describeProvider(name: string, { version, mode, plan }: CellProvider): string {
  const how = plan && (mode === 'mock' || mode === 'faked') ? PLAN_WORDS[plan] : MODE_WORDS[mode];
  return `${name}${version === null ? '' : ` ${version}`} (${how})`;
}

function writeTests(cell: Cell): Markup | false {
  const rows = (cell.tests ?? []).map((test) => {
    const { symbol, tone } = MARKS[test.status === 'skip' ? 'not-applicable' : test.status];
    const [error] = errorsOfRun(cell, test);
    return html`<tr><td class="${tone}">${symbol} ${test.status}</td><td><code>${test.file}</code> ${breakable(test.run)}${error && `: ${error.summary}`}</td></tr>`;
  });
  return rows.length > 0 && html`<h3>Tests</h3><table class="tests"><tbody>${rows}</tbody></table>`;
}

function writeProbes({ id }: Cell, { probes }: Report, news: ReadonlySet<string>): Markup | false {
  const asked = new Set([id]);
  const own = probes.filter((probe) => asked.has(probe.of) && asked.add(probe.id));
  const rows = own.map((probe) => {
    const { symbol, tone, meaning } = markOf(probe);
    return html`<details><summary><span class="${tone}">${symbol}</span> ${cellName(probe)}, ${PURPOSES[probe.asks]}: ${meaning}${writeNewTag([probe], news)}</summary><pre class="log">${probe.log}</pre></details>`;
  });
  return rows.length > 0 && html`<h3>Extra runs</h3>${rows}`;
}

function writeDiagnostic(diagnostic: Diagnostic): Markup {
  const { severity, detail } = diagnostic;
  const place = placeName(diagnostic);
  return html`<div class="diagnostic ${severity}"><p><strong>${severity}: ${headlineOf(diagnostic)}</strong></p>
${place && html`<p><code>${place}</code></p>`}${detail && html`<p class="detail">${detail}</p>`}</div>`;
}

function writeDifferences(cell: Cell, report: Report): Markup | false {
  const own = report.differences.filter(({ values }) => values.some(({ cells }) => cells.includes(cell.id)));
  const shown = own
    .slice(0, MOST_DIFFERENCES)
    .map((one) => html`<p><code>${one.address}</code></p>${writeDetails(differenceDetails(one, report))}`);
  const rest = own.length - shown.length;
  return own.length > 0 && html`<h3>Plan differences</h3>${shown}${rest > 0 && html`<p>and ${rest} more</p>`}`;
}
