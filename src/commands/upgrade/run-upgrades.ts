import { join, relative } from 'node:path';
import type { Side, UpgradeRequest } from '../../config/matrix.js';
import { writeSide } from '../../config/upgrades.js';
import type { JobFacts } from '../../execution/facts.js';
import type { PreparedScenario } from '../../execution/job.js';
import { createCellJob } from '../../matrix/cell-job.js';
import { createUpgradeJob, describeStage, type Stage, type UpgradeJob } from '../../matrix/upgrade-job.js';
import { GENERATED } from '../../module/generated.js';
import type { GivenState } from '../../module/given-state.js';
import { reasonFor } from '../../support/errors.js';
import type { Reason } from '../../support/reason.js';
import { capabilitiesOf, stopsBetween } from '../../terraform/capabilities.js';
import { DEFAULT_STEPS } from '../../terraform/steps/choice.js';
import type { Step } from '../../terraform/steps/step.js';
import { describeStandIns } from '../../verdict/cell/faked.js';
import { findBreaks } from '../../verdict/upgrades/breaks.js';
import { judgeUpgrade, NOT_RUN, type UpgradeOutcome } from '../../verdict/upgrades/judge-upgrade.js';
import { findMoves, writeMoves } from '../../verdict/upgrades/moves.js';
import type { Upgrade } from '../../verdict/upgrades/upgrade.js';
import type { Session } from '../session.js';
import { withSolution, withSolvedInputs } from '../solve.js';
import { Sources } from './sources.js';
import { resolveStage } from './stages.js';

/** One scenario's way from an old side to new ones. */
export interface Wanted extends UpgradeRequest {
  readonly prepared: PreparedScenario;
}

/** The upgrades of one session. */
export class Upgrades {
  readonly #session: Session;
  readonly #state: (GivenState & { readonly label: string }) | undefined;
  readonly #sources: Sources;

