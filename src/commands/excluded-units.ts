import { resolve } from 'node:path';
import type { Scenario } from '../config/matrix.js';
import { type PrepareContext, renderUnit } from '../matrix/prepare.js';
import { realPaths } from '../support/sandbox.js';
import type { SessionOptions } from './options.js';

/** The units that Terragrunt would not plan. An `exclude` block without `no_run` does not hold for a unit that is named alone. */
export async function findExcludedUnits(
  scenarios: readonly Scenario[],
  context: PrepareContext,
  { dirs = [], cwd = '.' }: SessionOptions,
): Promise<Scenario[]> {
  const named = dirs.length === 1 ? realPaths(dirs.map((dir) => resolve(cwd, dir))) : [];
  const units = await Promise.all(scenarios.map((scenario) => renderUnit(scenario, context)));
  return scenarios.filter(({ dir, stackMember }, index) => {
    const exclusion = units[index]?.exclusion;
    const isNamed = stackMember === undefined && named.includes(dir);
    return exclusion === 'always' || (exclusion === 'unless-named' && !isNamed);
  });
}
