import type { Cell } from '../../model/cell.js';
import type { FolderPin } from '../../model/scenario.js';
import { effectivePins, proposedConstraints } from '../../pins/allows.js';
import { explainConstraint } from '../../pins/explain.js';
import { citePin } from '../../pins/pin.js';
import { allowsNothing, isMalformed } from '../../pins/validity.js';
import { uniqueBy } from '../../support/collections.js';
import type { Json } from '../../support/json.js';
import { listOf, quote } from '../../support/words.js';
import { MODERN } from '../../terraform/capabilities.js';
import type { Release } from '../../versions/version.js';
import { isTool } from '../../versions/version.js';
import { coordinatesOf, pinReaders } from '../cells.js';
import { findReaches } from '../pins/caps.js';
import { labelOf } from '../words.js';
import type { FindingContext, Found } from './finding.js';

/** The pins on one tool or provider, as one release reads them. */
interface PinsAsRead {
  readonly subject: string;
  readonly reader: Release;
  readonly proposal: readonly string[] | undefined;
  /** Empty where a proposal replaces them. */
  readonly pins: readonly FolderPin[];
}

export function findMalformedPins(context: FindingContext): Found[] {
  return readPins(context).flatMap(({ subject, reader, proposal = [], pins }) => {
    const describe = (constraint: string, pin?: FolderPin): Found[] => {
      if (!isMalformed(constraint, subject, reader)) return [];
      const message = prefixOf(subject) + explainConstraint(constraint, subject);
      return [{ message, at: pin, isGeneral: !pin, identities: [identityOf(subject, constraint, pin)] }];
    };
    return [
      ...proposal.flatMap((constraint) => describe(constraint)),
      ...pins.flatMap((pin) => describe(pin.constraint, pin)),
    ];
  });
}

/** Well-formed pins that together allow no release. */
export function findEmptyPins(context: FindingContext): Found[] {
  return readPins(context).flatMap(({ subject, reader, pins }) => {
    const isEmpty = (some: readonly FolderPin[], known = context.observations.releases): boolean =>
      allowsNothing(
        some.map(({ constraint }) => constraint),
        subject,
        reader,
        known,
      );
    if (pins.length === 0 || pins.some(({ constraint }) => isMalformed(constraint, subject, reader)) || !isEmpty(pins))
      return [];
    // Dropping each pin that the clash survives leaves only the lines that cause it.
    const clash = pins.reduceRight((rest, pin) => {
      const others = rest.filter((other) => other !== pin);
      return isEmpty(others) ? others : rest;
    }, pins);
    const [first] = clash as [FolderPin];
    const alone = isEmpty(clash, {})
      ? explainConstraint(first.constraint, subject)
      : `${quote(first.constraint)} allows no release.`;
    const message = clash.length > 1 ? `No release meets ${listOf(clash.map(citePin))} together.` : alone;
    const identities = [clash.map((pin) => identityOf(subject, pin.constraint, pin))];
    return { message: prefixOf(subject) + message, at: first, identities };
  });
}

export function findRejectedProposal({ scenario, cells, observations, isWhole }: FindingContext): Found[] {
  const { settings, releases } = observations;
  const proposalsAgainst = ({ excludedBy, tool, version }: Cell): { subject: string; constraint: string }[] =>
    excludedBy.flatMap((subject) => {
      const proposal = proposedConstraints(settings.proposed, subject, { tool, version: version ?? '0' });
      return (proposal ?? []).map((constraint) => ({ subject, constraint }));
    });
  const passes = cells.filter((cell) => cell.status === 'pass');
  // A pass that the proposal allows may lie in another shard.
  if (!isWhole || passes.length === 0 || !passes.every((cell) => proposalsAgainst(cell).length > 0)) return [];

  const proposals = uniqueBy(passes.flatMap(proposalsAgainst), ({ constraint }) => constraint);
  const meanings = proposals.map(({ subject, constraint }) => {
    // A release that was seen to pass is the best example of what a constraint excludes.
    const passing = passes.flatMap(coordinatesOf).filter((at) => at.subject === subject);
    const known = Object.hasOwn(releases, subject) ? (releases[subject] ?? []) : [];
    return explainConstraint(constraint, subject, [...known, ...passing.map(({ version }) => version)]);
  });
  const message = `The proposed pin excludes everything that passes: ${listOf(passes.map(labelOf))}.`;
  return [{ message: [message, ...meanings].join(' '), cells: passes, identities: [scenario.name] }];
}

export function findHazardousProposal({ scenario, cells, observations }: FindingContext): Found[] {
  const proposal = observations.settings.proposed.core ?? '';
  const reached = uniqueBy(findReaches(scenario, cells, observations), ({ id, file }) => `${id} ${file}`);
  return reached.map((hazard) => ({
    message: `The proposed pin ${quote(proposal)} allows ${hazard.tool ?? 'terraform'} ${quote(hazard.affects)}, where the hazard ${hazard.id} applies.`,
    at: hazard,
    identities: [[proposal, hazard.id, hazard.file]],
  }));
}

function readPins({ scenario, cells, observations: { settings } }: FindingContext): PinsAsRead[] {
  const declared = scenario.folders.flatMap(({ pins }) => pins.filter(({ kind }) => kind === 'provider'));
  const providers = new Set([...declared.map(({ name }) => name), ...Object.keys(settings.proposed.providers)]);
  const readers = pinReaders(cells);
  return (readers.length > 0 ? readers : [MODERN]).flatMap((reader) =>
    [reader.tool, ...providers].map((subject) => {
      const proposal = proposedConstraints(settings.proposed, subject, reader);
      return {
        subject,
        reader,
        proposal,
        pins: proposal ? [] : effectivePins(scenario.folders, scenario.dir, subject, reader),
      };
    }),
  );
}

function prefixOf(subject: string): string {
  return isTool(subject) ? '' : `${subject}: `;
}

/** Both tools read a `required_version`, and it is one pin. */
function identityOf(subject: string, constraint: string, pin: FolderPin | undefined): Json {
  return [prefixOf(subject), constraint, pin?.file ?? null];
}
