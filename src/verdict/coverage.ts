import type { Cell } from '../model/cell.js';
import type { ResourceBlock } from '../model/coverage.js';
import type { PinReport } from '../model/report.js';
import type { ScenarioInfo } from '../model/scenario.js';
import { reachableFolders } from '../pins/allows.js';
import { groupBy } from '../support/collections.js';

/** The same in every scenario that has the block. */
export function keyOfBlock({ dir, address }: Pick<ResourceBlock, 'dir' | 'address'>): string {
  return `${dir}:${address}`;
}

export function isReached({ planned, tested }: ResourceBlock): boolean {
  return planned || tested;
}

/** Each block once, as reached if any copy of it was. */
export function joinBlocks(blocks: readonly ResourceBlock[]): ResourceBlock[] {
  return [...groupBy(blocks, keyOfBlock).values()].map((copies) => {
    const { error: _error, source: _source, ...first } = copies[0] as ResourceBlock;
    const joined = {
      ...first,
      planned: copies.some(({ planned }) => planned),
      tested: copies.some(({ tested }) => tested),
    };
    const error = copies.findLast((copy) => copy.error)?.error;
    const source = copies.find((copy) => copy.source)?.source;
    return { ...joined, ...(error && !joined.planned && { error }), ...(source && !isReached(joined) && { source }) };
  });
}

/** The blocks of some scenarios. Those of remote modules count only where there are no others. */
export function blocksOf(scenarios: readonly Pick<ScenarioInfo, 'blocks'>[]): ResourceBlock[] {
  const all = joinBlocks(scenarios.flatMap(({ blocks }) => blocks ?? []));
  return all.every(({ remote }) => remote) ? all : all.filter(({ remote }) => !remote);
}

/** What a report keeps of a scenario's blocks. `hasPlan` is whether any of its runs got past the plan. */
export function describeCoverage(
  found: readonly ResourceBlock[],
  hasPlan: boolean,
): Pick<ScenarioInfo, 'coverage' | 'blocks'> {
  const blocks = blocksOf([{ blocks: found }]);
  const coverage = { planned: blocks.filter(({ planned }) => planned).length, declared: blocks.length };
  return { ...(hasPlan && { coverage }), blocks };
}

/** The union of what several reports have of one scenario. */
export function mergeCoverage(
  copies: readonly ScenarioInfo[],
): Pick<ScenarioInfo, 'coverage' | 'blocks' | 'switchedOff'> {
  if (!copies.some(({ blocks }) => blocks)) return {};
  const hasPlan = copies.some(({ coverage }) => coverage);
  const merged = describeCoverage(blocksOf(copies), hasPlan);
  const isOff = copies.some(({ switchedOff }) => switchedOff) && merged.coverage?.planned === 0;
  return { ...merged, switchedOff: isOff || undefined };
}

/** The blocks that a pin answers for: those of its folder, and of the modules that it calls. */
export function blocksUnder({ dir }: Pick<PinReport, 'dir'>, scenarios: readonly ScenarioInfo[]): ResourceBlock[] {
  const users = scenariosUsing(dir, scenarios).filter(({ coverage }) => coverage);
  const dirs = new Set(users.flatMap(({ folders }) => reachableFolders(folders, dir).map((folder) => folder.dir)));
  const all = blocksOf(users);
  return all.filter((block) => block.remote || dirs.has(block.dir));
}

export function scenariosUsing(dir: string, scenarios: readonly ScenarioInfo[]): ScenarioInfo[] {
  return scenarios.filter(({ folders }) => folders.some((folder) => folder.dir === dir));
}

export function isNoneReached(blocks: readonly ResourceBlock[]): boolean {
  return blocks.length > 0 && !blocks.some(isReached);
}

/** Whether a scenario has resources, and none was in any of its plans or tests. `runs` are its cells and probes. */
export function plansNothing({ coverage, blocks = [] }: ScenarioInfo, runs: readonly Cell[]): boolean {
  // `resources` also counts what remote modules plan.
  return coverage !== undefined && isNoneReached(blocks) && !runs.some(({ resources }) => resources);
}

/** Whether its passes show nothing, although nobody switched it off. */
export function isUntestedScenario(scenario: ScenarioInfo, runs: readonly Cell[]): boolean {
  return !scenario.switchedOff && plansNothing(scenario, runs);
}
