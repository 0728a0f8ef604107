import type { PinReport, Report } from '../../model/report.js';
import type { DeclaredPin } from '../../model/scenario.js';
import { groupBy } from '../../support/collections.js';
import { isInside } from '../../support/paths.js';
import { shellCommand } from '../../support/shell.js';
import { hazardsInRange } from '../../verdict/hazards.js';
import { allowsOnlyPasses } from '../../verdict/status.js';
import { isTool } from '../../versions/version.js';
import { TOOL_NAMES } from '../grid.js';
import type { Mark } from '../marks.js';
import { toRanges } from '../ranges.js';
import { count } from '../text.js';
import { describeBacking } from './backing.js';
import { code, type Detail, type Item, joinPhrases, type Phrase, phrase, placeName } from './item.js';

const STANDINGS: Readonly<Record<PinReport['standing'], Mark>> = {
  backed: { symbol: '✓', tone: 'good', meaning: 'is backed' },
  'partly-backed': { symbol: '✓', tone: 'good', meaning: 'holds on what was run' },
  'could-loosen': { symbol: '·', tone: 'quiet', meaning: 'could be loosened' },
  'too-loose': { symbol: '✗', tone: 'bad', meaning: 'is too loose' },
  'no-pin': { symbol: '·', tone: 'warn', meaning: 'has no pin' },
  invalid: { symbol: '✗', tone: 'bad', meaning: 'is invalid' },
  'no-evidence': { symbol: '?', tone: 'warn', meaning: 'has no evidence' },
};

/** Every pin with all that is known of it, or in brief those that call for a change and are not yet `covered`. */
export function pinItems(report: Report, allPins: boolean, covered: readonly PinReport[]): Item[] {
  return report.pins.flatMap((pin): Item[] => {
    const { symbol, tone } = STANDINGS[pin.standing];
    const title = describePin(pin, report);
    const full = { symbol, tone, title, details: fullDetails(pin, report), known: true };
    if (allPins) return pin.declared.length + full.details.length === 0 && pin.subject === 'tofu' ? [] : [full];
    if (isInnerDetail(pin, report)) return [];
    // OpenTofu follows the Terraform pin, so it is worth a line only when it needs one of its own.
    const isOnlyTool = !report.pins.some((other) => other.subject === 'terraform' && other.dir === pin.dir);
    if (pin.subject === 'tofu' && pin.suggested === null && !isOnlyTool) return [];
    if (proposalFor(pin, report) !== null) return [full];
    if (covered.includes(pin) || allowsOnlyPasses(pin.standing)) return [];
    // Cells that could not run have already said why.
    if (pin.standing === 'no-evidence' && report.exitCode !== 0) return [];
    if (!suggestsChange(pin) || pin.suggested === null) return [full];
    const warning = hasHazard(pin, report) ? ', but mind the hazard' : '';
    const advice = phrase`; the evidence supports ${quoted(pin.suggested)}${fileFor(pin)}${warning}`;
    return [{ ...full, title: [...title, ...advice], details: [] }];
  });
}

/** Whether there is a line to write, or a search to run for it. */
export function suggestsChange({ suggested, declared, gap }: PinReport): boolean {
  if (gap) return true;
  return suggested !== null && (declared.length === 0 || declared.some(({ constraint }) => constraint !== suggested));
}

/** Each distinct constraint with the place that declares it. */
export function describeDeclared(pins: readonly DeclaredPin[]): Phrase[] {
  return [...groupBy(pins, (pin) => pin.constraint)].map(([constraint, alike]) => {
    const [first = '', ...rest] = new Set(alike.map(placeName));
    return phrase`${quoted(constraint)} (${first}${rest.length === 0 ? '' : ` and ${rest.length} more`})`;
  });
}

/** The line to write in place of a pin, and how far the evidence for it goes. */
export function suggestionDetails(pin: PinReport, report: Report, nameFolder: boolean): Detail[] {
  if (pin.gap)
    return [{ label: 'floor', text: [`lies between ${pin.gap.above} and ${pin.gap.upTo}`] }, searchDetail(pin)];
  // A matrix leaves wide gaps around a failure, and the suggestion must give them up. A search may win them back.
  const isCoarse = pin.alternatives.length > 0 && !report.settings.searched;
  return [
    ...lineDetails(pin, nameFolder),
    ...notRunDetails(pin, report, 3),
    ...pin.alternatives.map(alternativeDetail),
    ...(isCoarse ? [searchDetail(pin)] : []),
  ];
}

