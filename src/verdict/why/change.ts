/** One change in Terraform or OpenTofu that breaks modules, on its older side or on its newer one. */
export interface Change {
  readonly id: string;
  /** The Terraform releases that fail: one constraint for each unbroken range. */
  readonly terraform: readonly string[];
  /** The same for OpenTofu. Left out where all its releases do as the Terraform that it descends from. */
  readonly tofu?: readonly string[];
  /** Where an earlier change gives the same error: the releases whose pass tells the two apart. */
  readonly shownBy?: string;
  /** Any one of these identifies the error. */
  readonly signs: readonly Sign[];
  /** What a failing release does. It goes after words such as "Before Terraform 1.12, ". */
  readonly what: string;
  /** A rewrite that works on both sides, as an imperative with no full stop. Null where none is safe. */
  readonly fix: string | null;
  readonly source: string;
  /** The source for an OpenTofu release, where OpenTofu made the change itself. */
  readonly tofuSource?: string;
}

export interface Sign {
  /** Matches `summary: detail`. */
  readonly error: RegExp;
  /** Matches the block and the argument, such as `var.size nullable`. */
  readonly place?: RegExp;
  /** For an error with many causes: matches the code that Terraform quotes with it. */
  readonly code?: RegExp;
  /** In place of the change's own. */
  readonly fix?: string;
}

export const EVERY_RELEASE: readonly string[] = ['>= 0.0.0'];

/** The sign of an argument or a block that the release does not know. `name` is a regular expression. */
export function unsupported(name: string, place: RegExp): Sign {
  return { error: new RegExp(`^Unsupported [\\w ]+: (?:An argument named|Blocks of type) "(?:${name})" `), place };
}
