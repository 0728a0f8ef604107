import type { Position } from '../../hcl/syntax.js';
import type { Tool } from '../../versions/version.js';

/** A documented change in Terraform that a passing plan does not reveal, and the place in a module that it affects. */
export interface Hazard extends Position {
  readonly scenario: string;
  readonly id: string;
  /**
   * A constraint on the releases of `tool`. Without one it is on Terraform's, and OpenTofu counts as the one that it
   * descends from.
   */
  readonly affects: string;
  readonly tool?: Tool | undefined;
  readonly message: string;
  /** Where the change is documented. */
  readonly source: string;
}
