import { rmSync } from 'node:fs';
import { type Report, run } from 'tfmatrix';
import { checkOut, emptyCaches } from './builds.js';
import { judgeAtMost, printTable, type Row } from './table.js';

/** Public modules whose pin allows a version of a provider that fails. */
const FALSE_MINIMUMS = [
  ['umotif-public/terraform-aws-ecs-fargate', '957a6fbedc', 'aws'],
  ['terraform-google-modules/terraform-google-vpn', 'bd55e9c14e', 'google'],
] as const;

/** Counts the runs that go into a missing input and into a false minimum version, each from an empty cache. */
export async function measureCheapFirst(clones: string): Promise<void> {
  async function* rows(): AsyncGenerator<Row> {
    yield await countBeforeSolved(checkOut(clones, 'terraform-aws-modules/terraform-aws-alb', '87f1c9c184'));
    for (const [repository, commit, provider] of FALSE_MINIMUMS)
      yield [
        `the false minimum of ${repository}`,
        ...(await countSearch(checkOut(clones, repository, commit), provider)),
      ];
  }
  await printTable(['work', 'result', 'target'], rows());
}

async function countBeforeSolved(cwd: string): Promise<Row> {
  const caches = emptyCaches();
  /** The versions that were run or fetched until a run with other inputs passed. */
  const early = new Set<string>();
  let isSolved = false;
  const { cells } = await run({
    ...{ cwd, dirs: ['.'], explore: false, allowMissing: true, env: { ...process.env, ...caches.env } },
    onEvent(event) {
      if (isSolved) return;
      const text = event.type === 'probe' ? event.probe.id : event.type === 'download' ? event.label : '';
      for (const version of text.match(/\d+\.\d+\.\d+/g) ?? []) early.add(version);
      isSolved = event.type === 'probe' && event.probe.asks === 'inputs' && event.probe.status === 'pass';
    },
  });
  rmSync(caches.dir, { recursive: true });
  if (!isSolved) throw new Error('no input was solved');
  const asked = cells.flatMap((cell) => [cell, ...Object.values(cell.providers)].map(({ version }) => version));
  const others = [...early].filter((version) => !asked.includes(version));
  const result = `${others.length} versions beyond the matrix's own, of ${early.size} run or fetched before it is solved`;
  return ['the missing input of terraform-aws-alb', result, judgeAtMost(others.length, 0)];
}

async function countSearch(cwd: string, provider: string): Promise<Row> {
  const caches = emptyCaches();
  async function search(): Promise<Report & { runs: number }> {
    let runs = 0;
    const report = await run({
      ...{ cwd, dirs: ['.'], apply: true, explore: false, cache: false, env: { ...process.env, ...caches.env } },
      onEvent(event) {
        // The module may lack an input too, which is no part of the search.
        if (event.type === 'probe' && event.probe.asks !== 'inputs') runs++;
      },
    });
    return { ...report, runs };
  }
  const [{ runs, pins, releases }, again] = [await search(), await search()];
  rmSync(caches.dir, { recursive: true });
  const { length } = releases[provider] ?? [];
  const { suggested } = pins.find(({ subject }) => subject === provider) ?? {};
  return [
    `${runs} extra runs, and ${again.runs} with its schemas cached, find ${suggested} among ${length} releases`,
    judgeAtMost(runs, Math.floor(Math.log2(length)) + 3),
  ];
}
