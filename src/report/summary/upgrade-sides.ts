import type { Side, Upgrade } from '../../model/upgrade.js';
import { subjectName } from '../grid.js';
import type { Detail } from './item.js';

export const NOTHING_COMPARED = 'the sides are identical, so nothing was compared';

/** Every version of every side, and where a side is not just what its ref has. */
export function sideDetails({ from, via, to, notes = [] }: Upgrade): Detail[] {
  const sides = [from, ...via, to];
  const hasRef = sides.some((side) => side.ref !== undefined);
  const lines = sides.flatMap((side, index) => {
    const label = index === 0 ? 'from' : index <= via.length ? 'via' : 'to';
    const versions = listVersions(side);
    // A side that could not be resolved has only what the user wrote.
    if (versions === '') return [];
    return { label, text: [hasRef ? `${side.ref ?? 'the working tree'}: ${versions}` : versions] };
  });
  return [...lines, ...notes.map((note) => ({ label: 'note', text: [note] }))];
}

/** `Terraform 1.9.8, aws 5.100.0`. */
export function listVersions({ ref: _ref, ...versions }: Side): string {
  return Object.entries(versions)
    .map(([subject, version]) => `${subjectName(subject)} ${version}`)
    .join(', ');
}

/** A side that is clean against itself shows nothing of an upgrade, so no report calls it clean. */
export function shownStatusOf({ status, identical }: Upgrade): Upgrade['status'] {
  return identical && status === 'clean' ? 'identical' : status;
}
