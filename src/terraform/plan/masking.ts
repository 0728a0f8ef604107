import { remember } from '../../support/collections.js';
import { sha256 } from '../../support/hash.js';
import { createMasker, createTokenMasker, type Mask, namesSecret } from '../../support/secrets.js';
import { replaceKeys } from '../address.js';
import type { Path } from './planned.js';

export interface Masking {
  /** Text that must not be shown, wherever it stands. */
  readonly secrets: readonly string[];
  /** The same, for the credentials that tfmatrix itself was given. */
  readonly ownTokens?: readonly string[];
  /** The attribute names that a schema marks as sensitive. */
  readonly sensitiveNames: ReadonlySet<string>;
  /** What to write in place of each path that differs from cell to cell. */
  readonly paths: Readonly<Record<string, string>>;
  /** The parts of a resource, or of `output.NAME`, that a secret flows into and that the plan may not mark. */
  readonly secretPathsOf?: (address: string) => readonly Path[];
  /** Whether an instance's key in this address may be made from a secret. */
  readonly isSecretKey?: (address: string, key: string) => boolean;
  /** Masks the keys of an address that come from a state of the user's. */
  readonly maskStateKeys?: Mask;
}

export interface Masker {
  replacePaths(text: string): string;
  holdsSecret(text: string): boolean;
  isSensitiveName(name: string): boolean;
  /** Makes a key fit to be shown in an address. */
  maskKey(key: string): string;
  /** Masks the instance keys of an address. Keys that differ stay different. */
  maskAddress(address: string): string;
}

export function fingerprint(text: string): string {
  return sha256(text).slice(0, 4);
}

export function createPlanMasker({
  secrets,
  ownTokens = [],
  sensitiveNames,
  paths,
  isSecretKey,
  maskStateKeys = String,
}: Masking): Masker {
  // Longest first, as one path can hold another.
  const alternatives = Object.keys(paths)
    .filter((path) => path !== '')
    .sort((a, b) => b.length - a.length)
    .map((path) => path.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const anyPath = new RegExp(alternatives.join('|') || '(?!)', 'g');
  const replacePaths = (text: string): string => text.replace(anyPath, (path) => paths[path] ?? path);
  const mask = createMasker(secrets);
  const maskTokens = createTokenMasker(ownTokens);
  const holdsSecret = (text: string): boolean =>
    secrets.length + ownTokens.length > 0 && mask(maskTokens(`"${text}"`)) !== `"${text}"`;
  // The same few names come up in every resource.
  const judged = new Map<string, boolean>();
  const maskKey = (key: string, isSecret = false): string => {
    const text = replacePaths(key);
    // Longer than a value's fingerprint, since two keys that share one would overwrite each other.
    return isSecret || holdsSecret(text) ? `(sensitive ${sha256(text).slice(0, 6)})` : text;
  };
  return {
    replacePaths,
    holdsSecret,
    isSensitiveName: (name) => remember(judged, name, () => sensitiveNames.has(name) || namesSecret(name)),
    maskKey,
    maskAddress: (address) =>
      address.includes('"')
        ? maskStateKeys(replaceKeys(address, (key) => maskKey(key, isSecretKey?.(address, key))))
        : address,
  };
}
