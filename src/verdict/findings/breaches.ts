import type { ScenarioInfo } from '../../execution/scenario-info.js';
import type { ProposedPins } from '../../pins/pin.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { listOf, quote } from '../../support/words.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { isLaterStep } from '../../terraform/steps/step.js';
import { isTool } from '../../versions/version.js';
import { culpritsOf, failuresOf, isFlaky, isProbe, repeatsOf } from '../blame.js';
import type { Cell } from '../cell/cell.js';
import { failureKey, firstError, isBreach } from '../cells.js';
import { answeringPins } from '../pins/admission.js';
import type { Finding } from '../report.js';
import { showsError } from '../symptoms.js';
import { describeVersions, labelOf } from '../words.js';
import { makeFinding } from './finding.js';

/** One finding for each way that admitted cells and floors fail, of the kind that the other runs show it to be. */
export function findBreaches(scenario: ScenarioInfo, runs: readonly Cell[], proposed: ProposedPins): Finding[] {
  const breaches = failuresOf({ cells: runs.filter((run) => !isProbe(run)), probes: runs.filter(isProbe) }).filter(
    isBreach,
  );
  const keyFor = (cell: Cell): string => (isFlaky(cell, runs) ? cell.id : failureKey(cell) + cell.blame);
  return [...groupBy(breaches, keyFor).values()].map((alike) => {
    const [first] = alike as [Cell];
    const [one, many] = first.status === 'crash' ? ['crashes', 'crash'] : ['fails', 'fail'];
    const error = firstError(first);
    const at = first.step ? ` at ${first.step}` : '';
    const finding = (kind: Finding['kind'], message: string): Finding =>
      makeFinding(kind, scenario.name, message, alike, error);
    const where = listOf(alike.map(labelOf));
    if (isFlaky(first, runs)) {
      const tries = [first, ...repeatsOf(first, runs)];
      return finding(
        'flaky',
        `It ${one}${at} on ${where} in ${tries.filter(showsError).length} of ${tries.length} runs. No pin is blamed.`,
      );
    }
    if (!first.blame?.length) {
      const tried = runs.filter((run) => isProbe(run) && run.asks === 'blame' && showsError(run)).length;
      return runs.some((run) => run.status === 'pass' && !isLaterStep(first.step, run.step))
        ? finding(
            'unsettled',
            `It ${one}${at} on ${where}, with other provider versions than any pass had. No pin is blamed, as no run tells the two apart.`,
          )
        : finding(
            'broken',
            `It ${one}${at} on ${where}, and passes on nothing that was run${tried > 0 ? `, with ${tried} more versions tried` : ''}. No pin is blamed.`,
          );
    }
    const pins = [...new Set(alike.flatMap((cell) => admittingPins(cell, scenario, proposed)))];
    const admits = pins.length === 0 ? 'No pin excludes' : `${listOf(pins)} ${pins.length > 1 ? 'admit' : 'admits'}`;
    const labels = [...new Set(alike.map((cell) => describeVersions(culpritsOf(cell))))];
    return finding(
      'too-loose',
      `${admits} ${listOf(labels)}, which ${labels.length > 1 ? many : one}${at}.${error?.block ? ` ${headlineOf(error)}.` : ''}`,
    );
  });
}

function admittingPins(cell: Cell, scenario: ScenarioInfo, proposed: ProposedPins): string[] {
  const admitting = answeringPins(cell, scenario, proposed, culpritsOf(cell)).filter(
    ({ verdict }) => verdict === 'allows',
  );
  return uniqueBy(admitting, ({ subject }) => subject).flatMap(({ subject, constraints }) =>
    constraints.map((constraint) => `${isTool(subject) ? '' : `${subject} `}${quote(constraint)}`),
  );
}
