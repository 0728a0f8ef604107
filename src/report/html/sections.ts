import type { Detail, Item, Section, Span } from '../summary/item.js';
import { count } from '../text.js';
import { html, type Markup } from './markup.js';

/** `indexes` has the place of each cell in the report, by its id. */
export function writeSection({ heading, items }: Section, indexes: ReadonlyMap<string, number>): Markup {
  return html`<section><h2>${heading}</h2><ul class="items">${items.map((item) => writeItem(item, indexes))}</ul></section>\n`;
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

function writeItem(
  { symbol, tone, title, details, cells = [], log }: Item,
  indexes: ReadonlyMap<string, number>,
): Markup {
  const own = cells.flatMap(({ id }) => indexes.get(id) ?? []);
  const link =
    own.length > 0 && html` <a class="to-cells" data-cells="${own.join(' ')}">${count(own.length, 'cell')}</a>`;
  const body = html`<p>${title.map(writeSpan)}${link}</p>${details.length > 0 && writeDetails(details)}${log && html`<details><summary>Log</summary><pre class="log">${log}</pre></details>`}`;
  return html`<li><span class="symbol ${tone}" aria-hidden="true">${symbol}</span><div>${body}</div></li>`;
}

function writeSpan(span: Span): Markup {
  if (typeof span === 'string') return html`${span}`;
  if ('code' in span) return html`<code>${span.code}</code>`;
  if (!span.link.startsWith('https://')) return html`${span.link}`;
  return html`<a href="${span.link}" rel="noreferrer">${span.link}</a>`;
}
