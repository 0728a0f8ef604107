import type { PinReport, Report } from '../../model/report.js';
import { CALLER_FOLDERS, liesIn } from '../../support/folder-names.js';
import { isInside } from '../../support/paths.js';
import { shellCommand } from '../../support/shell.js';
import { hazardsInRange } from '../../verdict/hazards.js';
import { allowsOnlyPasses } from '../../verdict/status.js';
import { isTool } from '../../versions/version.js';
import { subjectName } from '../grid.js';
import type { Mark } from '../marks.js';
import { toRanges } from '../ranges.js';
import { count } from '../text.js';
import { asMinor, asSentence, code, type Detail, type Item, joinPhrases, type Phrase, phrase } from './item.js';
import { describeVerified } from './verified.js';

const STANDINGS: Readonly<Record<PinReport['standing'], Mark>> = {
  backed: { symbol: '✓', tone: 'good', meaning: 'is verified' },
  'partly-backed': { symbol: '✓', tone: 'good', meaning: 'holds on what was run' },
  'could-loosen': { symbol: '·', tone: 'quiet', meaning: 'could be loosened' },
  'too-loose': { symbol: '✗', tone: 'bad', meaning: 'is too loose' },
  'no-pin': { symbol: '·', tone: 'warn', meaning: 'has no pin' },
  invalid: { symbol: '✗', tone: 'bad', meaning: 'is invalid' },
  'no-evidence': { symbol: '?', tone: 'warn', meaning: 'is not verified' },
};

/**
 * Every pin. The short report keeps those that call for a change, and with `allPins` all that no fix has `told` of yet.
 */
export function pinItems(report: Report, allPins: boolean, told: readonly PinReport[]): Item[] {
  return report.pins.flatMap((pin): Item[] => {
    const follows = followsTerraform(pin, report);
    if (follows && pin.declared.length + pin.notes.length === 0) return [];
    // A hazard can make a pin too loose though no run fails, and then no fix names the pin.
    const isNews =
      report.exitCode === 0 ? pin.standing === 'could-loosen' : pin.standing === 'too-loose' && told.length === 0;
    const isChange = isNews && suggestsChange(pin, report) && isMainPin(pin, report);
    const isShown = !follows && !told.includes(pin) && pin !== searchedPin(report) && (allPins || isChange);
    const notes = pin.notes.map((note) => ({ label: 'note', text: [note] }));
    const details = [
      ...asMinor(reachDetails(pin, report)),
      ...asMinor(notes, !allPins || pin.suggested !== null),
      ...(pin.gap ? [{ label: 'try', paste: searchCommand(pin), language: 'sh' as const }] : []),
    ];
    return [{ ...STANDINGS[pin.standing], title: describePin(pin, report), details, known: true, minor: !isShown }];
  });
}

/** The one pin that a search was for, where the verdict tells all there is to say of it. */
export function searchedPin(report: Report): PinReport | undefined {
  if (!report.settings.searched || report.exitCode !== 0) return undefined;
  const [only, ...others] = report.pins.filter((pin) => !followsTerraform(pin, report));
  return others.length === 0 && only?.suggested ? only : undefined;
}

/** OpenTofu follows the Terraform pin, so it is worth a line only when it needs one of its own. */
function followsTerraform({ subject, suggested, dir }: PinReport, { pins }: Report): boolean {
  return subject === 'tofu' && suggested === null && pins.some((pin) => pin.subject === 'terraform' && pin.dir === dir);
}

/** Whether there is a line to write, or a search to run for it. */
export function suggestsChange(pin: PinReport, report: Report): boolean {
  const constraints = constraintsOf(pin, report);
  if (pin.gap) return true;
  return pin.suggested !== null && (constraints.length === 0 || constraints.some((text) => text !== pin.suggested));
}

/** The proposed constraint, or else those declared. */
function constraintsOf(pin: PinReport, report: Report): string[] {
  const proposal = proposalFor(pin, report);
  return proposal === null ? pin.declared.map(({ constraint }) => constraint) : [proposal];
}

