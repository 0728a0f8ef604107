import { cpSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Report } from 'tfmatrix';
import { checkOut, commandLine, TODAY } from './builds.js';
import { measure } from './measure.js';
import { cacheWithout, workDir, writeFiles } from './sides.js';
import { formatSeconds, judgeAtMost, printTable, type Row } from './table.js';

/** A reusable module that calls a checkout ten times, each with variables of its own. They must lie in variables.tf. */
function writeTenfold(checkout: string): string {
  const read = (name: string): string => readFileSync(join(checkout, name), 'utf8');
  const variables = read('variables.tf');
  const names = [...variables.matchAll(/^variable "([\w-]+)"/gm)].map(([, name]) => name);
  const copies = Array.from({ length: 10 }, (_, index) => [
    variables.replace(/(^variable "|\bvar\.)/gm, `$1m${index}_`),
    `module "m${index}" {\n  source = "./m${index}"`,
    ...names.map((name) => `  ${name} = var.m${index}_${name}`),
    '}\n',
  ]);
  const dir = writeFiles({ 'main.tf': copies.flat().join('\n'), 'versions.tf': read('versions.tf') });
  for (const index of copies.keys())
    cpSync(checkout, join(dir, `m${index}`), {
      recursive: true,
      filter: (path) => !['.git', 'examples', 'wrappers'].includes(basename(path)),
    });
  return dir;
}

/** Explores a public module and one ten times as large, with everything but results cached. */
export async function measureTenfold(clones: string, modules: readonly (readonly [string, string])[]): Promise<void> {
  const file = join(workDir, 'report.json');
  async function explore(cwd: string): Promise<{ cpuSeconds: number; text: string }> {
    const words = commandLine(TODAY, ['run', '.', '--allow-missing', '--json', file]);
    const take = () => measure({ words, cwd, env: { TFMATRIX_CACHE_DIR: cacheWithout('results') } });
    await take();
    const { cpuSeconds, runs } = await take();
    const { planned, declared } = (JSON.parse(readFileSync(file, 'utf8')) as Report).scenarios[0]?.coverage ?? {};
    return { cpuSeconds, text: `${formatSeconds(cpuSeconds)} / ${runs} / ${planned} of ${declared}` };
  }
  async function* rows(): AsyncGenerator<Row> {
    for (const [repository, commit] of modules) {
      const checkout = checkOut(clones, repository, commit);
      const [one, ten] = [await explore(checkout), await explore(writeTenfold(checkout))];
      const times = ten.cpuSeconds / one.cpuSeconds;
      yield [repository, one.text, ten.text, `${times.toFixed(1)} times the CPU`, judgeAtMost(times, 15)];
    }
  }
  await printTable(['exploring', 'CPU / runs / blocks planned', 'ten times as large', 'result', 'target'], rows());
}
