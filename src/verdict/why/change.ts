/** One change in Terraform or OpenTofu that breaks modules, on its older side or on its newer one. */
export interface Change {
  readonly id: string;
  /** The Terraform releases that fail: one constraint for each unbroken range. */
  readonly terraform: readonly string[];
  /** The same for OpenTofu. Left out where all its releases do as the Terraform that it descends from. */
  readonly tofu?: readonly string[];
  /** Any one of these identifies the error. */
  readonly signs: readonly Sign[];
  /** What a failing release does. It goes after words such as "Before Terraform 1.12, ". */
  readonly what: string;
  /** A rewrite that works on both sides, as an imperative with no full stop. */
  readonly fix: string | null;
  readonly source: string;
  /** The source for an OpenTofu release, where OpenTofu made the change itself. */
  readonly tofuSource?: string;
}

export interface Sign {
  /** Matches `summary: detail`. */
  readonly error: RegExp;
  /** For an error with many causes: matches the code that Terraform quotes with it. */
  readonly code?: RegExp;
}
