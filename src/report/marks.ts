import type { Cell } from '../model/cell.js';
import { hasVerdict } from '../verdict/status.js';

export type Tone = 'good' | 'bad' | 'warn' | 'quiet';

/** How a result is shown. The symbol alone tells marks apart, so no format depends on colour. */
export interface Mark {
  readonly symbol: string;
  readonly tone: Tone;
  readonly meaning: string;
}

/** In the order of a legend. */
export const MARKS = {
  pass: { symbol: '✓', tone: 'good', meaning: 'passes' },
  fail: { symbol: '✗', tone: 'bad', meaning: 'fails' },
  crash: { symbol: '!', tone: 'bad', meaning: 'crashes' },
  expected: { symbol: '[✗]', tone: 'warn', meaning: 'fails as expected' },
  'excluded-pass': { symbol: '(✓)', tone: 'good', meaning: 'passes outside the pin' },
  'excluded-fail': { symbol: '(✗)', tone: 'quiet', meaning: 'fails outside the pin' },
  'excluded-crash': { symbol: '(!)', tone: 'quiet', meaning: 'crashes outside the pin' },
  untested: { symbol: '?', tone: 'warn', meaning: 'untested' },
  'not-applicable': { symbol: '–', tone: 'quiet', meaning: 'not applicable' },
} as const satisfies Record<string, Mark>;

export type MarkName = keyof typeof MARKS;

export const CACHED: Mark = { symbol: '*', tone: 'quiet', meaning: 'cached' };

export function markNameOf(cell: Cell): MarkName {
  if (cell.status === 'untested' || cell.status === 'not-applicable') return cell.status;
  if (cell.pin === 'excludes') return `excluded-${cell.status}`;
  return cell.status !== 'pass' && cell.expected ? 'expected' : cell.status;
}

export function markOf(cell: Cell): Mark {
  return MARKS[markNameOf(cell)];
}

/** The marks that occur, in the order of a legend, each with its cells. */
export function groupByMark(cells: readonly Cell[]): { name: MarkName; mark: Mark; cells: Cell[] }[] {
  return (Object.keys(MARKS) as MarkName[])
    .map((name) => ({ name, mark: MARKS[name], cells: cells.filter((cell) => markNameOf(cell) === name) }))
    .filter((group) => group.cells.length > 0);
}

/** When every result is cached the totals say so, and a star on each cell would only be noise. */
export function isPartlyCached(cells: readonly Cell[]): boolean {
  return cells.some((cell) => cell.cached) && cells.some((cell) => hasVerdict(cell) && !cell.cached);
}

export function legendOf(cells: readonly Cell[], markCached: boolean): Mark[] {
  return [...groupByMark(cells).map(({ mark }) => mark), ...(markCached ? [CACHED] : [])];
}

/** Whether a legend has only the marks that need none. */
export function isObvious(legend: readonly Mark[]): boolean {
  return legend.every((mark) => mark === MARKS.pass || mark === MARKS.fail);
}
