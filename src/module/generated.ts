/**
 * In the name of every file that tfmatrix adds to a module's copy. `~` would sort later, but 0.11 takes it for a home
 * folder.
 */
export const GENERATED = 'zzzzzzzz_tfmatrix';

/** Overrides and variable files apply in order of name, so ours start with something that sorts after all of these. */
export function generatedPrefix(names: readonly string[]): string {
  const last = names.reduce((a, b) => (Buffer.compare(Buffer.from(a), Buffer.from(b)) < 0 ? b : a), '');
  return last < GENERATED ? GENERATED : `${last}.${GENERATED}`;
}
