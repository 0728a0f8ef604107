import { chooseRelease } from '../../engine/upgrades/side-release.js';
import { Sources } from '../../engine/upgrades/sources.js';
import type { PreparedScenario } from '../../execution/job.js';
import { createCellJob } from '../../matrix/cell-job.js';
import { expandScenario } from '../../matrix/expand.js';
import type { CellJob } from '../../model/job.js';
import { IN_USE } from '../../model/names.js';
import { isExample } from '../../module/root.js';
import { sitesOf } from '../../module/tree.js';
import { constraintsInForce } from '../../pins/allows.js';
import { Trouble } from '../../support/errors.js';
import { MODERN } from '../../terraform/capabilities.js';
import type { Selector } from '../../versions/selector.js';
import type { Session } from '../session.js';

/** What `check` runs a scenario on. */
export interface Versions {
  readonly jobs: readonly CellJob[];
  /** Set where a root's version file names a release that its own pin excludes. */
  readonly conflict?: string | undefined;
}

const MIN: Selector = { kind: 'min', text: 'min' };
const MAX: Selector = { kind: 'max', text: 'max' };

/** Whether a folder is deployed on one set of versions. A module, and so its example, runs on whatever its users have. */
export function isDeployed({ isRoot, whole: { tree }, scenario, baseDir }: PreparedScenario): boolean {
  return !isExample(scenario.dir, baseDir) && (isRoot || sitesOf(tree.root, 'provider').length > 0);
}

/** The releases that the user listed. With none: a root's own, or the oldest and newest that a module's pins allow. */
export async function chooseVersions(prepared: PreparedScenario, session: Session): Promise<Versions> {
  const { scenario, info } = prepared;
  const expand = (lists: Partial<typeof scenario>): Promise<CellJob[]> =>
    expandScenario({ ...prepared, scenario: { ...scenario, ...lists } }, session);
  if (scenario.terraform.length + scenario.tofu.length > 0) return { jobs: await expand({}) };
  if (!isDeployed(prepared)) {
    // A module with no pin makes no claim about old releases.
    const isPinned = constraintsInForce(info, session.proposed, 'terraform', MODERN).length > 0;
    return { jobs: await expand({ terraform: isPinned ? [MIN, MAX] : [MAX] }) };
  }

  try {
    const source = await new Sources(session).read(prepared, null);
    const { release, note } = await chooseRelease(session, source, {}, undefined, false);
    const jobs = await expand({ [release.tool]: [{ kind: 'exact', text: release.version }] });
    return {
      jobs: jobs.map((job) => ({ ...job, selectors: { ...job.selectors, [release.tool]: [IN_USE] } })),
      conflict: source.versionRequests.some(({ isInProject }) => isInProject) ? note : undefined,
    };
  } catch (error) {
    if (!(error instanceof Trouble)) throw error;
    const missing = { code: error.code, message: error.message };
    const versions = { tool: 'terraform', version: null, providers: {}, selectors: { terraform: [IN_USE] } } as const;
    return { jobs: [createCellJob(scenario.name, { ...versions, missing })] };
  }
}
