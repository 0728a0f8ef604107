import type { Phase, PreparedJob, PreparedScenario, Supplied } from '../../execution/job.js';
import type { OtherStored } from '../../model/job.js';
import type { Reason } from '../../model/parts.js';
import type { Side } from '../../model/upgrade.js';
import type { GivenState } from '../../module/given-state.js';
import type { VersionRequest } from '../../module/version-files.js';
import { FIRST_APPLY, LATER_APPLY, PLAN_ALONE, PLAN_OVER_STATE } from '../../terraform/steps/definitions.js';

/** A scenario as one ref has it. */
export interface Source {
  /** Null for the working tree. */
  readonly ref: string | null;
  readonly prepared: PreparedScenario;
  /** What its version files ask for, the nearest first. */
  readonly versionRequests: readonly (VersionRequest & { readonly isInProject: boolean })[];
  /** Its lock file was written for other code: git does not track it, or the scenario is held at an older ref. */
  readonly hasBorrowedLock: boolean;
  /** For the report: where it is not just what the ref has. */
  readonly notes: readonly string[];
}

/** One side of an upgrade, with every version chosen. */
export interface Stage extends Source, Pick<Phase, 'release' | 'listed' | 'repeated'> {
  /** A reason where its release is unavailable. Such a side is named in the report, and not run. */
  readonly supplied: Supplied | Reason;
  /** Whether the user named its release, on this side or an earlier one. */
  readonly isReleaseNamed: boolean;
  /** For a new side that is planned again with other stored values. */
  readonly otherStored?: OtherStored | undefined;
}

/** Applies each of `applied` in turn, then plans each new side over the state that they leave. */
export interface PreparedUpgrade extends PreparedJob {
  /** The old side first. Where a state is given, that stands for its apply, and the side itself may be unknown. */
  readonly applied: readonly Stage[];
  /** The stage of each phase. A last one, which runs only where it is needed, plans the old side against itself. */
  readonly stages: readonly Stage[];
}

/** `hasOldSide` is false for a state that came with no `--from`. */
export function prepareUpgrade(
  applied: readonly Stage[],
  targets: readonly Stage[],
  state: GivenState | undefined,
  hasOldSide = true,
): PreparedUpgrade {
  const all = [...applied, ...targets];
  const applying = applied.slice(state ? 1 : 0);
  // A run with other stored values follows one that has planned the old side against itself, where that was needed.
  const isFirstRun = targets.some(({ otherStored }) => !otherStored);
  const selfPlan = isFirstRun && (applying.length > 0 || hasOldSide) ? applied.slice(-1) : [];
  const viewOf = ({ prepared, release }: Stage): ReturnType<PreparedScenario['viewFor']> => prepared.viewFor(release);
  // An apply gives values to what any side reads, and a plan has to know the types that only an earlier one declares.
  const files = [...new Set([...all.flatMap((stage) => viewOf(stage).files), ...(state?.tree.root.files ?? [])])];
  const phaseOf = (stage: Stage, steps: Phase['steps'], before: readonly Stage[]): Phase => {
    const { prepared, release, listed, repeated } = stage;
    const [last] = before.slice(-1);
    return {
      ...{ prepared, release, listed, repeated, steps },
      upgrade: {
        files,
        earlier: [...(state ? [state.tree] : []), ...before.map((some) => viewOf(some).tree)],
        refreshes:
          last !== undefined &&
          (changedProviders(last, stage).length > 0 || (state !== undefined && before.length === 1)),
        sharesPlace: all.some(({ ref }) => ref !== null),
        otherStored: stage.otherStored,
      },
    };
  };
  return {
    state: state?.bytes,
    applied,
    stages: [...applying, ...targets, ...selfPlan],
    phases: [
      ...applying.map((stage) => {
        const before = applied.slice(0, applied.indexOf(stage));
        return phaseOf(stage, before.length === 0 ? FIRST_APPLY : LATER_APPLY, before);
      }),
      ...targets.map((stage): Phase => ({ ...phaseOf(stage, PLAN_OVER_STATE, applied), branch: 'always' })),
      ...selfPlan.map((stage): Phase => ({ ...phaseOf(stage, PLAN_OVER_STATE, applied), branch: 'after-changes' })),
    ],
  };
}

/** Plans each new side from no state. `earlier` are the sides before it, which are only named. */
export function preparePlans(earlier: readonly Stage[], targets: readonly Stage[]): PreparedUpgrade {
  const phases = targets.map(
    ({ prepared, release, listed, repeated }): Phase => ({
      ...{ prepared, release, listed, repeated },
      steps: PLAN_ALONE,
      branch: 'always',
    }),
  );
  return { applied: earlier, stages: targets, phases };
}

/** The versions that a stage really runs with. */
export function describeStage(stage: Stage): Side {
  const { release, ref } = stage;
  return { [release.tool]: release.version, ...providerVersions(stage), ...(ref !== null && { ref }) };
}

/** Why one of some sides cannot run, if one cannot. */
export function findUnavailable(stages: readonly Stage[]): Reason | undefined {
  return stages.flatMap(({ supplied }) => ('code' in supplied ? supplied : []))[0];
}

/** `at v1.2.0`, or `in the working tree`. */
export function whereIs(ref: string | null): string {
  return ref === null ? 'in the working tree' : `at ${ref}`;
}

export function providerVersions({ supplied, listed }: Stage): Record<string, string> {
  if ('code' in supplied) return listed;
  return Object.fromEntries(
    supplied.providers.flatMap(({ required, report: { version } }) =>
      version === null ? [] : [[required.name, version]],
    ),
  );
}

function changedProviders(old: Stage, stage: Stage): string[] {
  const before = providerVersions(old);
  const after = providerVersions(stage);
  return Object.keys(after).filter((name) => before[name] !== undefined && before[name] !== after[name]);
}
