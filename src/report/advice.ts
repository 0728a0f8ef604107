import { groupBy, mapValues } from '../support/collections.js';
import { isJsonObject, type Json } from '../support/json.js';
import type { Suspect } from '../verdict/cell/cell.js';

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
  const merge = (a: Json | undefined, b: Json): Json =>
    isJsonObject(a) && isJsonObject(b)
      ? { ...a, ...mapValues(b, (value, key) => merge(a[key], value)) }
      : isJsonObject(a)
        ? a
        : b;
  try {
    return [
      `${owner}: ${JSON.stringify(values.map((text) => JSON.parse(text) as Json).reduce(merge), null, 1).replace(/\n\s*/g, ' ')}`,
    ];
  } catch {
    // A report that was read from a file may hold anything.
    return snippets.flatMap((lines) => lines.slice(1));
  }
}
