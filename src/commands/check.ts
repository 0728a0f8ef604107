import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Matrix, Scenario } from '../config/matrix.js';
import { isTerragruntFile } from '../config/units.js';
import { isConfigFile } from '../hcl/file-names.js';
import type { Base, BaseFolder } from '../model/base.js';
import type { Finding, Report } from '../model/report.js';
import type { Upgrade } from '../model/upgrade.js';
import { type Changes, Repository } from '../module/checkout.js';
import { pathsOf } from '../module/files/changes.js';
import { versionFilePaths } from '../module/version-files.js';
import { uniqueBy } from '../support/collections.js';
import { repositoryOf } from '../support/repository.js';
import { buildReport } from './build-report.js';
import { keepChanged } from './changed.js';
import { runFailuresAtBase } from './check/at-base.js';
import { explainEmptyState } from './check/empty-state.js';
import { findBaseRef } from './check/find-base.js';
import { findNewAndDeleted } from './check/folders.js';
import { findMoves } from './check/moves.js';
import { runScenarios } from './check/run-scenarios.js';
import { isDeployed } from './check/versions.js';
import { discoverIn } from './discover.js';
import type { SessionOptions } from './options.js';
import { type BaselineOptions, listedUpgrades } from './run.js';
import { loadMatrixFor, type Session, withSession } from './session.js';
import { runUpgrades } from './upgrade-jobs.js';

export interface CheckOptions extends Omit<SessionOptions, 'changed' | 'dirs'>, BaselineOptions {
  /** The git ref to compare with. Default: the base of the pull request, or else the default branch. */
  readonly base?: string | undefined;
}

/** A change to the working tree since a base. */
interface Change extends Changes, Pick<Base, 'commit' | 'folders'> {
  /** The commit as a report names it: by the ref, unless that has moved on. */
  readonly from: string;
}

/**
 * Runs what a change reaches, and plans its upgrade from the base. With no change it runs everything. Without a
 * matrix.yml, it finds the folders as `init` does. Rejects with `UsageError` for bad options or config.
 */
export async function check(options: CheckOptions = {}): Promise<Report> {
  const matrix = await loadMatrixFor({ ...options, discover: (top) => discoverIn(top, options) });
  const change = await findChange(matrix, options);
  if (!change) return withSession(options, (session) => checkEverything(session, options), { loaded: matrix });
  const loaded = withUpgradesFrom(change, matrix);
  return withSession(options, async (all) => checkChange(await keepChanged(all, change), options, change), {
    loaded,
    changes: change,
  });
}

async function findChange({ baseDir }: Matrix, options: CheckOptions): Promise<Change | undefined> {
  const { base, env = process.env, signal = new AbortController().signal } = options;
  if (base === undefined && repositoryOf(baseDir) === undefined) return undefined;
  const repository = new Repository(realpathSync(baseDir), env, signal, '--base');
  const ref =
    base === undefined ? await findBaseRef(repository, env) : await repository.resolve(base, `--base ${base}`);
  if (ref === undefined) return undefined;
  const commit = await repository.findBranchPoint(ref);
  if (!(await repository.hasEditsSince(commit))) {
    options.onEvent?.({ type: 'notice', message: `Nothing has changed since ${ref}, so everything is checked.` });
    return undefined;
  }
  const changes = await repository.changesSince(commit);
  const from = (await repository.hashOf(ref)) === commit ? ref : commit;
  const folders = await findNewAndDeleted(repository, commit, changes.changed, baseDir);
  return { ...changes, ref, commit, from, folders };
}

function withUpgradesFrom({ from, folders }: Change, matrix: Matrix): Matrix {
  const isNew = ({ dir: path, stackMember }: Scenario): boolean => {
    const label = relative(matrix.baseDir, path) || '.';
    return folders.some(({ dir }) => dir === label || dir === `${label}:${stackMember}`);
  };
  const fromBase = { from: { ref: from }, via: [], to: [{}] };
  return {
    ...matrix,
    scenarios: matrix.scenarios.map((scenario) =>
      isNew(scenario) ? scenario : { ...scenario, upgrades: [...(scenario.upgrades ?? []), fromBase] },
    ),
  };
}

async function checkEverything(session: Session, options: CheckOptions): Promise<Report> {
  const { baseline = null, onlyNew = false } = options;
  const { runs, findings } = await runScenarios(session);
  const upgrades = await runUpgrades(session, listedUpgrades(session, options));
  return buildReport(session, runs, { upgrades, findings, baseline, onlyNew });
}

async function checkChange(session: Session, options: CheckOptions, change: Change): Promise<Report> {
  const { repository, ref, commit } = change;
  // In a new or deleted folder no version has moved.
  const isCompared = (path: string): boolean =>
    !change.folders.some(({ dir }) => join(session.matrix.baseDir, dir) === dirname(path));
  const [{ runs, findings }, allUpgrades, moved] = await Promise.all([
    runScenarios(session),
    runUpgrades(session, listedUpgrades(session, options)),
    findMoves(
      repository,
      commit,
      change.changed.filter(createReadTest(session)).filter(isCompared),
      session.matrix.baseDir,
    ),
  ]);

  // Whether such a folder still fails, and in the same way, its own runs show.
  const failsAtBase = (upgrade: Upgrade): boolean =>
    upgrade.from.ref === change.from && upgrade.planOnly?.oldSide === 'broken';
  const deployed = session.scenarios.filter(isDeployed).map(({ scenario }) => scenario.name);
  const explained = (upgrade: Upgrade): Upgrade | undefined =>
    failsAtBase(upgrade) && deployed.includes(upgrade.scenario) ? explainEmptyState(upgrade) : undefined;
  const isBroken = (upgrade: Upgrade): boolean => failsAtBase(upgrade) && !explained(upgrade);
  const broken = session.scenarios
    .filter(({ scenario }) => allUpgrades.some((upgrade) => upgrade.scenario === scenario.name && isBroken(upgrade)))
    .map(({ info }): BaseFolder => ({ dir: info.dir, state: 'broken' }));
  const upgrades = allUpgrades.filter((upgrade) => !isBroken(upgrade)).map((upgrade) => explained(upgrade) ?? upgrade);
  const base = { ref, commit, moved, folders: uniqueBy([...change.folders, ...broken], ({ dir }) => dir) };

  const report = await buildReport(session, runs, { upgrades, findings, base });
  const old = await runFailuresAtBase(session, options, report, change.from);
  if (!old) return report;
  const excuse = (finding: Finding): Finding =>
    old.findings.some(({ scenario }) => scenario === finding.scenario) ? { ...finding, severity: 'warning' } : finding;
  return buildReport(session, runs, { upgrades, findings: findings.map(excuse), base: { ...base, runs: old.runs } });
}

/** Tells whether a changed file is one that the scenarios read, and not a README or a workflow. */
function createReadTest({ scenarios, matrix }: Session): (path: string) => boolean {
  const read = new Set(
    scenarios.flatMap((prepared) => [...pathsOf(prepared), ...versionFilePaths(prepared.scenario.dir)]),
  );
  return (path) =>
    read.has(path) || path === matrix.file || isConfigFile(basename(path)) || isTerragruntFile(basename(path));
}
