import { groupBy } from '../support/collections.js';
import { parseConstraint, satisfies } from './constraint.js';
import { isPrerelease, lineOf, parseVersion, sortVersions, toVersion } from './version.js';

/** `text` is the selector's tidy spelling, as reports show it. */
export type Selector =
  | { readonly kind: 'exact'; readonly text: string }
  | { readonly kind: 'line'; readonly text: string; readonly prefix: readonly number[] }
  | { readonly kind: 'latest' | 'next' | 'min' | 'max' | 'constraint'; readonly text: string };

/** Nothing older than this is run. */
export const OLDEST_TERRAFORM = '0.11.0';

const OPERATOR_FIRST = /^[<>=!~^]/;

export function parseSelector(written: string): Selector | undefined {
  const trimmed = written.trim();
  if (OPERATOR_FIRST.test(trimmed)) return parseConstraint(trimmed) && { kind: 'constraint', text: trimmed };
  const text = trimmed.toLowerCase().replace(/^v(?=\d)/, '');
  if (text === 'latest' || text === 'next' || text === 'min' || text === 'max') return { kind: text, text };
  const line = /^(\d+(?:\.\d+)?)(?:\.[x*])?$/.exec(text);
  if (line?.[1]) return { kind: 'line', text, prefix: line[1].split('.').map(Number) };
  const version = parseVersion(text);
  if (version?.written !== 3 || version.metadata) return undefined;
  return { kind: 'exact', text: `${version.segments.join('.')}${version.prerelease && `-${version.prerelease}`}` };
}

/** Whether a selector stands for a place in a list, so that a version's number does not tell whether it matches. */
export function isMoving({ kind }: Selector): boolean {
  return kind !== 'exact' && kind !== 'line' && kind !== 'constraint';
}

/** Splits a comma-separated list. Neighbouring terms that start with an operator stay one constraint. */
export function splitSelectorList(list: string): string[] {
  const selectors: string[] = [];
  for (const term of list.split(',').map((part) => part.trim())) {
    const previous = selectors.at(-1) ?? '';
    if (OPERATOR_FIRST.test(term) && OPERATOR_FIRST.test(previous)) selectors.splice(-1, 1, `${previous}, ${term}`);
    else if (term !== '') selectors.push(term);
  }
  return selectors;
}

/** The versions of one tool or provider. */
export interface VersionPool {
  /** Every release that is known to exist, oldest first. */
  readonly released: readonly string[];
  /** Those that some source can supply, oldest first. */
  readonly obtainable: readonly string[];
}

/** Every release that a selector covers, oldest first, before the newest of them is picked. */
export function matchSelector(selector: Selector, versions: readonly string[]): string[] {
  return versions.filter((version) => {
    if (selector.kind === 'exact') return version === selector.text;
    if (selector.kind === 'next') return true;
    if (isPrerelease(version)) return false;
    if (selector.kind === 'constraint') return satisfies(selector.text, version);
    const { segments } = toVersion(version);
    return selector.kind !== 'line' || selector.prefix.every((segment, index) => segments[index] === segment);
  });
}

/** For `min` and `max`, the pool holds only what the pins allow. The versions to run, oldest first. Empty when it matches no release. */
export function resolveSelector(selector: Selector, pool: VersionPool, allPatches = false): string[] {
  if (selector.kind === 'exact') return [selector.text];
  const matching = matchSelector(selector, pool.released);
  if (selector.kind === 'min') return newestOf(matching.reverse(), pool);
  if (selector.kind !== 'constraint') return newestOf(matching, pool);
  if (allPatches) return matching;
  const newestPatches = groupByLine(matching).flatMap((line) => newestOf(line, pool));
  return sortVersions([...matching.slice(0, 1), ...newestPatches]);
}

/** The last available version, or else the last, which is then reported as unavailable. */
export function newestOf(versions: readonly string[], pool: VersionPool): string[] {
  const newest = versions.findLast((version) => pool.obtainable.includes(version)) ?? versions.at(-1);
  return newest === undefined ? [] : [newest];
}

/** Splits sorted versions into their minor lines. */
export function groupByLine(versions: readonly string[]): string[][] {
  return [...groupBy(versions, lineOf).values()];
}

export function groupByMajor(versions: readonly string[]): string[][] {
  return [...groupBy(versions, (version) => toVersion(version).segments[0]).values()];
}
