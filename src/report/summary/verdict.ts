import type { Report } from '../../model/report.js';
import { FINDINGS } from '../../verdict/findings/kinds.js';
import { hasVerdict, reachesNothing } from '../../verdict/status.js';
import { failureKindOf, isExcused } from '../failures.js';
import { MARKS, type Mark } from '../marks.js';
import { isUnchanged } from '../news.js';
import { count, listSome } from '../text.js';
import { isUnplanned } from './findings.js';
import { textOf } from './item.js';
import { describePasses } from './passes.js';
import { describePin, searchedPin } from './pins.js';
import { describeReproduction } from './reproduction.js';
import { tallyCells } from './totals.js';
import { shownStatusOf } from './upgrade-sides.js';
import { describePassedUpgrades, whyUpgradesAreIncomplete } from './upgrade-verdict.js';
import { redUpgrades, tallyUpgrades } from './upgrades.js';
import { failingTopics, whyFailed } from './why-failed.js';

export interface Conclusion extends Mark {
  /** Sentences that go under the meaning. */
  readonly notes: readonly string[];
}

/** The first line. In a bundle, whether its failure happened again comes before what the pins make of that. */
export function verdictOf(report: Report): Conclusion {
  const usual = { notes: [], ...explainExitCode(report) };
  const reproduction = report.interrupted ? null : describeReproduction(report);
  if (!reproduction) return usual;
  if (report.exitCode !== 0) return { ...usual, meaning: reproduction.text, notes: [usual.meaning] };
  const mark = reproduction.happened ? usual : MARKS.untested;
  return { ...mark, meaning: reproduction.text, notes: ['The exit code is 0, as nothing counts against the pins.'] };
}

function explainExitCode(report: Report): Mark {
  switch (report.exitCode) {
    case 0:
      return { ...MARKS.pass, meaning: describePass(report) };
    case 1:
      return { ...MARKS.fail, meaning: whyFailed(report) };
    case 3:
      return { ...MARKS.untested, meaning: `Incomplete: ${whyIncomplete(report)}.` };
    case 130:
      return { ...MARKS.untested, meaning: 'Interrupted: these results are partial.' };
  }
}

function describePass(report: Report): string {
  const { cells, upgrades } = report;
  if (reachesNothing(report) && report.excluded)
    return `Nothing to run: Terragrunt excludes ${listSome(report.excluded, 3)}${report.unreached ? `, and no change since ${report.unreached.ref} reaches another scenario` : ''}.`;
  if (reachesNothing(report)) return `Nothing to run: no change since ${report.unreached?.ref} reaches a scenario.`;
  if (isUnchanged(report))
    return `Nothing is new since the baseline: ${cells.length > 0 ? tallyCells(cells) : tallyUpgrades(report)}.`;
  if (report.changes && hasTrouble(report))
    return `Passed: no failure is new since ${report.base?.ref ?? 'the baseline'}.`;
  if (upgrades && cells.length === 0) return describePassedUpgrades(report);
  const pin = searchedPin(report);
  if (pin) return textOf(describePin(pin, report));
  if (cells.some(({ status, pin }) => status === 'pass' && pin === 'allows'))
    return `Passed: ${describePasses(report)}.${describeHarmless(report)}`;
  return cells.map(failureKindOf).includes('expected')
    ? 'Passed: every failure is an expected one.'
    : 'Passed, but no version that the pins allow was tested.';
}

/** For upgrades that ran beside the cells. */
function describeHarmless({ upgrades = [] }: Report): string {
  const compared = upgrades.map(shownStatusOf).filter((status) => status !== 'identical');
  return compared.length > 0 && !compared.includes('untested') ? ' Nothing is destroyed or replaced.' : '';
}

/** Whether something would have changed the exit code, were it not in the baseline. */
export function hasTrouble(report: Report): boolean {
  const { cells, findings, scenarios, upgrades = [] } = report;
  const isUntested = (name: string | null): boolean =>
    scenarios.some((some) => some.name === name && !some.switchedOff);
  return (
    cells.map(failureKindOf).includes('allowed') ||
    redUpgrades(report).length > 0 ||
    upgrades.some(({ status }) => status === 'untested') ||
    countUntested(report) > 0 ||
    findings.some(
      ({ kind, scenario }) => FINDINGS[kind].headline || (kind === 'no-resources' && isUntested(scenario)),
    ) ||
    failingTopics(report).length > 0
  );
}

function whyIncomplete(report: Report): string {
  if (report.findings.some((finding) => finding.kind === 'missing-shard')) return 'a shard is missing';
  const unplanned = report.findings.filter(isUnplanned).flatMap(({ scenario }) => scenario ?? []);
  if (unplanned.length > 0)
    return `no resource was planned${report.scenarios.length > 1 ? ` in ${listSome(unplanned, 3)}` : ''}`;
  const upgrades = report.upgrades?.filter(({ status }) => status === 'untested').length;
  const untested = countUntested(report);
  if (upgrades && untested === 0) return whyUpgradesAreIncomplete(report);
  if (!report.cells.some(hasVerdict)) return 'nothing could be tested';
  if (untested > 0) return `${untested} of ${count(report.cells.length, 'run')} could not be tested`;
  return 'the list of releases could not be refreshed';
}

function countUntested(report: Report): number {
  return report.cells.filter((cell) => cell.status === 'untested' && !isExcused(cell, report)).length;
}
