import type { ResourceBlock } from '../../model/coverage.js';
import type { Report } from '../../model/report.js';
import { compareText, groupBy } from '../../support/collections.js';
import { isReached } from '../../verdict/coverage.js';
import { measuredBlocks } from '../summary/coverage.js';
import { errorDetails } from '../summary/errors.js';
import { count } from '../text.js';
import { html, type Markup } from './markup.js';
import { writeDetails } from './sections.js';

/** With more unreached blocks than this, the files start closed. */
const MOST_OPEN = 10;

/** Each file's resource blocks in order: one line for a block that was reached, and the text of one that was not. */
export function writeSource(report: Report): Markup | false {
  const blocks = measuredBlocks(report);
  const opens = blocks.filter((block) => !isReached(block)).length <= MOST_OPEN;
  const files = [...groupBy(blocks, ({ file }) => file)].sort(([a], [b]) => compareText(a, b));
  return (
    blocks.length > 0 &&
    html`<section><h2>Resource blocks</h2>${files.map(([file, own]) => writeFile(file, own, opens))}</section>\n`
  );
}

function writeFile(file: string, blocks: readonly ResourceBlock[], opens: boolean): Markup {
  const reached = blocks.filter(isReached).length;
  const isWhole = reached === blocks.length;
  const share = html`<span class="${isWhole ? 'good' : 'warn'}">${reached} of ${count(blocks.length, 'block')} reached</span>`;
  const rows = blocks.toSorted((a, b) => a.line - b.line).map(writeBlock);
  return html`<details class="source"${opens && !isWhole && html` open`}><summary><code>${file}</code> ${share}</summary>${rows}</details>`;
}

function writeBlock(block: ResourceBlock): Markup {
  const { address, line, endLine, planned, source, error } = block;
  const heading = `resource "${address.replace('.', '" "')}"`;
  if (isReached(block))
    return html`<div class="reached"><pre>${writeLine(line, heading)}</pre><small>✓ ${planned ? 'planned' : 'in tests'}</small></div>`;
  const lines = source?.split('\n') ?? [heading];
  const rest = source !== undefined && line + lines.length <= endLine && writeLine('', `… up to line ${endLine}`);
  const text = html`<pre>${lines.map((some, index) => writeLine(line + index, some))}${rest}</pre>`;
  return html`<div class="unreached">${text}<small>not planned</small></div>${error && writeDetails(errorDetails({ diagnostics: [error] }, false))}`;
}

function writeLine(number: number | '', text: string): Markup {
  return html`<span data-line="${number}">${text}\n</span>`;
}
