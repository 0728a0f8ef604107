import { writeSide } from '../../config/upgrades.js';
import type { Phase, PreparedScenario, Supplied } from '../../execution/job.js';
import type { JobResult } from '../../execution/result.js';
import type { UpgradeJob } from '../../model/job.js';
import type { Reason } from '../../model/parts.js';
import type { ResourceChange } from '../../model/plan.js';
import type { PhaseRecord, UpgradeRecord } from '../../model/record.js';
import type { Side } from '../../model/upgrade.js';
import { shellCommand } from '../../support/shell.js';
import { isTool } from '../../versions/version.js';
import type { EngineContext } from '../context.js';
import { withMockFacts } from '../records/phase-context.js';
import type { Recorder } from '../records/recorder.js';
import { findBreaks } from './breaks.js';
import { isNamedTwice } from './identical.js';
import { findNewlyIndexed } from './indexed.js';
import { findMoves } from './moves.js';
import { findNewDefaults, indexValues } from './plan-values.js';
import type { PreparedUpgrade, Stage } from './prepared-job.js';
import { describeStage, findUnavailable } from './prepared-job.js';
import { findKeptProviders } from './side-providers.js';
import { findPinsToChange, type Guess } from './today.js';
import { traceChanges } from './trace-changes.js';

/** A job whose sides were resolved, and the new side that a record is about. */
export interface UpgradeRun {
  readonly prepared: PreparedUpgrade;
  /** Null where nothing was run: the sides are identical, or a release is unavailable. */
  readonly result: JobResult | null;
  readonly target: Stage;
  readonly isIdentical: boolean;
  readonly guesses: readonly Guess[];
}

const NOT_RUN = { phases: [], trouble: null, runs: 1, changeTraces: [], breaks: [], moves: [] };

/** For an upgrade of providers that the scenario does not use. */
export function recordUnused(job: UpgradeJob, { info }: PreparedScenario): UpgradeRecord {
  return { ...NOT_RUN, job, scenario: info, sides: [{}, {}], identical: true, repro: '' };
}

