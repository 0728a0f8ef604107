import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { count } from '../text.js';
import { html, type Markup } from './markup.js';

/** The tag on one new failure. It is a word, so that it does not depend on colour. */
export const NEW_TAG = html`<span class="new">new</span>`;

/** The ids of the runs, extra ones too, whose failure the baseline did not have. */
export function findNewFailures({ changes }: Report): ReadonlySet<string> {
  return new Set([...(changes?.newlyFailing ?? []), ...(changes?.newlyFailingProbes ?? [])]);
}

/** The tag on something that stands for several runs: `new` if they all are, or else how many are. */
export function writeNewTag(runs: readonly Cell[], news: ReadonlySet<string>): Markup | false {
  const ids = new Set(runs.map(({ id }) => id));
  const { length } = [...ids].filter((id) => news.has(id));
  if (length === 0) return false;
  return length === ids.size ? html` ${NEW_TAG}` : html` <span class="new">${count(length, 'new failure')}</span>`;
}
