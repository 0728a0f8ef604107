import type { Detail, Item, Section, Span } from '../summary/item.js';
import { count } from '../text.js';
import { html, type Markup } from './markup.js';
import { writeNewTag } from './news.js';

/** A minor section with more titles and details than this starts folded. */
const MOST_UNFOLDED_LINES = 10;

/** What an item needs to link to its runs, and to tag the new ones. */
export interface Runs {
  /** The place of each cell in the report, by its id. */
  readonly indexes: ReadonlyMap<string, number>;
  readonly news: ReadonlySet<string>;
}

/** A section that explains the verdict. It is never folded, and its new failures come first. */
export function writeCauses({ heading, items }: Section, runs: Runs): Markup {
  const rank = ({ cells = [] }: Item): number => Number(cells.some(({ id }) => runs.news.has(id)));
  return writeSection({ heading, items: items.toSorted((a, b) => rank(b) - rank(a)) }, runs);
}

/** A section that needs no action, folded if it is long. */
export function writeMinorSection(section: Section, runs: Runs): Markup {
  const { heading, items } = section;
  const lines = items.length + items.flatMap(({ details }) => details).length;
  if (lines <= MOST_UNFOLDED_LINES) return writeSection(section, runs);
  const tag = writeNewTag(
    items.flatMap(({ cells = [] }) => cells),
    runs.news,
  );
  return html`<section><details class="fold"><summary><h2>${heading} <span class="quiet">(${items.length})</span>${tag}</h2></summary>${writeItems(items, runs)}</details></section>\n`;
}

/** One sentence for each item, with its details folded, so that the grid stays on the first screen. */
export function writeAlert({ heading, items }: Section): Markup {
  const lines = items.map(({ symbol, tone, title, details }) => {
    const line = html`<span class="${tone}" aria-hidden="true">${symbol}</span> ${title.map(writeSpan)}`;
    if (details.length === 0) return html`<p>${line}</p>`;
    return html`<details><summary>${line} <span class="more">Details</span></summary>${writeDetails(details)}</details>`;
  });
  return html`<section class="alert" aria-label="${heading}">${lines}</section>\n`;
}

export function writeDetails(details: readonly Detail[]): Markup {
  const rows = details.map((detail) => {
    const body = 'text' in detail ? detail.text.map(writeSpan) : writePaste(detail.paste);
    return html`${detail.label && html`<dt>${detail.label}</dt>`}<dd>${body}</dd>`;
  });
  return details.some((detail) => detail.label !== '') ? html`<dl>${rows}</dl>` : html`<dl class="bare">${rows}</dl>`;
}

export function writePaste(text: string): Markup {
  return html`<div class="paste"><pre>${text}</pre><button type="button" class="copy">Copy</button></div>`;
}

function writeSection({ heading, items }: Section, runs: Runs): Markup {
  return html`<section><h2>${heading}</h2>${writeItems(items, runs)}</section>\n`;
}

function writeItems(items: readonly Item[], runs: Runs): Markup {
  return html`<ul class="items">${items.map((item) => writeItem(item, runs))}</ul>`;
}

function writeItem({ symbol, tone, title, details, cells = [], log }: Item, { indexes, news }: Runs): Markup {
  const own = cells.flatMap(({ id }) => indexes.get(id) ?? []);
  const link =
    own.length > 0 && html` <a class="to-cells" data-cells="${own.join(' ')}">show ${count(own.length, 'run')}</a>`;
  const body = html`<p>${title.map(writeSpan)}${writeNewTag(cells, news)}${link}</p>${details.length > 0 && writeDetails(details)}${log && html`<details><summary>Log</summary><pre class="log">${log}</pre></details>`}`;
  return html`<li><span class="symbol ${tone}" aria-hidden="true">${symbol}</span><div>${body}</div></li>`;
}

function writeSpan(span: Span): Markup {
  if (typeof span === 'string') return html`${span}`;
  if ('code' in span) return html`<code>${span.code}</code>`;
  if (!span.link.startsWith('https://')) return html`${span.link}`;
  return html`<a href="${span.link}" rel="noreferrer">${span.link}</a>`;
}
