import type { PinReport, Report } from '../../model/report.js';
import { isTofuPin } from '../../pins/pin.js';
import { groupBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { blocksUnder, isNoneReached } from '../../verdict/coverage.js';
import { findEnds, isPartialRun, isVerified } from '../../verdict/pins/verified.js';
import { isTool } from '../../versions/version.js';
import { subjectName } from '../grid.js';
import { describePlanned, measuredBlocks } from './coverage.js';

/** What is said of a pin that admits no failure. Only one whose two ends passed "is backed". */
export function describeBacking(pin: PinReport, report: Report): string {
  const { passes, missing } = findEnds(pin, report);
  const blocks = blocksUnder(pin, report.scenarios);
  const planned = describePlanned(blocks);
  const basis = planned === null ? '' : `, by plans of ${planned}`;
  if (missing?.length === 0 && !isPartialRun(report) && !isNoneReached(blocks)) return `is backed${basis}`;
  const ends = missing?.length ? `; no pass at its ${missing.length === 1 ? 'end' : 'ends'}, ${listOf(missing)}` : '';
  return `holds on what was run${passes.length > 0 ? ` (${listOf(passes)})` : ''}${basis}${ends}`;
}

/** For a run with no admitted failure: whose pins it backs on how much coverage, and the ends of the others that it lacks. */
export function sumUpBacking(report: Report): { backed: string | null; gaps: string[] } {
  const { pins, settings } = report;
  // OpenTofu follows the Terraform pin, unless it has one of its own.
  const follows = ({ subject, declared }: PinReport): boolean =>
    subject === 'tofu' && !declared.some(isTofuPin) && pins.some((pin) => pin.subject === 'terraform');
  const judged = pins.filter((pin) => pin.standing !== 'no-pin' && !follows(pin));
  const subjects = [...groupBy(judged, ({ subject }) => subject)].map(([subject, own]) => {
    const ends = own.map((pin) => findEnds(pin, report).missing);
    const isProposed = isTool(subject)
      ? settings.proposed.core !== null
      : Object.hasOwn(settings.proposed.providers, subject);
    const isBacked = own.every((pin) => isVerified(pin, report));
    const name = subjectName(subject);
    return {
      name: `${isProposed ? 'proposed ' : ''}${name}`,
      isBacked,
      pins: own.length,
      missing: ends.flatMap((some) => some ?? []).map((version) => `${name} ${version}`),
    };
  });
  if (isPartialRun(report)) return { backed: null, gaps: [] };
  const backed = subjects.filter(({ isBacked }) => isBacked);
  const noun = backed.length > 1 || backed.some((some) => some.pins > 1) ? 'pins' : 'pin';
  const planned = describePlanned(measuredBlocks(report));
  const start = planned === null ? 'The' : `Planned ${planned}, on which the`;
  return {
    backed:
      backed.length === 0 ? null : `${start} evidence backs the ${listOf(backed.map(({ name }) => name))} ${noun}.`,
    gaps: [...new Set(subjects.flatMap(({ missing }) => missing))],
  };
}
