import { existsSync, realpathSync } from 'node:fs';
import type { Scenario } from '../config/matrix.js';
import { Sources } from '../engine/upgrades/sources.js';
import type { PreparedScenario } from '../execution/job.js';
import { createPrepareContext, prepareScenario } from '../matrix/prepare.js';
import { foldersNamedAsCallers } from '../module/callers.js';
import type { Changes, Repository } from '../module/checkout.js';
import { createChangeTest, pathsOf, type ScenarioFiles } from '../module/files/changes.js';
import { mayReadMoreAtApply } from '../module/files/reads.js';
import { isSameUnit } from '../module/unit.js';
import { versionFilePaths } from '../module/version-files.js';
import { isInside } from '../support/paths.js';
import { chooseSteps } from '../terraform/steps/choice.js';
import type { Session } from './session.js';

/** The session with only the scenarios that a change since a git ref can reach. */
export async function keepChanged(session: Session, changes: Changes): Promise<Session> {
  const { matrix, scenarios } = session;
  const { repository, ref, from, changed: paths, ignored } = changes;
  // The paths of matrix.yml are resolved as it loads, so a symlink that now leads elsewhere counts as its target.
  const changed = [...new Set([...paths, ...paths.filter(existsSync).map((path) => realpathSync(path))])];
  const context = createPrepareContext(matrix.baseDir, session, session.preparing.hasSandbox);

  // Git can't say whether such a file has changed.
  const isUnknownToGit = (path: string): boolean =>
    !isInside(repository.dir, path) || ignored.some((dir) => isInside(dir, path));
  const mayHaveChanged = (path: string): boolean =>
    isUnknownToGit(path) || changed.some((some) => isInside(some, path));
  if (matrix.file !== null && [matrix.file, realpathSync(matrix.file)].some(mayHaveChanged))
    return { ...session, unreached: { ref, scenarios: [] } };

  const readsChange = (files: ScenarioFiles): boolean =>
    files.project.extent === 'anywhere' ||
    (files.project.extent === 'project' && ignored.length > 0) ||
    pathsOf(files).some(isUnknownToGit) ||
    changed.some(createChangeTest(files));

  // A Terragrunt unit may read any file, even through a command. What it rendered to at the base tells.
  const sources = new Sources(session);
  async function rendersOtherwise(prepared: PreparedScenario): Promise<boolean> {
    const old = await sources.read(prepared, from).catch(() => undefined);
    return !old || !isSameUnit(old.prepared.whole.tree.root, prepared.whole.tree.root, old.prepared.prefix);
  }

  async function isReached(prepared: PreparedScenario): Promise<boolean> {
    const { scenario, withTests } = prepared;
    if (readsChange(prepared) || (withTests && readsChange(withTests))) return true;
    if (prepared.whole.tree.root.unit && changed.length > 0 && (await rendersOtherwise(prepared))) return true;
    if (!scenario.upgrades?.length) return false;
    if (versionFilePaths(scenario.dir).some((path) => changed.includes(path))) return true;
    // An upgrade applies, so it also reads what provisioners upload, even where the cells only plan.
    const applying =
      mayReadMoreAtApply(prepared.whole.tree) &&
      (await prepareScenario(scenario, context, chooseSteps({ apply: true })));
    if (applying && readsChange(applying)) return true;
    return changed.length > 0 && (await runsOlderCaller(repository, scenario));
  }

  const reached = await Promise.all(scenarios.map(isReached));
  const leftOut = scenarios.filter((_, index) => !reached[index]).map(({ scenario }) => scenario.name);
  return {
    ...session,
    scenarios: scenarios.filter((_, index) => reached[index]),
    unreached: { ref, scenarios: [...(session.unreached?.scenarios ?? []), ...leftOut] },
  };
}

/**
 * An upgrade from a ref runs an example as it was at that ref, over today's modules. If the example has changed since,
 * its old code may use files that today's code does not.
 */
async function runsOlderCaller(repository: Repository, { dir, upgrades = [] }: Scenario): Promise<boolean> {
  const [callers] = foldersNamedAsCallers(repository.dir, dir);
  if (callers === undefined) return false;
  const refs = upgrades.flatMap(({ from }) => from.ref ?? []);
  // A ref that git can't find is left for the upgrade to report.
  const differs = await Promise.all(refs.map((ref) => repository.differsFrom(ref, callers).catch(() => true)));
  return differs.includes(true);
}
