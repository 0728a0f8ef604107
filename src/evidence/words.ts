import type { Cell } from '../model/cell.js';
import type { DeclaredPin } from '../model/scenario-info.js';
import { coordinatesOf } from './cells.js';

const MOST_LISTED = 5;

/** `a, b and c`. A long list keeps its two ends. */
export function listOf(items: readonly string[]): string {
  const all = [...new Set(items)];
  if (all.length > MOST_LISTED) return `${all[0]}, ${all.at(-1)} and ${all.length - 2} between`;
  return all.length < 2 ? all.join('') : `${all.slice(0, -1).join(', ')} and ${all.at(-1)}`;
}

export function quote(constraint: string): string {
  return JSON.stringify(constraint);
}

export function citePin({ constraint, file, line }: DeclaredPin): string {
  return `${quote(constraint)} (${file}:${line})`;
}

/** `1.5.7`, `tofu 1.9.1` or `1.5.7 with aws 5.1.0`. */
export function labelOf(cell: Cell): string {
  return coordinatesOf(cell)
    .map(({ subject, version }) => (subject === 'terraform' ? version : `${subject} ${version}`))
    .join(' with ');
}
