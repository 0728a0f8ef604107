import type { Cell } from '../../model/cell.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { STEPS_BEFORE_PLAN } from '../../terraform/steps/choice.js';
import { inStepOrder } from '../../terraform/steps/step.js';
import { blamedVersionsOf, cures, versionsOf } from '../../verdict/blame.js';
import { coordinatesOf } from '../../verdict/cells.js';
import { hasVerdict, isFailure, isProbe, passesWhole } from '../../verdict/status.js';
import { type Explanation, explainError } from '../../verdict/why/explain.js';
import { describeVersions } from '../../verdict/words.js';
import { compareVersions, isTool, sortVersions } from '../../versions/version.js';
import type { Cause, Mistake } from '../causes.js';
import { markOf } from '../marks.js';
import { explainByUpgrade } from '../migration/blockers.js';
import { isExcusedByBaseline, isNewCause } from '../news.js';
import { describeBlamed } from '../ranges.js';
import { count, listSome } from '../text.js';
import {
  describeError,
  inputDetails,
  MOST_ERRORS,
  otherPlaceDetails,
  reproDetails,
  wholeErrorDetails,
} from './errors.js';
import { fixDetails } from './fix.js';
import { asMinor, type Detail, type Item, type Phrase, phrase } from './item.js';
import { runsOfScenarios } from './scenario-runs.js';

const MOST_NAMED = 3;

/** A failure that the pins allow: where, the error, the versions, the fix, and a command to see it. */
export function causeItem(cause: Cause, report: Report): Item {
  const { runs, sample, mistakes } = cause;
  const peers = runsOfScenarios(runs, report);
  const shown = mistakes.slice(0, MOST_ERRORS);
  const explanations = shown.flatMap((mistake) => explain(mistake, peers, report));
  const rest = mistakes.length - shown.length;
  const details: Detail[] = [
    ...shown.flatMap((mistake, index): Detail[] => [
      ...(index > 0 ? [{ label: 'and', text: describeError(mistake.error) }] : []),
      ...wholeErrorDetails(mistake.error),
      ...otherPlaceDetails(mistake.error, mistake.otherPlaces),
    ]),
    ...(rest > 0 ? [{ label: 'and', text: [count(rest, 'more error')] }] : []),
    { label: sample.status === 'crash' ? 'crashes' : 'fails', text: [describeWhen(cause, peers, report)] },
    ...inputDetails(isProbe(sample) && !STEPS_BEFORE_PLAN.includes(sample.step ?? 'init') ? sample.vars : undefined),
    ...whyDetails(explanations),
    ...fixDetails(cause, [...new Set(explanations.flatMap(({ fix }) => fix ?? []))], report),
    ...reproDetails(sample),
  ];
  return {
    ...markOf(sample),
    title: titleOf(cause),
    details,
    place: mistakes[0]?.error,
    otherPlaces: mistakes[0]?.otherPlaces,
    cells: runs,
    known: runs.every((run) => isExcusedByBaseline(run, report)),
    // The finding on a malformed pin explains its failure.
    minor:
      !isNewCause(cause, report) ||
      (sample.pin === 'malformed' && report.findings.some(({ kind }) => kind === 'malformed-pin')),
  };
}

/** A failure that does not count, in one line. Of those that a pin excludes, the short report keeps the ones at its edge. */
export function knownFailureItem(cause: Cause, report: Report): Item {
  const { kind, runs, sample, mistakes } = cause;
  const peers = runsOfScenarios(runs, report);
  const excuses = {
    expected: 'as expected',
    excluded: 'which the pin excludes',
    allowed: `as it already does at ${report.base?.ref}`,
  };
  const subject = report.scenarios.length > 1 ? `${nameScenarios(runs)}: fails` : 'Fails';
  const lead = `${subject} on ${describeBlamed(runs, peers)}, ${excuses[kind]}:`;
  const explanations = mistakes.slice(0, 1).flatMap((mistake) => explain(mistake, peers, report));
  return {
    ...markOf(sample),
    title: phrase`${lead} ${titleOf(cause)}`,
    details: [
      ...whyDetails(explanations),
      ...asMinor(mistakes.flatMap(({ error, otherPlaces }) => otherPlaceDetails(error, otherPlaces))),
      ...asMinor([{ label: 'step', text: [nameSteps(runs)] }, ...reproDetails(sample)]),
    ],
    place: mistakes[0]?.error,
    cells: runs,
    known: true,
    minor: kind === 'excluded' && !runs.some((run) => isAtEdgeOfPin(run, peers)),
  };
}