function searchDetail({ dir, subject }: PinReport): Detail {
  const search = shellCommand(['tfmatrix', 'pin', dir, ...(isTool(subject) ? [] : ['--provider', subject])]);
  return { label: 'refine', text: phrase`${code(search)} searches the releases in between` };
}

function lineDetails(pin: PinReport, nameFolder: boolean): Detail[] {
  if (pin.suggested === null) return [];
  const folder = nameFolder && pin.dir !== '.' ? ` in ${pin.dir}` : '';
  const where = `${fileFor(pin)}${folder}`;
  const line = isTool(pin.subject)
    ? `${hasLanguage(pin) ? 'opentofu' : 'required_version'} = "${pin.suggested}"${where && `  #${where}`}`
    : `version = "${pin.suggested}"  # of ${pin.subject}${where}`;
  return [{ label: 'pin it', paste: line, language: 'hcl' }];
}

function fullDetails(pin: PinReport, report: Report): Detail[] {
  const proposal = proposalFor(pin, report);
  const differs = proposal === null ? suggestsChange(pin) : proposal !== pin.suggested;
  return [
    ...(differs ? lineDetails(pin, false) : []),
    ...pin.alternatives.map(alternativeDetail),
    ...notRunDetails(pin, report, Number.POSITIVE_INFINITY),
    ...pin.notes.map((note) => ({ label: 'note', text: [note] })),
    ...(pin.gap ? [searchDetail(pin)] : []),
  ];
}

function alternativeDetail(range: string): Detail {
  return { label: 'or', text: phrase`${quoted(range)}, which also passes` };
}

function notRunDetails({ notRun, subject }: PinReport, report: Report, mostRanges: number): Detail[] {
  if (notRun.length === 0) return [];
  const known = Object.entries(report.releases).find(([name]) => name === subject)?.[1] ?? [];
  const ranges = toRanges(notRun, known);
  const which = ranges.length > mostRanges ? '' : `: ${ranges.join(', ')}`;
  return [{ label: 'not run', text: [`${count(notRun.length, 'release')} that it admits${which}`] }];
}

function describePin(pin: PinReport, report: Report): Phrase {
  const subject = isTool(pin.subject) ? TOOL_NAMES[pin.subject] : pin.subject;
  const folder = pin.dir === '.' ? '' : `${pin.dir}: `;
  const proposal = proposalFor(pin, report);
  const meaning = allowsOnlyPasses(pin.standing) ? describeBacking(pin, report) : STANDINGS[pin.standing].meaning;
  if (proposal !== null) return phrase`${folder}the proposed ${subject} pin ${quoted(proposal)} ${meaning}`;
  if (pin.declared.length === 0) return [`${folder}no ${subject} pin`];
  const constraints = [...new Set(pin.declared.map(({ constraint }) => constraint))].map(quoted);
  return phrase`${folder}the ${subject} pin ${joinPhrases(constraints, ' with ')} ${meaning}`;
}

function proposalFor({ subject }: PinReport, { settings: { proposed } }: Report): string | null {
  if (isTool(subject)) return proposed.core;
  return Object.entries(proposed.providers).find(([name]) => name === subject)?.[1] ?? null;
}

/** A harmless pin of a module inside a scenario's folder, which the scenario's own line already speaks for. */
function isInnerDetail({ dir, standing }: PinReport, { scenarios }: Report): boolean {
  if (standing === 'too-loose' || standing === 'invalid') return false;
  return (
    scenarios.every((scenario) => scenario.dir !== dir) && scenarios.some((scenario) => isInside(scenario.dir, dir))
  );
}

function hasHazard({ dir, subject, suggested }: PinReport, { hazards, releases }: Report): boolean {
  if (!isTool(subject) || suggested === null) return false;
  return hazardsInRange(hazards, suggested, releases[subject] ?? [], subject).some(({ file }) => isInside(dir, file));
}

function hasLanguage({ declared }: PinReport): boolean {
  return declared.some(({ block }) => block);
}

function fileFor(pin: PinReport): string {
  return hasLanguage(pin) ? ' in the language block' : pin.subject === 'tofu' ? ' in a .tofu file' : '';
}

function quoted(constraint: string): Phrase {
  return [code(`"${constraint}"`)];
}
