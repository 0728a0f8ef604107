import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { listCache, type Report } from 'tfmatrix';
import { type Invocation, measure } from './measure.js';

/** One way of doing a piece of work. */
export interface Side {
  readonly name: string;
  /** Sets up one run. This is not timed. */
  prepare(): Invocation;
}

export const projectDir = fileURLToPath(new URL('../..', import.meta.url));
export const cliPath = join(projectDir, 'dist/cli/main.js');
export const workDir = mkdtempSync(join(tmpdir(), 'tfm-bench-'));
export const JOBS = String(availableParallelism());
const cacheDir = process.env.TFMATRIX_CACHE_DIR ?? join(projectDir, 'cache');
// The real provider gets loopback endpoints, and no network at all where the system allows that.
const ISOLATE = spawnSync('unshare', ['-rn', 'true']).status === 0 ? ['unshare', '-rn'] : [];

export function writeFiles(
  files: Readonly<Record<string, string>>,
  dir: string = mkdtempSync(join(workDir, 'd')),
): string {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}

/** Only the rows on exploring explore, so that the others measure the cells that they name. */
export function tfmatrix(
  name: string,
  cwd: string,
  args: readonly string[],
  command = 'run',
  { explores = false } = {},
): Side {
  const flags = explores ? args : [...args, '--no-explore'];
  return {
    name,
    prepare: () => ({
      words: [process.execPath, cliPath, command, '--jobs', JOBS, ...flags],
      cwd,
      env: { TFMATRIX_CACHE_DIR: cacheDir },
    }),
  };
}

/** Runs a tfmatrix side untimed, which also caches its binaries and schemas. A shard's report holds the plans. */
export function warmUp(side: Side): Report {
  const { words, cwd, env } = side.prepare();
  const file = join(workDir, 'report.json');
  execFileSync(process.execPath, [...words.slice(1), '--shard', '1/1', '--json', file], {
    cwd,
    env: { ...process.env, ...env },
    stdio: 'pipe',
  });
  const report = JSON.parse(readFileSync(file, 'utf8')) as Report;
  if (report.cells.some(({ status }) => status !== 'pass')) throw new Error(`${side.name}: not every cell passes`);
  return report;
}

/** The same with the binaries at hand, and nothing that a provider has answered. */
export function withoutAnswers(side: Side): Side {
  return { ...side, prepare: () => ({ ...side.prepare(), env: { TFMATRIX_CACHE_DIR: cacheWithout('schemas') } }) };
}

/** A new cache folder that shares all but one area with the usual one. */
export function cacheWithout(leftOut: 'schemas' | 'results'): string {
  const dir = writeFiles({});
  mkdirSync(join(dir, 'tfmatrix-v1'));
  for (const area of new Set(['binaries', 'providers', 'schemas', ...namesIn(join(cacheDir, 'tfmatrix-v1'))])) {
    if (area === leftOut) continue;
    const shared = join(cacheDir, 'tfmatrix-v1', area);
    if (!existsSync(shared)) mkdirSync(shared, { recursive: true });
    symlinkSync(shared, join(dir, 'tfmatrix-v1', area));
  }
  return dir;
}

function namesIn(dir: string): string[] {
  return existsSync(dir) ? readdirSync(dir) : [];
}

function storedPath(sha256: string | null | undefined): string {
  const entry = listCache(cacheDir).entries.find((stored) => stored.sha256 === sha256);
  if (!entry) throw new Error('a binary is not in the cache: set TFMATRIX_SOURCE to official or conda-forge');
  return entry.path;
}

export interface Loop {
  /** The run of ours whose cells, binaries and provider to repeat. */
  readonly report: Report;
  readonly baseDir: string;
  /** The last command, after init and validate. */
  readonly last: string;
  readonly files?: Readonly<Record<string, string>>;
  readonly env?: Readonly<Record<string, string>>;
}

