import type { Cell } from '../../model/cell.js';
import type { Finding, PinReport, Report } from '../../model/report.js';
import { uniqueBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { STEPS_BEFORE_PLAN } from '../../terraform/steps/choice.js';
import { inStepOrder } from '../../terraform/steps/step.js';
import { blamedVersionsOf, cures } from '../../verdict/blame.js';
import { FINDINGS } from '../../verdict/findings/kinds.js';
import { type AnsweringPin, answeringPins } from '../../verdict/pins/allowed.js';
import { isProbe, passesWhole } from '../../verdict/status.js';
import { compareVersions, isTool, sortVersions } from '../../versions/version.js';
import { errorsOf, type FailureGroup } from '../failures.js';
import { markOf } from '../marks.js';
import { describeReleases } from '../ranges.js';
import { errorDetails, inputDetails, reproDetails, suspectDetails } from './errors.js';
import { code, type Detail, type Item, joinPhrases, type Phrase, phrase, textOf } from './item.js';
import { describeDeclared, suggestionDetails, suggestsChange } from './pins.js';

export function failureItem(group: FailureGroup, report: Report): Item {
  const { kind, cells, sample } = group;
  const steps = inStepOrder(cells.map(({ step }) => step)).join(' or ');
  const verb = `${sample.status === 'crash' ? 'crashes' : 'fails'}${steps && ` at ${steps}`}`;
  const advice = kind === 'admitted' ? [...pinDetails(group, report), ...suspectDetails(sample, report)] : [];
  const details = [
    ...errorDetails(sample, kind !== 'admitted'),
    ...inputDetails(isProbe(sample) && !STEPS_BEFORE_PLAN.includes(sample.step ?? 'init') ? sample.vars : undefined),
    ...advice,
    ...reproDetails(sample),
  ];
  const { symbol, tone } = markOf(sample);
  return {
    symbol,
    tone,
    title: [`${sample.scenario} ${verb} on ${describeReleases(cells, report.cells)}`],
    // A reason and a command explain themselves, and take fewer lines without labels.
    details: kind === 'admitted' ? details : details.map((detail) => ({ ...detail, label: '' })),
    place: errorsOf(sample)[0],
    cells,
    known: kind !== 'admitted' || isOldNews(group, report),
  };
}

/** Under --only-new, the finding on a failure that the baseline already had is only a warning. */
function isOldNews(group: FailureGroup, report: Report): boolean {
  const excused = findingsOn(group, report).filter(({ severity }) => severity === 'warning');
  return group.cells.every(({ id }) => excused.some((finding) => finding.cells.includes(id)));
}

/** The pins that the evidence blames for letting a group's failures in. */
export function blamedPins({ cells }: FailureGroup, report: Report): PinReport[] {
  const judges = cells.flatMap((cell) => judgesOf(cell, report));
  return report.pins.filter(
    (pin) =>
      (pin.standing === 'too-loose' || pin.standing === 'no-pin') &&
      judges.some(({ dir, subject }) => dir === pin.dir && subject === pin.subject),
  );
}

function pinDetails(group: FailureGroup, report: Report): Detail[] {
  // A malformed pin admits nothing, and has a finding of its own.
  if (group.sample.pin === 'malformed') return [];
  const blamed = blamedPins(group, report);
  if (group.sample.blame?.length === 0)
    return findingsOn(group, report).map(({ message }) => ({ label: 'cause', text: [message] }));
  const judges = group.cells.flatMap((cell) => judgesOf(cell, report));
  const guilty = judges.filter(({ subject }) => blamed.some((pin) => pin.subject === subject));
  const pins = uniqueBy((guilty.length > 0 ? guilty : judges).flatMap(describeJudge), textOf);
  const them = group.cells.length === 1 ? 'it' : 'them';
  const admits = phrase`${joinPhrases(pins, ' and ')} ${pins.length === 1 ? 'admits' : 'admit'} ${them}: too loose`;
  const providers = uniqueBy(judges, ({ subject }) => subject).flatMap(({ subject }) =>
    isTool(subject) ? [] : subject,
  );
  const none = `none of its own${providers.length > 0 ? ` for ${listOf(providers)}` : ''}, so nothing rules ${them} out`;
  return [
    ...causeDetails(group.sample, report),
    { label: 'pin', text: pins.length === 0 ? [none] : admits },
    ...blamed.filter(suggestsChange).flatMap((pin) => suggestionDetails(pin, report, blamed.length > 1)),
  ];
}

/** The runs behind the blame on a provider whose version the matrix did not choose. */
function causeDetails(failure: Cell, { probes, cells }: Report): Detail[] {
  const isChosen = (subject: string): boolean =>
    isTool(subject) || (!isProbe(failure) && Boolean(failure.providers[subject]?.listed));
  const passes = [...cells, ...probes].filter((run) => run.scenario === failure.scenario && cures(run, failure));
  return blamedVersionsOf(failure).flatMap(({ subject, version }): Detail[] => {
    const passing = sortVersions(passes.flatMap(({ providers }) => providers[subject]?.version ?? []));
    const nearest = passing.find((other) => compareVersions(other, version) > 0) ?? passing.at(-1);
    if (isChosen(subject) || nearest === undefined) return [];
    const floor = isProbe(failure) ? failure.standsInFor[subject] : undefined;
    const role =
      !isProbe(failure) || failure.vars
        ? ''
        : floor === undefined
          ? ', the floor,'
          : `, standing in for the floor ${floor},`;
    return [
      {
        label: 'cause',
        text: [
          `${subject} ${version}${role} fails; the nearest version that ${passes.some(passesWhole) ? 'passes' : `gets past ${failure.step}`} is ${nearest}`,
        ],
      },
    ];
  });
}

function findingsOn({ cells }: FailureGroup, { findings }: Report): Finding[] {
  return findings.filter(
    (finding) => FINDINGS[finding.kind].isOnFailure && cells.some(({ id }) => finding.cells.includes(id)),
  );
}

function judgesOf(cell: Cell, { scenarios, settings }: Report): AnsweringPin[] {
  const scenario = scenarios.find(({ name }) => name === cell.scenario);
  return scenario ? answeringPins(cell, scenario, settings.proposed, blamedVersionsOf(cell)) : [];
}

function describeJudge({ subject, declared, proposal }: AnsweringPin): Phrase[] {
  const name = isTool(subject) ? '' : `${subject} `;
  return (
    proposal?.map((constraint) => phrase`the proposed ${name}${code(`"${constraint}"`)}`) ??
    describeDeclared(declared).map((pin) => phrase`${name}${pin}`)
  );
}
