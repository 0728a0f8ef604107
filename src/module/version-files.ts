import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { statOf } from '../support/files.js';
import { TOOLS, type Tool } from '../versions/version.js';

/** The release that a version manager would run in a folder. */
export interface VersionRequest {
  readonly tool: Tool;
  /** The file, by its path in the user's checkout. */
  readonly path: string;
  /** A selector, or a regular expression for the newest release that matches. Null where we cannot tell. */
  readonly wanted: string | RegExp | null;
}

/** tfenv, tofuenv, tenv and tfswitch read these. */
const OWN_FILES: Readonly<Record<Tool, string>> = { terraform: '.terraform-version', tofu: '.opentofu-version' };
/** asdf and mise read this, with a line for each tool. */
const SHARED_FILE = '.tool-versions';
const SHARED_NAMES: Readonly<Record<Tool, readonly string[]>> = {
  terraform: ['terraform'],
  tofu: ['opentofu', 'tofu'],
};
const MOST_BYTES = 1024 * 1024;
const KEYWORDS: ReadonlyMap<string, string> = new Map([
  ['latest-allowed', 'max'],
  ['latest-stable', 'latest'],
  ['latest-pre', 'next'],
  ['min-required', 'min'],
]);

export const VERSION_FILES: readonly string[] = [...Object.values(OWN_FILES), SHARED_FILE];

/** Every path at which a version file would count for a folder, the nearest first. */
export function versionFilePaths(dir: string): string[] {
  const own = VERSION_FILES.map((name) => join(dir, name));
  return dirname(dir) === dir ? own : [...own, ...versionFilePaths(dirname(dir))];
}

/**
 * What the nearest version file of each tool asks for, the nearer of the two first. `locate` gives the place at which
 * to read a path of the checkout, for another ref of it.
 */
export function findVersionRequests(dir: string, locate: (path: string) => string): VersionRequest[] {
  const found = new Map<Tool, VersionRequest>();
  for (const path of versionFilePaths(dir)) {
    for (const { tool, wanted } of readVersionRequests(basename(path), readVersionFile(locate(path))))
      if (!found.has(tool)) found.set(tool, { tool, path, wanted });
  }
  return [...found.values()];
}

/** What the text of a version file with this name asks for. */
export function readVersionRequests(name: string, text: string): Omit<VersionRequest, 'path'>[] {
  const lines = text
    .split('\n')
    .map((line) => line.replace(/#.*/s, '').trim())
    .filter(Boolean);
  return TOOLS.flatMap((tool) => {
    const wanted =
      name === SHARED_FILE ? readSharedFile(lines, tool) : readOwnFile(name === OWN_FILES[tool] ? lines : []);
    return wanted === undefined ? [] : { tool, wanted };
  });
}

/** Empty where there is no such file. PowerShell writes UTF-16, with a byte order mark. */
function readVersionFile(path: string): string {
  const stats = statOf(path);
  return stats?.isFile() && stats.size <= MOST_BYTES ? legacyHookDecode(readFileSync(path), 'utf-8') : '';
}

/** Undefined for an empty file. */
function readOwnFile([line]: readonly string[]): VersionRequest['wanted'] | undefined {
  if (line === undefined) return undefined;
  const pattern = /^latest:(.{1,100})$/.exec(line)?.[1];
  if (pattern === undefined) return KEYWORDS.get(line) ?? line;
  try {
    return new RegExp(pattern);
  } catch {
    return null;
  }
}

/** Undefined for a file that does not name the tool. Of several versions on a line, the first is the one that runs. */
function readSharedFile(lines: readonly string[], tool: Tool): VersionRequest['wanted'] | undefined {
  const [, version] =
    lines.map((line) => line.split(/\s+/)).find(([name = '']) => SHARED_NAMES[tool].includes(name)) ?? [];
  // `system` is whatever is on the user's PATH, so it says no more than a missing file would.
  return version === 'system' ? 'max' : version?.replace(/^(latest|prefix):/, '');
}
