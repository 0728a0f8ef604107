import type { Cell } from '../model/cell.js';
import { type Coordinate, coordinatesOf } from './cells.js';

/** `1.5.7`, `tofu 1.9.1` or `1.5.7 with aws 5.1.0`. */
export function labelOf(cell: Cell): string {
  return describeVersions(coordinatesOf(cell));
}

export function describeVersions(versions: readonly Coordinate[]): string {
  return versions
    .map(({ subject, version }) => (subject === 'terraform' ? version : `${subject} ${version}`))
    .join(' with ');
}
