import { IN_USE } from '../../model/names.js';
import type { Report } from '../../model/report.js';
import { runsTests } from '../../terraform/steps/choice.js';
import { hasVerdict, reachesNothing } from '../../verdict/status.js';
import { isExcused } from '../failures.js';
import { cellName, listedProviders } from '../grid.js';
import { describeReleases } from '../ranges.js';
import { count, listSome } from '../text.js';
import { describePlanned, measuredBlocks, nameUnplanned } from './coverage.js';
import { hasApplied, hooksOf, nameProviders, stepsNotRun, testFilesOf } from './limits.js';
import { hasTrouble } from './verdict.js';
import { sumUpVerified } from './verified.js';

const MOST_LISTED = 3;

/** The last lines: how much was planned, which pins that verifies, and what was not tested. */
export function closingOf(report: Report): string[] {
  if (reachesNothing(report)) return [];
  if (report.upgrades && report.cells.length === 0) return closingOfUpgrades(report);
  const isClean = report.exitCode === 0 && !hasTrouble(report) && !report.cells.some(({ expected }) => expected);
  const { verified, missing: ends } = isClean ? sumUpVerified(report) : { verified: null, missing: [] };
  const unavailable = report.cells.filter((cell) => isExcused(cell, report)).map(cellName);
  // A root runs on one release, whatever else its pin allows.
  const areRoots = report.cells.every(({ selector }) => selector === IN_USE);
  const missing = areRoots ? [] : ends.filter((name) => !unavailable.includes(name));
  const gaps = [
    ...stepsNotRun(report),
    ...listGaps(report),
    ...(missing.length > 0 ? [`${listSome(missing, MOST_LISTED)} (allowed by the pins)`] : []),
  ];
  return [describeReach(report, verified), gaps.length > 0 ? `Not tested: ${gaps.join('; ')}.` : ''].filter(Boolean);
}

function closingOfUpgrades(report: Report): string[] {
  const isBlocked = report.upgrades?.some(({ status }) => status === 'fail');
  return [
    ...(isBlocked ? ['One error can hide others, so run this again after the fixes.'] : []),
    `Not tested: ${['a real apply or refresh, as no cloud was used', ...listGaps(report)].join('; ')}.`,
  ];
}

function describeReach(report: Report, verified: string | null): string {
  const planned = describePlanned(measuredBlocks(report));
  if (planned === null) return verified === null ? '' : `On these runs ${verified}.`;
  const left = nameUnplanned(report);
  const but = left.length > 0 ? ` (not ${listSome(left, 2)})` : '';
  return `Planned ${planned}${but}${verified === null ? '' : `, on which ${verified}`}.`;
}

/** What the steps that ran left out. */
export function listGaps(report: Report): string[] {
  const { cells, probes, shard, unreached, excluded } = report;
  const hooks = hooksOf(report);
  const passes = cells.filter(({ status }) => status === 'pass');
  const tests = testFilesOf(report).length;
  const untested = cells.filter(({ status }) => status === 'untested');
  const unavailable = untested.filter((cell) => isExcused(cell, report));
  const others = untested.length - unavailable.length;
  const inferred = nameProviders(passes, ({ mode }) => mode === 'inferred');
  const mocked = nameProviders(passes, ({ mode, plan }) => mode !== 'inferred' && plan === 'faked');
  const minimums = probes.filter((probe) => probe.asks === 'floor' && !hasVerdict(probe)).flatMap(listedProviders);
  const some = (names: readonly string[]): string => listSome([...new Set(names)], MOST_LISTED);
  const parts = [
    hasApplied(report) && 'a real apply, refresh or delete',
    tests > 0 && `${count(tests, 'test file')}${runsTests(report.settings.steps) ? '' : ' (--test)'}`,
    mocked.length > 0 && `the real plan of ${some(mocked)} (mocked)`,
    inferred.length > 0 && `the arguments of ${some(inferred)} (no real provider was used)`,
    unavailable.length > 0 && `${describeReleases(unavailable, cells)} (unavailable)`,
    others > 0 && `${count(others, 'run')} with no verdict`,
    minimums.length > 0 && `the minimum version of ${some(minimums.map(([name]) => name))}`,
    hooks.length > 0 && `${some(hooks)} (hooks are not run)`,
    excluded && `${some(excluded)} (excluded in Terragrunt)`,
    unreached?.scenarios.length &&
      `${count(unreached.scenarios.length, 'scenario')} that no change since ${unreached.ref} reaches`,
    shard && shard.total > 1 && `the rest of the matrix (this is shard ${shard.index} of ${shard.total})`,
  ];
  return parts.flatMap((part) => part || []);
}
