import type { MockRule, Scenario } from '../config/matrix.js';
import type { HclFile } from '../hcl/syntax.js';
import type { Binary } from '../install/types.js';
import type { OtherStored } from '../model/job.js';
import type { ScenarioInfo } from '../model/scenario.js';
import type { ProjectFiles } from '../module/files/project.js';
import type { Inputs } from '../module/inputs.js';
import type { LockedVersion, LockFile } from '../module/lock-file.js';
import type { ModuleTree } from '../module/tree.js';
import type { ResolvedProvider } from '../providers/resolve.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import type { StepDefinition } from '../terraform/steps/step.js';
import type { Release } from '../versions/version.js';

/** A scenario as one tool reads it. */
export interface ScenarioView {
  readonly tree: ModuleTree;
  readonly files: readonly HclFile[];
  readonly inputs: Inputs;
}

/** A scenario's source, read once for all the jobs that run it. */
export interface PreparedScenario {
  readonly scenario: Scenario;
  readonly baseDir: string;
  /** For another version of the source: the folder that it is written beneath, at its own absolute path. */
  readonly prefix?: string | undefined;
  /** The folder of examples or tests that was kept as an older version has it. */
  readonly heldCallers?: string | undefined;
  readonly info: ScenarioInfo;
  /** Another seed gives other generated inputs and mocked values. */
  readonly seed: number;
  /** Whether it is deployed as it is, and not called by other modules: it has a backend or variable files, or is an example. */
  readonly isRoot: boolean;
  readonly steps: readonly StepDefinition[];
  /** Where its tests are to run: the scenario with its test files and their modules, and with no generated value. */
  readonly withTests?: PreparedScenario | undefined;
  /** With the files of both tools. */
  readonly whole: ScenarioView;
  readonly project: ProjectFiles;
  readonly rules: readonly MockRule[];
  readonly lockFile: LockFile;
  /** The credentials that tfmatrix itself was given. */
  readonly ownTokens: readonly string[];
  /** Masks those, and the secrets among its inputs. */
  readonly mask: (text: string) => string;
  viewFor(release: Release): ScenarioView;
  /** Covers all that a release can see of it. Null when it may rest on the clock, or on something outside the project. */
  hashFor(release: Release): string | null;
}

/** Steps on one release, one set of provider versions and one snapshot of the source. */
export interface Phase {
  readonly prepared: PreparedScenario;
  readonly release: Release;
  /** The version of each provider that has a version list. Their pins are lifted. */
  readonly listed: Readonly<Record<string, string>>;
  /** Versions by name to use instead of the lock file's, on every release. */
  readonly repeated?: ReadonlyMap<string, LockedVersion> | undefined;
  readonly steps: readonly StepDefinition[];
  /** It starts from no state, and runs however the phases before it ended. */
  readonly apart?: boolean;
  /** It hands on no state, and its failure stops no later phase. The second kind runs only once a plan has had changes. */
  readonly branch?: 'always' | 'after-changes';
  readonly upgrade?: {
    /** Of every side. */
    readonly files: readonly HclFile[];
    /** Whose objects may be in its state, so that it needs their providers. */
    readonly earlier: readonly ModuleTree[];
    /** Whether another version of a provider may have written that state. */
    readonly refreshes: boolean;
    /** Its sides lie in different folders, and have to see the same `path.cwd`. */
    readonly sharesPlace: boolean;
    readonly otherStored?: OtherStored | undefined;
  };
}

/** A job as the executor takes it: phases in order, each handing its state to the next. */
export interface PreparedJob {
  readonly phases: readonly Phase[];
  /** For its first phase. */
  readonly state?: Uint8Array | undefined;
  /** Start nothing unless every provider is available. */
  readonly needsAllProviders?: boolean;
  /** Counts the repeats of a job from 1. */
  readonly repeat?: number | undefined;
}

/** What a phase runs with. */
export interface Supplied {
  readonly binary: Binary;
  readonly providers: readonly ResolvedProvider[];
}

/** Whether one of its steps applies, and so runs provisioners. */
export function usesObjects({ steps, release }: Phase): boolean {
  return steps.some(({ uses }) => uses(capabilitiesOf(release)).objects);
}

/** Whether a plan of it may need a value that we generate or mock, or a file that we supply. */
export function mayNeedValues({ whole: { inputs, files, tree } }: PreparedScenario): boolean {
  const hasOpenVariables = Object.keys(inputs.generated).length + inputs.leftEmpty.length > 0;
  const hasMockedInputs = [...(tree.root.unit?.mocked.values() ?? [])].some(({ length }) => length > 0);
  return hasOpenVariables || hasMockedInputs || files.some(({ text }) => /\bdata\b|file\w*\s*\(/.test(text));
}
