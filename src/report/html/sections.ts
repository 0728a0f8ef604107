import type { Detail, Item, Section, Span } from '../summary/item.js';
import { html, type Markup } from './markup.js';

export function writeSection({ heading, items }: Section): Markup {
  return html`<section><h2>${heading}</h2><ul class="items">${items.map(writeItem)}</ul></section>\n`;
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

function writeItem({ symbol, tone, title, details }: Item): Markup {
  const body = html`<p>${title.map(writeSpan)}</p>${details.length > 0 && writeDetails(details)}`;
  return html`<li><span class="symbol ${tone}" aria-hidden="true">${symbol}</span><div>${body}</div></li>`;
}

function writeSpan(span: Span): Markup {
  if (typeof span === 'string') return html`${span}`;
  if ('code' in span) return html`<code>${span.code}</code>`;
  if (!span.link.startsWith('https://')) return html`${span.link}`;
  return html`<a href="${span.link}" rel="noreferrer">${span.link}</a>`;
}
