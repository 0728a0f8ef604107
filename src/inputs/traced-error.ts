import type { ScenarioView } from '../execution/job.js';
import type { Assumption } from '../model/assumption.js';
import type { Diagnostic } from '../model/diagnostic.js';
import type { Sample } from '../model/record.js';
import type { BlockSite, ModuleFolder } from '../module/tree.js';

/** An error, with all that flows into it. The record keeps its trace, and other values are worked out from the rest. */
export interface TracedError {
  readonly diagnostic: Diagnostic;
  readonly view: ScenarioView;
  readonly seed: number;
  /** The top-level block that it points into. */
  readonly site: BlockSite | undefined;
  /** What Terraform or a provider says of it. A module's own `error_message` is left out, so that its words decide nothing. */
  readonly message: string;
  /** Whether it is a validation, a condition or an assertion of the module's that came out false. */
  readonly isRule: boolean;
  readonly isByProvider: boolean;
  readonly sources: readonly ErrorSource[];
  /** The expressions that its values pass through, the nearest first. */
  readonly expressions: readonly FolderExpression[];
  /** Those that only decide whether its block is there. */
  readonly gates: readonly FolderExpression[];
}

export interface FolderExpression {
  readonly folder: ModuleFolder;
  readonly text: string;
}

/** An assumption that reaches an error. */
export interface ErrorSource {
  readonly assumption: Assumption;
  /** A `gate` only switches the block on. What goes `beside` the failing expression is in the block, but not in that. */
  readonly role: 'used' | 'beside' | 'gate';
  readonly mocked?: MockedAttribute | undefined;
  /** For a provider's settings: its name. */
  readonly provider?: string | undefined;
}

export interface MockedAttribute {
  /** `TYPE` or `data.TYPE`. */
  readonly label: string;
  /** As the module reads it, without indexes. */
  readonly path: readonly string[];
  /** Of the first step of the path. */
  readonly sample: Sample | undefined;
  readonly isResource: boolean;
}
