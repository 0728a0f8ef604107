import xterm from '@xterm/headless';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createProgress } from '../../src/cli/progress/create.js';
import { AWKWARD, failing, makeCell } from '../report/fixtures.js';

beforeEach(() => vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] }));
afterEach(() => vi.useRealTimers());

const planned = (cells) => ({
  type: 'planned',
  cells: cells.map(({ id, scenario, tool, selector, version }) => ({
    id,
    scenario,
    tool,
    selector,
    version,
    providers: {},
  })),
});

/** Progress on an emulated terminal. `screen` gives its scrollback too, where a frame that is too large leaves traces. */
function start(live, columns = 80, rows = 24, verbose = false) {
  const terminal = new xterm.Terminal({ cols: columns, rows, convertEol: true, allowProposedApi: true });
  const writes = [];
  const write = (text) => terminal.write(text, void writes.push(text));
  const screen = async () => {
    await new Promise((resolve) => terminal.write('', resolve));
    const { active } = terminal.buffer;
    const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
    return lines.join('\n').trimEnd();
  };
  const stream = { columns, rows, write };
  const resize = (narrower) => {
    stream.columns = narrower;
    terminal.resize(narrower, rows);
  };
  return { ...createProgress(stream, { live, verbose, color: live }), writes, screen, resize };
}

const download = (emit, label, ok) => {
  emit({ type: 'download', label, received: 0, total: 2e7 });
  emit({ type: 'download-end', label, ok });
};

test('a log of a fully cached run is empty', () => {
  const { emit, stop, writes } = start(false);
  const cells = ['1.3.9', '1.9.8'].map((version) => makeCell('vpc', version, { cached: true }));
  emit(planned(cells));
  for (const cell of cells) emit({ type: 'cell', cell });
  stop();
  expect(writes).toEqual([]);
});

test('a log has one line for the runs, and one for the downloads', () => {
  const { emit, stop, writes } = start(false);
  const cells = Array.from({ length: 6 }, (_, minor) => makeCell('vpc', `1.${minor}.0`));
  emit(planned(cells));
  download(emit, 'terraform 1.0.0', false);
  download(emit, 'tofu 1.9.1', false);
  for (const cell of cells) {
    download(emit, `terraform ${cell.version}`, true);
    emit({ type: 'step', id: cell.id, step: 'init' });
    emit({ type: 'cell', cell });
  }
  stop();
  stop();
  expect(writes).toEqual([
    'Starting 6 runs.\n',
    'Downloaded terraform 1.0.0, terraform 1.1.0, terraform 1.2.0 and 3 more (120.0 MB).\n',
    'Could not download tofu 1.9.1.\n',
  ]);
});

test('a long run shows a sign of life, at least every five minutes, until it stops', () => {
  const { emit, stop, writes } = start(false);
  const cells = ['1.3.9', '1.9.8'].map((version) => makeCell('vpc', version));
  vi.advanceTimersByTime(30_000);
  emit(planned(cells));
  emit({ type: 'download', label: 'terraform 1.9.8', received: 1, total: null });
  vi.advanceTimersByTime(30_000);
  emit({ type: 'download-end', label: 'terraform 1.9.8', ok: true });
  emit({ type: 'cell', cell: cells[0] });
  emit({ type: 'probe', probe: { ...cells[0], asks: 'floor' } });
  vi.advanceTimersByTime(19 * 60_000);
  expect(writes).toEqual([
    'Still running after 30 s.\n',
    'Still running after 1 min: 0 of 2 runs done, downloading terraform 1.9.8.\n',
    ...[2, 4, 8, 13, 18].map((minutes) => `Still running after ${minutes} min: 1 of 2 runs done, 1 extra run done.\n`),
  ]);
  stop();
  writes.length = 0;
  vi.advanceTimersByTime(3_600_000);
  expect(writes).toEqual([]);
});

test.each([
  [true, false],
  [false, false],
  [false, true],
])('a notice is shown once when live is %s and verbose is %s', async (live, verbose) => {
  const { emit, screen } = start(live, 80, 24, verbose);
  for (const message of ['One.', 'Two.', 'One.']) emit({ type: 'notice', message });
  expect(await screen()).toBe('Note: One.\nNote: Two.');
});

test('a minor notice is shown only when verbose', () => {
  const shown = [false, true].map((verbose) => {
    const { emit, writes } = start(false, 80, 24, verbose);
    emit({ type: 'notice', message: 'Small.', minor: true });
    return writes;
  });
  expect(shown).toEqual([[], ['Note: Small.\n']]);
});

