import type { Observations } from '../../model/report.js';
import { blocksOf, isReached, keyOfBlock, plansNothing } from '../coverage.js';
import type { FindingContext, Found } from './finding.js';

export function findEmptyPlans({ scenario, cells, runs }: FindingContext): Found[] {
  const empty = cells.filter(({ status, resources }) => status === 'pass' && resources === 0);
  if (!scenario.declaresResources || empty.length === 0) return [];
  // A report that was stored without its blocks has only its cells to go by.
  if (scenario.blocks && !plansNothing(scenario, runs)) return [];
  const found = { cells: empty, identities: [scenario.name] };
  if (scenario.switchedOff)
    return [
      { ...found, severity: 'warning', message: 'Its own inputs switch off every resource, so none was tested.' },
    ];
  const step = scenario.blocks?.some(({ error }) => error) ? 'Fix the error below, or set' : 'Set';
  const message = `It declares resources, but no run planned any, so it is untested. ${step} the variables that turn them on, with --var or with vars: in matrix.yml.`;
  // A stored report without blocks cannot tell whether it was switched off on purpose.
  return [{ ...found, message, ...(!scenario.blocks && { severity: 'warning' }) }];
}

/** One finding for the whole run, as a module's blocks are reached by all of its examples together. */
export function findLowCoverage({ scenario, observations, isWhole }: FindingContext): Found[] {
  const { scenarios, settings, interrupted } = observations;
  const { minCoverage } = settings;
  if (minCoverage === undefined || scenario !== scenarios[0]) return [];
  if (!isWhole || interrupted || lacksPlans(observations)) return [];
  const blocks = blocksOf(scenarios);
  const left = blocks.filter((block) => !isReached(block));
  const reached = blocks.length - left.length;
  if (reached * 100 >= minCoverage * blocks.length) return [];
  // Rounded down, so that it never reads as enough.
  const percent = Math.floor((reached * 1000) / blocks.length) / 10;
  const message = `Coverage is ${percent}% (${reached} of ${blocks.length} resource blocks), below --min-coverage ${minCoverage}.`;
  return [{ message, isGeneral: true, identities: left.map(keyOfBlock) }];
}

/** Whether trouble of ours kept a scenario from being planned at all. That makes the run incomplete, and not a failure. */
function lacksPlans({ scenarios, cells, settings }: Observations): boolean {
  const unplanned = new Set(scenarios.filter(({ coverage }) => !coverage).map(({ name }) => name));
  const isExcused = (code: string | undefined): boolean =>
    settings.allowMissing && code === 'unavailable' && unplanned.size < scenarios.length;
  return cells.some(
    ({ scenario, status, reason }) => status === 'untested' && unplanned.has(scenario) && !isExcused(reason?.code),
  );
}
