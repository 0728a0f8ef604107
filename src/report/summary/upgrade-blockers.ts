import { posix } from 'node:path';
import type { Diagnostic } from '../../model/diagnostic.js';
import type { Report } from '../../model/report.js';
import type { Upgrade } from '../../model/upgrade.js';
import { compareText, groupBy, uniqueBy } from '../../support/collections.js';
import { errorKey } from '../../verdict/same-error.js';
import { explainingLine, explainUpgradeError } from '../../verdict/why/explain.js';
import { findCauses } from '../causes.js';
import { MARKS } from '../marks.js';
import { type Blocker, findBlockers } from '../migration/blockers.js';
import { nameTarget, scenariosOf, targetsOf } from '../migration/targets.js';
import { isNewCause } from '../news.js';
import { listSome } from '../text.js';
import { whyDetails } from './causes.js';
import { describeError, inputDetails, wholeErrorDetails } from './errors.js';
import { code, type Detail, type Item, joinPhrases, type Phrase, placeName } from './item.js';
import { isExcusedUpgrade, isOldNews } from './upgrade-news.js';
import { describePath, noteDetails, sideDetails } from './upgrade-sides.js';

const MOST_ROOTS = 3;

/** Why the upgrades fail: each cause once, with its fix and every place. One that a cell has too is told there. */
export function blockerItems(report: Report): Item[] {
  const ofCells = findCauses(report)
    .filter((cause) => cause.kind === 'allowed' && isNewCause(cause, report))
    .flatMap(({ mistakes }) => mistakes.flatMap(({ error, otherPlaces }) => [error, ...otherPlaces]));
  const told = new Set(ofCells.map(errorKey));
  return findBlockers(report.upgrades ?? [])
    .filter((blocker) => !blocker.every(({ error }) => error && told.has(errorKey(error))))
    .map((blocker, index) => blockerItem(blocker, index === 0, report));
}

/** The short report has one command, under the first cause. */
function blockerItem(blocker: Blocker, isFirst: boolean, report: Report): Item {
  const upgrades = [...new Set(blocker.map(({ run }) => run))];
  // An upgrade that reached the failure over a state shows more than a plan alone.
  const sample = upgrades.find(({ planOnly }) => !planOnly) ?? (upgrades[0] as Upgrade);
  const errors = uniqueBy(
    blocker.flatMap(({ error }) => error ?? []),
    placeName,
  );
  const [error, ...otherPlaces] = errors;
  const explanations = blocker.flatMap(
    ({ run, error: own }) => (own && explainUpgradeError(own, run, run.deprecations)) || [],
  );
  const fix = explanations.find((some) => some.fix)?.fix ?? describeStops(sample);
  const isOnly = isFirst && upgrades.length === 1;
  const details: Detail[] = [
    ...(error ? wholeErrorDetails(error) : []),
    ...whyDetails(explanations),
    ...(fix ? [{ label: 'fix', text: [fix] }] : []),
    ...placeDetails(blocker, report),
    ...targetDetails(upgrades, report),
    ...inputDetails(sample.vars),
    // A ref's name does not say which versions it has.
    ...(isOnly && sample.from.ref !== undefined ? sideDetails(sample) : []),
    ...(isOnly ? noteDetails(sample) : []),
    { label: 'try', paste: sample.repro, language: 'sh', minor: !isFirst },
  ];
  return {
    ...MARKS.fail,
    title: error ? nameError(error) : [`${sample.step ?? 'The run'} ended with no error message`],
    details,
    place: error,
    otherPlaces,
    known: upgrades.every((upgrade) => isExcusedUpgrade(upgrade, report)),
    minor: upgrades.every((upgrade) => isOldNews(upgrade, report)),
  };
}

/** `aws_eip: Unsupported argument "vpc"`. */
function nameError(error: Diagnostic): Phrase {
  const type = /^(?:data\.)?[a-z\d-]+_[\w-]+(?=\.)/.exec(error.block ?? '')?.[0];
  const name = /^(?:An argument named|Blocks of type) ("[\w-]+") (?:is|are) not expected here$/.exec(
    explainingLine(error),
  )?.[1];
  const text = name ? [`${error.summary} ${name}`] : describeError({ ...error, file: null });
  return type ? [code(type), ': ', ...text] : text;
}

function describeStops({ from, via, to, stops }: Upgrade): string | undefined {
  if (!stops) return undefined;
  const result = { destroys: 'destroys something', changes: 'has changes' }[stops.status as string] ?? 'is clean';
  return `Go ${describePath([from, ...via, ...stops.via, to])}, with an apply on each. That ${result}`;
}

/** First the roots' own lines. Then a line for each module, which names the roots that it stops. */
function placeDetails(blocker: Blocker, { upgrades = [] }: Report): Detail[] {
  const hasManyRoots = scenariosOf(upgrades).length > 1;
  const placed = blocker
    .flatMap(({ run, error }) => (error?.file ? { run, error, dir: posix.dirname(error.file) } : []))
    .sort((a, b) => compareText(a.error.file ?? '', b.error.file ?? '') || (a.error.line ?? 0) - (b.error.line ?? 0));
  const moduleDirs = new Set(placed.filter(({ run, dir }) => hasManyRoots && dir !== run.dir).map(({ dir }) => dir));
  const groups = [...groupBy(placed, ({ dir }) => (moduleDirs.has(dir) ? dir : ''))];
  const nameRoots = (own: Blocker): string => listSome(scenariosOf(own.map(({ run }) => run)), MOST_ROOTS);
  const lines = groups
    .sort(([a], [b]) => compareText(a, b))
    .map(([dir, own]): Phrase => {
      const names = [...new Set(own.map(({ error }) => placeName(error)))].map((name) => [code(name)]);
      return [...joinPhrases(names, ', '), dir === '' ? '' : `, a module of ${nameRoots(own)}`];
    });
  const unplaced = hasManyRoots ? blocker.filter(({ error }) => !error?.file) : [];
  return [
    ...lines.map((text, index) => ({ label: index === 0 ? 'at' : '', text })),
    ...(unplaced.length > 0 ? [{ label: 'in', text: [nameRoots(unplaced)] }] : []),
  ];
}

/** Where only one target is blocked, the verdict has named it. */
function targetDetails(upgrades: readonly Upgrade[], report: Report): Detail[] {
  const targets = targetsOf(report).filter((target) => target.upgrades.some(({ status }) => status === 'fail'));
  const own = targets.filter((target) => target.upgrades.some((upgrade) => upgrades.includes(upgrade)));
  const isTold = targets.length === 1 && report.cells.length === 0;
  return [
    {
      label: 'blocks',
      text: [[...new Set(own.map((target) => nameTarget(target, report)))].join('; ')],
      minor: isTold,
    },
  ];
}
