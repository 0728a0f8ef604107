export const EXAMPLE_FOLDERS: readonly string[] = ['example', 'examples', '_example', '_examples'];
export const TEST_FOLDERS: readonly string[] = ['test', 'tests'];
export const FIXTURE_FOLDERS: readonly string[] = ['fixture', 'fixtures'];
/** Where a module keeps the code that calls it. */
export const CALLER_FOLDERS: readonly string[] = [...EXAMPLE_FOLDERS, ...TEST_FOLDERS];

/** Whether a relative folder has one of these names, or lies in one that has. */
export function liesIn(names: readonly string[], dir: string): boolean {
  return dir.split('/').some((name) => names.includes(name));
}
