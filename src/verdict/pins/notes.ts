import type { FolderPin } from '../../model/scenario.js';
import { createAllowsTest } from '../../pins/bounds.js';
import { explainConstraint } from '../../pins/explain.js';
import { explainMalformed } from '../../pins/explain-malformed.js';
import { citePin } from '../../pins/pin.js';
import type { Suggestion } from '../../pins/suggest.js';
import { groupBy, remember } from '../../support/collections.js';
import { listOf } from '../../support/words.js';
import { compareVersions, isTool } from '../../versions/version.js';
import { isAffected } from '../hazards.js';
import { labelOf } from '../words.js';
import type { Caps } from './caps.js';
import type { JudgedPin } from './judge.js';

/** A plain minimum version says what it means. */
const PLAIN = /^\s*>=\s*[\d.]+\s*$/;

/** Whether one constraint narrows others, by release list. Examples of one module all ask the same. */
const narrowers = new WeakMap<readonly string[], Map<string, boolean>>();

/** What the pin allows, and which called modules narrow it. */
export function describePin(judged: JudgedPin, releases: readonly string[]): string[] {
  const { dir, subject, folders, pins, proposal } = judged;
  const explain = (constraints: readonly string[]): string[] =>
    [...new Set(constraints)]
      .filter((constraint) => !PLAIN.test(constraint))
      .map((constraint) => explainConstraint(constraint, subject, releases));
  if (proposal !== undefined) return explain([proposal]);

  const ownPins = folders.find((folder) => folder.dir === dir)?.pins ?? [];
  const own = pins.filter((pin) => ownPins.includes(pin)).map((pin) => pin.constraint);
  const others = pins.filter((pin) => !ownPins.includes(pin) && !own.includes(pin.constraint));
  if (others.length === 0) return explain(own);
  const dialect = isTool(subject) ? 'classic' : 'modern';
  const known = remember(narrowers, releases, () => new Map());
  const narrows = ({ constraint }: FolderPin): boolean =>
    remember(known, JSON.stringify([subject, own, constraint]), () => {
      if (explainMalformed(constraint, subject)) return true;
      return !releases
        .filter(createAllowsTest(own, subject, dialect))
        .every(createAllowsTest([constraint], subject, dialect));
    });
  const narrowing = others.filter(narrows);
  const verb = own.length > 0 ? 'narrows this pin' : "sets this folder's pin";
  return [
    ...explain([...own, ...narrowing.map((pin) => pin.constraint)]),
    ...narrowing.map((pin) => `A called module ${verb}: ${citePin(pin)}.`),
  ];
}

/** What the suggestion cannot say by itself. */
export function describeEvidence(
  judged: JudgedPin,
  { constraint, alternatives, gap }: Suggestion,
  unsettled: readonly string[],
): string[] {
  const { passes, failures, masked, combinations } = judged;
  const notes: string[] = [];
  if (unsettled.length > 0) {
    notes.push(`No pin is suggested: it is not known which version causes the failure on ${listOf(unsettled)}.`);
  } else if (gap) {
    notes.push(`No pin is suggested: ${describeGap(gap, judged)}`);
  } else if (passes.length === 0) {
    const why = failures.length > 0 ? `every version with a result fails (${listOf(failures)})` : 'nothing passed';
    notes.push(`No pin is suggested: ${why}.`);
  }
  if (masked.length > 0) {
    notes.push(`Nothing is known of this module on ${listOf(masked)}: the failure there lies outside it.`);
  }
  if (combinations.length > 0) {
    const labels = listOf(combinations.map(labelOf));
    notes.push(`Only the combination fails for ${labels}; no single pin can exclude just that.`);
  }
  if (constraint !== null && alternatives.length > 0) {
    notes.push('A constraint has no OR, so it leaves out other releases that pass.');
  }
  return notes;
}

/** It speaks of a minimum version only where no older version passes, and says when a minimum would not be enough. */
function describeGap(
  { above, upTo, olderPass }: NonNullable<Suggestion['gap']>,
  { failures, allows }: JudgedPin,
): string {
  const where = olderPass
    ? `${olderPass} passes, ${above} fails and ${upTo} passes again, and nothing between the last two was tested.`
    : `the minimum version lies between ${above} and ${upTo}, where nothing was tested.`;
  const newer = failures.filter((version) => compareVersions(version, upTo) > 0 && allows(version));
  return newer.length > 0 ? `${where} The pin must also exclude ${listOf(newer)}, which no minimum does.` : where;
}

/** The passes that a hazard keeps out of the suggestion. */
export function describeCaps({ subject, passes }: JudgedPin, { hazards }: Caps, { constraint }: Suggestion): string[] {
  if (!isTool(subject)) return [];
  const allows = constraint === null ? () => false : createAllowsTest([constraint], subject, 'classic');
  return [...groupBy(hazards, ({ id }) => id)].flatMap(([id, alike]) => {
    const hit = passes.filter(
      (version) => !allows(version) && alike.some((hazard) => isAffected(hazard, { tool: subject, version })),
    );
    return hit.length > 0
      ? [`A pass on ${listOf(hit)} does not count: that version has a known problem that a plan cannot show (${id}).`]
      : [];
  });
}
