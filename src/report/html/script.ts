/** Filters, keyboard movement, the cell panel and the copy buttons. It reads the page and is given no data. */
export const SCRIPT = `
'use strict';
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const dialog = document.querySelector('dialog');
const cells = all('.cell');
const isShown = (cell) => !cell.closest('[hidden]') && !cell.disabled;

// The grid is one tab stop, so that Tab does not have to pass every cell.
function makeTabStop(stop) {
  for (const cell of cells) cell.tabIndex = cell === stop ? 0 : -1;
}

// In a grid wider than the window, the cell that matters would otherwise lie out of sight.
function reveal(cell) {
  const frame = cell.closest('.scroll');
  frame.scrollLeft = 0;
  const beyond = cell.getBoundingClientRect().right - frame.getBoundingClientRect().right;
  if (beyond > 0) frame.scrollLeft = beyond + frame.clientWidth / 3;
}

function filter() {
  const name = byId('by-name').value.trim().toLowerCase();
  const [mark, tool] = [byId('by-mark').value, byId('by-tool').value];
  for (const part of all('[data-tool]')) part.hidden = tool !== '' && part.dataset.tool !== tool;
  for (const cell of cells) cell.disabled = mark !== '' && cell.dataset.mark !== mark;
  for (const row of all('tbody tr')) {
    const matches = all('.cell', row).some((cell) => !cell.disabled && !cell.parentElement.hidden);
    row.hidden = !matches || !row.querySelector('.name').textContent.toLowerCase().includes(name);
  }
  byId('no-match').hidden = cells.some(isShown);
  const shown = cells.filter(isShown);
  const first = shown.find((cell) => cell.matches('.bad')) ?? shown[0];
  makeTabStop(first);
  if (first) reveal(first);
}

function move(event) {
  const cell = event.target.closest('.cell');
  if (!cell || event.altKey || event.ctrlKey || event.metaKey) return;
  const inRow = all('.cell', cell.closest('tr')).filter(isShown);
  const inColumn = cells.filter((other) => other.parentElement.cellIndex === cell.parentElement.cellIndex && isShown(other));
  const rows = all('tbody tr').filter((row) => !row.hidden);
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

document.addEventListener('click', ({ target }) => {
  const cell = target.closest('.cell');
  if (cell) {
    byId('panel').replaceChildren(byId('cell-' + cell.dataset.cell).content.cloneNode(true));
    dialog.showModal();
    dialog.scrollTop = 0;
  } else if (target === dialog || target.matches('.close')) dialog.close();
  else if (target.matches('.copy')) copy(target);
});
document.addEventListener('keydown', move);
document.addEventListener('focusin', ({ target }) => target.matches('.cell') && makeTabStop(target));
document.addEventListener('input', filter);
document.documentElement.classList.add('scripted');
if (cells.length > 0) filter();
`;
