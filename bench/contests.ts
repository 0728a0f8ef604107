import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { measure } from './measure.js';
import {
  checkSameResources,
  cliPath,
  PLAN,
  projectDir,
  realLoop,
  type Side,
  shellLoop,
  testLoop,
  tfmatrix,
  warmUp,
  withoutAnswers,
  workDir,
  writeFiles,
} from './sides.js';

/** `ours` against `theirs`: it must be so many times faster, or take at most so many times as long. */
export interface Target {
  readonly ours: Side;
  readonly theirs: Side;
  readonly faster?: number;
  readonly atMost?: number;
  readonly cpuAtMost?: number;
  /** The same, for the CPU time of our own process alone. */
  readonly ownCpuAtMost?: number;
  /** The most of the CPU time that our own process may take. */
  readonly ownShare?: number;
  /** The most memory that our own process, or the whole process tree, may take. */
  readonly ownMegabytes?: number;
  readonly treeMegabytes?: number;
}

export interface Contest {
  /** All the sides of these are interleaved. */
  readonly targets: readonly Target[];
  /** For work so brief that a few rounds would be noise. */
  readonly rounds?: number;
  /** Called with the folder of each finished run. */
  readonly check?: (side: Side, dir: string) => void;
}

const FROM_1_3 = '1.3.9,1.5.7,1.7.5,1.9.8,1.10.3,1.11.2,1.13.5,1.15.5';
const FROM_1_7 = '1.7.5,1.8.5,1.9.8,1.10.3,1.11.2,1.13.5,1.14.9,1.15.5';
const awsModule = join(projectDir, 'bench/aws-module');

function plainModule(index: number): string {
  return `variable "size" {\n  default = ${index}\n}\noutput "ranges" {\n  value = [for n in range(3) : cidrsubnet("10.0.0.0/8", 12, var.size + n)]\n}\n`;
}

function plainMatrix(cells: number): string {
  const scenarios = Array.from({ length: cells / 8 }, (_, index) => [`s${index}/main.tf`, plainModule(index)]);
  return writeFiles({ ...Object.fromEntries(scenarios), 'matrix.yml': `terraform: [${FROM_1_3}]\nscenarios: s*\n` });
}

/** Each scenario has settings of its own, so that no two share a provider process. */
function aliasedModule(index: number): string {
  const alias = (region: string): string => `
    provider "aws" {
      alias  = "${region}"
      region = "${region}-west-1"
      default_tags { tags = { scenario = ${index} } }
    }
    resource "aws_vpc" "${region}" {
      provider   = aws.${region}
      cidr_block = "10.0.0.0/16"
    }\n`;
  return `terraform {\n  required_providers { aws = { version = "6.46.0" } }\n}\n${alias('us')}${alias('eu')}`;
}

const NAME = 'variable "name" {\n  default = "a"\n}\n';
const COMPUTED_PATH = `${NAME}output "text" {\n  value = file("\${path.module}/texts/\${var.name}/b.txt")\n}\n`;
/** The provider writes, and follows no link, so the cell needs a copy of the whole repository. */
const COMPUTED_ARCHIVE = `${NAME}data "archive_file" "a" {\n  type = "zip"\n  source_dir = "\${path.module}/texts/\${var.name}"\n  output_path = "a.zip"\n}\n`;

/** An example of a module at the root of a repository, with and without 20,000 other files there. */
function amongUnrelatedFiles(name: string, main: string, releases: string, atMost?: number): Contest {
  const files = {
    'main.tf': main,
    'texts/a/b.txt': 'b',
    'examples/a/main.tf': 'module "a" {\n  source = "../.."\n}\n',
  };
  const unrelated = Array.from({ length: 20_000 }, (_, index) => [
    `${['docs', 'test', 'web'][index % 3]}/${index % 200}/${index}.txt`,
    String(index),
  ]);
  const [ours, theirs] = [{ ...files, ...Object.fromEntries(unrelated) }, files].map((tree, index) => {
    const dir = writeFiles(tree);
    execFileSync('git', ['init', '-q'], { cwd: dir });
    return tfmatrix(index === 0 ? `${name} among 20,000 files` : 'the scenario alone', dir, [
      'examples/a',
      '--terraform',
      releases,
      '--no-cache',
    ]);
  }) as [Side, Side];
  warmUp(theirs);
  return { targets: [{ ours, theirs, atMost }], rounds: atMost === undefined ? undefined : 11 };
}

/** An upgrade over a state whose instances have 21 values each. The module keeps a tenth of them, and destroys the rest. */
function overState(name: string, size: number): Side {
  const hash = (text: string): string => createHash('sha1').update(text).digest('hex');
  const instances = Array.from({ length: size }, (_, index) => ({
    index_key: `k${index}`,
    schema_version: 0,
    attributes: {
      id: hash(`i${index}`),
      triggers: Object.fromEntries(
        Array.from({ length: 20 }, (_, key) => [`t${key}`, `arn:aws:x:${hash(`${index}-${key}`)}`]),
      ),
    },
  }));
  const provider = 'provider["registry.terraform.io/hashicorp/null"]';
  const resources = [{ mode: 'managed', type: 'null_resource', name: 'r', provider, instances }];
  const dir = writeFiles({
    'main.tf': `resource "null_resource" "r" {\n  for_each = { for i in range(${size / 10}) : "k\${i}" => i }\n}\n`,
    's.json': JSON.stringify({
      version: 4,
      terraform_version: '1.9.8',
      serial: 1,
      lineage: 'l',
      outputs: {},
      resources,
    }),
  });
  const side = tfmatrix(
    name,
    dir,
    '. --state s.json --from terraform=1.9.8 --to terraform=1.15.5'.split(' '),
    'upgrade',
  );
  return { name, prepare: () => ({ ...side.prepare(), exitCodes: [1] }) };
}

