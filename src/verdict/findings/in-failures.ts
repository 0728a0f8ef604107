import type { Cell } from '../../model/cell.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { listOf, quote } from '../../support/words.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { isLaterStep } from '../../terraform/steps/step.js';
import { isTool } from '../../versions/version.js';
import { blamedVersionsOf, failuresOf, isEvidence, isFlaky, repeatsOf } from '../blame.js';
import { answeringPins } from '../pins/allowed.js';
import { failsInsidePins, failureKey, firstError, isProbe, showsError } from '../status.js';
import { describeVersions, labelOf } from '../words.js';
import type { FindingContext, Found } from './finding.js';

/** Cells that the pins allow and that fail in the same way, for the same reason. */
interface FailureGroup {
  readonly cause: 'too-loose' | 'broken' | 'flaky' | 'unsettled';
  readonly first: Cell;
  readonly alike: readonly Cell[];
}

export function findTooLoose(context: FindingContext): Found[] {
  return describeGroups(context, 'too-loose', ({ first, alike }) => {
    const pins = [...new Set(alike.flatMap((cell) => allowingPins(cell, context)))];
    const allows = pins.length === 0 ? 'No pin excludes' : `${listOf(pins)} ${pins.length > 1 ? 'allow' : 'allows'}`;
    const labels = [...new Set(alike.map((cell) => describeVersions(blamedVersionsOf(cell))))];
    const error = firstError(first);
    return `${allows} ${listOf(labels)}, which ${failsAt(first, labels.length)}.${error?.block ? ` ${headlineOf(error)}.` : ''}`;
  });
}

export function findBroken(context: FindingContext): Found[] {
  return describeGroups(context, 'broken', (group) => {
    const blameProbes = context.runs.filter((run) => isProbe(run) && run.asks === 'blame');
    // With --fail-fast nothing looks for the version to blame, but a retry may still have passed on another one.
    const isElsewhere = (run: Cell): boolean => group.alike.every((cell) => labelOf(cell) !== labelOf(run));
    const pass = context.runs.find((run) => passesStepOf(group.first, run) && isElsewhere(run));
    if (pass && blameProbes.length === 0)
      return `${failsOn(group)}, and passes on ${labelOf(pass)}. No pin is blamed, as no extra run looked for the cause.`;

    const tried = blameProbes.filter(showsError).length;
    const more = tried > 0 ? `, with ${tried} more versions tried` : '';
    return `${failsOn(group)}, and passes on nothing that was run${more}. No pin is blamed.`;
  });
}

export function findFlaky(context: FindingContext): Found[] {
  return describeGroups(context, 'flaky', (group) => {
    const tries = [group.first, ...repeatsOf(group.first, context.runs)];
    return `${failsOn(group)} in ${tries.filter(showsError).length} of ${tries.length} runs. No pin is blamed.`;
  });
}

export function findUnsettled(context: FindingContext): Found[] {
  return describeGroups(
    context,
    'unsettled',
    (group) =>
      `${failsOn(group)}, with other provider versions than any pass had. No pin is blamed, as no run tells the two apart.`,
  );
}

function describeGroups(
  { runs, cells }: FindingContext,
  cause: FailureGroup['cause'],
  describe: (group: FailureGroup) => string,
): Found[] {
  const failures = failuresOf({ cells, probes: runs.filter(isProbe) }).filter(failsInsidePins);
  const groups = groupBy(failures, (cell) => (isFlaky(cell, runs) ? cell.id : failureKey(cell) + cell.blame));
  return [...groups.values()].flatMap((alike) => {
    const [first] = alike as [Cell];
    if (causeOf(first, runs) !== cause) return [];
    return { message: describe({ cause, first, alike }), cells: alike, at: firstError(first), identities: [] };
  });
}

function causeOf(failure: Cell, runs: readonly Cell[]): FailureGroup['cause'] {
  if (isFlaky(failure, runs)) return 'flaky';
  if (failure.blame?.length) return 'too-loose';
  return runs.some((run) => isEvidence(run) && passesStepOf(failure, run)) ? 'unsettled' : 'broken';
}

function passesStepOf(failure: Cell, run: Cell): boolean {
  return run.status === 'pass' && !isLaterStep(failure.step, run.step);
}

/** `fails at plan`, or with several subjects `fail at plan`. */
function failsAt({ status, step }: Cell, subjects = 1): string {
  const verb = status === 'crash' ? (subjects > 1 ? 'crash' : 'crashes') : subjects > 1 ? 'fail' : 'fails';
  return step ? `${verb} at ${step}` : verb;
}

function failsOn({ first, alike }: FailureGroup): string {
  return `It ${failsAt(first)} on ${listOf(alike.map(labelOf))}`;
}

function allowingPins(cell: Cell, { scenario, observations }: FindingContext): string[] {
  const pins = answeringPins(cell, scenario, observations.settings.proposed, blamedVersionsOf(cell));
  const allowing = pins.filter(({ verdict }) => verdict === 'allows');
  return uniqueBy(allowing, ({ subject }) => subject).flatMap(({ subject, constraints }) =>
    constraints.map((constraint) => `${isTool(subject) ? '' : `${subject} `}${quote(constraint)}`),
  );
}
