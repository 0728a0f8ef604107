import type { Cell } from '../../model/cell.js';
import type { FailOn } from '../../model/names.js';
import type { Finding, Report } from '../../model/report.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { blamedVersionsOf, failuresOf } from '../../verdict/blame.js';
import { keyOf } from '../../verdict/cells.js';
import { FINDINGS } from '../../verdict/findings/kinds.js';
import { showsError } from '../../verdict/status.js';
import { findWarnings } from '../../verdict/warnings.js';
import { labelOf } from '../../verdict/words.js';
import { subjectName } from '../grid.js';
import { isNewFailure, newsOf } from '../news.js';
import { describeBlamed } from '../ranges.js';
import { count } from '../text.js';
import { pinsOn } from './fix.js';
import { asSentence, code, type Phrase, phrase, textOf } from './item.js';
import { namePin } from './pins.js';
import { runsOfScenarios } from './scenario-runs.js';
import { whyUpgradesFail } from './upgrade-verdict.js';

export type Topic = Exclude<FailOn, 'changes'>;

const TOPICS: Readonly<Record<Topic, string>> = {
  differences: 'plans differ between releases',
  hazards: 'the code has a hazard that no plan shows',
  warnings: 'Terraform prints warnings',
};

/** A longer list of versions is told as a count. */
const LONGEST_LIST = 50;

/** The verdict for exit code 1. With a baseline, it tells only of the failures that are new. */
export function whyFailed(report: Report): string {
  const errors = report.findings.filter(({ severity, kind }) => severity === 'error' && !FINDINGS[kind].isIncomplete);
  const failures = failuresOf(report);
  const ofKind = ([kind, findings]: [Finding['kind'], Finding[]]): Phrase[] => {
    const headline = [FINDINGS[kind].headline ?? ''];
    if (!FINDINGS[kind].isOnFailure) return [headline];
    const ids = new Set(findings.flatMap(({ cells }) => cells));
    const runs = failures.filter((run) => ids.has(run.id) && isNewFailure(run, report));
    if (runs.length === 0) return report.changes ? [] : [headline];
    if (kind === 'too-loose') return [describeTooLoose(runs, report)];
    return [kind === 'broken' ? describeBroken(runs, report) : headline];
  };
  const reasons = [
    ...[...groupBy(errors, ({ kind }) => kind)].flatMap(ofKind),
    ...failingTopics(report).map((topic): Phrase => [TOPICS[topic]]),
    ...whyUpgradesFail(report),
  ];
  if (reasons.length === 0)
    return report.changes ? 'Nothing is new since the baseline, but its failures remain.' : 'The run failed.';
  const hasNew = newsOf(report) !== null && failures.some((run) => isNewFailure(run, report));
  if (hasNew) return `New since the baseline: ${reasons.map(textOf).join('; ')}.`;
  return reasons.map((reason) => `${textOf(asSentence(reason))}.`).join(' ');
}

/** Those of `--fail-on` of which the report has any. */
export function failingTopics(report: Report): Topic[] {
  return report.settings.failOn.flatMap((topic) =>
    topic !== 'changes' && (topic === 'warnings' ? findWarnings(report) : report[topic]).length > 0 ? [topic] : [],
  );
}

/** `required_version ">= 1.9" is too loose: 1.9.8, 1.11.2 fail`. */
function describeTooLoose(runs: readonly Cell[], report: Report): Phrase {
  const versions = new Set(runs.flatMap(blamedVersionsOf).map(keyOf)).size;
  const listed = describeBlamed(runs, [...report.cells, ...report.probes]);
  const named = listed.length > LONGEST_LIST ? count(versions, 'version') : listed;
  const where = report.scenarios.length > 1 ? ` in ${nameOrCount(runs, report)}` : '';
  const failing = `${named} ${versions === 1 ? 'fails' : 'fail'}${where}`;
  const pins = runs
    .flatMap((run) => pinsOn(run, report))
    .filter(({ verdict, constraints }) => verdict === 'allows' && constraints.length > 0);
  const names = uniqueBy(
    pins.map(({ subject, constraints, proposal }) => namePin(subject, constraints, proposal !== undefined)),
    textOf,
  );
  const [first, second] = names;
  const subjects = runs.flatMap(blamedVersionsOf).map(({ subject }) => subjectName(subject));
  if (!first) return [`nothing pins ${listOf(subjects)}, and ${failing}`];
  if (!second) return phrase`${first} is too loose: ${failing}`;
  return [`${names.length} pins are too loose: ${failing}`];
}

function describeBroken(runs: readonly Cell[], report: Report): Phrase {
  const own = runsOfScenarios(runs, report);
  const isEverywhere =
    own.every(({ status }) => status !== 'pass') && new Set(own.filter(showsError).map(labelOf)).size > 1;
  const versions = isEverywhere ? 'every version that was tried' : describeBlamed(runs, report.cells);
  if (report.scenarios.length <= 1) return [`the code fails on ${versions}`];
  const names = new Set(runs.map(({ scenario }) => scenario));
  return phrase`${code(nameOrCount(runs, report))} ${names.size === 1 ? 'fails' : 'fail'} on ${versions}`;
}

/** `vpc and eks`, or `3 of 36 scenarios`. */
function nameOrCount(runs: readonly Cell[], { scenarios }: Report): string {
  const names = [...new Set(runs.map(({ scenario }) => scenario))];
  if (names.length <= 2) return listOf(names);
  return `${names.length} ${names.length < scenarios.length ? `of ${scenarios.length} ` : ''}scenarios`;
}
