import { posix } from 'node:path';
import type { Cell } from '../../model/cell.js';
import type { PinReport, Report } from '../../model/report.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { blamedVersionsOf } from '../../verdict/blame.js';
import { FINDINGS } from '../../verdict/findings/kinds.js';
import { type AnsweringPin, answeringPins } from '../../verdict/pins/allowed.js';
import { showsError } from '../../verdict/status.js';
import { labelOf } from '../../verdict/words.js';
import { compareVersions, isTool } from '../../versions/version.js';
import type { Cause } from '../causes.js';
import { describeBlamed } from '../ranges.js';
import { listSome } from '../text.js';
import { suspectDetails } from './errors.js';
import { asMinor, asSentence, code, type Detail, joinPhrases, type Phrase, phrase, placeName, textOf } from './item.js';
import { pinLine, proposalFor, reachDetails, searchCommand, suggestsChange } from './pins.js';
import { runsOfScenarios } from './scenario-runs.js';

const MOST_PINS = 3;

/** What to do about a failure that the pins allow. `rewrites` are the known ways to mend the code. */
export function fixDetails(cause: Cause, rewrites: readonly string[], report: Report): Detail[] {
  const { sample } = cause;
  const ofCode = rewrites.map((rewrite): Phrase => [rewrite]);
  // A malformed pin allows nothing, and has a finding of its own.
  if (sample.pin === 'malformed') return ofCode.map((text) => ({ label: 'fix', text }));
  if (!sample.blame?.length) return [...unblamedDetails(cause, ofCode, report), ...suspectDetails(sample, report)];

  const pins = blamedPins(cause, report).filter((pin) => suggestsChange(pin, report));
  const edits = describeEdits(pins, cause, report);
  const ways = [
    ofCode.length > 0 ? joinPhrases(ofCode, '; ') : ['change the code'],
    edits.length > 0
      ? joinPhrases(edits, ', and ')
      : [`exclude ${describeBlamed(cause.runs, report.cells)} with a pin`],
  ];
  return [
    { label: 'fix', text: asSentence(joinPhrases(ways, ', or ')) },
    ...asMinor(pins.slice(0, MOST_PINS).flatMap((pin) => reachDetails(pin, report))),
    ...suspectDetails(sample, report),
  ];
}

/** The pins that the runs blame for allowing a failure. */
export function blamedPins({ runs }: Cause, report: Report): PinReport[] {
  const answering = new Set(runs.flatMap((run) => pinsOn(run, report)).map(({ dir, subject }) => `${subject} ${dir}`));
  return report.pins.filter(
    ({ standing, dir, subject }) =>
      (standing === 'too-loose' || standing === 'no-pin') && answering.has(`${subject} ${dir}`),
  );
}

/** The pins on the versions that a failure counts against. */
export function pinsOn(run: Cell, { scenarios, settings }: Report): AnsweringPin[] {
  const scenario = scenarios.find(({ name }) => name === run.scenario);
  return scenario ? answeringPins(run, scenario, settings.proposed, blamedVersionsOf(run)) : [];
}

/** Folders that need the same edit are named together. */
function describeEdits(pins: readonly PinReport[], cause: Cause, report: Report): Phrase[] {
  const edits = pins.map((pin) => ({ pin, text: describeEdit(pin, cause, report) }));
  const groups = [...groupBy(edits, ({ text }) => textOf(text)).values()];
  const shown = groups.slice(0, MOST_PINS).flatMap((alike): Phrase[] => {
    const [first] = alike;
    if (!first) return [];
    const places = [...new Set(alike.flatMap(({ pin }) => placeOf(pin, report)))];
    const where = places.length > 0 ? ` in ${listSome(places, 2)}` : '';
    // A matrix leaves wide gaps around a failure, and the suggestion must give them up. A search may win them back.
    const isCoarse = first.pin.alternatives.length > 0 && !report.settings.searched;
    const sought = first.pin.gap ? 'finds it' : isCoarse ? 'may find a wider range' : null;
    const search = sought === null ? [] : phrase` (${code(searchCommand(first.pin))} ${sought})`;
    return [phrase`${first.text}${where}${search}`];
  });
  return groups.length > shown.length ? [...shown, [`${groups.length - shown.length} more pins (--verbose)`]] : shown;
}

function describeEdit(pin: PinReport, { runs }: Cause, report: Report): Phrase {
  const { subject, gap } = pin;
  if (!gap) return phrase`set ${pinLine(pin)}`;
  const failing = runs.flatMap(blamedVersionsOf).filter((at) => at.subject === subject);
  const name = isTool(subject) ? '' : ` of ${subject}`;
  if (gap.olderPass || failing.some(({ version }) => compareVersions(version, gap.upTo) >= 0))
    return [`exclude ${describeBlamed(runs, report.cells)} with a narrower pin`];
  // The oldest pass may lie far above the true minimum, so it is not suggested.
  return [`${pin.declared.length === 0 ? 'set a' : 'raise the'} minimum version${name}`];
}

/** The line of the folder's own pin, or the folder where it has none. Nothing for a pin that is only proposed. */
function placeOf(pin: PinReport, report: Report): string[] {
  if (proposalFor(pin, report) !== null) return [];
  const own = pin.declared.find(({ file }) => posix.dirname(file) === pin.dir);
  return own ? [placeName(own)] : pin.dir === '.' ? [] : [pin.dir];
}

/** For a failure that no version is shown to cause. */
function unblamedDetails({ runs, sample }: Cause, rewrites: readonly Phrase[], report: Report): Detail[] {
  const findings = report.findings.filter(
    ({ kind, cells }) => FINDINGS[kind].isOnFailure && runs.some(({ id }) => cells.includes(id)),
  );
  const own = runsOfScenarios([sample], report);
  const isBroken = findings.every(({ kind }) => kind === 'broken') && own.every(({ status }) => status !== 'pass');
  if (!isBroken)
    return [
      ...uniqueBy(findings, ({ kind }) => kind).map(({ message }) => ({ label: 'note', text: [message] })),
      ...rewrites.map((text) => ({ label: 'fix', text })),
    ];
  const tried = new Set(own.filter(showsError).map(labelOf)).size;
  const reach =
    tried > 1 ? 'No version that was tried passes, so a pin would not help.' : 'No other version was tried.';
  return [
    { label: 'fix', text: phrase`${rewrites.length > 0 ? joinPhrases(rewrites, '; ') : 'Change the code'}. ${reach}` },
  ];
}
