import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import type { ReasonCode } from '../../support/reason.js';
import { errorKey } from '../../verdict/same-error.js';
import { isTool } from '../../versions/version.js';
import { errorsOf, isExcused } from '../failures.js';
import { columnOf, listedProviders, TOOL_NAMES } from '../grid.js';
import { markOf } from '../marks.js';
import { describeCells } from '../ranges.js';
import { shorten } from '../text.js';
import { errorDetails, reproDetails, suspectDetails } from './errors.js';
import { code, type Item, phrase } from './item.js';

export const REASONS: Readonly<Record<ReasonCode, string>> = {
  unavailable: 'Release unavailable',
  'provider-unavailable': 'Provider unavailable',
  'module-unavailable': 'Module unavailable',
  download: 'Download failed',
  verification: 'A download failed its verification',
  'needs-input': 'Needs an input from you',
  inference: 'Needs the real provider',
  'mock-fault': "tfmatrix's mock of a provider failed",
  sandbox: 'Needs a file that the sandbox hides',
  unsafe: 'Not safe to apply',
  'faked-state': 'Needs the real state',
  'faked-plan': "Needs the provider's real plan",
  'old-side': 'Already fails before the upgrade',
  timeout: 'Timed out',
  interrupted: 'Interrupted',
  skipped: 'Skipped',
  system: 'Trouble with this machine',
  protocol: 'Not applicable',
  internal: 'A fault in tfmatrix',
};

const LONGEST_REASON = 600;

/** Cells without a verdict, grouped by reason. */
export function untestedItems(report: Report): Item[] {
  const cells = report.cells.filter((cell) => cell.status === 'untested' || cell.status === 'not-applicable');
  return [...groupBy(cells, reasonKey).values()].flatMap((group): Item[] => {
    const [sample] = group;
    if (!sample) return [];
    const { symbol, tone } = markOf(sample);
    const reason = sample.reason ? REASONS[sample.reason.code] : 'No reason recorded';
    const message = shorten(sample.reason?.message ?? '', LONGEST_REASON);
    const varies = group.some((cell) => cell.reason?.message !== sample.reason?.message);
    const why =
      message === ''
        ? []
        : [{ label: 'why', text: [varies ? `${message.replace(/\.$/, '')}; likewise for the rest.` : message] }];
    const repro = errorsOf(sample).length > 0 || sample.reason?.code === 'timeout' ? reproDetails(sample) : [];
    return [
      {
        symbol,
        tone: isExcused(sample, report) ? 'quiet' : tone,
        title: [`${reason}: ${describeCells(group, report.cells).join('; ')}`],
        details: [...errorDetails(sample, true), ...why, ...suspectDetails(sample, report), ...repro],
        place: errorsOf(sample)[0],
        cells: group,
        minor: !group.some((cell) => needsAttention(cell, report)),
      },
    ];
  });
}

/** Whether a cell without a verdict keeps the run from passing, and is not in the baseline. */
function needsAttention(cell: Cell, report: Report): boolean {
  return (
    cell.status === 'untested' && !isExcused(cell, report) && (report.changes?.newlyUntested.includes(cell.id) ?? true)
  );
}

export function outageItems({ outages, settings }: Report): Item[] {
  return [...groupBy(outages, ({ subject }) => subject)].map(([subject, own]) => ({
    symbol: '?',
    tone: 'warn',
    title: phrase`${isTool(subject) ? TOOL_NAMES[subject] : subject} ${code(own.map(({ selector }) => selector).join(', '))} may be out of date`,
    details: [{ label: 'why', text: [own[0]?.message ?? ''] }],
    known: settings.allowMissing,
  }));
}

/** Messages that differ only in the cell's own versions give one reason. */
function reasonKey(cell: Cell): string {
  const [error] = errorsOf(cell);
  // Releases may trace one error to more of our values or fewer.
  if (error && cell.suspects.length > 0) return JSON.stringify([cell.reason?.code, cell.scenario, errorKey(error)]);
  const versions = [columnOf(cell).label, ...listedProviders(cell).map(([, version]) => version)];
  const message = versions.reduce((text, version) => text.replaceAll(version, ''), cell.reason?.message ?? '');
  const inputs = cell.suspects.map((suspect) => suspect.name);
  const ownFault = inputs.length > 0 || errorsOf(cell).length > 0;
  return JSON.stringify([cell.status, cell.reason?.code, message, ownFault && cell.scenario, inputs]);
}
