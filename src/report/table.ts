import type { Report } from '../model/report.js';
import type { Upgrade } from '../model/upgrade.js';
import { joinBlocks, writeSection } from './markdown/document.js';
import { writePhrase } from './markdown/inline.js';
import { writeResults } from './markdown/results.js';
import { buildOverview } from './overview.js';
import { changesSection } from './summary/changes.js';
import { listGaps } from './summary/closing.js';
import { describeCoverage } from './summary/coverage.js';
import { hasApplied, nameProviders, stepsRun } from './summary/limits.js';
import { listVersions } from './summary/upgrade-sides.js';
import { describeUpgrade, nameUpgrade } from './summary/upgrades.js';

/**
 * A compatibility table for a README. It holds no time and no mark of the cache, so that a committed copy changes
 * only when a result does.
 */
export function renderTable(report: Report): string {
  const hasChanges = Object.values(report.changes ?? {}).some((ids) => ids?.length);
  const mocked = nameProviders(report.cells, ({ mode }) => mode !== 'real').join(', ');
  const scope = `Checked by tfmatrix with ${stepsRun(report).join(', ') || 'no step'}${hasApplied(report) ? '' : '; not with apply'}.`;
  const coverage = describeCoverage(report);
  const gaps = listGaps(report).join('; ');
  return joinBlocks([
    ...writeSection(hasChanges ? changesSection(report) : null, Number.POSITIVE_INFINITY),
    ...writeResults(buildOverview(report, true), false, Number.POSITIVE_INFINITY),
    ...(report.upgrades
      ? [
          report.upgrades
            .map((some) => `- ${writePhrase([`${nameUpgrade(some)}: ${describeUpgrade(some)}${nameVersions(some)}`])}`)
            .join('\n'),
        ]
      : []),
    writePhrase(
      report.upgrades && report.cells.length === 0
        ? ['Checked by tfmatrix, with no cloud.']
        : [
            scope,
            coverage && ` ${coverage}`,
            gaps && ` Not tested: ${gaps}.`,
            mocked && ` Mocked providers: ${mocked}.`,
          ],
    ),
  ]);
}

/** ` (from Terraform 1.9.8, aws 5.100.0 to Terraform 1.9.8, aws 6.46.0)`, or nothing where a side is unknown. */
function nameVersions({ from, to }: Upgrade): string {
  const versions = [from, to].map(listVersions);
  return versions.includes('') ? '' : ` (from ${versions.join(' to ')})`;
}
