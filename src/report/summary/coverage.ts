import type { ResourceBlock } from '../../model/coverage.js';
import type { Report } from '../../model/report.js';
import { blocksOf, isNoneReached, isReached } from '../../verdict/coverage.js';
import { count, listSome } from '../text.js';
import { describeError, MOST_ERRORS, wholeErrorDetails } from './errors.js';
import { asMinor, code, type Item, phrase, remark } from './item.js';

const MOST_NAMED = 30;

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

/** The blocks that no run reached. */
export function nameUnplanned(report: Report): string[] {
  const blocks = measuredBlocks(report);
  return blocks.filter((block) => !isReached(block)).map((block) => nameOf(block, blocks));
}

/** The blocks that were not planned, and the last error of each that failed under every set of inputs. */
export function coverageItems(report: Report): Item[] {
  const blocks = measuredBlocks(report);
  const left = nameUnplanned(report);
  if (left.length === 0) return [];
  const failed = blocks.flatMap((block): Item[] => {
    const { error } = block;
    if (!error || isReached(block)) return [];
    const title = phrase`${code(nameOf(block, blocks))} failed with every input that was tried: ${describeError(error)}`;
    const place = error.file === null ? block : error;
    return [{ symbol: '·', tone: 'warn', title, details: wholeErrorDetails(error), place }];
  });
  // Where nothing was planned, these errors are the reason for the verdict.
  const shown = isNoneReached(blocks) ? MOST_ERRORS : 0;
  return [
    ...asMinor([remark([`Not planned: ${listSome(left, MOST_NAMED)}.`])]),
    ...failed.slice(0, shown),
    ...asMinor(failed.slice(shown)),
  ];
}

function nameOf({ dir, address }: ResourceBlock, all: readonly ResourceBlock[]): string {
  return dir !== '.' && all.some((block) => block.dir !== dir) ? `${address} in ${dir}` : address;
}
