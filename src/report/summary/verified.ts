import type { PinReport, Report } from '../../model/report.js';
import { isTofuPin } from '../../pins/pin.js';
import { groupBy } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { blocksUnder, isNoneReached } from '../../verdict/coverage.js';
import { findEnds, isPartialRun, isVerified } from '../../verdict/pins/verified.js';
import { isTool } from '../../versions/version.js';
import { subjectName } from '../grid.js';
import { describePlanned } from './coverage.js';

/** What is said of a pin that allows no failure. It "is verified" only once its oldest and newest versions have passed. */
export function describeVerified(pin: PinReport, report: Report): string {
  const { passes, missing } = findEnds(pin, report);
  const blocks = blocksUnder(pin, report.scenarios);
  const planned = describePlanned(blocks);
  const basis = planned === null ? '' : `, with ${planned} planned`;
  const versions = passes.length > 0 ? ` on ${listOf(passes)}` : '';
  if (missing?.length === 0 && !isPartialRun(report) && !isNoneReached(blocks)) return `is verified${versions}${basis}`;
  const ends = missing?.length ? `; it also allows ${listOf(missing)}, on which nothing passed` : '';
  return `holds${versions || ' on what was run'}${basis}${ends}`;
}

/** For a run with no failure inside the pins: whose pins it verifies, and the oldest and newest versions that the others lack. */
export function sumUpVerified(report: Report): { verified: string | null; missing: string[] } {
  if (isPartialRun(report)) return { verified: null, missing: [] };
  const { pins, settings } = report;
  // OpenTofu follows the Terraform pin, unless it has one of its own.
  const follows = ({ subject, declared }: PinReport): boolean =>
    subject === 'tofu' && !declared.some(isTofuPin) && pins.some((pin) => pin.subject === 'terraform');
  const judged = pins.filter((pin) => pin.standing !== 'no-pin' && !follows(pin));
  const subjects = [...groupBy(judged, ({ subject }) => subject)].map(([subject, own]) => {
    const isProposed = isTool(subject)
      ? settings.proposed.core !== null
      : Object.hasOwn(settings.proposed.providers, subject);
    const name = subjectName(subject);
    return {
      name: `${isProposed ? 'proposed ' : ''}${name}`,
      isVerified: own.every((pin) => isVerified(pin, report)),
      pins: own.length,
      missing: own.flatMap((pin) => findEnds(pin, report).missing ?? []).map((version) => `${name} ${version}`),
    };
  });
  const verified = subjects.filter((subject) => subject.isVerified);
  const noun = verified.length > 1 || verified.some((some) => some.pins > 1) ? 'pins are' : 'pin is';
  return {
    verified: verified.length === 0 ? null : `the ${listOf(verified.map(({ name }) => name))} ${noun} verified`,
    missing: [...new Set(subjects.flatMap(({ missing }) => missing))],
  };
}