  constructor(session: Session, state?: GivenState & { readonly label: string }) {
    [this.#session, this.#state, this.#sources] = [session, state, new Sources(session, state)];
  }

  /** One for each new side, which share one apply. Rejects only for bad config. */
  async run(wanted: Wanted): Promise<Upgrade[]> {
    const found = await this.#runAsItIs(wanted);
    if (!found.some(({ reason }) => /^(needs-input|inference|old-side)$/.test(reason?.code ?? ''))) return found;
    const solved = await this.solve(wanted);
    return solved === wanted ? found : this.#runAsItIs(solved);
  }

  /** With inputs that plan on the old side, where the first ones do not. */
  async solve(wanted: Wanted): Promise<Wanted> {
    const applied = await this.#attempt(this.resolveApplied({ ...wanted, via: [] }));
    const [old] = 'code' in applied ? [] : applied;
    if (!old) return wanted;
    const at = { ...old.release, providers: old.listed, selectors: {} };
    const planning = await withSolution(this.#session, old.prepared, old.prepared.scenario.solved, DEFAULT_STEPS);
    const { session } = await withSolvedInputs(
      { ...this.#session, scenarios: [planning] },
      { asked: writeSide(wanted.from) },
      (now) => Promise.all(now.scenarios.map((prepared) => now.executor.run(createCellJob(prepared, at)))),
    );
    const { solved } = session.scenarios[0]?.scenario ?? {};
    const { prepared } = wanted;
    return solved === prepared.scenario.solved
      ? wanted
      : { ...wanted, prepared: await withSolution(this.#session, prepared, solved) };
  }

  async #runAsItIs(wanted: Wanted): Promise<Upgrade[]> {
    const applied = await this.#attempt(this.resolveApplied(wanted));
    const targets = await Promise.all(
      wanted.to.map((to) => ('code' in applied ? applied : this.#attempt(this.resolveTarget(wanted, applied, to)))),
    );
    const onStep = (step: Step): void => this.#session.emit({ type: 'step', id: wanted.prepared.scenario.name, step });
    const runnable = targets.flatMap((target) => ('code' in target ? [] : target));
    const facts =
      'code' in applied || runnable.length === 0 ? undefined : await this.#runJob(wanted, applied, runnable, onStep);
    return Promise.all(
      targets.map(async (target, index) => {
        const to = wanted.to[index] as Side;
        if (!facts || 'code' in target) return this.describe(wanted, to, [], { ...NOT_RUN, reason: target as Reason });
        const outcome = judgeUpgrade(facts, target);
        const upgrade = this.describe(wanted, to, [...facts.job.applied, target], outcome);
        this.#session.emit({ type: 'upgrade', upgrade });
        if (!this.#session.probes) return upgrade;
        if (outcome.status === 'fail') return { ...upgrade, stops: await this.#findStops(wanted, facts.job, target) };
        return { ...upgrade, moved: await this.#tryMoves(wanted, facts, target) };
      }),
    );
  }

  async resolveApplied({ prepared, from, via }: Wanted): Promise<Stage[]> {
    const stages: Stage[] = [];
    for (const side of [from, ...via])
      stages.push(
        await resolveStage(this.#session, this.#sources, prepared, side, { first: stages[0], old: stages.at(-1) }),
      );
    return stages;
  }

  resolveTarget({ prepared }: Wanted, applied: readonly Stage[], to: Side): Promise<Stage> {
    return resolveStage(this.#session, this.#sources, prepared, to, {
      first: applied[0],
      old: applied.at(-1),
      isLast: true,
    });
  }

  createJob({ from }: Wanted, applied: readonly Stage[], targets: readonly Stage[]): UpgradeJob {
    return createUpgradeJob(applied, targets, this.#state, Object.keys(from).length > 0);
  }

  /** `path` is empty where a side could not be resolved. */
  describe({ prepared, from, via }: Wanted, to: Side, path: readonly Stage[], outcome: UpgradeOutcome): Upgrade {
    const written = [from, ...via, to];
    const sides = path.length > 0 ? path.map(describeStage) : written;
    // The command names what ran, but leaves providers that nobody named to be chosen as they were.
    const exact = written.map((side, index) => ({
      ...Object.fromEntries(
        Object.entries(sides[index] ?? {}).filter(
          ([key], at) => key in side || (index === 0 && at === 0 && path.length > 0),
        ),
      ),
    }));
    const flags = exact.flatMap((side, index) =>
      Object.keys(side).length === 0
        ? []
        : [index === 0 ? '--from' : index === exact.length - 1 ? '--to' : '--via', writeSide(side)],
    );
    const [old, now] = [path[0]?.prepared, path.at(-1)?.prepared];
    return {
      id: `${prepared.scenario.name}/${written.map(writeSide).join('>')}`,
      scenario: prepared.scenario.name,
      from: sides[0] ?? {},
      via: sides.slice(1, -1),
      to: sides.at(-1) ?? {},
      ...outcome,
      breaks: old && now && old !== now ? findBreaks(old, now) : [],
      moved: [],
      repro: this.#session.reproUpgrade(prepared, [...flags, ...(this.#state ? ['--state', this.#state.label] : [])]),
    };
  }

  #attempt<Value>(work: Promise<Value>): Promise<Value | Reason> {
    return work.catch((error: unknown) => reasonFor(error, this.#session.signal));
  }

  async #runJob(
    wanted: Wanted,
    applied: readonly Stage[],
    targets: readonly Stage[],
    onStep?: (step: Step) => void,
  ): Promise<JobFacts<UpgradeJob>> {
    const facts = await this.#session.executor.run(this.createJob(wanted, applied, targets), onStep && { onStep });
    for (const message of facts.phases.flatMap((phase, index) => describeStandIns(facts.supplied[index], phase)))
      this.#session.emit({ type: 'notice', message });
    return facts;
  }

  /** Tries each release that has to be passed through alone, then all of them. */
  async #findStops(wanted: Wanted, { applied }: UpgradeJob, target: Stage): Promise<Upgrade['stops']> {
    const lines = stopsBetween((applied.at(-1) as Stage).release, target.release);
    for (const stops of [...lines.toReversed().map((line) => [line]), ...(lines.length > 1 ? [lines] : [])]) {
      const longer = { ...wanted, via: [...wanted.via, ...stops.map((terraform) => ({ terraform }))] };
      const stages = await this.#attempt(this.resolveApplied(longer));
      if ('code' in stages) continue;
      const end = await this.resolveTarget(longer, stages, {
        [target.release.tool]: target.release.version,
        ...target.written,
      });
      const { status } = judgeUpgrade(await this.#runJob(longer, stages, [end]), end);
      if (status !== 'fail' && status !== 'untested')
        return {
          via: stages.slice(applied.length).map(({ release }) => ({ [release.tool]: release.version })),
          status,
        };
    }
    return undefined;
  }

  /** Runs again with a `moved` block for each object whose like is created, and keeps those that spare theirs. */
  async #tryMoves(wanted: Wanted, { job, phases }: JobFacts<UpgradeJob>, target: Stage): Promise<Upgrade['moved']> {
    const { prepared, release } = target;
    const changed = phases[job.stages.indexOf(target)]?.steps.at(-1)?.changed ?? [];
    const moves = capabilitiesOf(release).hasMovedBlocks ? findMoves(changed, prepared.viewFor(release).tree) : [];
    if (moves.length === 0) return [];
    const { scenario } = prepared;
    const added = writeMoves(moves).map(({ folder, text }) => [
      join(relative(scenario.dir, folder.dir), `${GENERATED}_moved.tf`),
      text,
    ]);
    const moved = {
      ...target,
      prepared: await this.#sources.prepare(
        { ...scenario, files: { ...scenario.files, ...Object.fromEntries(added) } },
        prepared,
      ),
    };
    const { changes } = judgeUpgrade(await this.#runJob(wanted, job.applied, [moved]), moved);
    const working = moves.filter(({ from, to }) =>
      changes.some((change) => change.address === to && change.from === from && change.action !== 'replace'),
    );
    return writeMoves(working).map(({ folder, text }) => ({ dir: folder.label, text }));
  }
}
