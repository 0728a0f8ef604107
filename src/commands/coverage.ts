import { join } from 'node:path';
import type { PreparedScenario } from '../execution/job.js';
import type { ResourceBlock } from '../model/coverage.js';
import type { Diagnostic } from '../model/diagnostic.js';
import type { PhaseRecord } from '../model/record.js';
import type { ScenarioInfo } from '../model/scenario.js';
import { quoteBlock } from '../module/block-source.js';
import { findTestedBlocks, idOfBlock } from '../module/coverage.js';
import { isSwitchedOff } from '../module/switched-off.js';
import { type BlockSite, isLocal, pinDirOf, sitesOf } from '../module/tree.js';
import { uniqueBy } from '../support/collections.js';
import { plansResources } from '../terraform/steps/choice.js';
import { blocksOf, describeCoverage, isReached, keyOfBlock } from '../verdict/coverage.js';
import { currentCells, type ScenarioRecords } from '../verdict/observe.js';

/** Source text for the whole report. Past it, blocks are only listed. */
const MOST_SOURCE_CHARACTERS = 200_000;

interface Measured {
  readonly prepared: PreparedScenario;
  readonly info: ScenarioInfo;
  readonly sites: ReadonlyMap<string, BlockSite>;
}

/** What a report keeps of each scenario, with the resource blocks that its runs reached. */
export function withCoverage(prepared: readonly PreparedScenario[], runs: readonly ScenarioRecords[]): ScenarioInfo[] {
  return withSource(prepared.map((some, index) => measure(some, runs[index] as ScenarioRecords)));
}

function measure(prepared: PreparedScenario, own: ScenarioRecords): Measured {
  const { info, whole, isRoot } = prepared;
  const records = [own, ...(own.exploration?.sets ?? [])].flatMap(currentCells);
  if (records.length === 0 || !plansResources(info.steps)) return { prepared, info, sites: new Map() };

  const phases = records.flatMap((record) => record.phases);
  const planned = new Set(phases.flatMap(({ plannedBlocks }) => plannedBlocks ?? []));
  const tested = new Set(phases.flatMap((phase) => findTested(prepared, phase)).map(keyOfSite));
  // A block in a .tofu file does not count against a run of Terraform alone.
  const views = phases.length > 0 ? new Set(phases.map(({ release }) => prepared.viewFor(release))) : [whole];
  const sites = [...views].flatMap(({ tree }) => tree.folders.flatMap((folder) => sitesOf(folder, 'resource')));
  const blocks = sites.map((site): ResourceBlock => {
    const error = own.exploration?.blockErrors.get(idOfBlock(site));
    return {
      ...placeOf(site),
      planned: planned.has(idOfBlock(site)),
      tested: tested.has(keyOfSite(site)),
      ...(error && { error: withoutTrace(error) }),
    };
  });
  const hasPlan = phases.some(({ plannedBlocks }) => plannedBlocks);
  const isOff = hasPlan && blocks.length > 0 && planned.size === 0 && isSwitchedOff(whole.tree, whole.inputs, isRoot);
  return {
    prepared,
    info: { ...info, ...describeCoverage(blocks, hasPlan), ...(isOff && { switchedOff: true }) },
    sites: new Map(uniqueBy(sites, keyOfSite).map((site) => [keyOfSite(site), site])),
  };
}

function findTested({ withTests }: PreparedScenario, { release, commands }: PhaseRecord): BlockSite[] {
  const runs = commands.flatMap(({ testedResources }) => testedResources ?? []);
  return withTests ? findTestedBlocks(withTests.viewFor(release).tree, runs) : [];
}

/** A remote module that `modules:` maps is named by the user's folder, so that its blocks count once. */
function placeOf({ folder, file, block }: BlockSite): Omit<ResourceBlock, 'planned' | 'tested'> {
  const isMapped = folder.mount.mappedTo !== undefined;
  const dir = isMapped ? pinDirOf(folder) : undefined;
  return {
    dir: dir ?? folder.label,
    address: block.labels.join('.'),
    file: dir === undefined ? file.path : join(dir, file.name),
    line: block.line,
    endLine: block.endLine,
    ...(!isMapped && !isLocal(folder) && { remote: true }),
  };
}

function keyOfSite(site: BlockSite): string {
  return keyOfBlock(placeOf(site));
}

function withoutTrace({ severity, summary, detail, file, line }: Diagnostic): Diagnostic {
  return { severity, summary, detail, file, line };
}

/** Adds the text of each block of the user's that no scenario reached, to the first scenario that has it. */
function withSource(measured: readonly Measured[]): ScenarioInfo[] {
  const left = blocksOf(measured.map(({ info }) => info)).filter((block) => !isReached(block) && !block.remote);
  const sources = new Map<string, string>();
  let room = MOST_SOURCE_CHARACTERS;
  for (const key of left.map(keyOfBlock)) {
    const users = measured.filter(({ sites }) => sites.has(key));
    const site = users[0]?.sites.get(key);
    if (!site || room <= 0) continue;
    // What is a secret in one scenario is masked for all.
    const source = quoteBlock(site, (text) => users.reduce((masked, { prepared }) => prepared.mask(masked), text));
    sources.set(key, source);
    room -= source.length;
  }
  const takeSource = (block: ResourceBlock): ResourceBlock => {
    const source = sources.get(keyOfBlock(block));
    sources.delete(keyOfBlock(block));
    return source === undefined ? block : { ...block, source };
  };
  return measured.map(({ info }) => (info.blocks ? { ...info, blocks: info.blocks.map(takeSource) } : info));
}
