import { resolve } from 'node:path';
import type { UpgradeRequest } from '../config/matrix.js';
import { readSide, writeSide } from '../config/upgrades.js';
import type { PreparedScenario } from '../execution/job.js';
import { FIRST_VALUES } from '../matrix/cell-job.js';
import type { UpgradeJob } from '../model/job.js';
import type { Side, Upgrade } from '../model/upgrade.js';
import { providerNamesOf } from '../module/requirements.js';
import { ScenarioRuns } from '../questions/scenario-runs.js';
import { checkUpgrades } from '../questions/upgrades/upgrade.js';
import { UsageError } from '../support/errors.js';
import { didYouMean } from '../support/nearest.js';
import { allOnceEnded } from '../support/promises.js';
import type { SessionOptions } from './options.js';
import { isExplored } from './scenario-runs.js';
import type { Session } from './session.js';

/** Each side is `KEY=VALUE,…` or the same as a map, where a key is `terraform`, `tofu`, `ref` or a provider's name. */
export interface SideOptions {
  /** Default: the versions that each folder uses today. With no side and no `state`, the `upgrades` of matrix.yml are run. */
  readonly from?: string | Side | undefined;
  readonly via?: readonly (string | Side)[] | undefined;
  /** With none, only the source moves: to the working tree. */
  readonly to?: readonly (string | Side)[] | undefined;
  /** A state file that stands for the apply of the old side. */
  readonly state?: string | undefined;
}

/** What the options ask for, or else matrix.yml. The jobs of one list differ only in their new side. */
export function planUpgrades(
  session: Session,
  options: SideOptions & Pick<SessionOptions, 'cwd' | 'providers'>,
): UpgradeJob[][] {
  const { state: label, cwd = '.' } = options;
  const { scenarios } = session;
  if (label !== undefined && scenarios.length > 1)
    throw new UsageError(
      `--state is the state of one folder, and there are ${scenarios.length} scenarios. Name the folder.`,
    );
  const request = readRequest(options);
  const wanted = scenarios.flatMap((prepared) =>
    (request ? [request] : (prepared.scenario.upgrades ?? [])).map((some) => ({ ...some, prepared })),
  );
  if (!request && wanted.length === 0)
    throw new UsageError('name a new version, such as --to aws=6.46.0, or an old one, such as --from ref=last-tag');
  checkNames(wanted);
  const providers = readProviders(options.providers);
  const state = label === undefined ? undefined : { path: resolve(cwd, label), label };
  return wanted.map(({ prepared: { scenario }, from: old, via: stops, to: targets }) =>
    targets.map((target) => ({
      kind: 'upgrade',
      id: `${scenario.name}/${[old, ...stops, target].map(writeSide).join('>')}`,
      scenario: scenario.name,
      values: FIRST_VALUES,
      from: old,
      via: stops,
      to: target,
      ...(providers && { providers }),
      state,
    })),
  );
}

/** The upgrade that the options name, if they name one. */
export function readRequest({ from, via = [], to = [], state }: SideOptions): UpgradeRequest | undefined {
  if (from === undefined && state === undefined && via.length + to.length === 0) return undefined;
  return {
    from: readSide(from ?? {}, '--from'),
    via: via.map((side) => readSide(side, '--via')),
    to: to.length > 0 ? to.map((side) => readSide(side, '--to')) : [{}],
  };
}

function readProviders(lists: SessionOptions['providers'] = {}): Side | undefined {
  const pairs = Object.entries(lists).map(([name, [only, ...others]]) => {
    if (only === undefined || others.length > 0)
      throw new UsageError(`--provider ${name}: an upgrade takes one version. Name each new one with --to`);
    return [name, only];
  });
  return pairs.length > 0 ? readSide(Object.fromEntries(pairs), '--provider') : undefined;
}

/** Each list gets values of its own, as its old side may be other code than today's. */
export async function runUpgrades(session: Session, lists: readonly (readonly UpgradeJob[])[]): Promise<Upgrade[]> {
  const run = async (jobs: readonly UpgradeJob[]): Promise<Upgrade[]> => {
    const runs = new ScenarioRuns(jobs[0]?.scenario ?? '', session);
    runs.explores = session.scenarios.some((some) => some.scenario.name === runs.name && isExplored(session, some));
    const upgrades = await session.engine.answer(checkUpgrades(runs, jobs, session.probes));
    // An upgrade is announced only now, as further runs can change what its first one showed.
    for (const upgrade of upgrades) session.emit({ type: 'upgrade', upgrade });
    return upgrades;
  };
  return (await allOnceEnded(lists.map(run))).flat();
}

/** A misspelt provider would otherwise stay where it is, and the upgrade be clean. */
function checkNames(wanted: readonly (UpgradeRequest & { readonly prepared: PreparedScenario })[]): void {
  const used = wanted.flatMap(({ prepared }) => providerNamesOf(prepared.whole.tree));
  const known = ['terraform', 'tofu', 'ref', ...used];
  for (const name of wanted.flatMap(({ from, via, to }) => [from, ...via, ...to].flatMap(Object.keys)))
    if (!known.includes(name))
      throw new UsageError(
        `"${name}" is not terraform, tofu, ref or a provider that is used.${didYouMean(name, known)}`,
      );
}
