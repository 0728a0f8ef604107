import type { Failure } from '../config/matrix.js';
import type { Hazard } from '../module/hazards/hazard.js';
import type { FolderInfo } from '../pins/pin.js';
import type { Step } from '../terraform/steps/step.js';

/** What the report keeps of a scenario: enough to judge its pins again without its files. */
export interface ScenarioInfo {
  readonly name: string;
  readonly dir: string;
  /** The scenario's own folder first, then every local module that it reaches. */
  readonly folders: readonly FolderInfo[];
  /** A hash of its Terraform files, the files that they name, and its inputs. */
  readonly digest: string;
  /** Variables that were given a made-up value. */
  readonly madeUp: readonly string[];
  /** The example, test or sample file that some of those values come from. */
  readonly takenFrom?: string | undefined;
  /** The inputs that each cured an error. */
  readonly solved?: Readonly<Record<'vars' | 'mocks' | 'files', Readonly<Record<string, unknown>>>> | undefined;
  /** What was pointed at local state, and so never configured: `backend "s3"`, `cloud`, `terraform_remote_state`. */
  readonly redirected: readonly string[];
  readonly declaresResources: boolean;
  /** Absent in a report of 0.1.0, where every scenario runs those of the settings. */
  readonly steps?: readonly Step[] | undefined;
  /** Those of its local modules. Only its own folder's are ever run. */
  readonly testFiles?: readonly string[] | undefined;
  readonly reproduces?: Failure | undefined;
  /** Every hazard in its files, whether or not the run crosses that release. */
  readonly hazards: readonly Hazard[];
}

/** Starts each digest. That of 0.1.0 has no such mark, and also covers the other files beside a module. */
export const DIGEST_METHOD = '2-';

/** False where nothing can be told, as the two were not made in the same way. */
export function differInSource({ digest: a }: ScenarioInfo, { digest: b }: ScenarioInfo): boolean {
  return a !== b && a.startsWith(DIGEST_METHOD) === b.startsWith(DIGEST_METHOD);
}