export const CONTESTS: Readonly<Record<string, () => Promise<Contest>>> = {
  async real() {
    const ours = tfmatrix('the module on 8 releases from 1.3', awsModule, ['.', '--terraform', FROM_1_3, '--no-cache']);
    const report = warmUp(ours);
    if (report.differences.length > 0) throw new Error('the plans differ between releases');
    const theirs = realLoop(report, awsModule);
    return {
      targets: [{ ours, theirs, faster: 15 }],
      check: (side, dir) => side === theirs && checkSameResources(report, dir),
    };
  },

  async test() {
    const ours = tfmatrix('the module on 8 releases from 1.7', awsModule, ['.', '--terraform', FROM_1_7, '--no-cache']);
    return { targets: [{ ours, theirs: await testLoop(warmUp(ours), awsModule, 'plan'), faster: 8 }] };
  },

  async offline() {
    const flags = ['.', '--terraform', FROM_1_3, '--no-cache'];
    const [ours, faked, open] = [
      tfmatrix('the module on 8 releases', awsModule, [...flags, '--sandbox', 'require']),
      tfmatrix('the same in mode faked', awsModule, [...flags, '--sandbox', 'require', '--provider-mode', 'aws=faked']),
      tfmatrix('the same with no sandbox', awsModule, [...flags, '--sandbox', 'off']),
    ];
    const kinds = [ours, faked, open].map((side) => warmUp(side).cells[0]?.providers.aws?.plan);
    if (kinds.join() !== 'real,faked,real') throw new Error(`the plans are ${kinds.join(', ')}`);
    return {
      targets: [
        { ours, theirs: faked, atMost: 1.05 },
        { ours, theirs: open },
      ],
      rounds: 15,
    };
  },

  async upgrade() {
    const theirs = tfmatrix('one cell that plans', awsModule, [
      '.',
      '--terraform',
      '1.15.5',
      '--no-cache',
      '--no-probes',
    ]);
    const [one, three] = [['1.15.5'], ['1.11.2', '1.13.5', '1.15.5']].map((releases) => {
      const sides = ['--from', 'terraform=1.9.8', ...releases.flatMap((release) => ['--to', `terraform=${release}`])];
      return tfmatrix(`an upgrade with ${releases.length} --to`, awsModule, ['.', ...sides, '--no-cache'], 'upgrade');
    }) as [Side, Side];
    warmUp(theirs);
    await measure(three.prepare());
    return {
      targets: [
        { ours: one, theirs, atMost: 3 },
        { ours: three, theirs: one },
      ],
      rounds: 7,
    };
  },

  async state() {
    const theirs = overState('a state of 200', 200);
    await measure(theirs.prepare());
    return {
      targets: [{ ours: overState('an upgrade over a state of 2,000 instances', 2000), theirs, ownCpuAtMost: 12 }],
    };
  },

  async aliases() {
    const dir = writeFiles(
      Object.fromEntries(Array.from({ length: 8 }, (_, index) => [`s${index}/main.tf`, aliasedModule(index)])),
    );
    const flags = [
      ...Array.from({ length: 8 }, (_, index) => `s${index}`),
      '--terraform',
      '1.15.5',
      '--no-cache',
      '--jobs',
      '8',
    ];
    const theirs = tfmatrix('the same with answers cached', dir, flags);
    warmUp(theirs);
    const ours = withoutAnswers(tfmatrix('8 cells at once with two aws aliases each, no answer cached', dir, flags));
    return { targets: [{ ours, theirs, treeMegabytes: 2000 }] };
  },

  async cells() {
    const baseDir = plainMatrix(200);
    const [ours, cached] = [
      tfmatrix('200 cells with no provider', baseDir, ['--no-cache']),
      tfmatrix('200 cells, all cached', baseDir, []),
    ];
    const loop = { report: warmUp(cached), baseDir, last: PLAN };
    return {
      targets: [
        { ours, theirs: shellLoop('xargs -P', loop), atMost: 1.1 },
        {
          ours,
          theirs: shellLoop('xargs -P with our GOGC and GOMAXPROCS', {
            ...loop,
            env: { GOGC: '400', GOMAXPROCS: '1' },
          }),
        },
        { ours: cached, theirs: ours, faster: 30 },
        {
          ours: tfmatrix('2,000 cells', plainMatrix(2000), ['--no-cache']),
          theirs: ours,
          atMost: 11,
          ownMegabytes: 300,
        },
      ],
    };
  },

  async version() {
    const node = (name: string, ...args: string[]): Side => ({
      name,
      prepare: () => ({ words: [process.execPath, ...args], cwd: workDir }),
    });
    return {
      targets: [
        { ours: node('tfmatrix --version', cliPath, '--version'), theirs: node('node -e 0', '-e', '0'), atMost: 2.5 },
      ],
      rounds: 31,
    };
  },

  repository: async () => amongUnrelatedFiles('a scenario', plainModule(1), '1.15.5', 1.3),
  computed: async () => amongUnrelatedFiles('a scenario with a computed path', COMPUTED_PATH, '1.15.5', 2),
  archive: async () =>
    amongUnrelatedFiles('an archive of a computed folder, on 8 releases,', COMPUTED_ARCHIVE, FROM_1_3),

  async first() {
    const warm = tfmatrix('the same with binaries and schemas cached', awsModule, [
      '.',
      '--terraform',
      FROM_1_3,
      '--no-cache',
    ]);
    warmUp(warm);
    const prepare: Side['prepare'] = () => ({ ...warm.prepare(), env: { TFMATRIX_CACHE_DIR: writeFiles({}) } });
    return { targets: [{ ours: { name: 'the module on 8 releases, from an empty cache', prepare }, theirs: warm }] };
  },
};
