import type { Cell } from '../../model/cell.js';
import type { FailOn } from '../../model/names.js';
import type { Finding, Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { blamedVersionsOf, failuresOf } from '../../verdict/blame.js';
import { FINDINGS } from '../../verdict/findings/kinds.js';
import { hasVerdict } from '../../verdict/status.js';
import { findWarnings } from '../../verdict/warnings.js';
import { isTool } from '../../versions/version.js';
import { failureKindOf, isExcused } from '../failures.js';
import { subjectName } from '../grid.js';
import { MARKS, type Mark } from '../marks.js';
import { count, formatDuration, listSome } from '../text.js';
import { sumUpBacking } from './backing.js';
import { describeCoverage } from './coverage.js';
import { isUnplanned } from './findings.js';
import { describeReproduction } from './reproduction.js';
import { describeNotShown, describePasses } from './shown.js';
import { shownStatusOf } from './upgrade-sides.js';
import { tallyUpgrades, whyUpgradesFail } from './upgrades.js';

const TOPICS: Readonly<Record<Exclude<FailOn, 'changes'>, string>> = {
  differences: 'plans differ between releases',
  hazards: 'a hazard applies',
  warnings: 'Terraform prints warnings',
};

const TALLIES = {
  pass: 'passed',
  admitted: 'failed',
  expected: 'expected',
  justified: 'justified',
  untested: 'untested',
  'not-applicable': 'not applicable',
};

export interface Conclusion extends Mark {
  /** Sentences that go under the meaning, and say how far it reaches. */
  readonly notes: readonly string[];
}

/** The last line. In a bundle, whether its failure happened again comes before what the pins make of that. */
export function verdictOf(report: Report): Conclusion {
  const usual = { notes: [], ...explainExitCode(report) };
  const reproduction = report.interrupted ? null : describeReproduction(report);
  if (!reproduction) return usual;
  if (report.exitCode !== 0) return { ...usual, meaning: reproduction.text, notes: [usual.meaning] };
  const mark = reproduction.happened ? usual : MARKS.untested;
  return { ...mark, meaning: reproduction.text, notes: ['The exit code is 0, as nothing counts against the pins.'] };
}

function explainExitCode(report: Report): Mark & Partial<Conclusion> {
  switch (report.exitCode) {
    case 0:
      return { symbol: '✓', tone: 'good', ...describePass(report) };
    case 1:
      return { symbol: '✗', tone: 'bad', meaning: `Failed: ${whyFailed(report)}.` };
    case 3:
      return { symbol: '?', tone: 'warn', meaning: `Incomplete: ${whyIncomplete(report)}.` };
    case 130:
      return { symbol: '?', tone: 'warn', meaning: 'Interrupted: these results are partial.' };
  }
}

/** `12 cells in 8.1 s: 9 passed, 1 failed, 2 untested (sandboxed)`. */
export function totalsOf(report: Report): string {
  const { cells, durationMs, upgrades } = report;
  if (upgrades && cells.length === 0) return tallyUpgrades(report).replace(':', ` in ${formatDuration(durationMs)}:`);
  const cached = cells.filter((cell) => cell.cached).length;
  const head = `${count(cells.length, 'cell')}${cached > 0 ? ` (${cached} cached)` : ''} in ${formatDuration(durationMs)}`;
  const [first, other] = new Set(cells.flatMap(({ sandboxed }) => sandboxed ?? []));
  const sandbox = other !== undefined ? ' (some sandboxed)' : first ? ' (sandboxed)' : ' (no sandbox)';
  return cells.length === 0
    ? head
    : `${head}: ${tallyCells(cells)}${first === undefined ? '' : sandbox}${upgrades ? `; ${tallyUpgrades(report)}` : ''}`;
}

/** `9 passed, 1 failed`. */
export function tallyCells(cells: readonly Cell[]): string {
  const groups = groupBy(cells, (cell): string => failureKindOf(cell) ?? cell.status);
  return Object.entries(TALLIES)
    .flatMap(([key, label]) => (groups.has(key) ? [`${groups.get(key)?.length} ${label}`] : []))
    .join(', ');
}

function describePass(report: Report): Pick<Conclusion, 'meaning' | 'notes'> {
  if (report.unreached && report.scenarios.length === 0)
    return { meaning: `Nothing to run: no change since ${report.unreached.ref} reaches a scenario.`, notes: [] };
  if (report.upgrades && report.cells.length === 0) {
    if (report.upgrades.every((upgrade) => shownStatusOf(upgrade) === 'identical'))
      return { meaning: 'Nothing was compared: the sides are identical.', notes: [] };
    const isOld = whyUpgradesFail(report).length > 0 || report.upgrades.some(({ status }) => status === 'untested');
    const why = !isOld
      ? 'nothing is destroyed or replaced'
      : report.changes
        ? 'nothing is new since the baseline'
        : 'a release could not be had';
    return { meaning: `Passed: ${why}.`, notes: ['Not shown: a real apply or refresh.'] };
  }
  const caveat = caveatOf(report);
  const passes = describePasses(report);
  const { backed, gaps } = sumUpBacking(report);
  const notShown = describeNotShown(report, gaps);
  return {
    meaning: ['Passed:', caveat && `${caveat}.`, passes].filter(Boolean).join(' '),
    notes: backed && !caveat ? [backed, notShown] : [`${describeCoverage(report)} ${notShown}`.trimStart()],
  };
}

/** Why exit code 0 means less than that all is well. */
function caveatOf(report: Report): string | null {
  const { cells, findings, settings } = report;
  const kinds = cells.map(failureKindOf);
  const hasOldTrouble =
    kinds.includes('admitted') ||
    whyUpgradesFail(report).length > 0 ||
    unexcused(report) > 0 ||
    findings.some(({ kind }) => FINDINGS[kind].headline) ||
    hasUntestedScenario(report) ||
    settings.failOn.some((topic) => hasAny(topic, report));
  if (hasOldTrouble && report.changes !== null) return 'nothing is new since the baseline';
  if (findings.some(({ kind }) => kind === 'flaky')) return FINDINGS.flaky.headline ?? null;
  if (kinds.includes('expected')) return 'the pins admit no failure but the expected ones';
  if (cells.some(({ status, pin }) => status === 'pass' && pin === 'allows')) return null;
  return 'no release that the pins admit was tested';
}

function hasUntestedScenario({ scenarios, findings }: Report): boolean {
  const names = new Set(findings.flatMap(({ kind, scenario }) => (kind === 'no-resources' ? [scenario] : [])));
  return scenarios.some(({ name, switchedOff }) => names.has(name) && !switchedOff);
}

function hasAny(topic: FailOn, report: Report): boolean {
  return topic !== 'changes' && (topic === 'warnings' ? findWarnings(report) : report[topic]).length > 0;
}

function whyFailed(report: Report): string {
  const errors = report.findings.filter((finding) => finding.severity === 'error');
  const reasons = new Set(
    errors.flatMap(({ kind }) =>
      kind === 'too-loose' ? describeLoose(errors, report) : (FINDINGS[kind].headline ?? []),
    ),
  );
  const { failOn } = report.settings;
  for (const topic of failOn) if (topic !== 'changes' && hasAny(topic, report)) reasons.add(TOPICS[topic]);
  return [...reasons, ...whyUpgradesFail(report)].join('; ') || 'the evidence does not back the pins';
}

/** Names a provider that is to blame, since a reader would take the pin for Terraform's. */
function describeLoose(errors: readonly Finding[], report: Report): string {
  const ids = new Set(errors.flatMap(({ kind, cells }) => (kind === 'too-loose' ? cells : [])));
  const subjects = new Set(
    failuresOf(report)
      .filter(({ id }) => ids.has(id))
      .flatMap(blamedVersionsOf)
      .map(({ subject }) => subject),
  );
  const pins = report.pins.filter(({ subject }) => subjects.has(subject));
  const isUnpinned = pins.length > 0 && pins.every(({ standing }) => standing === 'no-pin');
  const names = [...subjects].every(isTool) ? '' : ` (${listOf([...subjects].map(subjectName))})`;
  return isUnpinned
    ? `a release fails, and there is no pin to exclude it${names}`
    : FINDINGS['too-loose'].headline + names;
}

function whyIncomplete(report: Report): string {
  if (report.findings.some((finding) => finding.kind === 'missing-shard')) return 'a shard is missing';
  const unplanned = report.findings.filter(isUnplanned).flatMap(({ scenario }) => scenario ?? []);
  if (unplanned.length > 0)
    return `no resource was planned${report.scenarios.length > 1 ? ` in ${listSome(unplanned, 3)}` : ''}`;
  const upgrades = report.upgrades?.filter(({ status }) => status === 'untested').length;
  if (upgrades && unexcused(report) === 0) return `${count(upgrades, 'upgrade')} could not be tested`;
  if (!report.cells.some(hasVerdict)) return 'nothing could be tested';
  if (unexcused(report) > 0) return `${count(unexcused(report), 'cell')} could not be tested`;
  return 'the list of releases could not be refreshed';
}

function unexcused(report: Report): number {
  return report.cells.filter((cell) => cell.status === 'untested' && !isExcused(cell, report)).length;
}
