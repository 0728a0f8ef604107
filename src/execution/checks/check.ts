import type { Position } from '../../hcl/syntax.js';
import type { RawDiagnostic } from '../../terraform/diagnostics.js';
import type { CheckDefinition } from '../../terraform/steps/checks.js';

/**
 * An extra command after `init`. It has the release check something that the working copy leaves out, such as the
 * backend.
 */
export interface Check {
  /** As reports name it. */
  readonly subject: string;
  readonly definition: CheckDefinition;
  readonly cwd: string;
  /** By path. They are there only while it runs. */
  readonly files: ReadonlyMap<string, Uint8Array | string>;
  /** Whether its errors can depend on the values of variables. */
  readonly usesVariables?: boolean;
  /** Text that its errors must not repeat. */
  readonly secrets?: readonly string[];
  /** The user's own file and line, for an error in a file that we wrote. */
  locate?(error: RawDiagnostic): Position | undefined;
}

/** Something that no command can check safely and correctly. */
export type Unchecked = Pick<Check, 'subject'>;
