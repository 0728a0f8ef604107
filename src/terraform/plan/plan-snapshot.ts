import type { Json } from '../../support/json.js';

/** A leaf of a plan. An unknown or sensitive leaf also stands for everything beneath its address. */
export type PlanValue =
  | { readonly value: Json }
  | { readonly unknown: true }
  /** Four hex digits of a hash: enough to see that two secrets differ, too few to find one. */
  | { readonly sensitive: string };

/** What a plan holds, in one shape for every release. */
export interface PlanSnapshot {
  /** Managed resource instances by address (`module.a.aws_vpc.this[0]`), each with its action (`create`). */
  readonly resources: Readonly<Record<string, string>>;
  /**
   * Leaves by address: `aws_vpc.this[0].tags.Name`, `output.zones[1]`. An empty list or map is a leaf.
   * A null attribute of a resource is left out.
   */
  readonly values: Readonly<Record<string, PlanValue>>;
  /** From 0.11, where a resource's values are all strings and `count = 1` has no index. */
  readonly legacy: boolean;
}

/** What a plan would do to one managed resource instance. It holds no value. */
export interface ResourceChange {
  readonly address: string;
  readonly type: string;
  readonly action: string;
  /** The top-level attributes that force a replacement, or else those that an update changes. */
  readonly attributes: readonly string[];
  /** Whether the new value of one of those is known. */
  readonly isKnown: boolean;
  /** Its address before a move. */
  readonly from?: string | undefined;
  /** For an instance that is destroyed: the address of the most similar one that is created. */
  readonly like?: string | undefined;
}
