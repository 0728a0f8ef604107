import type { SourceName } from '../model/names.js';
import type { Tool } from '../versions/version.js';
import type { Binary, Listing, ProviderAddress } from './types.js';

/** What versions are asked for: Terraform, OpenTofu or a provider. */
export type Subject = Tool | ProviderAddress;

/** A source's list. */
export interface Offer {
  /** The versions that it can supply for this machine. */
  readonly obtainable: readonly string[];
  /** From an official list: every version, on any platform. */
  readonly released?: readonly string[];
  /** From a mirror, which lists only what was copied into it. */
  readonly partial?: true;
  readonly protocols?: Listing['protocols'];
  /** A registry's "no such provider". */
  readonly unknown?: boolean;
}

/** An executable that a source has put into the folder it was given. */
export interface Fetched {
  readonly path: string;
  /** What the source says that the file hashes to, if it says. */
  readonly sha256?: string | undefined;
}

export type Lookup =
  /** "Not here": the next source is tried. `answer` is for the user. */
  | { readonly kind: 'absent'; readonly answer: string }
  /** Used where it lies. */
  | { readonly kind: 'ready'; readonly binary: Binary }
  | {
      readonly kind: 'fetchable';
      size(): Promise<number | null>;
      /** Fills an empty scratch folder. */
      fetch(dir: string): Promise<Fetched | Absent>;
    };

export type Absent = Extract<Lookup, { kind: 'absent' }>;

/** What one source has of one subject. `list` and `find` reject with `Unreachable` when it cannot be asked. */
export interface SubjectSource {
  /** The folders, beneath the source's own, in which the store keeps these files. */
  readonly storePath: readonly string[];
  /** The list as last seen, asking nobody. */
  recall(): Offer | undefined;
  list(): Promise<Offer>;
  find(version: string): Promise<Lookup>;
}

/** One place that binaries come from. */
export type Source = (subject: Subject) => SubjectSource;

export interface Supplier extends SubjectSource {
  readonly name: SourceName;
  readonly subject: Subject;
}

/** A source cannot be asked. The message names the source and is shown once a run. */
export class Unreachable extends Error {
  override readonly name = 'Unreachable';
}

export function absent(answer: string): Absent {
  return { kind: 'absent', answer };
}

export function nameOf(subject: Subject): string {
  return typeof subject === 'string' ? subject : `${subject.host}/${subject.namespace}/${subject.type}`;
}

/** What a download is called in events. */
export function labelOf(subject: Subject, version: string): string {
  return `${typeof subject === 'string' ? subject : `${subject.namespace}/${subject.type}`} ${version}`;
}

/** Whether a file's base name is that of the subject's executable. */
export function isExecutableName(subject: Subject, name: string): boolean {
  if (typeof subject === 'string') return name === subject;
  const stem = `terraform-provider-${subject.type}`;
  const lower = name.toLowerCase();
  return lower === stem || (lower.startsWith(`${stem}_`) && !/\.(zip|json|sig|txt|md)$/.test(lower));
}

/** Three numbers and perhaps a prerelease, which also makes it safe in a path or a URL. */
export function isReleaseNumber(text: unknown): text is `${number}.${string}` {
  return typeof text === 'string' && /^\d{1,9}\.\d{1,9}\.\d{1,9}(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?$/.test(text);
}