test('a verbose log has a line for each notice, download and cell', () => {
  const { emit, writes } = start(false, 80, 24, true);
  const cells = [makeCell('vpc', '1.9.8', failing('No')), makeCell('vpc', 'tofu@1.11.5', { cached: true })];
  emit({ type: 'notice', message: 'The site is down.' });
  emit(planned(cells));
  for (const received of [0, 5e6]) emit({ type: 'download', label: 'terraform 1.9.8', received, total: 2e7 });
  emit({ type: 'download-end', label: 'terraform 1.9.8', ok: true });
  for (const cell of cells) emit({ type: 'cell', cell });
  expect(writes).toEqual([
    'Note: The site is down.\n',
    'Downloading terraform 1.9.8 (20.0 MB)\n',
    '[1/2] vpc on Terraform 1.9.8: fails (1.2 s)\n',
    '[2/2] vpc on OpenTofu 1.11.5: passes (cached)\n',
  ]);
});

test('the live grid shows cells and downloads, and leaves only its notices behind', async () => {
  const { emit, stop, screen, writes } = start(true);
  const cells = ['1.3.9', '1.9.8', '1.15.5'].map((version) => makeCell('vpc', version));
  emit(planned(cells));
  emit({ type: 'cell', cell: cells[0] });
  emit({ type: 'step', id: cells[1].id, step: 'init' });
  emit({ type: 'download', label: 'terraform 1.15.5', received: 1e7, total: 2e7 });
  vi.advanceTimersToNextTimer();
  emit({ type: 'notice', message: 'Stays.' });
  expect(await screen()).toMatchInlineSnapshot(`
    "Note: Stays.
    Terraform  1.3.9  1.9.8  1.15.5
    vpc        ✓      ⠋      ·

    ↓ terraform 1.15.5     ██████████░░░░░░░░░░ 10.0 MB of 20.0 MB
    1 of 3 done, 1 running"
  `);
  stop();
  emit({ type: 'cell', cell: cells[1] });
  vi.advanceTimersByTime(1000);
  expect(await screen()).toBe('Note: Stays.');
  expect(writes.at(-1).endsWith('\x1b[?25h')).toBe(true);
});

test('a flood of events is drawn once', () => {
  const { emit, writes } = start(true);
  for (let received = 0; received < 5000; received++) emit({ type: 'download', label: 'x', received, total: null });
  vi.advanceTimersByTime(1000);
  expect(writes).toHaveLength(1);
});

test.each([
  [80, 24, 3, 200],
  [80, 10, 40, 3],
  [80, 24, 4, 18],
  [20, 3, 2, 2],
])(
  'in a window of %i by %i, %i scenarios on %i releases leave no trace',
  async (columns, rows, scenarios, releases) => {
    const { emit, stop, screen } = start(true, columns, rows);
    const cells = Array.from({ length: scenarios * releases }, (_, index) =>
      makeCell(`${'日本語'.repeat(20)}${index % scenarios}`, `1.${Math.floor(index / scenarios)}.0`),
    );
    emit(planned(cells));
    for (const cell of cells.slice(0, 30)) {
      emit({ type: 'step', id: cell.id, step: 'plan' });
      emit({ type: 'download', label: cell.id, received: 1, total: 9 });
      vi.advanceTimersToNextTimer();
    }
    expect(await screen()).toContain(`0 of ${cells.length}`);
    stop();
    expect(await screen()).toBe('');
  },
);

test.each([
  [true, false],
  [false, false],
  [false, true],
])("users' text stays text when live is %s and verbose is %s", async (live, verbose) => {
  const { emit, screen, writes } = start(live, 200, 24, verbose);
  emit({ type: 'notice', message: AWKWARD });
  emit({ type: 'download', label: AWKWARD, received: 1, total: 2 });
  emit({ type: 'cell', cell: makeCell(AWKWARD, '1.9.8') });
  vi.advanceTimersByTime(30_000);
  expect(writes.join('')).not.toContain('\x07');
  expect(await screen()).toContain('\\x1b[31mred');
  expect(await screen()).not.toMatch(/^\s*::|##\[/m);
});

test('a window that shrinks under the grid keeps no trace of it', async () => {
  const { emit, stop, screen, resize } = start(true);
  emit({ type: 'notice', message: 'Stays.' });
  for (const label of ['a', 'b']) emit({ type: 'download', label, received: 1e7, total: 2e7 });
  vi.advanceTimersToNextTimer();
  await screen();
  resize(25);
  vi.advanceTimersToNextTimer();
  stop();
  expect(await screen()).toBe('Note: Stays.');
});