/** The same cells from `xargs -P`, each in a folder that was copied beforehand. Each leaves its output in `out`. */
export function shellLoop(name: string, { report, baseDir, last, files = {}, env }: Loop): Side {
  const plugins = writeFiles({});
  const aws = report.cells[0]?.providers.aws;
  if (aws) {
    const dir = join(
      plugins,
      `registry.terraform.io/hashicorp/aws/${aws.version}/linux_${process.arch === 'x64' ? 'amd64' : process.arch}`,
    );
    mkdirSync(dir, { recursive: true });
    symlinkSync(storedPath(aws.sha256), join(dir, `terraform-provider-aws_v${aws.version}`));
  }
  const binaries = new Map(
    [...new Set(report.cells.map(({ sha256 }) => sha256))].map((sha256) => [sha256, storedPath(sha256)]),
  );
  const script = `cd "$1" && { "$2" init -input=false -no-color -plugin-dir="$0" && "$2" validate -no-color && "$2" ${last}; } > out 2>&1 || { cat out; exit 255; }`;
  return {
    name,
    prepare() {
      const cwd = writeFiles({});
      const jobs = report.cells.flatMap((cell, index) => {
        cpSync(
          join(baseDir, report.scenarios.find((scenario) => scenario.name === cell.scenario)?.dir ?? ''),
          join(cwd, String(index)),
          { recursive: true },
        );
        writeFiles(files, join(cwd, String(index)));
        return [index, binaries.get(cell.sha256)];
      });
      writeFiles({ jobs: jobs.join('\0') }, cwd);
      const words = [...ISOLATE, 'xargs', '-0', '-a', 'jobs', '-n', '2', '-P', JOBS, 'sh', '-c', script, plugins];
      return {
        words,
        cwd,
        env: { HOME: cwd, CHECKPOINT_DISABLE: '1', TF_IN_AUTOMATION: '1', AWS_EC2_METADATA_DISABLED: 'true', ...env },
      };
    },
  };
}

export const PLAN = 'plan -input=false -no-color -lock=false -out=plan';
const REAL_PROVIDER = `provider "aws" {
  region                      = "us-east-1"
  access_key                  = "fake"
  secret_key                  = "fake"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
  endpoints {
${['ec2', 'iam', 'logs', 'sts'].map((service) => `    ${service} = "http://127.0.0.1:1"`).join('\n')}
  }
}
`;

export function realLoop(report: Report, baseDir: string): Side {
  const files = { 'bench-provider.tf': REAL_PROVIDER };
  return shellLoop('a shell loop with the real provider', { report, baseDir, last: PLAN, files });
}

export async function testLoop(report: Report, baseDir: string, command: 'plan' | 'apply'): Promise<Side> {
  const loopOf = (run: string, last: string): Side =>
    shellLoop(`terraform test with mock_provider and a run of ${run}`, {
      report,
      baseDir,
      last,
      files: { 'bench.tftest.hcl': `mock_provider "aws" {}\nrun "a" {\n  command = ${run}\n}\n` },
    });
  // Printing the plan costs their side time, so it is done once, untimed.
  const listing = loopOf('plan', 'test -no-color -verbose').prepare();
  await measure(listing);
  checkSameResources(report, listing.cwd);
  return loopOf(command, 'test -no-color');
}

/** Throws unless a loop's plan output lists the very resources that our cells planned. */
export function checkSameResources({ cells, plans }: Report, loopDir: string): void {
  for (const [index, { id }] of cells.entries()) {
    const theirs = [
      ...readFileSync(join(loopDir, String(index), 'out'), 'utf8').matchAll(/# (\S+) will be created/g),
    ].map((match) => match[1]);
    const ours = Object.keys(plans[id]?.resources ?? {});
    if (ours.length === 0 || ours.sort().join() !== theirs.sort().join())
      throw new Error(`${id}: the two sides plan different resources`);
  }
}
