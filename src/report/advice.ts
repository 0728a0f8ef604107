import type { Suspect } from '../model/cell.js';
import { groupBy } from '../support/collections.js';
import { type Json, overlay } from '../support/json.js';

/** A whole matrix.yml that supplies some inputs. Without a folder, only the keys of its entry. */
export function writeAdvice(dir: string | undefined, suspects: readonly Suspect[]): string {
  // YAML refuses a repeated key, so those that two suspects share are written once.
  const snippets = suspects.map(({ yaml }) => yaml.trimEnd().split('\n'));
  const lines = [...groupBy(snippets, ([key]) => key)].flatMap(([key = '', alike]) => [
    key,
    ...[...groupBy(alike, ([, line]) => line?.split(': ')[0]).values()].flatMap((same) =>
      key === 'mocks:' ? mergeMocks(same) : (same[0]?.slice(1) ?? []),
    ),
  ]);
  return (
    dir === undefined
      ? lines
      : ['scenarios:', `  - path: ${JSON.stringify(dir)}`, ...lines.map((line) => `    ${line}`)]
  ).join('\n');
}

function mergeMocks(snippets: readonly string[][]): string[] {
  const [owner, ...values] = snippets.flatMap(
    ([, line = ''], index) => /^(.*?): (\{.*\})$/.exec(line)?.slice(index === 0 ? 1 : 2) ?? [],
  );
  try {
    return [
      `${owner}: ${JSON.stringify(
        values.map((text) => JSON.parse(text) as Json).reduce((all, one) => overlay(all, one)),
        null,
        1,
      ).replace(/\n\s*/g, ' ')}`,
    ];
  } catch {
    // A report that was read from a file may hold anything.
    return snippets.flatMap((lines) => lines.slice(1));
  }
}
