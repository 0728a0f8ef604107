import type { Bisection } from '../../model/bisection.js';
import type { Cell } from '../../model/cell.js';
import { explainError } from '../../verdict/why/explain.js';
import { isTool } from '../../versions/version.js';
import { TOOL_NAMES } from '../grid.js';
import { oneLine } from '../text.js';
import { alignColumns, errorLine, joinLines } from './lines.js';

const CHANGES = { broke: 'starts to fail', fixed: 'starts to pass', changed: 'changes' } as const;

/** The answer, the error, and the releases around the change. `verbose` gives each skipped release a line. */
export function renderBisection(bisection: Bisection, { verbose }: { readonly verbose?: boolean } = {}): string {
  const { subject, change, from, to, skipped, error, output, releaseNotes, cells } = bisection;
  const name = isTool(subject) ? TOOL_NAMES[subject] : `provider ${subject}`;
  const cellAt = (version: string): Cell | undefined =>
    cells.find((cell) => (isTool(subject) ? cell.version : cell.providers[subject]?.version) === version);
  const resultAt = (version: string): string => {
    const cell = cellAt(version);
    if (skipped.includes(version)) return `skipped: ${whySkipped(cell)}`;
    if (output) return JSON.stringify(version === from ? output.from : output.to);
    return cell?.status === 'pass' ? 'passes' : `${cell?.status === 'crash' ? 'crashes' : 'fails'} at ${cell?.step}`;
  };
  const bad = cellAt(change === 'fixed' ? from : to);
  const what = `${output ? `Output "${output.name}"` : (bad?.scenario ?? 'It')} ${CHANGES[change]}`;
  const followed = bad?.diagnostics.find(({ summary }) => summary === error);
  const known = bad && followed && explainError(followed, bad, cells);

  const groups: string[][] = [];
  for (const version of skipped) {
    const last = groups.at(-1);
    if (!verbose && last?.[0] && resultAt(last[0]) === resultAt(version)) last.push(version);
    else groups.push([version]);
  }
  const rows = [[from], ...groups, [to]].map(([first = '', ...more]) =>
    more.length === 0
      ? [first, resultAt(first), releaseNotes[first] ?? '']
      : [`${first} to ${more.at(-1)}`, resultAt(first), ''],
  );
  return joinLines([
    oneLine(
      skipped.length === 0 ? `${what} in ${name} ${to}.` : `${what} after ${name} ${from}, and no later than ${to}.`,
    ),
    ...(followed ? [errorLine(followed)] : error === null ? [] : [`  ${oneLine(error)}`]),
    ...(known?.why ? [`  Why: ${known.why}`] : []),
    ...(known?.fix ? [`  Fix: ${known.fix}`] : []),
    '',
    ...alignColumns(rows).map((row) => `  ${row}`),
    ...(bad?.repro ? ['', `See it: ${bad.repro}`] : []),
  ]);
}

function whySkipped(cell: Cell | undefined): string {
  if (cell?.reason) return cell.reason.code.replaceAll('-', ' ');
  return cell?.status === 'pass' ? 'another value' : 'another failure';
}
