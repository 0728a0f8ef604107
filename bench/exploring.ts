import { appendFileSync, cpSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Report } from 'tfmatrix';
import { measure, medianOf, type Sample } from './measure.js';
import { cacheWithout, tfmatrix, writeFiles } from './sides.js';
import { judgeAtMost } from './table.js';

const ONE_RELEASE = ['--terraform', '1.15.5'];
const MOST_PLANS = 15;

/**
 * The rows on exploring a checkout of a reusable module that plans with no config. They are counts, and the CPU time of
 * our own process tree, so other work on the machine matters little.
 */
export async function measureExploring(checkout: string, rounds: number): Promise<string[][]> {
  const name = basename(resolve(checkout));
  const copy = (): string => {
    const dir = writeFiles({});
    cpSync(checkout, dir, { recursive: true, filter: (path) => basename(path) !== '.git' });
    return dir;
  };
  const reportFile = join(writeFiles({}), 'report.json');
  // The time spent in a sandbox reaches no parent.
  const run = (dir: string, flags: readonly string[], cache = cacheWithout('results')): Promise<Sample> => {
    const side = tfmatrix(
      name,
      dir,
      ['.', '--allow-missing', '--sandbox', 'off', '--json', reportFile, ...flags],
      'run',
      {
        explores: true,
      },
    );
    // A pin that is too loose is a verdict too.
    return measure({ ...side.prepare(), exitCodes: [0, 1], env: { TFMATRIX_CACHE_DIR: cache } });
  };
  const medianOver = async (take: () => Promise<Sample>): Promise<Sample> => {
    const samples: Sample[] = [];
    for (let round = 0; round < rounds; round++) samples.push(await take());
    return medianOf(samples);
  };

  // This run also caches binaries, schemas and the provider's answers.
  const dir = copy();
  const cache = cacheWithout('results');
  await run(dir, [], cache);
  const report = JSON.parse(readFileSync(reportFile, 'utf8')) as Report;
  const mostForStoredSets = countStoredSets(cache) * countEnds(report);
  const unchanged = await run(dir, [], cache);
  // No result of the first run serves for other code.
  appendFileSync(join(dir, 'main.tf'), '\n# An edit that leaves the variables alone.\n');
  const edited = await run(dir, [], cache);

  // With --no-probes no input is solved.
  const solved = writeFiles({ 'solved.tfvars.json': JSON.stringify(report.scenarios[0]?.solved?.vars ?? {}) });
  const oneCell = [...ONE_RELEASE, '--var-file', join(solved, 'solved.tfvars.json')];
  const plan = await medianOver(() => run(dir, [...oneCell, '--no-probes']));
  const unexplored = await medianOver(() => run(dir, ['--no-explore']));
  const first = await medianOver(() => run(dir, []));
  if (plan.plans !== 1) throw new Error(`one cell made ${plan.plans} plans`);

  const root = writeFiles({ 'terraform.tfvars': '' }, copy());
  const asRoot = await run(root, oneCell);
  const asUnexploredRoot = await run(root, [...oneCell, '--no-explore']);

  const cost = (first.treeCpuSeconds - unexplored.treeCpuSeconds) / plan.treeCpuSeconds;
  const added = (sample: Sample, without = unexplored): number => sample.plans - without.plans;
  const describe = ({ plans, treeCpuSeconds }: Sample): string => `${plans} plans / ${treeCpuSeconds.toFixed(1)} s`;
  const row = (
    work: string,
    ours: Sample,
    against: string,
    theirs: Sample,
    result: string,
    figure: number,
    most: number,
  ): string[] => [work, describe(ours), against, describe(theirs), result, judgeAtMost(figure, most)];
  const without = 'the same with --no-explore';
  return [
    row(`a first run of ${name}`, first, without, unexplored, `${added(first)} more plans`, added(first), MOST_PLANS),
    row(
      'the same',
      first,
      'one cell',
      plan,
      `exploring adds ${cost.toFixed(1)} times the CPU of one cell`,
      cost,
      MOST_PLANS,
    ),
    row('a later run', unchanged, 'the first', first, `${unchanged.plans} plans`, unchanged.plans, 0),
    // With no search, each stored set runs once on each end.
    row(
      'a later run after an edit of main.tf',
      edited,
      without,
      unexplored,
      `${added(edited)} more plans`,
      added(edited),
      mostForStoredSets,
    ),
    row(
      'the module as a root',
      asRoot,
      without,
      asUnexploredRoot,
      `${added(asRoot, asUnexploredRoot)} more plans`,
      added(asRoot, asUnexploredRoot),
      0,
    ),
  ];
}

function countStoredSets(cache: string): number {
  const entries = readdirSync(join(cache, 'tfmatrix-v1/results'), { recursive: true, withFileTypes: true });
  for (const entry of entries.filter((some) => some.isFile())) {
    const text = readFileSync(join(entry.parentPath, entry.name), 'utf8');
    const { phases } = JSON.parse(text) as { phases: { found?: { working: unknown[]; refused: unknown[] } } };
    if (phases.found) return phases.found.working.length + phases.found.refused.length;
  }
  throw new Error('the first run stored no sets');
}

/** The versions that sets are compared on. */
function countEnds({ probes }: Report): number {
  return new Set(probes.filter(({ asks }) => asks === 'explore').map(({ of }) => of)).size;
}
