import type { Side, Upgrade } from '../../model/upgrade.js';
import { subjectName } from '../grid.js';
import type { Detail } from './item.js';

export const NOTHING_COMPARED = 'the versions are identical, so nothing was compared';

/** Every version of every side. */
export function sideDetails({ from, via, to }: Upgrade): Detail[] {
  const sides = [from, ...via, to];
  const hasRef = sides.some((side) => side.ref !== undefined);
  return sides.flatMap((side, index) => {
    const label = index === 0 ? 'from' : index <= via.length ? 'via' : 'to';
    const versions = listVersions(side);
    // A side that could not be resolved has only what the user wrote.
    if (versions === '') return [];
    return { label, text: [hasRef ? `${side.ref ?? 'the working tree'}: ${versions}` : versions] };
  });
}

/** Where a side is not just what its ref has, or a failure was seen with no state. */
export function noteDetails({ notes = [], status, planOnly }: Upgrade): Detail[] {
  const unapplied = status === 'fail' && planOnly ? [`only planned, as ${planOnly.why}`] : [];
  return [...unapplied, ...notes].map((note) => ({ label: 'note', text: [note] }));
}

/** Each side by what moves: `aws 5.100.0 → aws 6.46.0`. */
export function describePath(sides: readonly Side[]): string {
  const [first = {}, last = {}] = [sides[0], sides.at(-1)];
  const keys = Object.keys({ ...first, ...last })
    .filter((key) => sides.some((side) => (side[key] ?? first[key]) !== first[key]) || first[key] !== last[key])
    .sort((a, b) => Number(b === 'ref') - Number(a === 'ref'));
  const nameOf = (side: Side, index: number): string =>
    (keys.length > 0 ? keys : Object.keys(first).slice(0, 1))
      .concat(index > 0 && index < sides.length - 1 ? Object.keys(side).slice(0, 1) : [])
      .filter((key, at, all) => all.indexOf(key) === at)
      .flatMap((key) =>
        key === 'ref'
          ? (side.ref ?? (index === sides.length - 1 || index === 0 ? 'the working tree' : []))
          : side[key]
            ? `${subjectName(key)} ${side[key]}`
            : [],
      )
      .map((name, at) => `${['', ' with '][at] ?? ' and '}${name}`)
      .join('');
  return sides.map((side, index) => nameOf(side, index) || 'an unknown version').join(' → ');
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
