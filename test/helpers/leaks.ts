import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { realBinary, realProvider } from './binaries.js';
import { cli } from './cli.js';
import { sharedCacheDir, temporaryDir } from './environment.js';
import { writeTree } from './tree.js';

const filesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .map((path) => join(dir, path))
    .filter((path) => lstatSync(path).isFile());

/** Runs commands with every output, and gives where a canary turned up: in what they printed or wrote, or in the cache. */
export async function findLeaks(cwd, commands, env = {}, wrapper = []) {
  const [out, cache] = [temporaryDir(), temporaryDir()];
  await Promise.all([realBinary('terraform', '1.9.8'), realProvider('local', '2.9.0')]);
  mkdirSync(join(cache, 'tfmatrix-v1'));
  for (const area of ['binaries', 'providers', 'lists'])
    symlinkSync(join(sharedCacheDir, 'tfmatrix-v1', area), join(cache, 'tfmatrix-v1', area));
  const codes = [];
  const printed = [];
  for (const [index, [command, ...words]] of commands.entries()) {
    const formats = { run: 5, pin: 5, upgrade: 5, bisect: 1, list: 1 }[command] ?? 0;
    const flags = ['json', 'junit', 'markdown', 'html', 'table']
      .slice(0, formats)
      .flatMap((name) => [`--${name}`, join(out, `${index}.${name}`)]);
    const more = {
      TFMATRIX_CACHE_DIR: cache,
      GITHUB_ACTIONS: 'true',
      GITHUB_STEP_SUMMARY: join(out, `${index}.summary`),
      ...env,
    };
    const bundle = command === 'repro' ? ['--log', 'trace', '--bundle', join(out, 'b.tgz')] : [];
    const verbose = command === 'repro' || (formats > 0 && command !== 'list') ? ['--verbose'] : [];
    const { code, stdout, stderr } = await cli([command, ...words, ...flags, ...bundle, ...verbose], {
      cwd,
      env: more,
      wrapper,
    });
    codes.push(code);
    printed.push(stdout + stderr);
    // `repro` shows Terraform's own output as it is, to the one who has the secrets.
    if (command !== 'repro') writeTree({ [`${index}.printed`]: stdout + stderr }, out);
    for (const [, log] of stdout.matchAll(/^Saved (.*)/gm)) writeTree({ [`${index}.log`]: readFileSync(log) }, out);
  }
  if (existsSync(join(out, 'b.tgz'))) execFileSync('tar', ['-xf', 'b.tgz'], { cwd: out });
  const stored = ['results', 'schemas', 'modules']
    .map((area) => join(cache, 'tfmatrix-v1', area))
    .filter(existsSync)
    .flatMap(filesIn);
  const leaks = [...filesIn(out), ...stored].flatMap(
    (path) => /.{0,60}(canary|Q0FOQVJZ).{0,30}/i.exec(readFileSync(path, 'latin1'))?.[0].concat(` in ${path}`) ?? [],
  );
  return { leaks, codes, printed, packed: filesIn(out).flatMap((path) => path.split('/b/module/')[1] ?? []) };
}
