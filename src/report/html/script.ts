/** Filters, keyboard movement, the cell panel and the copy buttons. It reads the page, and keeps its state in the URL. */
export const SCRIPT = `
'use strict';
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const dialog = document.querySelector('dialog');
const frame = document.querySelector('.scroll');
const cells = all('.cell');
const FILTERS = ['name', 'mark', 'tool'];
const isShown = (cell) => !cell.closest('[hidden]') && !cell.disabled;
const state = () => new URLSearchParams(location.hash.slice(1));
const shownRows = () => all('tbody tr', frame).filter((row) => !row.hidden);
const shownIn = (row) => all('.cell', row).filter(isShown);
const columnOf = (cell) => cell.parentElement.cellIndex;
const MARGIN = 8;
const PAGE_ROWS = 10;
let filtered;
// The column that the up and down keys return to, after a row that has nothing in it.
let wantedColumn;
let pressedBesidePanel = false;

// The grid is one tab stop, so that Tab does not have to pass every cell.
function makeTabStop(stop) {
  for (const cell of cells) cell.tabIndex = cell === stop ? 0 : -1;
}

// How far to scroll so that start to end lies within from to to. If it cannot, its start does.
function distance(start, end, from, to) {
  return Math.min(start - from, Math.max(0, end - to));
}

// The headers lie over the grid, and a browser takes a cell beneath them to be in view.
function scrollGridTo(cell) {
  const row = cell.closest('tr');
  const outer = frame.getBoundingClientRect();
  const top = outer.top + frame.querySelector('thead').offsetHeight + MARGIN;
  const bottom = outer.top + frame.clientHeight - MARGIN;
  const left = outer.left + row.cells[0].offsetWidth + MARGIN;
  const right = outer.left + frame.clientWidth - MARGIN;
  const box = cell.getBoundingClientRect();
  const band = row.offsetHeight <= bottom - top ? row.getBoundingClientRect() : box;
  frame.scrollBy(distance(box.left, box.right, left, right), distance(band.top, band.bottom, top, bottom));
}

// The headers stick to the top of the grid's frame, so the window has to show that too.
function reveal(cell) {
  scrollGridTo(cell);
  const { top } = frame.getBoundingClientRect();
  const { bottom } = cell.closest('tr').getBoundingClientRect();
  scrollBy(0, distance(top, bottom + MARGIN, 0, document.documentElement.clientHeight));
}

// Left to itself, the browser would centre the cell and push the headers out of the window.
function focusCell(cell) {
  cell.focus({ preventScroll: true });
  reveal(cell);
}

function filter(params) {
  const [name, mark, tool] = FILTERS.map((key) => (byId('by-' + key).value = params.get(key) ?? ''));
  const line = all('a[data-cells]')[params.get('line') ?? -1];
  const only = line && new Set(line.dataset.cells.split(' '));
  byId('of-line').hidden = !line;
  for (const part of all('[data-tool]')) part.hidden = tool !== '' && part.dataset.tool !== tool;
  for (const cell of cells) cell.disabled = (mark !== '' && !cell.dataset.marks.split(' ').includes(mark)) || (only && !only.has(cell.dataset.cell));
  for (const row of all('tbody tr', frame)) {
    const matches = all('.cell', row).some((cell) => !cell.disabled && !cell.parentElement.hidden);
    row.hidden = !matches || !row.querySelector('.name').textContent.toLowerCase().includes(name.trim().toLowerCase());
  }
  const shown = cells.filter(isShown);
  byId('no-match').hidden = shown.length > 0;
  const first = shown.find((cell) => cell.querySelector('.new')) ?? shown.find((cell) => cell.matches('.bad')) ?? shown[0];
  makeTabStop(first);
  frame.scrollTo(0, 0);
  if (first) scrollGridTo(first);
}

function render() {
  if (!frame) return;
  const params = state();
  const key = JSON.stringify([...FILTERS, 'line'].map((name) => params.get(name)));
  if (key !== filtered) filter(params);
  filtered = key;
  const cell = cells.find(({ dataset }) => dataset.id === params.get('cell'));
  if (dialog.open) dialog.close();
  if (!cell) return;
  // Closing the panel gives the focus back to what had it.
  cell.focus({ preventScroll: true });
  scrollGridTo(cell);
  byId('panel').replaceChildren(byId('cell-' + cell.dataset.cell).content.cloneNode(true));
  dialog.showModal();
  dialog.scrollTop = 0;
}

function go(changes, how = 'pushState') {
  const params = state();
  for (const [key, value] of Object.entries(changes)) value ? params.set(key, value) : params.delete(key);
  history[how](null, '', '#' + params);
  render();
}

function move(event) {
  const cell = event.target.closest('.cell');
  if (!cell || event.altKey || event.ctrlKey || event.metaKey) return;
  const inRow = shownIn(cell.closest('tr'));
  const column = wantedColumn ?? columnOf(cell);
  const vertical = (step) => {
    const rows = shownRows();
    const index = Math.max(0, Math.min(rows.length - 1, rows.indexOf(cell.closest('tr')) + step));
    const gap = (other) => Math.abs(columnOf(other) - column);
    return rows[index] && shownIn(rows[index]).sort((a, b) => gap(a) - gap(b))[0];
  };
  const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE_ROWS, PageDown: PAGE_ROWS };
  const sideways = {
    ArrowLeft: inRow[inRow.indexOf(cell) - 1],
    ArrowRight: inRow[inRow.indexOf(cell) + 1],
    Home: inRow[0],
    End: inRow.at(-1),
  };
  const isVertical = event.key in steps;
  if (!isVertical && !(event.key in sideways)) return;
  event.preventDefault();
  focusCell((isVertical ? vertical(steps[event.key]) : sideways[event.key]) ?? cell);
  wantedColumn = isVertical ? column : undefined;
}

function isBesidePanel({ target, clientX }) {
  return target === dialog && clientX < dialog.getBoundingClientRect().left;
}

// The second half of a double click on a cell lands on the panel that the first half opened, or beside it.
// A drag that selects text also ends in a click, wherever it is released.
function closesPanel(event) {
  if (event.detail > 1) return false;
  return event.target.matches('.close') || (pressedBesidePanel && isBesidePanel(event));
}

async function copy(button) {
  const text = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = 'Copied';
  } catch {
    // A sandboxed page has no clipboard.
    getSelection().selectAllChildren(text);
    button.textContent = 'Selected';
  }
  setTimeout(() => (button.textContent = 'Copy'), 1500);
}

all('a[data-cells]').forEach((link, index) => (link.href = '#line=' + index));
document.addEventListener('pointerdown', (event) => (pressedBesidePanel = isBesidePanel(event)));
document.addEventListener('click', (event) => {
  const { target } = event;
  const cell = target.closest('.cell');
  if (cell) go({ cell: cell.dataset.id });
  else if (closesPanel(event)) go({ cell: '' });
  else if (target.matches('.copy')) copy(target);
  else if (target.matches('a[href^="#"]') && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    history.pushState(null, '', target.getAttribute('href'));
    render();
    byId('results').scrollIntoView();
    const first = cells.find(({ tabIndex }) => tabIndex === 0);
    if (first) focusCell(first);
  }
});
dialog.addEventListener('cancel', (event) => {
  event.preventDefault();
  go({ cell: '' });
});
document.addEventListener('keydown', move);
document.addEventListener('focusin', ({ target, relatedTarget }) => {
  if (!target.matches('.cell')) return;
  makeTabStop(target);
  wantedColumn = undefined;
  // Neither a click nor a return from another window moves the page.
  if (relatedTarget && !target.matches(':active')) reveal(target);
});
// A name is one step back, however many letters it has.
document.addEventListener('input', ({ target }) => {
  const key = target.id.slice('by-'.length);
  go({ [key]: target.value }, key === 'name' && state().has(key) ? 'replaceState' : 'pushState');
});
addEventListener('popstate', render);
document.documentElement.classList.add('scripted');
if (frame) {
  // A tool's name sticks just right of the scenario names, however wide those are.
  const corner = frame.querySelector('td');
  new ResizeObserver(() => frame.style.setProperty('--names', corner.offsetWidth + 'px')).observe(corner);
}
render();
if (frame && location.hash.length > 1) byId('results').scrollIntoView();
`;
