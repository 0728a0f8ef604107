import { posix } from 'node:path';
import type { ResourceBlock } from '../model/coverage.js';
import type { Report } from '../model/report.js';
import { compareText, groupBy } from '../support/collections.js';
import { blocksOf, isReached } from '../verdict/coverage.js';
import { oneLine } from './text.js';

/**
 * Coverage for genhtml and Codecov. Each resource block is a function, and all of its lines count as run if it was
 * planned or tested. Paths start at the top of the repository where the report has an `origin`, and else at matrix.yml.
 */
export function renderLcov({ scenarios, origin }: Report): string {
  const own = blocksOf(scenarios).filter(({ remote }) => !remote);
  return [...groupBy(own, ({ file }) => posix.join(origin?.folder ?? '', file))]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([path, blocks]) => writeFile(path, blocks))
    .map((line) => `${oneLine(line)}\n`)
    .join('');
}

function writeFile(path: string, blocks: readonly ResourceBlock[]): string[] {
  const lines = new Map<number, number>();
  for (const block of blocks.toSorted((a, b) => a.line - b.line)) {
    // In a JSON file, blocks can share a line. It counts as run only if they all were reached.
    for (let line = block.line; line <= block.endLine; line++)
      lines.set(line, Math.min(lines.get(line) ?? 1, Number(isReached(block))));
  }
  return [
    'TN:',
    `SF:${path}`,
    ...blocks.map(({ line, address }) => `FN:${line},${address}`),
    ...blocks.map((block) => `FNDA:${Number(isReached(block))},${block.address}`),
    `FNF:${blocks.length}`,
    `FNH:${blocks.filter(isReached).length}`,
    ...[...lines].map(([line, hits]) => `DA:${line},${hits}`),
    `LF:${lines.size}`,
    `LH:${[...lines.values()].filter(Boolean).length}`,
    'end_of_record',
  ];
}
