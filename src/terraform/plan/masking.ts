import { remember } from '../../support/collections.js';
import { sha256 } from '../../support/hash.js';
import { createMasker, namesSecret } from '../../support/secrets.js';

export interface Masking {
  /** Text that must not be shown, wherever it stands. */
  readonly secrets: readonly string[];
  /** The attribute names that a schema marks as sensitive. */
  readonly sensitiveNames: ReadonlySet<string>;
  /** What to write in place of each path that differs from cell to cell. */
  readonly paths: Readonly<Record<string, string>>;
}

export interface Masker {
  replacePaths(text: string): string;
  holdsSecret(text: string): boolean;
  isSensitiveName(name: string): boolean;
  /** Makes a key fit to be shown in an address. */
  maskKey(key: string): string;
}

export function fingerprint(text: string): string {
  return sha256(text).slice(0, 4);
}

export function createPlanMasker({ secrets, sensitiveNames, paths }: Masking): Masker {
  // Longest first, as one path can hold another.
  const alternatives = Object.keys(paths)
    .filter((path) => path !== '')
    .sort((a, b) => b.length - a.length)
    .map((path) => path.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const anyPath = new RegExp(alternatives.join('|') || '(?!)', 'g');
  const replacePaths = (text: string): string => text.replace(anyPath, (path) => paths[path] ?? path);
  const mask = createMasker(secrets);
  const holdsSecret = (text: string): boolean => secrets.length > 0 && mask(`"${text}"`) !== `"${text}"`;
  // The same few names come up in every resource.
  const judged = new Map<string, boolean>();
  return {
    replacePaths,
    holdsSecret,
    isSensitiveName: (name) => remember(judged, name, () => sensitiveNames.has(name) || namesSecret(name)),
    maskKey: (key) => {
      const text = replacePaths(key);
      // Longer than a value's fingerprint, since two keys that share one would overwrite each other.
      return holdsSecret(text) ? `(sensitive ${sha256(text).slice(0, 6)})` : text;
    },
  };
}