/** `run` is a reason where a side could not be resolved. */
export function recordUpgrade(
  job: UpgradeJob,
  prepared: PreparedScenario,
  run: UpgradeRun | Reason,
  recorder: Recorder,
  context: EngineContext,
): UpgradeRecord {
  const stages = 'code' in run ? [] : [...run.prepared.applied, run.target];
  const guesses = 'code' in run ? [] : run.guesses;
  const unknown = guesses.filter(({ isUseless }) => isUseless);
  const sides = stages
    .map(describeStage)
    .map((side, index) =>
      Object.fromEntries(
        Object.entries(side).filter(([key]) => index > 0 || !unknown.some(({ subject }) => subject === key)),
      ),
    );
  const notes = [
    ...new Set(stages.flatMap((stage) => stage.notes)),
    ...(unknown.length > 0 ? [] : guesses.map(describeGuess)),
  ];
  const pinsToChange = 'code' in run ? [] : findPinsToChange(job, run.target);
  const repro =
    (job.planOnly && reproOfPlan(stages.at(-1), context)) || context.reproUpgrade(prepared, flagsOf(job, sides));
  const modes = (job.inferred ?? []).flatMap((name) => ['--provider-mode', `${name}=inferred`]);
  const common = {
    job,
    scenario: prepared.info,
    sides,
    ...(notes.length > 0 && { notes }),
    ...(pinsToChange.length > 0 && { pinsToChange }),
    ...(!('code' in run) && run.isIdentical && { identical: true }),
    repro: modes.length > 0 ? `${repro} ${shellCommand(modes)}` : repro,
  };
  const notRun = { ...common, ...NOT_RUN };
  if ('code' in run) return { ...notRun, trouble: run };
  const { result, target } = run;
  const unavailable = findUnavailable(job.planOnly ? [target] : stages) ?? explainUnknown(unknown);
  if (!result) return { ...notRun, trouble: run.isIdentical && !isNamedTwice(job) ? null : unavailable };

  const { phases, stages: stageOfPhase } = run.prepared;
  const recordAt = (index: number): PhaseRecord =>
    recorder.recordPhase(
      phases[index] as Phase,
      result.supplied[index] ?? suppliedFor(stageOfPhase[index]),
      result.phases[index],
    );
  const changedAt = (index: number): ResourceChange[] =>
    result.phases[index]?.steps.flatMap(({ changed }) => changed ?? []) ?? [];

  const oldest = stages[0]?.prepared;
  const breaks = oldest && oldest !== target.prepared ? findBreaks(oldest, target.prepared) : [];
  if (job.planOnly) {
    const { trouble, runs } = result;
    return { ...notRun, phases: [recordAt(stageOfPhase.indexOf(target))], trouble, runs, breaks };
  }

  const indexed =
    oldest && oldest !== target.prepared ? findNewlyIndexed(oldest.whole.tree, target.prepared.whole.tree) : [];
  // A given state stands for the first apply.
  const legs = stages
    .map((stage, at) => ({ stage, old: stages[at - 1], index: stageOfPhase.indexOf(stage) }))
    .slice(job.state ? 1 : 0);
  const selfPlanIndex = phases.findIndex(({ branch }) => branch === 'after-changes');
  const records = legs.map(({ index }) => recordAt(index));
  const values = records.map(({ plan }) => indexValues(plan));
  const newDefaults = legs.flatMap(({ index }, at) =>
    findNewDefaults(records[at] as PhaseRecord, changedAt(index), values[at], values[at - 1]),
  );
  const before = run.prepared.applied.at(-1);
  // Only a change of the source can widen a pin.
  const keptProviders = before && before.ref !== target.ref ? findKeptProviders(before, target) : {};
  return {
    ...common,
    ...(Object.keys(keptProviders).length > 0 && { keptProviders }),
    phases: records,
    trouble: result.trouble,
    runs: result.runs,
    changeTraces: legs.map(({ stage, old, index }, at) => {
      const providers = withMockFacts(result.supplied[index], result.phases[index]);
      const plans = { now: values[at], old: values[at - 1] };
      return traceChanges(changedAt(index), stage, job.state ? undefined : old, providers, plans);
    }),
    selfPlan: result.phases[selfPlanIndex] && recordAt(selfPlanIndex),
    ...(newDefaults.length > 0 && { newDefaults }),
    breaks,
    ...(indexed.length > 0 && { indexed }),
    moves: findMoves(changedAt(stageOfPhase.indexOf(target)), target.prepared.viewFor(target.release).tree),
  };
}

/** The command for a cell, as that of an upgrade would stop at the old side. It can only run the working tree. */
function reproOfPlan(stage: Stage | undefined, context: EngineContext): string | null {
  if (stage?.ref !== null || stage.prepared.heldCallers) return null;
  return context.reproCommand({ ...stage.release, providers: stage.listed }, stage.prepared);
}

function describeGuess({ subject, version, lacking }: Guess): string {
  return `no ${lacking} names a version of ${subject}, so it starts from ${version}, the newest that the pins allow`;
}

function explainUnknown([first]: readonly Guess[]): Reason | null {
  if (!first) return null;
  const { subject, lacking } = first;
  const message = `no ${lacking} says which version of ${subject} is in use today. Name it with --from ${subject}=VERSION`;
  return { code: 'needs-input', message };
}

function suppliedFor(stage: Stage | undefined): Supplied | undefined {
  return stage && !('code' in stage.supplied) ? stage.supplied : undefined;
}

/**
 * The flags of `repro` name the versions that ran, but leave a provider that nobody named to be chosen as it was. A
 * version that is named stays for later sides, so it is named again on each side where it moved.
 */
function flagsOf({ from, via, to, state, providers = {} }: UpgradeJob, ran: readonly Side[]): string[] {
  const written = [from, ...via, to];
  const flags = written.flatMap((side, index) => {
    const hasMoved = (key: string): boolean => ran[index]?.[key] !== ran[index - 1]?.[key];
    const isNamed = (key: string): boolean =>
      key in side ||
      key in providers ||
      (hasMoved(key) && (isTool(key) || written.slice(0, index).some((earlier) => key in earlier)));
    const exact = Object.entries(ran[index] ?? side).filter(([key]) => isNamed(key));
    const flag = index === 0 ? '--from' : index === written.length - 1 ? '--to' : '--via';
    return exact.length === 0 ? [] : [flag, writeSide(Object.fromEntries(exact))];
  });
  return [...flags, ...(state ? ['--state', state.label] : [])];
}
