import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Build, buildReleased, checkOut, commandLine, emptyCaches, TODAY } from './builds.js';
import { type Invocation, measure, type Sample } from './measure.js';
import { JOBS, projectDir, writeFiles } from './sides.js';
import { formatSeconds, printTable, type Row } from './table.js';

/** One question that a user asks, as each interface spells it. */
interface Task {
  readonly name: string;
  /** Written after the module was committed. */
  readonly files?: Readonly<Record<string, string>>;
  readonly words: readonly [command: string, ...flags: string[]];
  readonly library: readonly [name: string, options: object];
  readonly exitCodes: readonly number[];
  readonly explores?: true;
  /** The released build cannot do it. */
  readonly isNew?: true;
}

/** With 4 and with 47 resource blocks. */
export const MODULES = [
  ['terraform-aws-modules/terraform-aws-sns', '8df4ec0dac'],
  ['terraform-aws-modules/terraform-aws-ecs', '8d25f4e998'],
] as const;

const FALSE_MINIMUM = '>= 5.0';
const RUN = { words: ['run', '.'], library: ['run', { dirs: ['.'] }], exitCodes: [0] } as const;
const [FROM, TO] = ['terraform=1.9.8,aws=6.34.0', 'terraform=1.15.5,aws=6.46.0'];

const TASKS: readonly Task[] = [
  {
    name: '`check`',
    files: { 'more.tf': 'resource "terraform_data" "more" {}\n' },
    words: ['check'],
    library: ['check', {}],
    // The examples call registry modules, which conda-forge does not have.
    exitCodes: [0, 3],
    isNew: true,
  },
  { ...RUN, name: '`run` that passes' },
  {
    ...RUN,
    name: '`run` with a missing input',
    files: { 'more.tf': 'variable "more" { type = string }\noutput "more" { value = jsondecode(var.more) }\n' },
  },
  {
    name: '`run` with a false minimum',
    words: ['run', '.', '--provider-pin', `aws=${FALSE_MINIMUM}`],
    library: ['run', { dirs: ['.'], providerPins: { aws: FALSE_MINIMUM } }],
    exitCodes: [1],
  },
  { name: '`pin`', words: ['pin', '.'], library: ['findPin', { target: '.' }], exitCodes: [0] },
  {
    name: '`bisect`',
    // From Terraform 1.8.
    files: { 'more.tf': 'output "more" { value = issensitive("a") }\n' },
    words: ['bisect', '.', '--good', '1.15.5', '--bad', '1.5.7'],
    library: ['bisect', { target: '.', good: '1.15.5', bad: '1.5.7' }],
    exitCodes: [0],
  },
  {
    name: '`upgrade`',
    words: ['upgrade', '.', '--from', FROM, '--to', TO],
    library: ['upgrade', { dirs: ['.'], from: FROM, to: [TO] }],
    exitCodes: [0],
  },
  { ...RUN, name: 'an exploration', explores: true, isNew: true },
];

const IN_ACTION = ['check', 'run', 'upgrade'];

/** Each task on each module: from an empty cache, again with no change, and with all but its results cached. */
export async function measureAnswers(clones: string): Promise<void> {
  const released = buildReleased();
  async function* rows(): AsyncGenerator<Row> {
    for (const [repository, commit] of MODULES)
      for (const task of TASKS) {
        const cwd = writeFiles(task.files ?? {}, checkOut(clones, repository, commit));
        for (const build of task.isNew ? [TODAY] : [TODAY, released])
          yield [basename(repository), task.name, build.name, ...(await measureTask(task, build, cwd))];
      }
  }
  console.log('\nEach entry is wall time / CPU / runs / processes / MB downloaded.');
  await printTable(
    ['module', 'work', 'build', 'cold', 'second night', 'warm', 'warm, library', 'warm, Action'],
    rows(),
  );
}

async function measureTask(task: Task, build: Build, cwd: string): Promise<Row> {
  const caches = emptyCaches();
  const [command, ...own] = task.words;
  const [name, options] = task.library;
  const skipsExploring = build.explores && !task.explores && command !== 'bisect';
  // conda-forge lacks some of the releases that a pin names.
  const flags = [
    ...own,
    ...(command === 'bisect' ? [] : ['--allow-missing']),
    ...(skipsExploring ? ['--no-explore'] : []),
  ];
  const cli = commandLine(build, [command, ...flags]);
  const through = (way: string, what: string, inputs: object): Invocation['words'] => [
    ...[process.execPath, join(projectDir, 'bench/dist/through.js')],
    ...[way, build.dir, what, JSON.stringify(inputs)],
  ];
  const take = async (words: Invocation['words']): Promise<string> =>
    describe(await measure({ words, cwd, env: caches.env, exitCodes: task.exitCodes }));
  const takeWarm = (words: Invocation['words']): Promise<string> => {
    rmSync(join(caches.env.TFMATRIX_CACHE_DIR ?? '', 'tfmatrix-v1/results'), { recursive: true, force: true });
    return take(words);
  };
  const args = [...flags, '--jobs', JOBS].map((word) => `'${word}'`).join(' ');
  const row = [
    await take(cli),
    await take(cli),
    await takeWarm(cli),
    await takeWarm(through('library', name, { ...options, allowMissing: true, explore: !skipsExploring })),
    IN_ACTION.includes(command) ? await takeWarm(through('action', command, { args })) : '',
  ];
  rmSync(caches.dir, { recursive: true });
  return row;
}

function describe({ wallSeconds, cpuSeconds, runs, processes, downloadedMegabytes }: Sample): string {
  const times = [wallSeconds, cpuSeconds].map(formatSeconds);
  return [...times, runs, processes, downloadedMegabytes.toFixed(0)].join(' / ');
}
