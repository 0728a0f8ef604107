import { join } from 'node:path';
import { attributeOf, blocksOf, stringOf } from '../hcl/query.js';
import { encodeHcl, readHclFile } from '../hcl/read.js';
import type { Position } from '../hcl/syntax.js';
import { statIfPresent } from '../support/files.js';
import { parseConstraint, type Term } from '../versions/constraint.js';
import { compareParsed, parseVersion } from '../versions/version.js';
import type { Boundary } from './files/boundary.js';
import type { ModuleFolder } from './tree.js';

export interface LockedVersion extends Position {
  readonly version: string;
}

export interface LockFile {
  /** By `host/namespace/type`. */
  readonly versions: ReadonlyMap<string, LockedVersion>;
  /**
   * The file without its hashes, if `init` might refuse it. It goes into the working copy, so that `init` decides.
   * Null for a file exactly as `init` writes it: we use its versions, and its hashes match only the registry's builds.
   */
  readonly unusual: Uint8Array | null;
}

export const LOCK_FILE = '.terraform.lock.hcl';

const NUMBER = String.raw`(?:0|[1-9]\d*)`;
const VERSION = String.raw`${NUMBER}\.${NUMBER}\.${NUMBER}(?:-[\w.]+)?`;
const TERM = String.raw`(?:(?:(?:[<>]=?|!=|~>) )?${VERSION}|~> ${NUMBER}\.${NUMBER})`;
const HASHES = String.raw`hashes += \[(?:\s*"\w+:[\w+/=]+"(?:,|(?=\s*\])))+\s*\]`;
const ENTRY = new RegExp(
  String.raw`^provider "[a-z\d.:-]+(?:/[a-z\d]+(?:-[a-z\d]+)*){2}" \{\r?\n\s*version += "${VERSION}"\r?\n` +
    String.raw`(?:\s*constraints += "${TERM}(?:, ${TERM})*"\r?\n)?(?:\s*${HASHES}\r?\n)?\}\r?$`,
  'gm',
);
/** Init sorts the terms of `constraints` by version and then like this, and refuses any other order. */
const OPERATORS = ['>', '>=', '=', '~>', '<=', '<', '!='];

export function readLockFile(root: ModuleFolder, boundary: Boundary): LockFile {
  const { dir, label } = root.unit?.lockFolder ?? root;
  const versions = new Map<string, LockedVersion>();
  if (!statIfPresent(join(dir, LOCK_FILE), LOCK_FILE)?.isFile() || !boundary.mayReadCode(join(dir, LOCK_FILE)))
    return { versions, unusual: null };
  const file = readHclFile(join(dir, LOCK_FILE), join(label, LOCK_FILE));
  for (const block of blocksOf(file, 'provider')) {
    const version = stringOf(block, 'version');
    const line = attributeOf(block, 'version')?.line ?? block.line;
    if (version && parseVersion(version))
      versions.set(block.labels[0]?.toLowerCase() ?? '', { version, file: file.path, line });
  }
  const isUsual =
    /^\s*$/.test(file.text.replace(ENTRY, '').replace(/^#.*/gm, '')) &&
    versions.size === file.blocks.length &&
    file.blocks.every((block) => isSorted(parseConstraint(stringOf(block, 'constraints') ?? '') ?? []));
  const withoutHashes = file.text.replace(new RegExp(HASHES, 'g'), (hashes) => hashes.replace(/[^\n]/g, ''));
  return { versions, unusual: isUsual ? null : encodeHcl(file, withoutHashes) };
}

/** A lock file with only the entries of providers that are not among these addresses. Empty if there are none. */
export function writeUnusedEntries({ versions }: LockFile, providerAddresses: readonly string[]): string {
  const used = new Set(providerAddresses.map((address) => address.toLowerCase()));
  return [...versions]
    .filter(([address]) => !used.has(address))
    .map(([address, { version }]) => `provider "${address}" {\n  version = "${version}"\n}\n`)
    .join('\n');
}

function isSorted(terms: readonly Term[]): boolean {
  const compare = (a: Term, b: Term): number =>
    compareParsed(a.version, b.version) ||
    OPERATORS.indexOf(a.operator) - OPERATORS.indexOf(b.operator) ||
    b.version.written - a.version.written;
  return terms.slice(1).every((term, index) => compare(terms[index] as Term, term) < 0);
}