function nameScenarios(runs: readonly Pick<Cell, 'scenario'>[]): string {
  return listSome([...new Set(runs.map(({ scenario }) => scenario))], MOST_NAMED);
}

function titleOf({ mistakes: [first], sample }: Cause): Phrase {
  return first ? describeError(first.error) : [`${sample.step ?? 'The run'} ended with no error message`];
}

function explain({ error, run }: Mistake, peers: readonly Cell[], report: Report): Explanation[] {
  const own = peers.filter(({ scenario }) => scenario === run.scenario);
  const explanation = explainError(error, run, own) ?? explainByUpgrade(error, report);
  return explanation ? [explanation] : [];
}

export function whyDetails(explanations: readonly Explanation[]): Detail[] {
  return [...groupBy(explanations, ({ why }) => why)].flatMap(([why, [first]]): Detail[] => [
    ...(why === null ? [] : [{ label: 'why', text: [why] }]),
    ...(first?.source ? [{ label: 'source', text: [{ link: first.source }], minor: true }] : []),
  ]);
}

function nameSteps(runs: readonly Cell[]): string {
  return inStepOrder(runs.map(({ step }) => step)).join(' or ');
}

/** `in vpc, at plan on 1.9.8, 1.11.2; passes on 1.13.5`. */
function describeWhen({ runs, sample }: Cause, peers: readonly Cell[], report: Report): string {
  const scenarios = report.scenarios.length > 1 ? `in ${nameScenarios(runs)}, ` : '';
  const steps = nameSteps(runs);
  return `${scenarios}${steps && `at ${steps} `}on ${describeBlamed(runs, peers)}${describeMinimum(runs)}${describeNearestPass(sample, peers)}`;
}

/** Says why a version was run that the matrix does not list. */
function describeMinimum([only, ...others]: readonly Cell[]): string {
  if (!only || others.length > 0 || !isProbe(only) || only.asks !== 'floor' || only.blame?.length !== 1) return '';
  const minimum = only.standsInFor[only.blame[0] ?? ''];
  return minimum === undefined ? '' : ` (used instead of the minimum version ${minimum}, which is unavailable)`;
}

function describeNearestPass(failure: Cell, peers: readonly Cell[]): string {
  const [blamed, ...others] = blamedVersionsOf(failure);
  if (!blamed || others.length > 0) return '';
  const cured = peers.filter((run) => run.scenario === failure.scenario && cures(run, failure));
  const passes = cured.some(passesWhole) ? cured.filter(passesWhole) : cured;
  const versions = sortVersions(
    passes.flatMap(versionsOf).flatMap(({ subject, version }) => (subject === blamed.subject ? version : [])),
  ).filter((version) => version !== blamed.version);
  const nearest = versions.find((version) => compareVersions(version, blamed.version) > 0) ?? versions.at(-1);
  if (nearest === undefined) return '';
  const verb = passes.some(passesWhole) ? 'passes' : `gets past ${failure.step}`;
  return `; ${verb} on ${describeVersions([{ ...blamed, version: nearest }])}`;
}

/** Whether the next version that ran, below or above the one that the pin excludes, passes or is allowed. */
function isAtEdgeOfPin(failure: Cell, peers: readonly Cell[]): boolean {
  return coordinatesOf(failure).some(({ subject, version }) => {
    if (!failure.excludedBy.includes(subject)) return false;
    const versionOf = (run: Cell): string | null | undefined =>
      isTool(subject) ? (run.tool === subject ? run.version : null) : run.providers[subject]?.version;
    const ran = peers.filter((run) => run.scenario === failure.scenario && hasVerdict(run) && !isProbe(run));
    const versions = sortVersions(ran.flatMap((run) => versionOf(run) ?? []));
    const index = versions.indexOf(version);
    const neighbours = [versions[index - 1], versions[index + 1]].flatMap((next) => next ?? []);
    return ran.some(
      (run) => neighbours.includes(versionOf(run) ?? '') && (!isFailure(run) || !run.excludedBy.includes(subject)),
    );
  });
}
