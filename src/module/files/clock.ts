import { type ModuleTree, sitesOf } from '../tree.js';

/** The resource types whose provider reads the clock when it applies them. A test holds this against the profiles. */
export const CLOCK_RESOURCES: readonly string[] = [
  'time_offset',
  'time_rotating',
  'time_static',
  'tls_locally_signed_cert',
  'tls_self_signed_cert',
];

/** Whether the text calls a function that gives another value on each run. */
export function callsClockOrRandom(text: string): boolean {
  return /\b(?:(?:plan)?timestamp|uuid|bcrypt)\s*\(/.test(text);
}

export function hasClockResource({ folders }: ModuleTree): boolean {
  return folders
    .flatMap((folder) => sitesOf(folder, 'resource'))
    .some(({ block }) => CLOCK_RESOURCES.includes(block.labels[0] ?? ''));
}
