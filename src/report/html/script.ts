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
let filtered;

// The grid is one tab stop, so that Tab does not have to pass every cell.
function makeTabStop(stop) {
  for (const cell of cells) cell.tabIndex = cell === stop ? 0 : -1;
}

// The headers lie over the grid, and a browser takes a cell beneath them to be in view.
function reveal(cell) {
  const [box, outer] = [cell.getBoundingClientRect(), frame.getBoundingClientRect()];
  const left = cell.closest('tr').cells[0].getBoundingClientRect().right + 8;
  const top = outer.top + frame.querySelector('thead').offsetHeight + 8;
  frame.scrollLeft += Math.min(0, box.left - left) || Math.max(0, box.right + 8 - outer.left - frame.clientWidth);
  frame.scrollTop += Math.min(0, box.top - top) || Math.max(0, box.bottom + 8 - outer.top - frame.clientHeight);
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
  const first = shown.find((cell) => cell.matches('.new')) ?? shown.find((cell) => cell.matches('.bad')) ?? shown[0];
  makeTabStop(first);
  frame.scrollTo(0, 0);
  if (first) reveal(first);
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
  cell.focus();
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
  const inRow = all('.cell', cell.closest('tr')).filter(isShown);
  const inColumn = cells.filter((other) => other.parentElement.cellIndex === cell.parentElement.cellIndex && isShown(other));
  const rows = all('tbody tr', frame).filter((row) => !row.hidden);
  const vertical = (step) =>
    inColumn[inColumn.indexOf(cell) + step] ??
    rows[rows.indexOf(cell.closest('tr')) + step]?.querySelector('td:not([hidden]) .cell:enabled');
  const targets = {
    ArrowLeft: inRow[inRow.indexOf(cell) - 1],
    ArrowRight: inRow[inRow.indexOf(cell) + 1],
    ArrowUp: vertical(-1),
    ArrowDown: vertical(1),
    Home: inRow[0],
    End: inRow.at(-1),
    PageUp: inColumn[Math.max(0, inColumn.indexOf(cell) - 10)],
    PageDown: inColumn[inColumn.indexOf(cell) + 10] ?? inColumn.at(-1),
  };
  if (!(event.key in targets)) return;
  event.preventDefault();
  targets[event.key]?.focus();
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
document.addEventListener('click', (event) => {
  const { target } = event;
  const cell = target.closest('.cell');
  if (cell) go({ cell: cell.dataset.id });
  else if (target === dialog || target.matches('.close')) go({ cell: '' });
  else if (target.matches('.copy')) copy(target);
  else if (target.matches('a[href^="#"]') && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    history.pushState(null, '', target.getAttribute('href'));
    render();
    byId('results').scrollIntoView();
    cells.find(({ tabIndex }) => tabIndex === 0)?.focus();
  }
});
dialog.addEventListener('cancel', (event) => {
  event.preventDefault();
  go({ cell: '' });
});
document.addEventListener('keydown', move);
document.addEventListener('focusin', ({ target }) => {
  if (!target.matches('.cell')) return;
  makeTabStop(target);
  if (!target.matches(':active')) reveal(target);
});
// A name is one step back, however many letters it has.
document.addEventListener('input', ({ target }) => {
  const key = target.id.slice('by-'.length);
  go({ [key]: target.value }, key === 'name' && state().has(key) ? 'replaceState' : 'pushState');
});
addEventListener('popstate', render);
document.documentElement.classList.add('scripted');
render();
if (frame && location.hash.length > 1) byId('results').scrollIntoView();
`;
