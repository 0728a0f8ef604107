import type { Bisection } from '../../model/bisection.js';
import type { Cell } from '../../model/cell.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { isTool } from '../../versions/version.js';
import { TOOL_NAMES } from '../grid.js';
import { oneLine } from '../text.js';
import { alignColumns, joinLines } from './lines.js';

export function renderBisection({
  subject,
  change,
  from,
  to,
  skipped,
  error,
  output,
  releaseNotes,
  cells,
}: Bisection): string {
  const name = isTool(subject) ? TOOL_NAMES[subject] : `provider ${subject}`;
  const cellAt = (version: string): Cell | undefined =>
    cells.find((cell) => (isTool(subject) ? cell.version : cell.providers[subject]?.version) === version);
  const resultAt = (version: string): string => {
    const cell = cellAt(version);
    if (output && !skipped.includes(version)) return JSON.stringify(version === from ? output.from : output.to);
    if (!skipped.includes(version))
      return cell?.status === 'pass' ? 'passes' : `${cell?.status === 'crash' ? 'crashes' : 'fails'} at ${cell?.step}`;
    return `skipped: ${cell?.reason?.code ?? (cell?.status === 'pass' ? 'another value' : 'another failure')}`;
  };
  const what = output ? `Output "${output.name}" changed` : change === 'broke' ? 'It broke' : 'It was fixed';
  const bad = cellAt(change === 'fixed' ? from : to);
  const followed = bad?.diagnostics.find(({ summary }) => summary === error);
  return joinLines([
    '',
    oneLine(
      skipped.length === 0 ? `${what} in ${name} ${to}.` : `${what} after ${name} ${from}, and no later than ${to}.`,
    ),
    ...(error === null ? [] : [`    ${oneLine(followed ? headlineOf(followed) : error)}`]),
    '',
    ...alignColumns(
      [from, ...skipped, to].map((version) => [' ', version, resultAt(version), releaseNotes[version] ?? '']),
    ),
    ...(bad?.repro ? ['', `See it: ${bad.repro}`] : []),
  ]);
}
