import { expect, test } from 'vitest';
import { renderJobSummary } from '../../src/report/github.js';
import { renderMarkdown } from '../../src/report/markdown.js';
import { renderTable } from '../../src/report/table.js';
import { AWKWARD, failing, greenReport, makeCell, mixedReport, reportFilledWith, searchReport } from './fixtures.js';
import { markdownToHtml } from './readers.js';

test('the verdict comes first, then the cause, the grid, what was not tested and the command', () => {
  const page = markdownToHtml(renderMarkdown(mixedReport({ changes: null })));
  const places = [
    '<h2>✗ required_version &quot;&gt;= 0.12&quot; is too loose: 1.10.0 fails in user-data.',
    '<code>user-data/main.tf:7</code> Error in function call',
    '<code>required_version = &quot;&gt;= 0.12, != 1.10.0, != 1.10.1&quot;</code>',
    '<code>tfmatrix repro user-data 1.10.0</code>',
    '<table>',
    'Not tested: apply (--apply)',
    '<code>tfmatrix run</code>',
  ].map((text) => page.indexOf(text));
  expect(places).not.toContain(-1);
  expect(places).toEqual(places.toSorted((a, b) => a - b));
});

test('the README table changes only with the results', () => {
  const table = renderTable(greenReport());
  expect(table).toMatchInlineSnapshot(`
    "| Scenario | 1.3.9 | 1.15.5 | tofu 1.11.5 |
    | --- | :-: | :-: | :-: |
    | vpc | ✓ | ✓ | ✓ |

    Checked by tfmatrix with init, validate, plan; not with apply.
    "
  `);
  const cells = greenReport().cells.map((cell, index) => ({ ...cell, cached: index === 0 }));
  expect(renderTable(greenReport({ cells, startedAt: '2030-01-01T00:00:00Z', durationMs: 1 }))).toBe(table);
});

test('the README table lists only the steps that ran', () => {
  const table = renderTable(greenReport({ cells: [makeCell('vpc', '1.9.8', failing('No'))] }));
  expect(table).toContain('Checked by tfmatrix with init, validate;');
});

test('a table of 200 releases is written as ranges', () => {
  expect(renderTable(searchReport())).toContain('|  | (✗) fails outside the pin | 1.0.0 to 1.1.9 (20 releases) |');
});

const TEXTS = [
  AWKWARD,
  '- item',
  '1. item',
  '> quote',
  '===',
  '![x](y) **b** _i_ ~~s~~ <b> &lt;',
  'a\\|b\\',
  '`',
  '~~~\n```\nx',
];

const renderVerbose = (report) => renderMarkdown(report, { verbose: true });

test.each([renderMarkdown, renderVerbose, renderTable, renderJobSummary])(
  "users' text adds no markup to %o",
  (render) => {
    const tagsOf = (text) => markdownToHtml(render(reportFilledWith(text))).match(/<[^>]*>/g);
    // Text of several lines is pasted from a block, and one line from a span.
    for (const text of TEXTS) expect(tagsOf(text), text).toEqual(tagsOf(text.includes('\n') ? 'plain\ntext' : 'plain'));
    const markdown = render(reportFilledWith(AWKWARD));
    expect(markdown).not.toMatch(/(?!\n)\p{Cc}|^\s*::|##\[/mu);
    expect(markdownToHtml(markdown)).toContain(
      '&lt;script&gt;alert(1)&lt;/script&gt; ]]&gt; a|b `x` ``` &quot;q&quot; &amp; %0A \\x1b',
    );
  },
);
