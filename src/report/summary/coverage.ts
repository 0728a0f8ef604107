import type { ResourceBlock } from '../../model/coverage.js';
import type { Report } from '../../model/report.js';
import { blocksOf, isReached } from '../../verdict/coverage.js';
import { count, listSome } from '../text.js';
import { errorDetails } from './errors.js';
import { code, type Item, phrase, remark } from './item.js';

const MOST_NAMED = 3;
const MOST_ERRORS = 5;

/** The blocks to tell of. None where no run got as far as a plan, as the failure then says it all. */
export function measuredBlocks({ scenarios }: Report): ResourceBlock[] {
  const blocks = blocksOf(scenarios);
  return scenarios.some(({ coverage }) => coverage) || blocks.some(isReached) ? blocks : [];
}

/** `19 of 20 resource blocks`, and what only the module's tests reached. Null where there is no block. */
export function describePlanned(blocks: readonly ResourceBlock[]): string | null {
  if (blocks.length === 0) return null;
  const planned = blocks.filter((block) => block.planned).length;
  const tested = blocks.filter(isReached).length - planned;
  return `${planned} of ${count(blocks.length, 'resource block')}${tested > 0 ? ` (and ${tested} more in tests)` : ''}`;
}

/** `Planned 19 of 20 resource blocks.`, or nothing. */
export function describeCoverage(report: Report): string {
  const planned = describePlanned(measuredBlocks(report));
  return planned === null ? '' : `Planned ${planned}.`;
}

/** The blocks that were not planned, and the last error of each that failed under every set of inputs. */
export function coverageItems(report: Report): Item[] {
  const blocks = measuredBlocks(report);
  const left = blocks.filter((block) => !isReached(block));
  // The last lines of a pass give the figure.
  if (blocks.length === 0 || (left.length === 0 && report.exitCode === 0)) return [];
  const hasFolders = new Set(blocks.map(({ dir }) => dir)).size > 1;
  const nameOf = ({ dir, address }: ResourceBlock): string =>
    hasFolders && dir !== '.' ? `${address} in ${dir}` : address;
  const names = left.length > 0 ? ` Not planned: ${listSome(left.map(nameOf), MOST_NAMED)}.` : '';
  const failed = left.flatMap((block): Item[] => {
    const { error } = block;
    if (!error) return [];
    const title = phrase`${code(nameOf(block))} failed with every set of inputs that was tried.`;
    const details = errorDetails({ diagnostics: [error] }, false);
    return [{ symbol: '·', tone: 'warn', title, details, place: error.file === null ? block : error }];
  });
  const rest = failed.length - MOST_ERRORS;
  return [
    remark([describeCoverage(report) + names]),
    ...failed.slice(0, MOST_ERRORS),
    ...(rest > 0 ? [remark([`and ${count(rest, 'more block')} that failed, in the JSON and HTML reports`])] : []),
  ];
}