/** `required_version ">= 1.3"`, `the aws pin ">= 5.0"` or `the proposed pin ">= 1.0"`. */
export function namePin(subject: string, constraints: readonly string[], isProposed: boolean): Phrase {
  const texts = joinPhrases([...new Set(constraints)].map(quoted), ' with ');
  if (isProposed) return phrase`the proposed ${isTool(subject) ? '' : `${subject} `}pin ${texts}`;
  return isTool(subject) ? phrase`${code('required_version')} ${texts}` : phrase`the ${subject} pin ${texts}`;
}

/** The suggestion as it is written in the code. */
export function pinLine(pin: PinReport): Phrase {
  const { subject, suggested, declared } = pin;
  if (!isTool(subject)) return phrase`${code(`version = "${suggested}"`)} for ${subject}`;
  if (declared.some(({ block }) => block)) return phrase`${code(`opentofu = "${suggested}"`)} (in the language block)`;
  return phrase`${code(`required_version = "${suggested}"`)}${subject === 'tofu' ? ' (for OpenTofu, in a .tofu file)' : ''}`;
}

export function searchCommand({ dir, subject }: PinReport): string {
  return shellCommand(['tfmatrix', 'pin', dir, ...(isTool(subject) ? [] : ['--provider', subject])]);
}

/** How far the runs behind a suggestion reach. */
export function reachDetails({ notRun, subject, alternatives }: PinReport, report: Report): Detail[] {
  const known = Object.entries(report.releases).find(([name]) => name === subject)?.[1] ?? [];
  const ranges = toRanges(notRun, known).join(', ');
  return [
    ...alternatives.map((range) => ({ label: 'or', text: phrase`${quoted(range)}, which also passes` })),
    ...(ranges === ''
      ? []
      : [{ label: 'not run', text: [`${count(notRun.length, 'release')} that it allows: ${ranges}`] }]),
  ];
}

export function proposalFor({ subject }: PinReport, { settings: { proposed } }: Report): string | null {
  if (isTool(subject)) return proposed.core;
  return Object.entries(proposed.providers).find(([name]) => name === subject)?.[1] ?? null;
}

export function describePin(pin: PinReport, report: Report): Phrase {
  const { dir, subject, standing, suggested } = pin;
  const proposal = proposalFor(pin, report);
  const constraints = constraintsOf(pin, report);
  const meaning = allowsOnlyPasses(standing) ? describeVerified(pin, report) : STANDINGS[standing].meaning;
  const forTofu = subject === 'tofu' ? 'for OpenTofu, ' : '';
  const state =
    constraints.length === 0
      ? phrase`nothing pins ${subjectName(subject)}`
      : phrase`${forTofu}${namePin(subject, constraints, proposal !== null)} ${meaning}`;
  const differs = suggested !== null && suggestsChange(pin, report);
  const hazard = hasHazard(pin, report) ? ', but mind the hazard' : '';
  const sentence = phrase`${state}${differs ? phrase`. The runs support ${pinLine(pin)}${hazard}` : ''}.`;
  return dir === '.' ? asSentence(sentence) : phrase`${dir}: ${sentence}`;
}

/** Whether it is the pin of a module that was asked about, and not that of an example or of a child module. */
function isMainPin({ dir }: PinReport, { scenarios }: Report): boolean {
  if (liesIn(CALLER_FOLDERS, dir)) return false;
  return scenarios.some(
    (scenario) =>
      scenario.dir === dir ||
      (liesIn(CALLER_FOLDERS, scenario.dir) && (scenario.folders[0]?.calls.includes(dir) ?? false)),
  );
}

function hasHazard({ dir, subject, suggested }: PinReport, { hazards, releases }: Report): boolean {
  if (!isTool(subject) || suggested === null) return false;
  return hazardsInRange(hazards, suggested, releases[subject] ?? [], subject).some(({ file }) => isInside(dir, file));
}

function quoted(constraint: string): Phrase {
  return [code(`"${constraint}"`)];
}
