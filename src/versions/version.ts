export type Tool = 'terraform' | 'tofu';

export const TOOLS: readonly Tool[] = ['terraform', 'tofu'];

/** One release of Terraform or OpenTofu. */
export interface Release {
  readonly tool: Tool;
  readonly version: string;
}

export interface Version {
  /** Padded with zeros to at least three. */
  readonly segments: readonly number[];
  /** How many segments the text had, which decides what `~>` holds fixed. */
  readonly written: number;
  readonly prerelease: string;
  readonly metadata: string;
}

const WORD = '[0-9A-Za-z~-]+';
const VERSION = new RegExp(
  `^v?(\\d+(?:\\.\\d+)*)(?:-(${WORD}(?:\\.${WORD})*)|([A-Za-z~-][0-9A-Za-z~-]*(?:\\.${WORD})*))?(?:\\+(${WORD}(?:\\.${WORD})*))?$`,
);
const parsed = new Map<string, Version>();

/** Reads a version as hashicorp/go-version does. */
export function parseVersion(text: string): Version | undefined {
  const known = parsed.get(text);
  if (known) return known;
  const match = VERSION.exec(text);
  if (!match?.[1]) return undefined;
  const numbers = match[1].split('.').map(Number);
  if (numbers.some((number) => number >= 2 ** 63)) return undefined;
  const version: Version = {
    segments: [...numbers, 0, 0].slice(0, Math.max(3, numbers.length)),
    written: numbers.length,
    prerelease: match[2] ?? match[3] ?? '',
    metadata: match[4] ?? '',
  };
  parsed.set(text, version);
  return version;
}

/** For text that is already known to be a version. */
export function toVersion(text: string): Version {
  const version = parseVersion(text);
  if (!version) throw new RangeError(`${JSON.stringify(text)} is not a version`);
  return version;
}

export function compareSegments(a: Version, b: Version): number {
  for (let index = 0; index < Math.max(a.segments.length, b.segments.length); index++) {
    const difference = (a.segments[index] ?? 0) - (b.segments[index] ?? 0);
    if (difference !== 0) return Math.sign(difference);
  }
  return 0;
}

export function compareParsed(a: Version, b: Version): number {
  return compareSegments(a, b) || comparePrereleases(a.prerelease, b.prerelease);
}

function comparePrereleases(a: string, b: string): number {
  if (a === b) return 0;
  if (a === '' || b === '') return a === '' ? 1 : -1;
  const left = a.split('.');
  const right = b.split('.');
  for (const [index, part] of left.entries()) {
    const other = right[index];
    if (other === undefined) return 1;
    if (part === other) continue;
    if (/^\d+$/.test(part) && /^\d+$/.test(other)) return Math.sign(Number(part) - Number(other));
    return part < other ? -1 : 1;
  }
  return -1;
}

export function compareVersions(a: string, b: string): number {
  return compareParsed(toVersion(a), toVersion(b));
}

/** Oldest first, without repeats. */
export function sortVersions(versions: Iterable<string>): string[] {
  return [...new Set(versions)].sort(compareVersions);
}

export function isPrerelease(version: string): boolean {
  return toVersion(version).prerelease !== '';
}

/** Compares numbers only, so 1.10.0-rc1 counts as having the features of 1.10.0. */
export function isAtLeast(version: string, minimum: string): boolean {
  return compareSegments(toVersion(version), toVersion(minimum)) >= 0;
}

/** `1.5` for 1.5.7. */
export function lineOf(version: string): string {
  return toVersion(version).segments.slice(0, 2).join('.');
}

export function isTool(subject: string): subject is Tool {
  return subject === 'terraform' || subject === 'tofu';
}
